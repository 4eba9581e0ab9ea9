// SPDX-License-Identifier: MPL-2.0
// Every primitive of a back end, in plain C++.

#ifndef HALF_BACKEND_PORTABLE_H
#define HALF_BACKEND_PORTABLE_H

#include <cstdint>

#include "Encoding.h"
#include "Opaque.h"
#include "SoftConversions.h"

namespace Half::HALF_ISA::internal {

/// A back end `B` derives from this and hides what its hardware does better. The rest is then built from B's own
/// primitives, so a back end with nothing but conversions already gains in arithmetic.
template <class B>
struct Portable {  // NOLINT(bugprone-crtp-constructor-accessibility): every member is static
  HALF_FUNC static constexpr float toFloat(Bits a) { return soft::widen<float>(a); }
  HALF_FUNC static constexpr double toDouble(Bits a) { return B::toFloat(a); }
  HALF_FUNC static constexpr Bits fromFloat(float x) { return soft::narrow<Rounding::Nearest>(x); }
  HALF_FUNC static constexpr Bits fromDouble(double x) { return soft::narrow<Rounding::Nearest>(x); }

  template <Rounding R>
  HALF_FUNC static constexpr Bits fromReal(float x) {
    return R == Rounding::Nearest ? B::fromFloat(x) : soft::narrow<R>(x);
  }
  template <Rounding R>
  HALF_FUNC static constexpr Bits fromReal(double x) {
    return R == Rounding::Nearest ? B::fromDouble(x) : soft::narrow<R>(x);
  }
  // Everything from 2^16 up rounds alike, and float holds what is left exactly.
  template <Rounding R, class Int>
  HALF_FUNC static constexpr Bits fromInteger(Int n) {
    return B::template fromReal<R>(static_cast<float>(soft::clampInteger(n, std::int32_t{1} << 16)));
  }
  template <class Int, Rounding R>
  HALF_FUNC static constexpr Int toInteger(Bits a) {
    return soft::toInteger<Int, R>(a);
  }
  template <Rounding R>
  HALF_FUNC static constexpr Bits roundToIntegral(Bits a) {
    constexpr Bits kAllIntegral = 0x6400;  // 1024
    if (magnitudeOf(a) >= kAllIntegral) return a;
    return signOf(a) | B::fromFloat(static_cast<float>(soft::wholeMagnitude<R>(a)));
  }

  // Float has 2 * 11 + 2 digits, with which rounding twice gives the same as rounding once for + - * / and sqrt.
  HALF_FUNC static Bits add(Bits a, Bits b) {
    float x = B::toFloat(a), y = B::toFloat(b);
    hide(x, y);
    return B::fromFloat(x + y);
  }
  HALF_FUNC static constexpr Bits subtract(Bits a, Bits b) { return B::add(a, b ^ kSignBit); }
  HALF_FUNC static Bits multiply(Bits a, Bits b) {
    float x = B::toFloat(a), y = B::toFloat(b);
    hide(x, y);
    return B::fromFloat(x * y);
  }
  // -ffast-math may estimate a float quotient, which is not close enough.
  HALF_FUNC static Bits divide(Bits a, Bits b) {
    double x = B::toDouble(a), y = B::toDouble(b);
    hide(x, y);
    return B::fromFloat(static_cast<float>(opaque(x / y)));
  }
  // The sum is inexact in double only when it is far from every tie.
  HALF_FUNC static Bits fma(Bits a, Bits b, Bits c) {
    double x = B::toDouble(a), y = B::toDouble(b);
    hide(x, y);
    return B::fromDouble(x * y + opaque(B::toDouble(c)));
  }
  HALF_FUNC static constexpr Bits negate(Bits a) { return a ^ kSignBit; }
  HALF_FUNC static constexpr Bits abs(Bits a) { return magnitudeOf(a); }

  HALF_FUNC static constexpr Bits saturate(Bits a) { return a > kInfinity ? Bits{0} : a > kOne ? Bits{kOne} : a; }
  HALF_FUNC static constexpr Bits addSat(Bits a, Bits b) { return saturate(B::add(a, b)); }
  HALF_FUNC static constexpr Bits subtractSat(Bits a, Bits b) { return saturate(B::subtract(a, b)); }
  HALF_FUNC static constexpr Bits multiplySat(Bits a, Bits b) { return saturate(B::multiply(a, b)); }
  HALF_FUNC static constexpr Bits fmaSat(Bits a, Bits b, Bits c) { return saturate(B::fma(a, b, c)); }
  HALF_FUNC static constexpr Bits rectify(Bits a) { return signOf(a) && !isNan(a) ? Bits{0} : a; }
  HALF_FUNC static constexpr Bits fmaRelu(Bits a, Bits b, Bits c) { return rectify(B::fma(a, b, c)); }

  // On integers, because -ffast-math compares NaNs as it likes.
  HALF_FUNC static constexpr bool unordered(Bits a, Bits b) { return isNan(a) || isNan(b); }
  HALF_FUNC static constexpr bool equal(Bits a, Bits b) { return rankOf(a) == rankOf(b) && !isNan(a); }
  HALF_FUNC static constexpr bool less(Bits a, Bits b) { return rankOf(a) < rankOf(b) && !unordered(a, b); }
  HALF_FUNC static constexpr bool lessEqual(Bits a, Bits b) { return rankOf(a) <= rankOf(b) && !unordered(a, b); }

  // -0 counts as below +0, so that the result does not depend on the order of the operands.
  HALF_FUNC static constexpr bool below(Bits a, Bits b) { return signOf(a | b) ? a > b : a < b; }
  HALF_FUNC static constexpr Bits minNumber(Bits a, Bits b) { return isNan(b) || (!isNan(a) && below(a, b)) ? a : b; }
  HALF_FUNC static constexpr Bits maxNumber(Bits a, Bits b) { return isNan(b) || (!isNan(a) && below(b, a)) ? a : b; }
  HALF_FUNC static constexpr Bits minimum(Bits a, Bits b) { return isNan(a) || (!isNan(b) && below(a, b)) ? a : b; }
  HALF_FUNC static constexpr Bits maximum(Bits a, Bits b) { return isNan(a) || (!isNan(b) && below(b, a)) ? a : b; }

  HALF_FUNC static constexpr PairBits fromFloats(float low, float high) {
    return pairOf(B::fromFloat(low), B::fromFloat(high));
  }
  HALF_FUNC static constexpr PairBits negatePair(PairBits a) { return a ^ pairOf(kSignBit, kSignBit); }
  HALF_FUNC static constexpr PairBits absPair(PairBits a) { return a & pairOf(kMagnitudeMask, kMagnitudeMask); }

#define HALF_LANEWISE(name)                                     \
  template <class... Pairs>                                     \
  HALF_FUNC static constexpr PairBits name##Pair(Pairs... a) {  \
    return pairOf(B::name(lowOf(a)...), B::name(highOf(a)...)); \
  }
  HALF_LANEWISE(add)
  HALF_LANEWISE(subtract)
  HALF_LANEWISE(multiply)
  HALF_LANEWISE(divide)
  HALF_LANEWISE(fma)
  HALF_LANEWISE(addSat)
  HALF_LANEWISE(subtractSat)
  HALF_LANEWISE(multiplySat)
  HALF_LANEWISE(fmaSat)
  HALF_LANEWISE(fmaRelu)
  HALF_LANEWISE(minNumber)
  HALF_LANEWISE(maxNumber)
  HALF_LANEWISE(minimum)
  HALF_LANEWISE(maximum)
#undef HALF_LANEWISE

  /// Brings each lane between -limit and a positive `limit`. A NaN stays one.
  HALF_FUNC static constexpr PairBits clampMagnitudePair(PairBits a, PairBits limit) {
    return B::minimumPair(B::absPair(a), limit) | (a & pairOf(kSignBit, kSignBit));
  }

#define HALF_LANEWISE_MASK(name)                                                                         \
  HALF_FUNC static constexpr PairBits name##Mask(PairBits a, PairBits b) {                               \
    return pairOf(B::name(lowOf(a), lowOf(b)) ? 0xFFFF : 0, B::name(highOf(a), highOf(b)) ? 0xFFFF : 0); \
  }
  HALF_LANEWISE_MASK(unordered)
  HALF_LANEWISE_MASK(equal)
  HALF_LANEWISE_MASK(less)
  HALF_LANEWISE_MASK(lessEqual)
#undef HALF_LANEWISE_MASK

  /// Whether `exp2Estimate` and `reciprocalEstimate` exist: single instructions, within 2 and 1 ulp of float.
  static constexpr bool kHasEstimates = false;
  /// Whether `sqrt` and `rsqrt` exist, correctly rounded.
  static constexpr bool kHasRoots = false;
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_PORTABLE_H
