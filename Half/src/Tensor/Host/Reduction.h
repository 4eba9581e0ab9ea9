// SPDX-License-Identifier: MPL-2.0
// Tensor reductions, argmin, argmax and trace on the CPU.

#ifndef HALF_TENSOR_HOST_REDUCTION_H
#define HALF_TENSOR_HOST_REDUCTION_H

#include <type_traits>

#include "../../Cpu/Reduce.h"
#include "../../Cpu/Reduce/Extrema.h"
#include "../../Cpu/Reduce/Products.h"
#include "../../Cpu/Reduce/Statistics.h"
#include "../../Cpu/Reduce/Sums.h"
#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

template <class Facts, class Op>
auto chooseReducer([[maybe_unused]] const Op& op) {
  if constexpr (Facts::kIsDispersion) {
    return cpu::DispersionReducer<Facts::kKind == ReducerKind::StandardDeviation>{{op.reducer().correction}};
  } else if constexpr (Facts::kKind == ReducerKind::LogSumExp) {
    return cpu::LogSumExpReducer{};
  } else if constexpr (Facts::kKind == ReducerKind::Sum) {
    return cpu::SumReducer{};
  } else if constexpr (Facts::kKind == ReducerKind::Mean) {
    return cpu::MeanReducer{};
  } else if constexpr (Facts::kKind == ReducerKind::Product) {
    return cpu::ProductReducer{};
  } else if constexpr (Facts::kKind == ReducerKind::Extremum) {
    return cpu::ExtremumReducer<Facts::kExtreme, Facts::kNaNs>{};
  } else {
    return cpu::ArgExtremumReducer<Facts::kExtreme>{};
  }
}

/// A trace takes only the diagonal of its axes.
HALF_LAZY inline cpu::ReductionShape reductionShape(const Extents& extents, const AxisList& axes, bool isTrace) {
  cpu::ReductionShape shape;
  Index stride = 1, diagonalStride = 0;
  for (int axis = 0; axis < extents.size(); stride *= extents[axis++]) {
    if (isTrace && axes.contains(axis)) {
      diagonalStride += stride;
    } else {
      shape.append(extents[axis], stride, axes.contains(axis));
    }
  }
  if (isTrace && !axes.empty()) shape.append(extents[axes[0]], diagonalStride, true);
  return shape;
}

template <class Op, class Reducer, class Input, class Device>
class ReductionEvaluator
    : public KernelEvaluator<ReductionEvaluator<Op, Reducer, Input, Device>, Op, Device, Unwidened<Input>> {
  using Base = typename ReductionEvaluator::KernelEvaluator;

 public:
  ReductionEvaluator(const Op& op, const Device& device)
      : Base(op, device, unwidened(op.expression())),
        axes_(reducedAxesOf(op, extentsIn(input()))),
        reducer_(chooseReducer<ReducerOf<Reducer>>(op)) {}

  void compute(typename Base::Scalar* out) const {
    constexpr bool kIsTrace = kIsKind<Op, Kind::Trace>;
    const Extents extents = extentsIn(input());
    withSource(input(), [&](const cpu::Source& source) {
      if constexpr (kRankOf<Op> == 0 && !kIsTrace) {
        *out = cpu::reduceAll<typename Base::Scalar>(source, productOf(extents), this->workers(), reducer_);
      } else {
        cpu::reduce(source, reductionShape(extents, axes_, kIsTrace), out, this->workers(), reducer_);
      }
    });
  }

 private:
  const auto& input() const { return this->template operand<0>(); }

  AxisList axes_;
  decltype(chooseReducer<ReducerOf<Reducer>>(std::declval<const Op&>())) reducer_;
};

template <class Reducer, class Input>
using IfHalfReduction = std::enable_if_t<kIsHalfReduction<Reducer, Input>>;

using TraceReducer = Eigen::internal::SumReducer<half>;

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Reducer, class Axes, class Input),
                    (Eigen::TensorReductionOp<Reducer, const Axes, const Input>),
                    (Half::internal::host::IfHalfReduction<Reducer, Input>), ReductionEvaluator, Reducer, Input)
HALF_HOST_EVALUATOR((class Reducer, class Axes, class Input),
                    (Eigen::HALF_ARG_REDUCTION_OP<Reducer, const Axes, const Input>),
                    (Half::internal::host::IfHalfReduction<Reducer, Input>), ReductionEvaluator, Reducer, Input)
HALF_HOST_EVALUATOR((class Axes, class Input), (Eigen::TensorTraceOp<const Axes, const Input>),
                    (std::enable_if_t<Half::internal::kIsHalfOrWidened<Input>>), ReductionEvaluator,
                    Half::internal::host::TraceReducer, Input)

#endif  // HALF_TENSOR_HOST_REDUCTION_H
