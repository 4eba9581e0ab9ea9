// SPDX-License-Identifier: MPL-2.0
// The exact sum or mean of a few halves, for kernels in which finishing an `ExactSumReducer` would take most of the
// time.

#ifndef HALF_GPU_SHORT_SUM_H
#define HALF_GPU_SHORT_SUM_H

#include "Reducers.h"

namespace Half::HALF_ISA::internal::gpu {

/// Up to this length a sum has under 50 bits, so a double holds it, and a mean that is not a tie of float or half stays
/// several of a double's last places away from one.
inline constexpr Index kLongestShortSum = 1 << 10;

template <class Out, bool Mean>
struct ShortSumReducer : WideReducer<half, Out, Plus> {
  double terms, reciprocal;

  HALF_KERNEL_FUNC Out finish(double sum, Index) const {
    if (Mean && isFiniteDouble(sum)) {
      // The correction makes a tie exact. Unlike a division, it does not depend on the compiler's flags.
      const double estimate = opaque(sum * reciprocal);
      sum = std::fma(opaque(std::fma(-estimate, terms, sum)), reciprocal, estimate);
    }
    return static_cast<Out>(sum);
  }
};

/// A reducer with the same results on lines of this length, which is at most `kLongestShortSum`.
template <class Reducer>
Reducer forShortLines(const Reducer& reducer, Index) {
  return reducer;
}

template <class Out, bool Mean>
ShortSumReducer<Out, Mean> forShortLines(const ExactSumReducer<Out, Mean>&, Index length) {
  const auto terms = static_cast<double>(length);
  return {{}, terms, 1 / terms};
}

template <class Reducer>
using ShortReducer = decltype(forShortLines(std::declval<const Reducer&>(), 0));

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_SHORT_SUM_H
