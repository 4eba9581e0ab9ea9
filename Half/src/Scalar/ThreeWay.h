// SPDX-License-Identifier: MPL-2.0
// operator<=>, from C++20 on.

#ifndef HALF_SCALAR_THREE_WAY_H
#define HALF_SCALAR_THREE_WAY_H

#if defined(__cpp_impl_three_way_comparison) && __has_include(<compare>)

#include <compare>

#include "MixedOperators.h"

namespace Half {

/// With another half, an integer or a wider floating type, as exactly as `<` and `==` compare them.
template <class T, internal::Require<std::is_same_v<T, half> || internal::kActsAsInteger<T> || internal::kIsReal<T> ||
                                     internal::kIsLongDouble<T>> = 0>
HALF_FUNC constexpr std::partial_ordering operator<=>(half a, T b) {
  // Copies made at compile time, because device code cannot refer to the library's constants.
  constexpr auto kLess = std::partial_ordering::less, kGreater = std::partial_ordering::greater,
                 kEquivalent = std::partial_ordering::equivalent, kUnordered = std::partial_ordering::unordered;
  return a < b ? kLess : a > b ? kGreater : a == b ? kEquivalent : kUnordered;
}

}  // namespace Half

#endif

#endif  // HALF_SCALAR_THREE_WAY_H
