// SPDX-License-Identifier: MPL-2.0
// Reductions through a reference to one of Eigen's bases, which pass our members by. Each is recognised by something
// that only Eigen's formula for it does, and is corrected or given a warning.

#ifndef HALF_CORE_REDUCTIONS_THROUGH_BASE_H
#define HALF_CORE_REDUCTIONS_THROUGH_BASE_H

#include <Eigen/Core>

#include "../Warnings.h"
#include "../Wide.h"
#include "Whole.h"

namespace Half::HALF_ISA::internal {

/// What redux() gives for Eigen's own adder. Eigen's sum() returns it as it is, and its mean() casts it.
template <class T>
struct Total : T {
  HALF_FUNC T whenCast() const {
    warnOfMean<T>();
    return *this;
  }
};

/// Eigen 3.4's norms, and its sparse ones, sum this expression. Our own cwiseAbs2() wraps it.
template <class Xpr>
using SquaresOf = Eigen::CwiseUnaryOp<Eigen::internal::scalar_abs2_op<ScalarOf<Xpr>>, const Xpr>;

template <class Xpr>
inline constexpr bool kIsSquaresOfMatrix = false;
template <class T, class Xpr>
inline constexpr bool kIsSquaresOfMatrix<Eigen::CwiseUnaryOp<Eigen::internal::scalar_abs2_op<T>, Xpr>> =
    std::is_same_v<typename Eigen::internal::traits<Xpr>::XprKind, Eigen::MatrixXpr>;

/// Eigen 5's norms call this.
struct SquaredNormThroughBase {
  template <class Xpr>
  HALF_FUNC static half run(const Xpr& xpr) {
    warnOfNorm<Xpr>();
    if constexpr (kIsHalf<Xpr>) {
      return half(dense::wideSquaredNorm(xpr));
    } else {
      return half(valueIn<double>(xpr).squaredNorm());
    }
  }
};

template <int P>
struct PowerNormThroughBase {
  template <class Xpr>
  static half run(const Eigen::MatrixBase<Xpr>& xpr) {
    return half(valueIn<double>(xpr.derived()).template lpNorm<P>());
  }
};

}  // namespace Half::HALF_ISA::internal

namespace Eigen::internal {

template <class Xpr>
struct squared_norm_impl<Xpr, Half::half> : Half::internal::SquaredNormThroughBase {};
template <class Xpr>
struct squared_norm_impl<Xpr, Half::internal::ComplexHalf> : Half::internal::SquaredNormThroughBase {};
HALF_STRIDED_SQUARED_NORM(Half::internal::SquaredNormThroughBase)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define HALF_POWER_NORM(parameters, Xpr, least)                                                            \
  template <HALF_UNPACK parameters, int P>                                                                 \
  struct lpNorm_selector<Half::internal::First<HALF_UNPACK Xpr, Half::internal::IfNarrow<HALF_UNPACK Xpr>, \
                                               std::enable_if_t<(P >= least)>>,                            \
                         P> : Half::internal::PowerNormThroughBase<P> {};
HALF_FOR_EACH_DENSE_FORM(HALF_POWER_NORM, 3)
#undef HALF_POWER_NORM

// Our colwise() and rowwise() have functors of their own, so only Eigen's give these expressions.
#define HALF_WARN_OF_LINES(warn, Evaluator, more, ...)                                                              \
  template <class Xpr, int Direction HALF_UNPACK more>                                                              \
  struct evaluator<__VA_ARGS__> : Evaluator<__VA_ARGS__> {                                                          \
    using XprType = __VA_ARGS__;                                                                                    \
    HALF_FUNC explicit evaluator(const XprType& xpr) : Evaluator<__VA_ARGS__>(xpr) { Half::internal::warn<Xpr>(); } \
  };
#define HALF_LINES_OF(T)                                                                                               \
  HALF_WARN_OF_LINES(warnOfMean, binary_evaluator, (, class Plain),                                                    \
                     CwiseBinaryOp<scalar_quotient_op<T, T>, const PartialReduxExpr<Xpr, member_sum<T, T>, Direction>, \
                                   const CwiseNullaryOp<scalar_constant_op<T>, Plain>>)                                \
  HALF_WARN_OF_LINES(                                                                                                  \
      warnOfNorm, unary_evaluator, (),                                                                                 \
      CwiseUnaryOp<scalar_sqrt_op<Half::half>, const PartialReduxExpr<const CwiseUnaryOp<scalar_abs2_op<T>, Xpr>,      \
                                                                      member_sum<Half::half, Half::half>, Direction>>)
// NOLINTEND(bugprone-macro-parentheses)
HALF_LINES_OF(Half::half)
HALF_LINES_OF(Half::internal::ComplexHalf)
#undef HALF_LINES_OF
#undef HALF_WARN_OF_LINES

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_THROUGH_BASE_H
