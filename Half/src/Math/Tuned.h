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
/// which no compiler flag may alter; clamp passes a NaN. Its `pick` indexes kOctaveSteps floats by a word's low bits.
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

/// An exponential looks up so many powers between 1 and 2, which one register holds, and then needs a short series.
inline constexpr int kOctaveBits = 3, kOctaveSteps = 1 << kOctaveBits;

/// Moves a count of such steps to where its whole octaves lie in a float's exponent.
inline constexpr int kStepShift = 23 - kOctaveBits;

/// Sign * x = n ln 2 / kOctaveSteps + r, after x is clamped to where e^x has left half's range.
template <class Exactly, int Sign, class V>
struct ReducedExponent {
  /// The bits of `powers[j]` are those of 2^(j / kOctaveSteps), less j << kStepShift.
  HALF_ALWAYS_INLINE ReducedExponent(V x, const float* powers) {
    // Adding kShift leaves n in the low bits.
    constexpr float kLimit = 18, kShift = 0x1.8p23F;
    x = Exactly::clamp(x, kLimit);
    const V shifted = Exactly::fma(x, splat<V>(Sign * kLog2E * kOctaveSteps), splat<V>(kShift));
    signedRest = Exactly::fma(shifted - kShift, splat<V>(-Sign * kLn2 / kOctaveSteps), x);
    scale = bitCast<V>(wordOf(Exactly::pick(powers, wordOf(shifted))) + (wordOf(shifted) << kStepShift));
  }

  /// 2^(n / kOctaveSteps), and Sign * r.
  V scale, signedRest;
};

template <>
struct Tuned<Exp> {
  /// The coefficients: a bias of x, three terms of the series of (e^x - 1) / x, and the powers. Without the bias,
  /// 0x1F79 would give a tie.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    const ReducedExponent<Exactly, 1, V> reduced(x, c + 4);
    const V r = reduced.signedRest + c[0];
    return Exactly::fma(reduced.scale * r, fusedHorner<Exactly, 3>(r, c + 1), reduced.scale);
  }
};

template <>
struct Tuned<Sigmoid> {
  /// The coefficients: four terms of the series of e^-x, and the powers.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    // For small x, 1/2 + x/4 is often a tie, and the true value too close to it for a float. It lies between that and
    // the same for the next smaller x, as it does with a slope that is less by 2^-12.
    constexpr float kSmall = 0x1p-4F, kSlope = 0.25F - 0x1p-14F;
    const V one = splat<V>(1), line = Exactly::fma(x, splat<V>(kSlope), splat<V>(0.5F));
    const ReducedExponent<Exactly, -1, V> reduced(x, c + 4);
    const V series = fusedHorner<Exactly, 4>(reduced.signedRest, c);
    const V curve = Exactly::divide(one, Exactly::fma(series, reduced.scale, one));
    return absolute(x) < kSmall ? line : curve;
  }
};

template <>
struct Tuned<Tanh> {
  /// The coefficients: four of a numerator and three of a denominator, in x^2. The denominator's fourth is 1, which
  /// spares the multipliers a step.
  template <class Exactly, class V>
  HALF_ALWAYS_INLINE static V estimate(V x, const float* c) {
    // Beyond it the result is 1.
    constexpr float kLimit = 4.515625F;
    x = Exactly::clamp(x, kLimit);
    const V square = opaque(x * x), upper = Exactly::fma(square + c[6], square, splat<V>(c[5]));
    return Exactly::divide(x * fusedHorner<Exactly, 4>(square, c), Exactly::fma(upper, square, splat<V>(c[4])));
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
