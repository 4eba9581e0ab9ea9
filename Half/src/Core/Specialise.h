// SPDX-License-Identifier: MPL-2.0
// The ways to confine a specialisation of one of Eigen's templates to half, since they have no slot for enable_if.

#ifndef HALF_CORE_SPECIALISE_H
#define HALF_CORE_SPECIALISE_H

#include <type_traits>

#include "../Backend/Macros.h"

/// Removes the parentheses that let a list be one argument of a macro.
#define HALF_UNPACK(...) __VA_ARGS__

namespace Half::HALF_ISA::internal {

/// T, provided that the other arguments can be formed. It stands in for one of the template's arguments; another must
/// then be more specific than in Eigen's own specialisation. Do not nest it: nvcc drops the inner one's conditions.
template <class T, class...>
using First = T;

}  // namespace Half::HALF_ISA::internal

/// The same for an argument that is a value, which then counts as more specific than a deduced one. Before 12.4, nvcc
/// takes it only inside another argument, as in `evaluator<Product<A, B, HALF_VALUE_IF(...)>>`. For an argument of the
/// specialised template itself, use HALF_SPECIALISE_FOR_HALF.
#define HALF_VALUE_IF(Type, constant, ...) \
  static_cast<Type>(std::enable_if_t<(__VA_ARGS__), std::integral_constant<Type, constant>>::value)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration

/// Expands `Each((parameters), (type), ...)` for each form that the type of a dense expression can have.
// clang-format off
#define HALF_FOR_EACH_DENSE_FORM(Each, ...)                                                                      \
  Each((template <class...> class Node, class... Parts), (Node<Parts...>), __VA_ARGS__)                          \
  Each((class T, int R, int C, int O, int MaxR, int MaxC), (Eigen::Matrix<T, R, C, O, MaxR, MaxC>), __VA_ARGS__) \
  Each((class T, int R, int C, int O, int MaxR, int MaxC), (Eigen::Array<T, R, C, O, MaxR, MaxC>), __VA_ARGS__)  \
  Each((class X, int Options, class Stride), (Eigen::Map<X, Options, Stride>), __VA_ARGS__)                      \
  Each((class X, int Options, class Stride), (Eigen::Ref<X, Options, Stride>), __VA_ARGS__)                      \
  Each((class X, int R, int C, bool Inner), (Eigen::Block<X, R, C, Inner>), __VA_ARGS__)                         \
  Each((class X, int R, int C, int Order), (Eigen::Reshaped<X, R, C, Order>), __VA_ARGS__)                       \
  Each((class X, int R, int C), (Eigen::Replicate<X, R, C>), __VA_ARGS__)                                        \
  Each((class X, int Direction), (Eigen::Reverse<X, Direction>), __VA_ARGS__)                                    \
  Each((class X, int Direction), (Eigen::Homogeneous<X, Direction>), __VA_ARGS__)                                \
  Each((class X, int Which), (Eigen::Diagonal<X, Which>), __VA_ARGS__)                                           \
  Each((class X, class Y, int Option), (Eigen::Product<X, Y, Option>), __VA_ARGS__)                              \
  Each((class X, class Op, int Direction), (Eigen::PartialReduxExpr<X, Op, Direction>), __VA_ARGS__)
// clang-format on

/// Derives a specialisation from `Ours` where one argument is a dense expression of half and another has `value`.
/// `Spell(Xpr, value)` is a macro that names the specialisation, and `others` lists its other parameters, each with a
/// comma after it.
#define HALF_SPECIALISE_FOR_HALF(...) HALF_SPECIALISE_WHERE(HALF_IS_HALF, __VA_ARGS__)
#define HALF_IS_HALF(Xpr) Half::internal::kIsHalf<HALF_UNPACK Xpr>

/// The same where the macro `Holds(Xpr)` gives true.
#if !defined(HALF_CUDA) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define HALF_SPECIALISE_WHERE(Holds, keyword, Spell, others, Type, value, Ours) \
  template <HALF_UNPACK others class Xpr>                                       \
  keyword Spell((Xpr), HALF_VALUE_IF(Type, value, Holds((Xpr)))) : public Ours{};
#else
// Here every scalar must be taken. The others go back to Eigen's template as a const type, which has none of the forms.
#define HALF_SPECIALISE_FORM(parameters, Xpr, Holds, keyword, Spell, others, value, Ours) \
  template <HALF_UNPACK others HALF_UNPACK parameters>                                    \
  keyword Spell(Xpr, value) : public std::conditional_t<Holds(Xpr), Ours, Spell((const HALF_UNPACK Xpr), value)>{};
#define HALF_SPECIALISE_WHERE(Holds, keyword, Spell, others, Type, value, Ours) \
  HALF_FOR_EACH_DENSE_FORM(HALF_SPECIALISE_FORM, Holds, keyword, Spell, others, value, Ours)
#endif

// NOLINTEND(bugprone-macro-parentheses)

#endif  // HALF_CORE_SPECIALISE_H
