// SPDX-License-Identifier: MPL-2.0
// Arithmetic and comparison of two halves.

#ifndef HALF_SCALAR_OPERATORS_H
#define HALF_SCALAR_OPERATORS_H

#include "../Backend/Select.h"
#include "Half.h"

namespace Half {

HALF_FUNC constexpr half operator+(half a) { return a; }
HALF_FUNC constexpr half operator-(half a) { return half::fromBits(HALF_PRIMITIVE(negate(a.bits()))); }
HALF_FUNC constexpr bool operator!(half a) { return internal::isZero(a.bits()); }

HALF_FUNC constexpr half operator+(half a, half b) { return half::fromBits(HALF_PRIMITIVE(add(a.bits(), b.bits()))); }
HALF_FUNC constexpr half operator-(half a, half b) {
  return half::fromBits(HALF_PRIMITIVE(subtract(a.bits(), b.bits())));
}
HALF_FUNC constexpr half operator*(half a, half b) {
  return half::fromBits(HALF_PRIMITIVE(multiply(a.bits(), b.bits())));
}
HALF_FUNC constexpr half operator/(half a, half b) {
  return half::fromBits(HALF_PRIMITIVE(divide(a.bits(), b.bits())));
}

HALF_FUNC constexpr half& operator+=(half& a, half b) { return a = a + b; }
HALF_FUNC constexpr half& operator-=(half& a, half b) { return a = a - b; }
HALF_FUNC constexpr half& operator*=(half& a, half b) { return a = a * b; }
HALF_FUNC constexpr half& operator/=(half& a, half b) { return a = a / b; }

HALF_FUNC constexpr half& operator++(half& a) { return a += half::fromBits(internal::kOne); }
HALF_FUNC constexpr half& operator--(half& a) { return a -= half::fromBits(internal::kOne); }
HALF_FUNC constexpr half operator++(half& a, int) {
  const half before = a;
  ++a;
  return before;
}
HALF_FUNC constexpr half operator--(half& a, int) {
  const half before = a;
  --a;
  return before;
}

HALF_FUNC constexpr bool operator==(half a, half b) { return HALF_PRIMITIVE(equal(a.bits(), b.bits())); }
HALF_FUNC constexpr bool operator<(half a, half b) { return HALF_PRIMITIVE(less(a.bits(), b.bits())); }
HALF_FUNC constexpr bool operator<=(half a, half b) { return HALF_PRIMITIVE(lessEqual(a.bits(), b.bits())); }
HALF_FUNC constexpr bool operator!=(half a, half b) { return !(a == b); }
HALF_FUNC constexpr bool operator>(half a, half b) { return b < a; }
HALF_FUNC constexpr bool operator>=(half a, half b) { return b <= a; }

}  // namespace Half

#endif  // HALF_SCALAR_OPERATORS_H
