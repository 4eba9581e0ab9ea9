// SPDX-License-Identifier: MPL-2.0
// variance, standardDeviation and logSumExp of a whole matrix or array.

#ifndef HALF_CORE_REDUCTIONS_STATISTICS_H
#define HALF_CORE_REDUCTIONS_STATISTICS_H

#include "../../Cpu/Reduce/Statistics.h"
#include "Whole.h"

namespace Half {
namespace HALF_ISA::internal::dense {

template <class Reducer, class Xpr>
HALF_FUNC ScalarOf<Xpr> statistic(const Reducer& reducer, const Xpr& xpr) {
  static_assert(kIsHalfOrWidened<Xpr>, "a statistic takes halves, or for a float result x.cast<float>() of halves");
  return conclude<ScalarOf<Xpr>>(reducer, unwidened(xpr));
}

}  // namespace HALF_ISA::internal::dense

/// The mean squared distance of all coefficients from their mean, within 1 ulp. `x.cast<float>()` gives a float. The
/// divisor is their number less the correction; if that is not positive, the result is NaN.
template <class X>
HALF_FUNC internal::ScalarOf<X> variance(const Eigen::DenseBase<X>& x, Correction correction = {}) {
  return internal::dense::statistic(internal::cpu::DispersionReducer<false>{{correction}}, x.derived());
}

/// The root of `variance`, which need not itself fit a half.
template <class X>
HALF_FUNC internal::ScalarOf<X> standardDeviation(const Eigen::DenseBase<X>& x, Correction correction = {}) {
  return internal::dense::statistic(internal::cpu::DispersionReducer<true>{{correction}}, x.derived());
}

/// log(sum(exp(x))) over all coefficients, without overflow. Of only -inf, or of nothing, it is -inf.
template <class X>
HALF_FUNC internal::ScalarOf<X> logSumExp(const Eigen::DenseBase<X>& x) {
  return internal::dense::statistic(internal::cpu::LogSumExpReducer(), x.derived());
}

}  // namespace Half

#endif  // HALF_CORE_REDUCTIONS_STATISTICS_H
