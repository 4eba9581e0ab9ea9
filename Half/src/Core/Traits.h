// SPDX-License-Identifier: MPL-2.0
// Recognises Eigen expressions on half, and confines specialisations of Eigen's templates to them.

#ifndef HALF_CORE_TRAITS_H
#define HALF_CORE_TRAITS_H

#include <Eigen/Core>
#include <type_traits>

#include "NumTraits.h"

#if EIGEN_MAJOR_VERSION >= 5
#define HALF_EIGEN_5
/// The template argument that Eigen 5 added to its pivoting decompositions.
#define HALF_AND_PIVOT(keyword) , keyword PivotIndex
#else
#define HALF_AND_PIVOT(keyword)
#endif

/// Removes the parentheses that let a list be one argument of a macro.
#define HALF_UNPACK(...) __VA_ARGS__

namespace Half::internal {

/// T, provided that the other arguments can be formed. Eigen's templates have no slot for enable_if, so this stands in
/// for one of their arguments; another argument must then be more specific than in Eigen's own specialisation.
template <class T, class...>
using First = T;

/// The same for an argument that is a value, which then counts as more specific than a deduced one.
#define HALF_VALUE_IF(Type, constant, ...) \
  static_cast<Type>(std::enable_if_t<(__VA_ARGS__), std::integral_constant<Type, constant>>::value)

/// The scalar of a matrix, array or tensor expression, which may still be an incomplete type.
template <class Xpr>
using ScalarOf = std::remove_const_t<typename Eigen::internal::traits<std::remove_const_t<Xpr>>::Scalar>;

template <class Xpr>
inline constexpr bool kIsHalf = std::is_same_v<ScalarOf<Xpr>, half>;

template <class Xpr>
using IfHalf = std::enable_if_t<kIsHalf<Xpr>>;

#if defined(HALF_EIGEN_5)
using WidenOp = Eigen::internal::core_cast_op<half, float>;
#else
using WidenOp = Eigen::internal::scalar_cast_op<half, float>;
#endif

/// Recognises `x.cast<float>()` of a half expression x. `source` gives that x, or else the expression itself.
template <class Xpr>
struct Widening : std::false_type {
  using Source = Xpr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as any accessor of an expression.
  HALF_FUNC static const Xpr& source(const Xpr& xpr) { return xpr; }
};

template <class Xpr>
struct Widening<const Xpr> : Widening<Xpr> {};

template <class Nested>
struct Widening<Eigen::CwiseUnaryOp<WidenOp, Nested>> : std::true_type {
  using Source = std::remove_const_t<Nested>;
  HALF_FUNC static const Source& source(const Eigen::CwiseUnaryOp<WidenOp, Nested>& xpr) {
    return xpr.nestedExpression();
  }
};

template <class Xpr>
inline constexpr bool kIsWidened = Widening<Xpr>::value;

template <class Xpr>
inline constexpr bool kIsHalfOrWidened = kIsHalf<Xpr> || kIsWidened<Xpr>;

template <class Xpr>
using Unwidened = typename Widening<Xpr>::Source;

template <class Xpr>
HALF_FUNC const Unwidened<Xpr>& unwidened(const Xpr& xpr) {
  return Widening<Xpr>::source(xpr);
}

/// The type without const, volatile or reference.
template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

}  // namespace Half::internal

#endif  // HALF_CORE_TRAITS_H
