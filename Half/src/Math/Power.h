// SPDX-License-Identifier: MPL-2.0
// Roots, powers and hypot.

#ifndef HALF_MATH_POWER_H
#define HALF_MATH_POWER_H

#include <cmath>

#include "Evaluate.h"
#include "Exponential.h"
#include "Lanes.h"
#include "Logarithm.h"

namespace Half::HALF_ISA::internal::math {

struct Sqrt : Function {
  static constexpr float kTolerance = 0x1p-21F;
  static constexpr Symmetry kSymmetry = Symmetry::SameSign;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x >= 0.0F ? squareRoot(x) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) {
    if (a == kInfinity || isZero(a)) return a;
    return signOf(a) ? Bits{kQuietNan} : narrow(std::sqrt(widen(a)));
  }
};

struct Rsqrt : Function {
  static constexpr float kTolerance = 0x1p-21F;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x > 0.0F ? 1.0F / squareRoot(x) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) {
    if (a == kInfinity || isZero(a)) return a ^ kInfinity;
    return signOf(a) ? Bits{kQuietNan} : narrow(1 / std::sqrt(widen(a)));
  }
};

struct Cbrt : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V root = opaque(expParts(opaque(logEstimate(x) * (1.0F / 3))).exp());
    // One Newton step removes the error that a large logarithm brings.
    return x > 0.0F ? root + opaque(x / (root * root) - root) * (1.0F / 3) : splat<V>(0);
  }
  HALF_FUNC static Bits exact(Bits a) { return a == kInfinity ? a : narrow(std::cbrt(widen(a))); }
};

struct Cube : Function {
  static constexpr float kTolerance = 0x1p-22F;
  static constexpr Bits kLimit = 0x5200;  // 48
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x * x * x;
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(estimate(widen(a))); }
};

struct Hypot : Function {
  static constexpr float kTolerance = 0x1p-21F;
  template <class V>
  HALF_MATH static V estimate(V x, V y) {
    return squareRoot(x * x + y * y);
  }
  HALF_FUNC static Bits exact(Bits a, Bits b) {
    if (isInfinite(a) || isInfinite(b)) return kInfinity;
    if (isNan(a) || isNan(b)) return kQuietNan;
    const double x = widen(a), y = widen(b);
    return narrowKeepingTies(std::sqrt(x * x + y * y));
  }
};

HALF_FUNC bool isIntegral(Bits a) { return backend::roundToIntegral<Rounding::TowardZero>(a) == a; }
HALF_FUNC bool isOddInteger(Bits a) {
  return isFinite(a) && isIntegral(a) && (soft::wholeMagnitude<Rounding::TowardZero>(a) & 1) != 0;
}

/// a^exponent. The half `b` stands for the exponent in the special cases, so it need only have its sign and parity.
HALF_FUNC Bits exactPower(Bits a, Bits b, double exponent) {
  if (a == kOne || isZero(b)) return kOne;
  if (isNan(a) || isNan(b)) return kQuietNan;
  const Bits sign = isOddInteger(b) ? signOf(a) : 0;
  const bool extremeBase = isZero(a) || isInfinite(a);
  if (signOf(a) && !extremeBase && !isIntegral(b)) return kQuietNan;
  if (magnitudeOf(a) == kOne) return sign | kOne;
  const bool grows = (magnitudeOf(a) > kOne) != (signOf(b) != 0);
  const Bits limit = sign | (grows ? kInfinity : 0);
  if (extremeBase || isInfinite(b)) return limit;
  const double logarithm = opaque(exponent * std::log(widen(magnitudeOf(a))));
  return std::fabs(logarithm) > 18 ? limit : sign | narrowKeepingTies(std::exp(logarithm));
}

struct Pow : Function {
  // The error of the logarithm is multiplied by up to 18.
  static constexpr float kTolerance = 0x1p-17F;
  template <class V>
  HALF_MATH static V estimate(V x, V y) {
    const V product = opaque(y * logEstimate(absolute(x)));
    const V logarithm = absolute(product) < 18.0F ? product : flipSign(splat<V>(18), wordOf(product));
    const NearestInteger<V> whole(y);
    const V power = flipSign(expParts(logarithm).exp(), wordOf(x) & (whole.lowBits << 31));
    return (whole.value == y ? absolute(x) : x) > 0.0F ? power : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a, Bits b) { return exactPower(a, b, widen(b)); }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_POWER_H
