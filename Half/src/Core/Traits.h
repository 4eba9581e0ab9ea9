// SPDX-License-Identifier: MPL-2.0
// Recognises Eigen expressions on half.

#ifndef HALF_CORE_TRAITS_H
#define HALF_CORE_TRAITS_H

#include <Eigen/Core>
#include <type_traits>

#include "../Shape/Reproducible.h"
#include "EigenVersion.h"
#include "NumTraits.h"
#include "Specialise.h"

namespace Half::HALF_ISA::internal {

/// The scalar of a matrix, array or tensor expression, which may still be an incomplete type.
template <class Xpr>
using ScalarOf = std::remove_const_t<typename Eigen::internal::traits<std::remove_const_t<Xpr>>::Scalar>;

template <class Xpr>
inline constexpr bool kIsHalf = std::is_same_v<ScalarOf<Xpr>, half>;

template <class Xpr>
using IfHalf = std::enable_if_t<kIsHalf<Xpr>>;

using WidenOp = Eigen::internal::HALF_CAST_OP<half, float>;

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

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_CORE_TRAITS_H
