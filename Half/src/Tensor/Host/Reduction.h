// SPDX-License-Identifier: MPL-2.0
// Tensor reductions, argmin, argmax and trace on the CPU.

#ifndef HALF_TENSOR_HOST_REDUCTION_H
#define HALF_TENSOR_HOST_REDUCTION_H

#include <stdexcept>
#include <string>

#include "../../Cpu/Reduce.h"
#include "../../Cpu/Reduce/Extrema.h"
#include "../../Cpu/Reduce/Products.h"
#include "../../Cpu/Reduce/Sums.h"
#include "Evaluator.h"

namespace Half::internal::host {

template <class Facts>
auto chooseReducer() {
  if constexpr (Facts::kKind == ReducerKind::Sum) {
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

/// Checks the axes of a reduction. Of those of a trace, only the diagonal is taken.
struct AxisReduction {
  cpu::ReductionShape shape;
  ShortList<Index> extents;

  AxisReduction(const DenseShape& input, const ShortList<Index>& axes, bool isTrace) {
    ShortList<Index> reduced;
    Index diagonalStride = 0;
    for (const Index axis : axes) {
      input.claim(isTrace ? "trace" : "reduction", axis, reduced);
      diagonalStride += input.strides[axis];
      if (isTrace && input.extents[axis] != input.extents[axes[0]]) {
        throw std::invalid_argument("trace: axis " + std::to_string(axes[0]) + " is " +
                                    std::to_string(input.extents[axes[0]]) + " and axis " + std::to_string(axis) +
                                    " is " + std::to_string(input.extents[axis]));
      }
    }
    for (int i = 0; i < input.rank(); ++i) {
      if (!reduced.contains(i)) extents.push(input.extents[i]);
      const int axis = input.axisAt(i);
      if (!isTrace || !reduced.contains(axis))
        shape.append(input.extents[axis], input.strides[axis], reduced.contains(axis));
    }
    if (isTrace && !axes.empty()) shape.append(input.extents[axes[0]], diagonalStride, true);
  }
};

template <class Op, class Facts, class Input, class Device, bool IsTrace = false>
class ReductionEvaluator
    : public KernelEvaluator<ReductionEvaluator<Op, Facts, Input, Device, IsTrace>, Op, Device, Unwidened<Input>> {
  using Base = typename ReductionEvaluator::KernelEvaluator;

 public:
  ReductionEvaluator(const Op& op, const Device& device) : Base(device, unwidened(op.expression())), axes_(axesOf(op)) {
    this->setExtents(describe().extents);
  }

  void compute(typename Base::Scalar* out) const {
    withSource(this->template operand<0>(), [&](const cpu::Source& source) {
      cpu::reduce<decltype(chooseReducer<Facts>())>(source, describe().shape, out, this->workers());
    });
  }

 private:
  static ShortList<Index> axesOf(const Op& op) {
    if constexpr (Facts::kKind == ReducerKind::ArgExtremum) {
      return listOf(op.reduce_dims());
    } else {
      return listOf(op.dims());
    }
  }

  AxisReduction describe() const { return {shapeOf(this->template operand<0>()), axes_, IsTrace}; }

  ShortList<Index> axes_;
};

template <class Axes, class Input, class Device>
using TraceEvaluator = ReductionEvaluator<Eigen::TensorTraceOp<const Axes, const Input>, ReducerFacts<ReducerKind::Sum>,
                                          Input, Device, true>;

template <class Reducer, class Input>
using IfHalfReduction = std::enable_if_t<kIsHalfReduction<Reducer, Input>>;

}  // namespace Half::internal::host

namespace Eigen {

#define HALF_SPECIALISE_REDUCTION(Node, Device)                                                                \
  template <class Reducer, class Axes, class Input>                                                            \
  struct TensorEvaluator<const Node<Reducer, const Axes, const Input>,                                         \
                         Half::internal::First<Device, Half::internal::host::IfHalfReduction<Reducer, Input>>> \
      : Half::internal::host::ReductionEvaluator<Node<Reducer, const Axes, const Input>,                       \
                                                 Half::internal::ReducerOf<Reducer>, Input, Device> {          \
    using Half::internal::host::ReductionEvaluator<Node<Reducer, const Axes, const Input>,                     \
                                                   Half::internal::ReducerOf<Reducer>, Input,                  \
                                                   Device>::ReductionEvaluator;                                \
  };

#define HALF_SPECIALISE(Device)                                                                                    \
  HALF_SPECIALISE_REDUCTION(TensorReductionOp, Device)                                                             \
  HALF_SPECIALISE_REDUCTION(HALF_ARG_REDUCTION_OP, Device)                                                         \
  template <class Axes, class Input>                                                                               \
  struct TensorEvaluator<const TensorTraceOp<const Axes, const Input>,                                             \
                         Half::internal::First<Device, std::enable_if_t<Half::internal::kIsHalfOrWidened<Input>>>> \
      : Half::internal::host::TraceEvaluator<Axes, Input, Device> {                                                \
    using Base = Half::internal::host::TraceEvaluator<Axes, Input, Device>;                                        \
    using Base::Base;                                                                                              \
  };
HALF_FOR_HOST_DEVICES(HALF_SPECIALISE)
#undef HALF_SPECIALISE
#undef HALF_SPECIALISE_REDUCTION

}  // namespace Eigen

#endif  // HALF_TENSOR_HOST_REDUCTION_H
