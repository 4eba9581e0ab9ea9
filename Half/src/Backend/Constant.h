// SPDX-License-Identifier: MPL-2.0
// The back end of constant expressions, in which floating-point operations may not overflow or make a NaN.

#ifndef HALF_BACKEND_CONSTANT_H
#define HALF_BACKEND_CONSTANT_H

#include "Encoding.h"
#include "Portable.h"
#include "SoftConversions.h"

namespace Half::HALF_ISA::internal {

struct Constant : Portable<Constant> {
  HALF_FUNC static constexpr double toDouble(Bits a) { return soft::widen<double>(a); }

  HALF_FUNC static constexpr Bits add(Bits a, Bits b) { return fma(a, kOne, b); }
  HALF_FUNC static constexpr Bits multiply(Bits a, Bits b) { return fma(a, b, kSignBit); }

  HALF_FUNC static constexpr Bits divide(Bits a, Bits b) {
    if (unordered(a, b) || (isZero(a) && isZero(b)) || (isInfinite(a) && isInfinite(b))) return kQuietNan;
    if (isInfinite(a) || isZero(b)) return signOf(a ^ b) | kInfinity;
    if (isZero(a) || isInfinite(b)) return signOf(a ^ b);
    return fromDouble(toDouble(a) / toDouble(b));
  }

  HALF_FUNC static constexpr Bits fma(Bits a, Bits b, Bits c) {
    if (unordered(a, b) || isNan(c)) return kQuietNan;
    const bool zeroFactor = isZero(a) || isZero(b);
    if (isInfinite(a) || isInfinite(b)) {
      const Bits product = signOf(a ^ b) | kInfinity;
      return zeroFactor || c == negate(product) ? Bits{kQuietNan} : product;
    }
    if (zeroFactor && isZero(c)) return signOf((a ^ b) & c);
    return isInfinite(c) ? c : fromDouble(toDouble(a) * toDouble(b) + toDouble(c));
  }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_CONSTANT_H
