// SPDX-License-Identifier: MPL-2.0
// exp, tanh, sigmoid and log for packets with a fused multiply-add, with no test for a near tie.
//
// Every step rounds in one stated way, so each result is a fixed function of the coefficients.
// scripts/generate/tuned.cpp moves those by a few units in their last place, until all 65,536 inputs round to the right
// half.

#ifndef HALF_MATH_TUNED_H
#define HALF_MATH_TUNED_H

#include "Exponential.h"
#include "Lanes.h"
#include "Logarithm.h"

namespace Half::HALF_ISA::internal::math {

/// `estimate<Exactly>(x, coefficients)` is F of a float or of a vector of them. `Exactly` has fma, divide and clamp,
/// which no compiler flag may alter; clamp passes a NaN.
template <class F>
struct Tuned;

/// c[0] + t * (c[1] + t * ...)
template <class Exactly, int Count, class V>
HALF_ALWAYS_INLINE V fusedHorner(V t, const float* c) {
  if constexpr (Count == 1) {
    return splat<V>(*c);
  } else {
    return Exactly::fma(fusedHorner<Exactly, Count - 1>(t, c + 1), t, splat<V>(*c));
  }
}

/// The same for six terms, in pairs. That waits for three steps rather than five, and waiting is what limits a loop.
template <class Exactly, class V>
HALF_ALWAYS_INLINE V fusedPairs(V t, const float* c) {
  const V square = t * t;
  const V upper = Exactly::fma(fusedHorner<Exactly, 2>(t, c + 4), square, fusedHorner<Exactly, 2>(t, c + 2));
  return Exactly::fma(upper, square, fusedHorner<Exactly, 2>(t, c));
}

/// Sign * x = n ln 2 + r, after x is clamped to where e^x has left half's range.
template <class Exactly, int Sign, class V>
struct ReducedExponent {
  HALF_ALWAYS_INLINE explicit ReducedExponent(V x) {
    // Adding kShift leaves n, with the bias of a float's exponent, in the low bits.
    constexpr float kLimit = 18, kShift = 0x1.8p23F + 127;
    x = Exactly::clamp(x, kLimit);
    const V shifted = Exactly::fma(x, splat<V>(Sign * kLog2E), splat<V>(kShift));
    signedRest = Exactly::fma(shifted - kShift, splat<V>(-Sign * kLn2), x);
    scale = bitCast<V>(wordOf(shifted) << 23);
  }

  /// 2^n, and Sign * r.
  V scale, signedRest;
};

template <>
struct Tuned<Exp> {
  /// The coefficients: a bias of x, and seven terms of the series. Without the bias, 0x1F79 would give a tie.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    const ReducedExponent<Exactly, 1, V> reduced(x);
    const V r = reduced.signedRest + c[0];
    return reduced.scale * Exactly::fma(fusedPairs<Exactly>(r, c + 2), r, splat<V>(c[1]));
  }
};

template <>
struct Tuned<Sigmoid> {
  /// The coefficients: six terms of the series of e^-x.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    // For small x, 1/2 + x/4 is often a tie, and the true value too close to it for a float. It lies between that and
    // the same for the next smaller x, as it does with a slope that is less by 2^-12.
    constexpr float kSmall = 0x1p-4F, kSlope = 0.25F - 0x1p-14F;
    const V one = splat<V>(1), line = Exactly::fma(x, splat<V>(kSlope), splat<V>(0.5F));
    const ReducedExponent<Exactly, -1, V> reduced(x);
    const V curve = Exactly::divide(one, Exactly::fma(fusedPairs<Exactly>(reduced.signedRest, c), reduced.scale, one));
    return absolute(x) < kSmall ? line : curve;
  }
};

template <>
struct Tuned<Tanh> {
  /// The coefficients: four of a numerator and four of a denominator, in x^2.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    // Beyond it the result is 1.
    constexpr float kLimit = 4.515625F;
    x = Exactly::clamp(x, kLimit);
    const V square = x * x;
    return Exactly::divide(x * fusedHorner<Exactly, 4>(square, c), fusedHorner<Exactly, 4>(square, c + 4));
  }
};

template <>
struct Tuned<Log> {
  /// The coefficients: ln 2, and four of 2 atanh(s) / s, in s^2.
  /// For positive, finite x only.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    const LogParts<V> parts(x);
    const V m = parts.scaleDown(x), s = Exactly::divide(m - 1.0F, m + 1.0F);
    return Exactly::fma(parts.exponent(), splat<V>(c[0]), s * fusedHorner<Exactly, 4>(s * s, c + 1));
  }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_TUNED_H
