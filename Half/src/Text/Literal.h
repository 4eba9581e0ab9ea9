// SPDX-License-Identifier: MPL-2.0
// The literal suffix _h.

#ifndef HALF_TEXT_LITERAL_H
#define HALF_TEXT_LITERAL_H

#include "../Scalar/Half.h"
#include "Parse.h"

namespace Half {
namespace HALF_ISA::internal {

template <char... Characters>
HALF_FUNC constexpr Bits parseLiteral() {
  const char spelled[] = {Characters...};
  char text[sizeof spelled] = {};
  char* last = text;
  for (const char c : spelled) {
    if (c != '\'') *last++ = c;
  }
  const char* first = text;
  const bool hexadecimal = skipWord(first, last, "0x");
  return parse(first, last, Syntax{hexadecimal}).bits;
}

}  // namespace HALF_ISA::internal

inline namespace literals {

/// Reads the digits itself: by way of long double, a long literal would be rounded twice.
template <char... Characters>
HALF_FUNC constexpr half operator""_h() {
  constexpr internal::Bits kBits = internal::parseLiteral<Characters...>();
  return half::fromBits(kBits);
}

HALF_FUNC constexpr half operator""_h(unsigned long long n) { return half(n); }

}  // namespace literals
}  // namespace Half

#endif  // HALF_TEXT_LITERAL_H
