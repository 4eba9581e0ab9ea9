// SPDX-License-Identifier: MPL-2.0
// Tensor::fft of halves, and the reductions and contractions of complex halves: Eigen's own, on a widened operand.

#ifndef HALF_TENSOR_HOST_COMPLEX_H
#define HALF_TENSOR_HOST_COMPLEX_H

#include <memory>

#include "../../Core/Wide.h"
#include "BufferEvaluator.h"
#include "Devices.h"

namespace Half::HALF_ISA::internal::host {

/// The result's type is given, because Eigen's fft declares its operand's scalar and returns another.
template <class Result>
struct ConvertParts {
  template <class T>
  HALF_FUNC Result operator()(const T& x) const {
    return Result(scalarIn<typename Eigen::NumTraits<Result>::Real>(x));
  }
};

template <class Real, class Xpr>
auto partsIn(const Xpr& xpr) {
  return xpr.unaryExpr(ConvertParts<WithParts<Real, ScalarOf<Xpr>>>());
}

/// Each `widened` gives the same operation on wide operands.
template <class Axes, class Input, int Part, int Direction>
auto widened(const Eigen::TensorFFTOp<Axes, Input, Part, Direction>& op) {
  return partsIn<float>(op.expression()).template fft<Part, Direction>(op.fft());
}

template <template <class> class Reducer, class Axes, class Input>
auto widened(const Eigen::TensorReductionOp<Reducer<ComplexHalf>, Axes, Input>& op) {
  return partsIn<double>(op.expression()).reduce(op.dims(), Reducer<std::complex<double>>());
}

template <class Pairs, class Lhs, class Rhs, class Kernel>
auto widened(const Eigen::TensorContractionOp<Pairs, Lhs, Rhs, Kernel>& op) {
  return partsIn<double>(op.lhsExpression()).contract(partsIn<double>(op.rhsExpression()), op.indices());
}

template <template <class> class Reducer, class Input>
auto widened(const Eigen::TensorScanOp<Reducer<ComplexHalf>, Input>& op) {
  return partsIn<double>(op.expression()).scan(op.axis(), Reducer<std::complex<double>>(), op.exclusive());
}

/// Keeps the rewritten expression alive, since Eigen's evaluators and their copies refer to parts of it.
template <class Op, class Result>
struct Rewritten {
  static auto rewrite(const Op& op) { return widened(op).unaryExpr(ConvertParts<Result>()); }
  using Type = decltype(rewrite(std::declval<Op>()));

  std::shared_ptr<const Type> expression;
};

template <class Op, class Result, class Device>
class WidenedEvaluator : Rewritten<Op, Result>,
                         public Eigen::TensorEvaluator<const typename Rewritten<Op, Result>::Type, Device> {
  using Owner = Rewritten<Op, Result>;

 public:
  WidenedEvaluator(const Op& op, const Device& device)
      : Owner{std::make_shared<const typename Owner::Type>(Owner::rewrite(op))},
        Eigen::TensorEvaluator<const typename Owner::Type, Device>(*Owner::expression, device) {
    refuseIfReproducible(kComplexHasNoOrder);
  }
};

template <int Part>
using FftResult = std::conditional_t<Part == Eigen::BothParts, ComplexHalf, half>;

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Axes, class Input, int Part, int Direction),
                    (Eigen::TensorFFTOp<const Axes, const Input, Part, Direction>), (Half::internal::IfNarrow<Input>),
                    WidenedEvaluator, Half::internal::host::FftResult<Part>)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define HALF_COMPLEX_REDUCTION(Reducer)                                                                               \
  HALF_HOST_EVALUATOR((class Axes, class Input),                                                                      \
                      (Eigen::TensorReductionOp<Eigen::internal::Reducer<Half::internal::ComplexHalf>, Axes, Input>), \
                      (void), WidenedEvaluator, Half::internal::ComplexHalf)
#define HALF_COMPLEX_SCAN(Reducer)                                                                                 \
  HALF_HOST_EVALUATOR((class Input),                                                                               \
                      (Eigen::TensorScanOp<Eigen::internal::Reducer<Half::internal::ComplexHalf>, Input>), (void), \
                      WidenedEvaluator, Half::internal::ComplexHalf)
// NOLINTEND(bugprone-macro-parentheses)
HALF_COMPLEX_REDUCTION(SumReducer)
HALF_COMPLEX_REDUCTION(MeanReducer)
HALF_COMPLEX_REDUCTION(ProdReducer)
HALF_COMPLEX_SCAN(SumReducer)
HALF_COMPLEX_SCAN(ProdReducer)
#undef HALF_COMPLEX_SCAN
#undef HALF_COMPLEX_REDUCTION

HALF_HOST_EVALUATOR((class Pairs, class Lhs, class Rhs),
                    (Eigen::TensorContractionOp<const Pairs, const Lhs, const Rhs, const Eigen::NoOpOutputKernel>),
                    (std::enable_if_t<Half::internal::kIsComplexHalf<Lhs>>), WidenedEvaluator,
                    Half::internal::ComplexHalf)

#endif  // HALF_TENSOR_HOST_COMPLEX_H
