// SPDX-License-Identifier: MPL-2.0
// Says what to write in place of `tensor * 0.1f`. Rounding the number to half unasked would change the result, and
// Eigen would take it for a tensor and print pages of errors.

#ifndef HALF_TENSOR_WIDE_SCALARS_H
#define HALF_TENSOR_WIDE_SCALARS_H

#include <type_traits>

#include "Traits.h"

namespace Half::HALF_ISA::internal {

template <class Number>
struct ScalarBesideTensor {
  static_assert(std::is_same_v<Number, half>,
                "a tensor of half takes only half scalars: write half(x), or widen the tensor with cast<float>()");
};

template <class Derived, IfHalf<Derived>* = nullptr>
void takeTensorOfHalf(const Eigen::TensorBase<Derived, Eigen::ReadOnlyAccessors>*);

template <class Xpr, class Number>
using IfTensorAndNumber =
    decltype(internal::takeTensorOfHalf(std::declval<std::enable_if_t<std::is_arithmetic_v<Number>, const Xpr*>>()));

}  // namespace Half::HALF_ISA::internal

namespace Eigen {

// These are a better match than Eigen's members. They go on as if the number were a half, so that one error is all.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types
#define HALF_REFUSE_OPERATOR(op)                                                                \
  template <class Xpr, class Number, Half::internal::IfTensorAndNumber<Xpr, Number>* = nullptr> \
  auto operator op(const Xpr& xpr, const Number& x) {                                           \
    static_cast<void>(Half::internal::ScalarBesideTensor<Number>());                            \
    return xpr op Half::half(x);                                                                \
  }                                                                                             \
  template <class Xpr, class Number, Half::internal::IfTensorAndNumber<Xpr, Number>* = nullptr> \
  auto operator op(const Number& x, const Xpr& xpr) {                                           \
    static_cast<void>(Half::internal::ScalarBesideTensor<Number>());                            \
    return Half::half(x) op xpr;                                                                \
  }
HALF_REFUSE_OPERATOR(+)
HALF_REFUSE_OPERATOR(-)
HALF_REFUSE_OPERATOR(*)
HALF_REFUSE_OPERATOR(/)
#undef HALF_REFUSE_OPERATOR

// A member such as cwiseMax cannot be overloaded from outside, but its result is made before Eigen's errors come.
#define HALF_REFUSE_OPERAND(Number)                                                                    \
  template <class Op, class Xpr>                                                                       \
  class TensorCwiseBinaryOp<Op, Xpr, Half::internal::First<const Number, Half::internal::IfHalf<Xpr>>> \
      : Half::internal::ScalarBesideTensor<Xpr> {};
HALF_REFUSE_OPERAND(int)
HALF_REFUSE_OPERAND(float)
HALF_REFUSE_OPERAND(double)
#undef HALF_REFUSE_OPERAND
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace Eigen

#endif  // HALF_TENSOR_WIDE_SCALARS_H
