// SPDX-License-Identifier: MPL-2.0
// exp, tanh and sigmoid for GPUs, where a rare branch into double would cost every warp that meets it, and a call
// would cost a matrix kernel its registers.
//
// The estimate is instead scaled up or down by a few units in its last place. For nearly every input either direction
// rounds right. For the hundred or so that lie close to a tie only one does, and scripts/generate/nudges.cpp finds a
// hash of the input that picks it, whatever the hardware's estimates return within their documented error.
// tanh has so few of them that its own rounding errors serve: the same program moves its coefficients until they do.

#ifndef HALF_MATH_NUDGED_H
#define HALF_MATH_NUDGED_H

#include <cmath>
#include <type_traits>

#include "Evaluate.h"
#include "Exponential.h"
#include "Lanes.h"
#include "Nudges.h"

namespace Half::HALF_ISA::internal::math {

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

/// For x up to Tanh::kLimit in size. The steps are fused under any flags, as the coefficients assume.
template <class Hardware>
HALF_MATH float tanhEstimate(float x, const TanhCoefficients& c) {
  const float t = opaque(x * x);
  const float numerator = std::fma(std::fma(c.numerator[2], t, c.numerator[1]), t, c.numerator[0]);
  const float denominator =
      std::fma(std::fma(opaque(separateSum(t, c.denominator[2])), t, c.denominator[1]), t, c.denominator[0]);
  return opaque(x * opaque(std::fma(numerator, Hardware::reciprocalEstimate(denominator), c.constant)));
}

template <class F, class Hardware>
HALF_MATH PairBits evaluateNudged(PairBits a) {
  if constexpr (std::is_same_v<F, Tanh>) {
    const PairBits clamped = backend::clampMagnitudePair(a, pairOf(F::kLimit, F::kLimit));
    const auto lane = [](Bits x) { return tanhEstimate<Hardware>(backend::toFloat(x), TanhCoefficients()); };
    return backend::fromFloats(lane(lowOf(clamped)), lane(highOf(clamped)));
  } else {
    const auto lane = [](float x) {
      return nudge<typename Nudged<F>::Nudge>(Nudged<F>::template estimate<Hardware>(x), x);
    };
    return backend::fromFloats(lane(backend::toFloat(lowOf(a))), lane(backend::toFloat(highOf(a))));
  }
}

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_NUDGED_H
