// SPDX-License-Identifier: MPL-2.0
// Conversion of arrays, on every instruction set.

#include <Half/Bulk>
#include <cstring>
#include <limits>
#include <vector>

#include "support/Cpu.h"

#if defined(EIGEN_WORLD_VERSION)
#error "<Half/Bulk> must not need Eigen"
#endif

namespace test {
namespace {

TEST_CASE_TEMPLATE("every half widens exactly", Wide, float, double) {
  std::vector<half> all(65536);
  for (int bits = 0; bits < 65536; ++bits) all[bits] = half::fromBits(static_cast<std::uint16_t>(bits));
  forEachTarget([&] {
    std::vector<Wide> wide(all.size());
    CHECK(Half::convert(all.data(), all.size(), wide.data()) == wide.data() + wide.size());
    int wrong = 0;
    for (int bits = 0; bits < 65536; ++bits) {
      const double x = wide[bits];
      std::uint64_t word = 0;
      std::memcpy(&word, &x, sizeof x);
      const int size = bits & 0x7FFF;
      const std::uint64_t wideSize = word << 1 >> 1, infinity = std::uint64_t{0x7FF} << 52;
      const bool sizeIsRight = size > 0x7C00    ? wideSize > infinity
                               : size == 0x7C00 ? wideSize == infinity
                                                : x == valueOf(all[bits]);
      wrong += !sizeIsRight || (size <= 0x7C00 && static_cast<int>(word >> 63) != bits >> 15);
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE_TEMPLATE("every tie and its neighbours round once", Wide, float, double) {
  std::vector<Wide> values{std::numeric_limits<Wide>::max(), std::numeric_limits<Wide>::denorm_min(), 0};
  for (std::uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const double next = bits == 0x7BFF ? 65536 : valueOf(half::fromBits(bits + 1));
    const auto tie = static_cast<Wide>((valueOf(half::fromBits(bits)) + next) / 2);
    for (const Wide x : {std::nextafter(tie, Wide{0}), tie, std::nextafter(tie, Wide{1e9})})
      values.insert(values.end(), {x, -x});
  }
  forEachTarget([&] {
    std::vector<half> rounded(values.size());
    Half::convert(values.data(), values.size(), rounded.data());
    int wrong = 0;
    for (std::size_t i = 0; i < values.size(); ++i) wrong += rounded[i].bits() != nearestBits(values[i]);
    CHECK(wrong == 0);
  });
}

TEST_CASE("a NaN stays a NaN wherever its payload is, and an infinity an infinity") {
  const std::vector<std::uint64_t> doubleBits(64, 0x7FF0000000000001), infinityBits(64, 0xFFF0000000000000);
  const std::vector<std::uint32_t> floatBits(64, 0xFF800001);
  double doubles[64], infinities[64];
  float floats[64];
  std::memcpy(doubles, doubleBits.data(), sizeof doubles);
  std::memcpy(infinities, infinityBits.data(), sizeof infinities);
  std::memcpy(floats, floatBits.data(), sizeof floats);
  forEachTarget([&] {
    half out[3][64];
    Half::convert(doubles, 64, out[0]);
    Half::convert(floats, 64, out[1]);
    Half::convert(infinities, 64, out[2]);
    for (int i = 0; i < 64; ++i) CHECK((isNaN(out[0][i]) && isNaN(out[1][i]) && out[2][i].bits() == 0xFC00));
  });
}

TEST_CASE("any length converts, and nothing beyond it is written") {
  forEachTarget([] {
    for (std::size_t count = 0; count < 100; ++count) {
      std::vector<float> from(count);
      for (std::size_t i = 0; i < count; ++i) from[i] = static_cast<float>(i);
      std::vector<half> to(count + 2, half(-1));
      Half::convert(from.data(), count, to.data() + 1);
      int wrong = 0;
      for (std::size_t i = 0; i < to.size(); ++i) wrong += valueOf(to[i]) != (i == 0 || i > count ? -1.0 : i - 1.0);
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("integers convert as casts do") {
  std::vector<std::int64_t> integers{4294967297, std::numeric_limits<std::int64_t>::min()};
  for (int i = -66000; i <= 66000; ++i) integers.push_back(i);
  std::vector<half> halves(integers.size());
  Half::convert(integers.data(), integers.size(), halves.data());
  int wrong = 0;
  for (std::size_t i = 0; i < integers.size(); ++i)
    wrong += halves[i].bits() != nearestBits(static_cast<double>(integers[i]));
  CHECK(wrong == 0);

  const half values[] = {half(2.75), half(300), half(-4), kNaN};
  std::uint8_t bytes[4];
  Half::convert(values, 4, bytes);
  CHECK((bytes[0] == 2 && bytes[1] == 255 && bytes[2] == 0 && bytes[3] == 0));
}

}  // namespace
}  // namespace test
