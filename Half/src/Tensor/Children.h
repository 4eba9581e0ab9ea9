// SPDX-License-Identifier: MPL-2.0
// The operands of any of Eigen's tensor expressions, and whether a half is among them.

#ifndef HALF_TENSOR_CHILDREN_H
#define HALF_TENSOR_CHILDREN_H

#include <tuple>
#include <type_traits>
#include <utility>

#include "Traits.h"

namespace Half::HALF_ISA::internal {

/// Converts to the lower ranks, so that of several viable overloads the highest wins.
template <int N>
struct Preference : Preference<N - 1> {};
template <>
struct Preference<0> {};

template <class Xpr>
std::tuple<> childrenBy(const Xpr&, Preference<0>) {
  return {};
}

// Eigen's nodes have no common way to name their operands.
#define HALF_CHILDREN(rank, ...)                                                       \
  template <class Xpr>                                                                 \
  auto childrenBy(const Xpr& x, Preference<rank>) -> decltype(std::tie(__VA_ARGS__)) { \
    return std::tie(__VA_ARGS__);                                                      \
  }
HALF_CHILDREN(1, x.expression())
HALF_CHILDREN(2, x.nestedExpression())
HALF_CHILDREN(3, x.lhsExpression(), x.rhsExpression())
HALF_CHILDREN(4, x.inputExpression(), x.kernelExpression())
HALF_CHILDREN(5, x.ifExpression(), x.thenExpression(), x.elseExpression())
HALF_CHILDREN(6, x.arg1Expression(), x.arg2Expression(), x.arg3Expression())
#undef HALF_CHILDREN

template <class Xpr>
auto childrenBy(const Xpr& x, Preference<6>) -> decltype(x.operands()) {
  return x.operands();
}

/// A tuple of references.
template <class Xpr>
auto childrenOf(const Xpr& xpr) {
  return childrenBy(xpr, Preference<6>{});
}

template <class Xpr, class Children = decltype(childrenBy(std::declval<const Xpr&>(), Preference<6>{}))>
struct InvolvesHalf;

template <class Xpr, class... Children>
struct InvolvesHalf<Xpr, std::tuple<Children...>>
    : std::bool_constant<(kIsHalf<Xpr> || ... || InvolvesHalf<Bare<Children>>::value)> {};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_CHILDREN_H
