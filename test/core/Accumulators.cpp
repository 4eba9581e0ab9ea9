// SPDX-License-Identifier: MPL-2.0
// The accumulators that the CPU and GPU share, at sizes that no array reaches.

#include <Half/src/Accumulate/ExactSum.h>
#include <Half/src/Accumulate/Round.h>

#include "support/Cpu.h"

namespace test {
namespace {

using Half::internal::ExactSum;

TEST_CASE("a scaled integer rounds as the same double does") {
  Generator random(1);
  int wrong = 0;
  for (int trial = 0; trial < 100000; ++trial) {
    // Short significands make ties common.
    const std::uint64_t magnitude = random.next() >> random.between(11, 63);
    const int exponent = static_cast<int>(random.between(-80, 20)), wider = static_cast<int>(random.between(-120, 70));
    const auto value = static_cast<double>(magnitude);
    wrong += Half::internal::roundScaled<half>(false, magnitude, exponent).bits() !=
             nearestBits(std::ldexp(value, exponent));
    wrong +=
        Half::internal::roundScaled<float>(true, magnitude, wider) != static_cast<float>(-std::ldexp(value, wider));
  }
  CHECK(wrong == 0);
}

TEST_CASE("a sum beyond 64 bits rounds a tie to even, and anything above it up") {
  constexpr std::int64_t kTie = (1 << 24) + 1;
  for (int shift = 40; shift < 64; ++shift) {
    ExactSum sum = ExactSum::ofShifted(-kTie, shift);
    CHECK(sum.sum<float>() == std::ldexp(1.0 - kTie, shift - 24));
    sum.addUnits(-1);
    CHECK(sum.sum<float>() == std::ldexp(-1.0 - kTie, shift - 24));
  }
}

TEST_CASE("the mean of 2^40 pairs sees a single unit") {
  for (const int sign : {1, -1}) {
    ExactSum sum{};
    sum.add(half(sign * 2048));
    sum.add(half(sign * 2050));
    for (int i = 0; i < 40; ++i) sum.merge(ExactSum(sum));
    const std::int64_t count = std::int64_t{1} << 41;
    CHECK(sum.mean<half>(count) == sign * 2048);
    CHECK(sum.mean<float>(3 * count) == static_cast<float>(sign * 683));
    CHECK(sum.sum<float>() == static_cast<float>(sign * 2049) * 0x1p41F);
    sum.addUnits(sign);
    CHECK(sum.mean<half>(count) == sign * 2050);
  }
}

}  // namespace
}  // namespace test
