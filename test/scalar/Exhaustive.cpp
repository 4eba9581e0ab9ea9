// SPDX-License-Identifier: MPL-2.0
// The slow suite: all 2^32 floats in each rounding direction, and all 2^32 pairs for + - * / pow atan2 hypot.
// The reference is double, and MPFR wherever double comes close to a tie. It uses every core.

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

#include <Half/Scalar>

#include "Real.h"

namespace test {
namespace {

using Half::half;
using Half::Rounding;

const std::vector<double>& values() {
  static const std::vector<double> all = [] {
    std::vector<double> table(0x10000);
    for (unsigned bits = 0; bits <= 0xFFFF; ++bits) table[bits] = Real::ofHalf(bits).toDouble();
    return table;
  }();
  return all;
}

/// A number that is not a NaN, as the half below it in size and the way from there to the next, in [0, 1).
struct Position {
  explicit Position(double x) : sign(std::signbit(x) ? 0x8000 : 0) {
    const double size = std::min(std::fabs(x), 65535.0);
    const auto exponent = std::max<std::uint64_t>(Half::internal::bitCast<std::uint64_t>(size) >> 52, 1023 - 14);
    const double units = size * Half::internal::bitCast<double>((2 * 1023 + 10 - exponent) << 52);
    const auto whole = static_cast<unsigned>(units);
    below = std::isinf(x) ? 0x7C00 : (exponent - (1023 - 14)) * 1024 + whole;
    way = std::isinf(x) ? 0 : units - whole;
  }
  unsigned nearest() const { return sign | (below + (way > 0.5 || (way == 0.5 && below % 2 == 1))); }
  unsigned directed(bool away) const { return sign | (below + (away && way > 0)); }

  unsigned sign, below;
  double way;
};

/// How many of the 2^32 pairs of 16-bit numbers fail `holds`.
template <class Check>
std::uint64_t failures(Check holds) {
  std::atomic<unsigned> next{0};
  std::atomic<std::uint64_t> count{0};
  std::vector<std::thread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (unsigned high = next++; high <= 0xFFFF; high = next++) {
        for (unsigned low = 0; low <= 0xFFFF; ++low) {
          if (!holds(high, low) && ++count <= 10) std::printf("wrong at %04X %04X\n", high, low);
        }
      }
      mpfr_free_cache();
    });
  }
  for (std::thread& thread : threads) thread.join();
  return count;
}

template <class Function, class Precise>
std::uint64_t wrongPairs(Function function, Precise precise) {
  const double* const wide = values().data();
  return failures([&](unsigned a, unsigned b) {
    const half result = function(half::fromBits(a), half::fromBits(b));
    const double reference = function(wide[a], wide[b]);
    if (std::isnan(reference)) return isnan(result);
    const Position position(reference);
    const bool nearTie = std::fabs(position.way - 0.5) < 0x1p-30;
    return result.bits() == (nearTie ? Real::of(precise, Real(wide[a]), Real(wide[b])).toHalf() : position.nearest());
  });
}

TEST_CASE("floats") {
  CHECK(failures([](unsigned high, unsigned low) {
          const auto x = Half::internal::bitCast<float>(high << 16 | low);
          const half nearest(x), towardZero = Half::convert<half, Rounding::TowardZero>(x);
          const half down = Half::convert<half, Rounding::Down>(x), up = Half::convert<half, Rounding::Up>(x);
          if (std::isnan(x)) return isnan(nearest) && isnan(towardZero) && isnan(down) && isnan(up);
          const Position position(x);
          return nearest.bits() == position.nearest() && towardZero.bits() == position.directed(false) &&
                 down.bits() == position.directed(x < 0) && up.bits() == position.directed(x > 0);
        }) == 0);
}

using std::atan2;
using std::hypot;
using std::pow;

TEST_CASE("add") {
  CHECK(wrongPairs([](auto a, auto b) { return a + b; }, mpfr_add) == 0);
}
TEST_CASE("subtract") {
  CHECK(wrongPairs([](auto a, auto b) { return a - b; }, mpfr_sub) == 0);
}
TEST_CASE("multiply") {
  CHECK(wrongPairs([](auto a, auto b) { return a * b; }, mpfr_mul) == 0);
}
TEST_CASE("divide") {
  CHECK(wrongPairs([](auto a, auto b) { return a / b; }, mpfr_div) == 0);
}
TEST_CASE("pow") {
  CHECK(wrongPairs([](auto a, auto b) { return pow(a, b); }, mpfr_pow) == 0);
}
TEST_CASE("atan2") {
  CHECK(wrongPairs([](auto a, auto b) { return atan2(a, b); }, mpfr_atan2) == 0);
}
TEST_CASE("hypot") {
  CHECK(wrongPairs([](auto a, auto b) { return hypot(a, b); }, mpfr_hypot) == 0);
}

}  // namespace
}  // namespace test
