// SPDX-License-Identifier: MPL-2.0
// Lets arrays and matrices of half take integer scalars, exactly: `a / a.size()`, `a *= 2`, `a > 0`.

#ifndef HALF_CORE_COEFFICIENTS_INTEGER_SCALARS_H
#define HALF_CORE_COEFFICIENTS_INTEGER_SCALARS_H

#include <Eigen/Core>
#include <limits>
#include <type_traits>

#include "../Traits.h"
#include "ExactInteger.h"
#include "Functors.h"
#include "MappingEvaluator.h"

namespace Half::HALF_ISA::internal {

template <class T, bool = kActsAsInteger<T>>
struct PromotedScalar {
  using type = ExactInteger;
};
template <class T>
struct PromotedScalar<T, false>
    : Eigen::internal::promote_scalar_arg_unsupported<half, T, typename Eigen::NumTraits<half>::Literal> {};

template <class Plain>
using IntegerConstant = const Eigen::CwiseNullaryOp<Eigen::internal::scalar_constant_op<ExactInteger>, Plain>;

template <class Derived, class Int>
using IfHalfAndInteger = Require<kActsAsInteger<Int> && kIsHalf<Derived>>;

/// `n` if it is a half, and otherwise something that no half equals.
template <class Int>
HALF_FUNC half exactOrNan(Int n) {
  return half(n) == n ? half(n) : std::numeric_limits<half>::quiet_NaN();
}

}  // namespace Half::HALF_ISA::internal

namespace Eigen {

template <class Op>
struct ScalarBinaryOpTraits<Half::half, Half::internal::ExactInteger, Op> {
  using ReturnType = Half::half;
};
template <class Op>
struct ScalarBinaryOpTraits<Half::internal::ExactInteger, Half::half, Op> {
  using ReturnType = Half::half;
};

namespace internal {

template <class T>
struct promote_scalar_arg<Half::half, T, false> : Half::internal::PromotedScalar<T> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and operators
#define HALF_INTEGER_NODE(Op, symbol, swapped, L, R, Left, Right, operand, constant)                            \
  template <>                                                                                                   \
  struct Op<L, R> {                                                                                             \
    using result_type = Half::half;                                                                             \
    HALF_LAZY HALF_FUNC Half::half operator()(L lhs, R rhs) const {                                             \
      return Half::internal::WithInteger<symbol, swapped>(constant)(operand);                                   \
    }                                                                                                           \
  };                                                                                                            \
  template <class Operand, class Plain>                                                                         \
  struct binary_evaluator<CwiseBinaryOp<Op<L, R>, Left, Right>, IndexBased, IndexBased>                         \
      : Half::internal::MappingEvaluator<CwiseBinaryOp<Op<L, R>, Left, Right>, Operand,                         \
                                         Half::internal::WithInteger<symbol, swapped>> {                        \
    HALF_FUNC explicit binary_evaluator(const CwiseBinaryOp<Op<L, R>, Left, Right>& xpr)                        \
        : binary_evaluator::MappingEvaluator(                                                                   \
              xpr.operand(), Half::internal::WithInteger<symbol, swapped>(xpr.constant().functor().m_other)) {} \
  };
#define HALF_INTEGER_OPERATION(Op, symbol)                                                \
  HALF_INTEGER_NODE(Op, symbol, false, Half::half, Half::internal::ExactInteger, Operand, \
                    Half::internal::IntegerConstant<Plain>, lhs, rhs)                     \
  HALF_INTEGER_NODE(Op, symbol, true, Half::internal::ExactInteger, Half::half,           \
                    Half::internal::IntegerConstant<Plain>, Operand, rhs, lhs)
HALF_INTEGER_OPERATION(scalar_sum_op, '+')
HALF_INTEGER_OPERATION(scalar_difference_op, '-')
HALF_INTEGER_OPERATION(scalar_product_op, '*')
HALF_INTEGER_OPERATION(scalar_quotient_op, '/')
HALF_INTEGER_OPERATION(scalar_pow_op, '^')
#undef HALF_INTEGER_NODE
#undef HALF_INTEGER_OPERATION

template <class Int>
struct scalar_unary_pow_op<Half::half, Int, false, true, false, false> : Half::internal::WithInteger<'^', false> {
  HALF_FUNC scalar_unary_pow_op(Int exponent) : WithInteger(exponent) {}
};
template <>
struct scalar_unary_pow_op<Half::half, Half::half> : bind2nd_op<scalar_pow_op<Half::half, Half::half>> {
  HALF_FUNC scalar_unary_pow_op(Half::half exponent) : bind2nd_op(exponent) {}
};
template <class Exponent>
struct functor_traits<scalar_unary_pow_op<Half::half, Exponent>> {
  enum { Cost = 50, PacketAccess = Half::internal::packet::kEnabled && !Half::internal::kIsReal<Exponent> };
};

}  // namespace internal

// Eigen's members for these take only its own scalar. The rvalue forms are for blocks.
#define HALF_INTEGER_ASSIGNMENT(Base, op, assign)                                         \
  template <class Derived, class Int, Half::internal::IfHalfAndInteger<Derived, Int> = 0> \
  HALF_FUNC Derived& operator assign(Base<Derived>& a, Int n) {                           \
    return a.derived() = a.derived() op n;                                                \
  }                                                                                       \
  template <class Derived, class Int, Half::internal::IfHalfAndInteger<Derived, Int> = 0> \
  HALF_FUNC Derived& operator assign(Base<Derived>&& a, Int n) {                          \
    return a assign n;                                                                    \
  }
HALF_INTEGER_ASSIGNMENT(ArrayBase, +, +=)
HALF_INTEGER_ASSIGNMENT(ArrayBase, -, -=)
HALF_INTEGER_ASSIGNMENT(DenseBase, *, *=)
HALF_INTEGER_ASSIGNMENT(DenseBase, /, /=)
#undef HALF_INTEGER_ASSIGNMENT

// No half lies between an integer and its directed rounding, so comparing with that is exact.
#define HALF_INTEGER_COMPARISON(op, mirrored, ...)                                        \
  template <class Derived, class Int, Half::internal::IfHalfAndInteger<Derived, Int> = 0> \
  HALF_FUNC auto operator op(const ArrayBase<Derived>& a, Int n) {                        \
    return a op __VA_ARGS__(n);                                                           \
  }                                                                                       \
  template <class Derived, class Int, Half::internal::IfHalfAndInteger<Derived, Int> = 0> \
  HALF_FUNC auto operator mirrored(Int n, const ArrayBase<Derived>& a) {                  \
    return a op n;                                                                        \
  }
HALF_INTEGER_COMPARISON(==, ==, Half::internal::exactOrNan)
HALF_INTEGER_COMPARISON(!=, !=, Half::internal::exactOrNan)
HALF_INTEGER_COMPARISON(<, >, Half::convert<Half::half, Half::Rounding::Up>)
HALF_INTEGER_COMPARISON(>=, <=, Half::convert<Half::half, Half::Rounding::Up>)
HALF_INTEGER_COMPARISON(>, <, Half::convert<Half::half, Half::Rounding::Down>)
HALF_INTEGER_COMPARISON(<=, >=, Half::convert<Half::half, Half::Rounding::Down>)
#undef HALF_INTEGER_COMPARISON
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace Eigen

#endif  // HALF_CORE_COEFFICIENTS_INTEGER_SCALARS_H
