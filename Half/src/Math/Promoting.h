// SPDX-License-Identifier: MPL-2.0
// Two-argument functions of a half and another type. As with the operators, float and double win.

#ifndef HALF_MATH_PROMOTING_H
#define HALF_MATH_PROMOTING_H

#include <cmath>

#include "../Scalar/Arithmetic.h"
#include "../Scalar/Half.h"
#include "../Scalar/Traits.h"

namespace Half {

#define HALF_PROMOTING(name)                                      \
  template <class T, internal::Require<internal::kIsReal<T>> = 0> \
  HALF_FUNC T name(half a, T x) {                                 \
    return std::name(static_cast<T>(a), x);                       \
  }                                                               \
  template <class T, internal::Require<internal::kIsReal<T>> = 0> \
  HALF_FUNC T name(T x, half a) {                                 \
    return std::name(x, static_cast<T>(a));                       \
  }
HALF_PROMOTING(pow)
HALF_PROMOTING(atan2)
HALF_PROMOTING(hypot)
HALF_PROMOTING(fmod)
HALF_PROMOTING(remainder)
HALF_PROMOTING(fdim)
HALF_PROMOTING(fmin)
HALF_PROMOTING(fmax)
HALF_PROMOTING(copysign)
#undef HALF_PROMOTING

// Rounding keeps order, so here it does no harm to round the integer first.
#define HALF_WITH_INTEGER(name)                                          \
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0> \
  HALF_FUNC constexpr half name(half a, T n) {                           \
    return name(a, half(n));                                             \
  }                                                                      \
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0> \
  HALF_FUNC constexpr half name(T n, half a) {                           \
    return name(half(n), a);                                             \
  }
HALF_WITH_INTEGER(fmin)
HALF_WITH_INTEGER(fmax)
HALF_WITH_INTEGER(fminimum)
HALF_WITH_INTEGER(fmaximum)
#undef HALF_WITH_INTEGER

}  // namespace Half

#endif  // HALF_MATH_PROMOTING_H
