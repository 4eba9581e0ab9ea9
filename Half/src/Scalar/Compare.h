// SPDX-License-Identifier: MPL-2.0
// Ordered and unordered comparisons, for half and for the lanes of half2.

#ifndef HALF_SCALAR_COMPARE_H
#define HALF_SCALAR_COMPARE_H

#include <cstdint>

#include "../Backend/Select.h"
#include "Half.h"
#include "Half2.h"
#include "Operators.h"

namespace Half {

/// The first seven are false if an operand is a NaN. Each of the other seven is true then.
enum class Relation {
  Equal,
  LessOrGreater,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Ordered,
  EqualOrUnordered,
  NotEqual,
  LessOrUnordered,
  LessEqualOrUnordered,
  GreaterOrUnordered,
  GreaterEqualOrUnordered,
  Unordered,
};

/// 0xFFFF in each lane for which the relation holds, and 0 in the others.
template <Relation R>
HALF_FUNC constexpr std::uint32_t compareMask(half2 a, half2 b) {
  const std::uint32_t x = a.bits(), y = b.bits();
  switch (R) {
    case Relation::Equal:
      return HALF_PRIMITIVE(equalMask(x, y));
    case Relation::LessOrGreater:
      return HALF_PRIMITIVE(lessMask(x, y)) | HALF_PRIMITIVE(lessMask(y, x));
    case Relation::Less:
      return HALF_PRIMITIVE(lessMask(x, y));
    case Relation::LessEqual:
      return HALF_PRIMITIVE(lessEqualMask(x, y));
    case Relation::Greater:
      return HALF_PRIMITIVE(lessMask(y, x));
    case Relation::GreaterEqual:
      return HALF_PRIMITIVE(lessEqualMask(y, x));
    case Relation::Ordered:
      return ~HALF_PRIMITIVE(unorderedMask(x, y));
    case Relation::EqualOrUnordered:
      return HALF_PRIMITIVE(equalMask(x, y)) | HALF_PRIMITIVE(unorderedMask(x, y));
    case Relation::NotEqual:
      return ~HALF_PRIMITIVE(equalMask(x, y));
    case Relation::LessOrUnordered:
      return ~HALF_PRIMITIVE(lessEqualMask(y, x));
    case Relation::LessEqualOrUnordered:
      return ~HALF_PRIMITIVE(lessMask(y, x));
    case Relation::GreaterOrUnordered:
      return ~HALF_PRIMITIVE(lessEqualMask(x, y));
    case Relation::GreaterEqualOrUnordered:
      return ~HALF_PRIMITIVE(lessMask(x, y));
    case Relation::Unordered:
      break;
  }
  return HALF_PRIMITIVE(unorderedMask(x, y));
}

/// 1 in each lane for which the relation holds, and 0 in the others.
template <Relation R>
HALF_FUNC constexpr half2 compare(half2 a, half2 b) {
  return half2::fromBits(compareMask<R>(a, b) & internal::pairOf(internal::kOne, internal::kOne));
}

/// Whether the relation holds in both lanes.
template <Relation R>
HALF_FUNC constexpr bool compareAll(half2 a, half2 b) {
  return compareMask<R>(a, b) == 0xFFFFFFFF;
}

template <Relation R>
HALF_FUNC constexpr bool compare(half a, half b) {
  return (compareMask<R>(half2(a), half2(b)) & 1) != 0;
}

HALF_FUNC constexpr bool isless(half a, half b) { return a < b; }
HALF_FUNC constexpr bool islessequal(half a, half b) { return a <= b; }
HALF_FUNC constexpr bool isgreater(half a, half b) { return a > b; }
HALF_FUNC constexpr bool isgreaterequal(half a, half b) { return a >= b; }
HALF_FUNC constexpr bool islessgreater(half a, half b) { return a < b || b < a; }
HALF_FUNC constexpr bool isunordered(half a, half b) { return HALF_PRIMITIVE(unordered(a.bits(), b.bits())); }

/// 1 in each lane that is a NaN, and 0 in the others.
HALF_FUNC constexpr half2 isnan(half2 a) { return compare<Relation::Unordered>(a, a); }

/// True if true of both lanes, except that != is the negation of ==.
HALF_FUNC constexpr bool operator==(half2 a, half2 b) { return compareAll<Relation::Equal>(a, b); }
HALF_FUNC constexpr bool operator!=(half2 a, half2 b) { return !(a == b); }
HALF_FUNC constexpr bool operator<(half2 a, half2 b) { return compareAll<Relation::Less>(a, b); }
HALF_FUNC constexpr bool operator<=(half2 a, half2 b) { return compareAll<Relation::LessEqual>(a, b); }
HALF_FUNC constexpr bool operator>(half2 a, half2 b) { return b < a; }
HALF_FUNC constexpr bool operator>=(half2 a, half2 b) { return b <= a; }

}  // namespace Half

#endif  // HALF_SCALAR_COMPARE_H
