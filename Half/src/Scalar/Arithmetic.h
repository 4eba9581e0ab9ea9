// SPDX-License-Identifier: MPL-2.0
// Named arithmetic on half and half2: fma, saturation, signs, minimum and maximum.

#ifndef HALF_SCALAR_ARITHMETIC_H
#define HALF_SCALAR_ARITHMETIC_H

#include "../Backend/Select.h"
#include "Half.h"
#include "Half2.h"
#include "Operators.h"

namespace Half {

#define HALF_FOR_BOTH_TYPES(Form, name, primitive) Form(half, name, primitive) Form(half2, name, primitive##Pair)
#define HALF_UNARY(T, name, primitive) \
  HALF_FUNC constexpr T name(T a) { return T::fromBits(HALF_PRIMITIVE(primitive(a.bits()))); }
#define HALF_BINARY(T, name, primitive) \
  HALF_FUNC constexpr T name(T a, T b) { return T::fromBits(HALF_PRIMITIVE(primitive(a.bits(), b.bits()))); }
#define HALF_TERNARY(T, name, primitive)                                         \
  HALF_FUNC constexpr T name(T a, T b, T c) {                                    \
    return T::fromBits(HALF_PRIMITIVE(primitive(a.bits(), b.bits(), c.bits()))); \
  }

HALF_FOR_BOTH_TYPES(HALF_UNARY, abs, abs)
HALF_FOR_BOTH_TYPES(HALF_UNARY, fabs, abs)

/// a * b + c, rounded once.
HALF_FOR_BOTH_TYPES(HALF_TERNARY, fma, fma)
/// As fma, but a negative result, -0 included, becomes +0. A NaN stays a NaN.
HALF_FOR_BOTH_TYPES(HALF_TERNARY, fmaRelu, fmaRelu)

/// The rounded result clamped to [+0, 1]. A NaN becomes +0.
HALF_FOR_BOTH_TYPES(HALF_BINARY, addSat, addSat)
HALF_FOR_BOTH_TYPES(HALF_BINARY, subSat, subtractSat)
HALF_FOR_BOTH_TYPES(HALF_BINARY, mulSat, multiplySat)
HALF_FOR_BOTH_TYPES(HALF_TERNARY, fmaSat, fmaSat)

/// These ignore a NaN operand. -0 counts as less than +0.
HALF_FOR_BOTH_TYPES(HALF_BINARY, fmin, minNumber)
HALF_FOR_BOTH_TYPES(HALF_BINARY, fmax, maxNumber)
/// These propagate a NaN operand. -0 counts as less than +0.
HALF_FOR_BOTH_TYPES(HALF_BINARY, fminimum, minimum)
HALF_FOR_BOTH_TYPES(HALF_BINARY, fmaximum, maximum)

#undef HALF_FOR_BOTH_TYPES
#undef HALF_UNARY
#undef HALF_BINARY
#undef HALF_TERNARY

/// a * b + c for complex numbers with the real part in the low lane. Each part is two fmas, so it is rounded twice.
HALF_FUNC constexpr half2 complexFma(half2 a, half2 b, half2 c) {
  return fma(half2(-a.high(), a.high()), b.swapped(), fma(half2(a.low()), b, c));
}

HALF_FUNC constexpr half copysign(half magnitude, half sign) {
  return half::fromBits(internal::magnitudeOf(magnitude.bits()) | internal::signOf(sign.bits()));
}
HALF_FUNC constexpr half2 copysign(half2 magnitude, half2 sign) {
  constexpr internal::PairBits kSigns = internal::pairOf(internal::kSignBit, internal::kSignBit);
  return half2::fromBits((magnitude.bits() & ~kSigns) | (sign.bits() & kSigns));
}

}  // namespace Half

#endif  // HALF_SCALAR_ARITHMETIC_H
