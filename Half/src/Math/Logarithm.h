// SPDX-License-Identifier: MPL-2.0
// The logarithms, and the inverse hyperbolic functions.

#ifndef HALF_MATH_LOGARITHM_H
#define HALF_MATH_LOGARITHM_H

#include <cmath>
#include <cstdint>

#include "Coefficients.h"
#include "Evaluate.h"
#include "Exponential.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

inline constexpr Bits kMinusInfinity = kSignBit | kInfinity;

/// A positive x as 2^exponent * m, with m between sqrt(1/2) and sqrt(2).
template <class V>
struct LogParts {
  HALF_MATH explicit LogParts(V x) : field((wordOf(x) - 0x3F3504F3U) & 0xFF800000U) {}

  HALF_MATH V exponent() const { return Lanes<V>::toFloat(bitCast<typename Lanes<V>::Integer>(field) >> 23); }
  HALF_MATH V scaleDown(V x) const { return bitCast<V>(wordOf(x) - field); }

  /// The exponent, in the place that it has in a float.
  WordOf<V> field;
};

/// log(1 + f) = 2 atanh(f / (2 + f)), for 1 + f in the range of m.
template <class V>
HALF_MATH V logNearOne(V f) {
  f = opaque(f);
  const V s = f / (2.0F + f);
  return (s + s) * atanhPolynomial(s * s);
}

template <class V>
HALF_MATH V logEstimate(V x) {
  const LogParts<V> parts(x);
  return parts.exponent() * kLn2 + logNearOne(parts.scaleDown(x) - 1.0F);
}

template <class V>
HALF_MATH V log1pEstimate(V x) {
  x = opaque(x);
  const LogParts<V> parts(1.0F + x);
  // m - 1 from x itself, because 1 + x has lost the low digits of a small x.
  const V scale = parts.scaleDown(splat<V>(1));
  return parts.exponent() * kLn2 + logNearOne(x * scale + opaque(scale - 1.0F));
}

HALF_FUNC Bits scaledLog(Bits a, double factor) {
  if (isZero(a)) return kMinusInfinity;
  if (signOf(a)) return kQuietNan;
  return a == kInfinity ? a : narrow(std::log(widen(a)) * factor);
}

struct Log : Function {
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x > 0.0F ? logEstimate(x) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) { return scaledLog(a, 1); }
};

struct Log2 : Function {
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x > 0.0F ? logEstimate(x) * kLog2E : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) { return scaledLog(a, 1.442695040888963407); }
};

struct Log10 : Function {
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x > 0.0F ? logEstimate(x) * 0.434294482F : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) { return scaledLog(a, 0.434294481903251828); }
};

struct Log1p : Function {
  static constexpr Symmetry kSymmetry = Symmetry::SameSign;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x > -1.0F ? log1pEstimate(x) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) {
    if (a == (kSignBit | kOne)) return kMinusInfinity;
    if (a > (kSignBit | kOne)) return kQuietNan;
    return a == kInfinity ? a : narrow(std::log1p(widen(a)));
  }
};

struct Asinh : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V square = x * x;
    return log1pEstimate(x + square / (1.0F + squareRoot(1.0F + square)));
  }
  HALF_FUNC static Bits exact(Bits a) { return a == kInfinity ? a : narrow(std::asinh(widen(a))); }
};

struct Acosh : Function {
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V excess = opaque(x - 1.0F);
    return x >= 1.0F ? log1pEstimate(excess + squareRoot(excess * (x + 1.0F))) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) {
    if (a < kOne || signOf(a)) return kQuietNan;
    return a == kInfinity ? a : narrow(std::acosh(widen(a)));
  }
};

struct Atanh : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x < 1.0F ? 0.5F * log1pEstimate((x + x) / (1.0F - x)) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) {
    if (a == kOne) return kInfinity;
    return a > kOne ? Bits{kQuietNan} : narrow(std::atanh(widen(a)));
  }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_LOGARITHM_H
