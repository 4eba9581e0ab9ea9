// SPDX-License-Identifier: MPL-2.0
// Operators between a half and an integer (exact, then rounded once) or a wider floating type (promoted).

#ifndef HALF_SCALAR_MIXED_OPERATORS_H
#define HALF_SCALAR_MIXED_OPERATORS_H

#include <cstdint>

#include "../Backend/Opaque.h"
#include "../Backend/SoftConversions.h"
#include "Half.h"
#include "Operators.h"
#include "Traits.h"

namespace Half {
namespace HALF_ISA::internal {

/// Every integer up to this size is a half.
inline constexpr std::int32_t kExactIntegers = 2048;

template <char Op, class T>
HALF_FUNC constexpr T apply(T x, T y) {
  if constexpr (Op == '+') return x + y;
  if constexpr (Op == '-') return x - y;
  if constexpr (Op == '*') return x * y;
  if constexpr (Op == '/') return x / y;
}

/// `a Op n`, or `n Op a` if Swapped.
template <char Op, bool Swapped, class Int>
HALF_FUNC constexpr half applyWithInteger(half a, Int n) {
  // From 2^41 up every result overflows or vanishes alike. Below it double holds sums and products exactly, and a
  // quotient that is not a tie stays 2^-41 of its size away from one.
  const std::int64_t clamped = soft::clampInteger(+n, std::int64_t{1} << 41);
  const std::int32_t small = soft::clampInteger(clamped, kExactIntegers);
  const bool onlySignMatters = !isFinite(a.bits()) || (isZero(a.bits()) && (Op == '*' || Op == '/'));
  if (small == clamped || onlySignMatters) return Swapped ? apply<Op>(half(small), a) : apply<Op>(a, half(small));
  double x = a, y = static_cast<double>(clamped);
  if (!__builtin_is_constant_evaluated()) hide(x, y);
  return half(Swapped ? apply<Op>(y, x) : apply<Op>(x, y));
}

/// A float that compares with every half as `n` does.
template <class Int>
HALF_FUNC constexpr float comparable(Int n) {
  return static_cast<float>(soft::clampInteger(+n, std::int32_t{1} << 16));
}

/// `a` as a float that compares as `a` does with every result of `comparable`, unless it is a NaN.
HALF_FUNC constexpr float comparable(half a) {
  return isFinite(a.bits()) ? static_cast<float>(a) : signOf(a.bits()) ? -0x1p17F : 0x1p17F;
}

}  // namespace HALF_ISA::internal

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and attributes
#define HALF_PROMOTING_ARITHMETIC(Attributes, kind, op, assign) \
  template <class T, internal::Require<internal::kind<T>> = 0>  \
  Attributes T operator op(half a, T x) {                       \
    return static_cast<T>(a) op x;                              \
  }                                                             \
  template <class T, internal::Require<internal::kind<T>> = 0>  \
  Attributes T operator op(T x, half a) {                       \
    return x op static_cast<T>(a);                              \
  }                                                             \
  template <class T, internal::Require<internal::kind<T>> = 0>  \
  Attributes half& operator assign(half & a, T x) {             \
    return a = half(a op x);                                    \
  }                                                             \
  template <class T, internal::Require<internal::kind<T>> = 0>  \
  Attributes T& operator assign(T & x, half a) {                \
    return x assign static_cast<T>(a);                          \
  }
#define HALF_MIXED_ARITHMETIC(op, assign)                                \
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0> \
  HALF_FUNC constexpr half operator op(half a, T n) {                    \
    return internal::applyWithInteger<*#op, false>(a, n);                \
  }                                                                      \
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0> \
  HALF_FUNC constexpr half operator op(T n, half a) {                    \
    return internal::applyWithInteger<*#op, true>(a, n);                 \
  }                                                                      \
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0> \
  HALF_FUNC constexpr half& operator assign(half & a, T n) {             \
    return a = a op n;                                                   \
  }                                                                      \
  HALF_PROMOTING_ARITHMETIC(HALF_FUNC constexpr, kIsReal, op, assign)    \
  HALF_PROMOTING_ARITHMETIC(HALF_HOST_CONSTEXPR, kIsLongDouble, op, assign)
HALF_MIXED_ARITHMETIC(+, +=)
HALF_MIXED_ARITHMETIC(-, -=)
HALF_MIXED_ARITHMETIC(*, *=)
HALF_MIXED_ARITHMETIC(/, /=)
#undef HALF_MIXED_ARITHMETIC
#undef HALF_PROMOTING_ARITHMETIC

#define HALF_COMPARISON_WITH(Attributes, kind, op, mirrored, withNan, test) \
  template <class T, internal::Require<internal::kind<T>> = 0>              \
  Attributes bool operator op(half a, T x) {                                \
    return internal::isNan(a.bits()) ? withNan : test;                      \
  }                                                                         \
  template <class T, internal::Require<internal::kind<T>> = 0>              \
  Attributes bool operator mirrored(T x, half a) {                          \
    return a op x;                                                          \
  }
#define HALF_MIXED_COMPARISON(op, mirrored, withNan)                                                \
  HALF_COMPARISON_WITH(HALF_FUNC constexpr, kActsAsInteger, op, mirrored, withNan,                  \
                       internal::comparable(a) op internal::comparable(x))                          \
  HALF_COMPARISON_WITH(HALF_FUNC constexpr, kIsReal, op, mirrored, withNan, static_cast<T>(a) op x) \
  HALF_COMPARISON_WITH(HALF_HOST_CONSTEXPR, kIsLongDouble, op, mirrored, withNan, static_cast<T>(a) op x)
HALF_MIXED_COMPARISON(==, ==, false)
HALF_MIXED_COMPARISON(!=, !=, true)
HALF_MIXED_COMPARISON(<, >, false)
HALF_MIXED_COMPARISON(<=, >=, false)
HALF_MIXED_COMPARISON(>, <, false)
HALF_MIXED_COMPARISON(>=, <=, false)
#undef HALF_MIXED_COMPARISON
#undef HALF_COMPARISON_WITH
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace Half

#endif  // HALF_SCALAR_MIXED_OPERATORS_H
