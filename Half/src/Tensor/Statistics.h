// SPDX-License-Identifier: MPL-2.0
// variance, standardDeviation and logSumExp along an axis: Eigen's node for a reduction, with a reducer that only our
// evaluators know.

#ifndef HALF_TENSOR_STATISTICS_H
#define HALF_TENSOR_STATISTICS_H

#include "../Accumulate/Moments.h"
#include "Nodes.h"

namespace Half {
namespace HALF_ISA::internal {

template <ReducerKind Kind>
struct Statistic {
  Correction correction;
};

template <ReducerKind Kind>
struct ReducerOf<Statistic<Kind>> : ReducerFacts<Kind> {};

template <ReducerKind Kind, class X>
auto statisticAlong(const TensorExpression<X>& x, Eigen::Index axis, Correction correction) {
  static_assert(kIsHalfOrWidened<X>, "a statistic takes halves, or for a float result x.cast<float>() of halves");
  static_assert(kRankOf<X> > 0, "a tensor of rank 0 has no axis");
  using Axes = Eigen::array<Eigen::Index, 1>;
  return Eigen::TensorReductionOp<Statistic<Kind>, const Axes, const X>(derived(x), Axes{axis}, {correction});
}

}  // namespace HALF_ISA::internal

/// The mean squared distance from the mean along `axis`, which is dropped; within 1 ulp. `x.cast<float>()` gives
/// floats. The divisor is the length less the correction; if that is not positive, the result is NaN.
template <class X>
HALF_TAGGED auto variance(const internal::TensorExpression<X>& x, Eigen::Index axis, Correction correction = {}) {
  return internal::statisticAlong<internal::ReducerKind::Variance>(x, axis, correction);
}

/// The root of `variance`, which need not itself fit a half.
template <class X>
HALF_TAGGED auto standardDeviation(const internal::TensorExpression<X>& x, Eigen::Index axis,
                                   Correction correction = {}) {
  return internal::statisticAlong<internal::ReducerKind::StandardDeviation>(x, axis, correction);
}

/// log(sum(exp(x))) along `axis`, which is dropped, without overflow. Of only -inf, or of nothing, it is -inf.
template <class X>
HALF_TAGGED auto logSumExp(const internal::TensorExpression<X>& x, Eigen::Index axis) {
  return internal::statisticAlong<internal::ReducerKind::LogSumExp>(x, axis, {});
}

}  // namespace Half

#endif  // HALF_TENSOR_STATISTICS_H
