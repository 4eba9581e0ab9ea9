// SPDX-License-Identifier: MPL-2.0
// exp, tanh and sigmoid for GPUs, where a rare branch into double would cost every warp that meets it, and a call
// would cost a matrix kernel its registers.
//
// The estimate is instead scaled up or down by a few units in its last place. For nearly every input either direction
// rounds right. For the hundred or so that lie close to a tie only one does, and scripts/generate/nudges.cpp finds a
// hash of the input that picks it, whatever the hardware's estimates return within their documented error.

#ifndef HALF_MATH_NUDGED_H
#define HALF_MATH_NUDGED_H

#include <cmath>

#include "Coefficients.h"
#include "Evaluate.h"
#include "Exponential.h"
#include "Lanes.h"
#include "Nudges.h"

namespace Half::internal::math {

/// A float whose polynomials are evaluated with fused steps under any flags, as the nudges assume.
struct Fused {
  float value;
};
template <>
HALF_MATH Fused splat<Fused>(float x) {
  return {x};
}
HALF_MATH Fused multiplyAdd(Fused a, Fused b, Fused c) { return {std::fma(a.value, b.value, c.value)}; }

template <class Nudge>
HALF_MATH float nudge(float estimate, float x) {
  return opaque(estimate) * ((Nudge::upward(wordOf(x)) & 1) ? 1 + Nudge::kSize : 1 - Nudge::kSize);
}

/// `Hardware` is the back end, or a model of it.
template <class F>
struct Nudged;

template <>
struct Nudged<Exp> {
  using Nudge = ExpNudge;
  template <class Hardware>
  HALF_MATH static float estimate(float x) {
    return Hardware::exp2Estimate(x * kLog2E);
  }
};

template <>
struct Nudged<Sigmoid> {
  using Nudge = SigmoidNudge;
  template <class Hardware>
  HALF_MATH static float estimate(float x) {
    return Hardware::reciprocalEstimate(1.0F + Hardware::exp2Estimate(x * -kLog2E));
  }
};

/// For x from 0 to Tanh::kLimit.
template <>
struct Nudged<Tanh> {
  using Nudge = TanhNudge;
  template <class Hardware>
  HALF_MATH static float estimate(float x) {
    const Fused square{opaque(x * x)};
    return opaque(x * tanhNumerator(square).value) * Hardware::reciprocalEstimate(tanhDenominator(square).value);
  }
};

template <class F, class Hardware>
HALF_MATH PairBits evaluateNudged(PairBits a) {
  using Nudge = typename Nudged<F>::Nudge;
  constexpr bool kOdd = F::kSymmetry == Symmetry::Odd;
  const PairBits reduced = kOdd ? backend::minimumPair(backend::absPair(a), pairOf(F::kLimit, F::kLimit)) : a;
  const float low = backend::toFloat(lowOf(reduced)), high = backend::toFloat(highOf(reduced));
  const PairBits result = backend::fromFloats(nudge<Nudge>(Nudged<F>::template estimate<Hardware>(low), low),
                                              nudge<Nudge>(Nudged<F>::template estimate<Hardware>(high), high));
  return kOdd ? result | (a & pairOf(kSignBit, kSignBit)) : result;
}

}  // namespace Half::internal::math

#endif  // HALF_MATH_NUDGED_H
