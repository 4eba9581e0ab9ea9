// SPDX-License-Identifier: MPL-2.0
// What the tests of the CPU kernels share: seeded values, an oracle's rounding, and a loop over instruction sets.

#ifndef HALF_TEST_SUPPORT_CPU_H
#define HALF_TEST_SUPPORT_CPU_H

#include <doctest/doctest.h>

#include <Half/Bulk>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace test {

using Half::half;
using Index = std::ptrdiff_t;

/// SplitMix64: the same sequence with every standard library.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  /// Both ends included.
  Index between(Index low, Index high) { return low + static_cast<Index>(next() % (high - low + 1)); }

  /// Small sizes and sizes near `high` are both likely.
  Index size(Index high) { return between(1, 1 + (high - 1) / (Index{1} << 2 * between(0, 2))); }

  double uniform(double low, double high) { return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class Container>
  void fill(Container& values, double low = -1, double high = 1) {
    for (Index i = 0; i < static_cast<Index>(values.size()); ++i) values.data()[i] = half(uniform(low, high));
  }

  /// Products of these, and their sums, are exact in float.
  template <class Container>
  void fillIntegers(Container& values, int limit = 3) {
    for (Index i = 0; i < static_cast<Index>(values.size()); ++i) values.data()[i] = half(between(-limit, limit));
  }

  /// Every finite bit pattern with an exponent field below `exponents`.
  template <class Container>
  void fillBits(Container& values, int exponents = 31) {
    for (Index i = 0; i < static_cast<Index>(values.size()); ++i) {
      values.data()[i] =
          half::fromBits(static_cast<std::uint16_t>(between(0, exponents * 1024 - 1) | (next() & 0x8000)));
    }
  }

 private:
  std::uint64_t state_;
};

/// The value of a finite half, from its fields.
inline double valueOf(half x) {
  const int exponent = (x.bits() >> 10) & 31, fraction = x.bits() & 0x3FF;
  const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return x.bits() >= 0x8000 ? -size : size;
}

/// The bits of the half nearest a finite double, ties to even.
inline int nearestBits(double x) {
  const int sign = std::signbit(x) ? 0x8000 : 0;
  if (std::fabs(x) >= 65520) return sign | 0x7C00;
  const int exponent = std::fabs(x) < 0x1p-14 ? -14 : std::ilogb(x);
  return sign | ((exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(std::fabs(x), 10 - exponent))));
}

/// Whether `x` is the half nearest to something within a relative `slack` of `exact`.
inline bool roundsFrom(half x, double exact, double slack = 1e-6) {
  return x.bits() == nearestBits(exact * (1 - slack)) || x.bits() == nearestBits(exact * (1 + slack)) ||
         (exact == 0 && valueOf(x) == 0);
}

// These read the bits, so that they also work under -ffast-math.
inline std::uint64_t magnitudeBits(double x) { return __builtin_bit_cast(std::uint64_t, x) << 1 >> 1; }
inline constexpr std::uint64_t kInfinityBits = 0x7FF0000000000000;
inline bool isWideInfinity(double x) { return magnitudeBits(x) == kInfinityBits; }
inline bool isWideNaN(double x) { return magnitudeBits(x) > kInfinityBits; }
inline bool isNaN(half x) { return (x.bits() & 0x7FFF) > 0x7C00; }

inline constexpr half kInfinity = half::fromBits(0x7C00), kMinusInfinity = half::fromBits(0xFC00);
inline constexpr half kNaN = half::fromBits(0x7D55), kMinusZero = half::fromBits(0x8000);

/// Runs `body` with each instruction set that this CPU has.
inline void forEachTarget(const std::function<void()>& body) {
  namespace cpu = Half::internal::cpu;
  for (const cpu::Target target : {cpu::Target::Baseline, cpu::Target::Avx2, cpu::Target::Avx512, cpu::Target::Neon}) {
    if (!cpu::isAvailable(target)) continue;
    INFO("target ", static_cast<int>(target));
    cpu::activeTarget() = target;
    body();
  }
  cpu::activeTarget() = cpu::bestTarget();
}

}  // namespace test

#endif  // HALF_TEST_SUPPORT_CPU_H
