// SPDX-License-Identifier: MPL-2.0
// The math functions that work on the digits themselves: rounding to integers, remainders, exponents, neighbours.

#ifndef HALF_MATH_EXACT_H
#define HALF_MATH_EXACT_H

#include <climits>
#include <cmath>
#include <cstdint>

#include "../Backend/Select.h"
#include "../Scalar/Arithmetic.h"
#include "../Scalar/Classify.h"
#include "../Scalar/Half.h"
#include "../Scalar/Half2.h"
#include "../Scalar/Operators.h"

namespace Half {
namespace HALF_ISA::internal {

template <Rounding R>
HALF_FUNC constexpr half roundToIntegral(half a) {
  return half::fromBits(HALF_PRIMITIVE(roundToIntegral<R>(a.bits())));
}

/// The size of a finite half in units of 2^-24, which is an integer.
HALF_FUNC constexpr std::int64_t unitsOf(half a) {
  const int exponent = magnitudeOf(a.bits()) >> kFractionBits;
  const std::int64_t fraction = a.bits() & kFractionMask;
  return exponent == 0 ? fraction : (fraction | kSmallestNormal) << (exponent - 1);
}

/// a - n * b, where n is a / b truncated or, if Nearest, rounded to nearest even.
template <bool Nearest>
HALF_FUNC constexpr half remainderOf(half a, half b) {
  if (!isfinite(a) || isnan(b) || !b) return half::fromBits(kQuietNan);
  if (isinf(b)) return a;
  const std::int64_t dividend = unitsOf(a), divisor = unitsOf(b);
  std::int64_t rest = dividend % divisor;
  if (Nearest && 2 * rest + (dividend / divisor & 1) > divisor) rest -= divisor;
  return half::fromBits(half(static_cast<float>(rest) * 0x1p-24F).bits() ^ signOf(a.bits()));
}

}  // namespace HALF_ISA::internal

HALF_FUNC constexpr half floor(half a) { return internal::roundToIntegral<Rounding::Down>(a); }
HALF_FUNC constexpr half ceil(half a) { return internal::roundToIntegral<Rounding::Up>(a); }
HALF_FUNC constexpr half trunc(half a) { return internal::roundToIntegral<Rounding::TowardZero>(a); }
/// Ties go to even, whatever the floating-point environment says.
HALF_FUNC constexpr half rint(half a) { return internal::roundToIntegral<Rounding::Nearest>(a); }
HALF_FUNC constexpr half nearbyint(half a) { return rint(a); }
/// Ties go away from zero.
HALF_FUNC constexpr half round(half a) {
  constexpr half kBelowOneHalf = half::fromBits(0x37FF);
  return trunc(a + copysign(kBelowOneHalf, a));
}
HALF_FUNC constexpr half floorh(half a) { return floor(a); }
HALF_FUNC constexpr half ceilh(half a) { return ceil(a); }

/// These saturate, and a NaN gives 0.
HALF_FUNC constexpr long lrint(half a) { return convert<long>(a); }
HALF_FUNC constexpr long long llrint(half a) { return convert<long long>(a); }
HALF_FUNC constexpr long lround(half a) { return static_cast<long>(round(a)); }
HALF_FUNC constexpr long long llround(half a) { return static_cast<long long>(round(a)); }

HALF_FUNC constexpr half fmod(half a, half b) { return internal::remainderOf<false>(a, b); }
HALF_FUNC constexpr half remainder(half a, half b) { return internal::remainderOf<true>(a, b); }
HALF_FUNC constexpr half fdim(half a, half b) { return a <= b ? half::fromBits(0) : a - b; }

HALF_FUNC constexpr half modf(half a, half* whole) {
  *whole = trunc(a);
  return copysign(isinf(a) ? half::fromBits(0) : a - *whole, a);
}

HALF_FUNC constexpr int ilogb(half a) {
  if (!isfinite(a)) return isnan(a) ? FP_ILOGBNAN : INT_MAX;
  if (!a) return FP_ILOGB0;
  return static_cast<int>(internal::bitCast<std::uint32_t>(static_cast<float>(a)) << 1 >> 24) - 127;
}

HALF_FUNC constexpr half logb(half a) {
  if (!isfinite(a)) return abs(a);
  return !a ? half::fromBits(internal::kSignBit | internal::kInfinity) : half(ilogb(a));
}

HALF_FUNC constexpr half ldexp(half a, int exponent) {
  if (!isfinite(a) || !a) return a;
  // 2^48 takes every half out of range, and float holds the product exactly.
  const std::uint32_t field = 127 + internal::soft::clampInteger(exponent, 48);
  return half(static_cast<float>(a) * internal::bitCast<float>(field << 23));
}
HALF_FUNC constexpr half scalbn(half a, int exponent) { return ldexp(a, exponent); }

HALF_FUNC constexpr half frexp(half a, int* exponent) {
  *exponent = isfinite(a) && a ? ilogb(a) + 1 : 0;
  return ldexp(a, -*exponent);
}

HALF_FUNC constexpr half nextafter(half from, half to) {
  if (isnan(from) || isnan(to)) return half::fromBits(internal::kQuietNan);
  if (from == to) return to;
  if (!from) return copysign(half::fromBits(1), to);
  return half::fromBits(from.bits() + ((from < to) != signbit(from) ? 1 : -1));
}

#define HALF_UNARY(name) \
  HALF_FUNC constexpr half2 name(half2 a) { return {name(a.low()), name(a.high())}; }
#define HALF_BINARY(name) \
  HALF_FUNC constexpr half2 name(half2 a, half2 b) { return {name(a.low(), b.low()), name(a.high(), b.high())}; }
HALF_UNARY(floor)
HALF_UNARY(ceil)
HALF_UNARY(trunc)
HALF_UNARY(rint)
HALF_UNARY(nearbyint)
HALF_UNARY(round)
HALF_UNARY(logb)
HALF_BINARY(fmod)
HALF_BINARY(remainder)
HALF_BINARY(fdim)
HALF_BINARY(nextafter)
#undef HALF_UNARY
#undef HALF_BINARY

HALF_FUNC constexpr half2 ldexp(half2 a, int exponent) { return {ldexp(a.low(), exponent), ldexp(a.high(), exponent)}; }

}  // namespace Half

#endif  // HALF_MATH_EXACT_H
