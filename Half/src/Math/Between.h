// SPDX-License-Identifier: MPL-2.0
// Points between two halves, rounded once.

#ifndef HALF_MATH_BETWEEN_H
#define HALF_MATH_BETWEEN_H

#include <cstdint>

#include "../Scalar/Arithmetic.h"
#include "../Scalar/Classify.h"

namespace Half {

/// (a + b) / 2, without overflow.
HALF_FUNC constexpr half midpoint(half a, half b) {
  if (!isfinite(a) || !isfinite(b) || a == -b) return a + b;
  return half((static_cast<double>(a) + static_cast<double>(b)) / 2);
}

/// a + t (b - a), without overflow on the way. It is `a` at t = 0 and `b` at t = 1, and monotonic in t.
HALF_FUNC constexpr half lerp(half a, half b, half t) {
  if (!isfinite(a) || !isfinite(b) || !isfinite(t)) return fma(t, b - a, a);
  if (!t || a == b) return a;
  if (t == half(1)) return b;
  // The difference has at most 41 digits and t has 11, so this is exact. Adding `a` would not be.
  const double step = (static_cast<double>(b) - static_cast<double>(a)) * static_cast<double>(t);
  constexpr double kSurelyOverflows = 0x1p18, kUnitsInOne = 0x1p26;
  if (step >= kSurelyOverflows || step <= -kSurelyOverflows) return half(step);
  // A unit is a quarter of the smallest half, so an odd count of them can stand for any value between two even ones.
  const double size = (step < 0 ? -step : step) * kUnitsInOne;
  const auto whole = static_cast<std::int64_t>(size);
  const std::int64_t units = whole | (static_cast<double>(whole) != size ? 1 : 0);
  const auto start = static_cast<std::int64_t>(static_cast<double>(a) * kUnitsInOne);
  return half(static_cast<double>(start + (step < 0 ? -units : units)) / kUnitsInOne);
}

HALF_FUNC constexpr half2 midpoint(half2 a, half2 b) {
  return {midpoint(a.low(), b.low()), midpoint(a.high(), b.high())};
}
HALF_FUNC constexpr half2 lerp(half2 a, half2 b, half2 t) {
  return {lerp(a.low(), b.low(), t.low()), lerp(a.high(), b.high(), t.high())};
}

}  // namespace Half

#endif  // HALF_MATH_BETWEEN_H
