// SPDX-License-Identifier: MPL-2.0
// What kind of number a half is. These read bits, so they stay true under -ffast-math.

#ifndef HALF_SCALAR_CLASSIFY_H
#define HALF_SCALAR_CLASSIFY_H

#include <cmath>

#include "../Backend/Encoding.h"
#include "Half.h"

namespace Half {

HALF_FUNC constexpr bool isnan(half a) { return internal::isNan(a.bits()); }
HALF_FUNC constexpr bool isinf(half a) { return internal::isInfinite(a.bits()); }
HALF_FUNC constexpr bool isfinite(half a) { return internal::isFinite(a.bits()); }
HALF_FUNC constexpr bool isnormal(half a) {
  return isfinite(a) && internal::magnitudeOf(a.bits()) >= internal::kSmallestNormal;
}
HALF_FUNC constexpr bool signbit(half a) { return internal::signOf(a.bits()) != 0; }

HALF_FUNC constexpr int fpclassify(half a) {
  if (!isfinite(a)) return isnan(a) ? FP_NAN : FP_INFINITE;
  if (isnormal(a)) return FP_NORMAL;
  return internal::isZero(a.bits()) ? FP_ZERO : FP_SUBNORMAL;
}

}  // namespace Half

#endif  // HALF_SCALAR_CLASSIFY_H
