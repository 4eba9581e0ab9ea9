// SPDX-License-Identifier: MPL-2.0
// The math functions on packets: the scalar's estimates on every lane, and its exact path on the lanes that need it.

#ifndef HALF_CORE_COEFFICIENTS_PACKET_MATH_H
#define HALF_CORE_COEFFICIENTS_PACKET_MATH_H

#include "../../../Scalar"
#include "Packet.h"

namespace Half::HALF_ISA::internal::packet {

/// The ways to round to an integer, as types, like the math functions.
template <Rounding R>
struct ToIntegral {};
struct ToIntegralAway {};

#if defined(HALF_PACKETS)

template <class Exact>
HALF_NOINLINE __attribute__((cold)) Packet mend(Packet result, Shorts unsure, Exact exact) {
  for (int i = 0; i < kWidth; ++i) {
    if (unsure[i]) result.bits[i] = exact(i);
  }
  return result;
}

/// Rounds estimates, and adds the lanes in which the true value might round otherwise to `unsure`.
HALF_ALWAYS_INLINE Packet settle(Floats estimate, float tolerance, Shorts& unsure) {
  estimate = opaque(estimate);
  const Halves low = narrow(estimate * (1 - tolerance));
  unsure |= low != narrow(estimate * (1 + tolerance));
  return {low};
}

template <class F>
HALF_ALWAYS_INLINE Packet evaluate(F, Packet a) {
  Packet reduced = math::kDropsSign<F> ? abs(a) : a;
  if constexpr (F::kLimit < kInfinity) {
    const Shorts size = magnitudesOf(a), limit = Shorts{} + static_cast<std::int16_t>(F::kLimit);
    reduced.bits = bitCast<Halves>(size < limit ? size : limit);
    if constexpr (!math::kDropsSign<F>) reduced.bits |= a.bits & kSignBit;
  }
  Shorts unsure = exceeds(a, math::kLargestEstimated<F>);
  Packet result = settle(F::estimate(widen(reduced.bits)), F::kTolerance, unsure);
  result.bits = math::restoreSign<F>(result.bits, a.bits);
  if (!any(unsure)) return result;
  return mend(result, unsure, [a](int i) { return math::evaluateExactly<F>(a.bits[i]); });
}

template <class F>
HALF_ALWAYS_INLINE Packet evaluate(F, Packet a, Packet b) {
  Shorts unsure = exceeds(a, kLargestFinite) | exceeds(b, kLargestFinite);
  const Packet result = settle(F::estimate(widen(a.bits), widen(b.bits)), F::kTolerance, unsure);
  if (!any(unsure)) return result;
  return mend(result, unsure, [a, b](int i) { return math::evaluateExactly<F>(a.bits[i], b.bits[i]); });
}

HALF_ALWAYS_INLINE Packet evaluate(math::Sqrt, Packet a) { return {narrow(exactRoot(widen(a.bits)))}; }

template <Rounding R>
HALF_ALWAYS_INLINE Packet evaluate(ToIntegral<R>, Packet a) {
  const Floats x = widen(R == Rounding::TowardZero ? abs(a).bits : a.bits);
  Floats whole = math::NearestInteger<Floats>(x).value;
  if constexpr (R == Rounding::Up) whole = whole < x ? whole + 1.0F : whole;
  if constexpr (R == Rounding::Down || R == Rounding::TowardZero) whole = whole > x ? whole - 1.0F : whole;
  return {narrow(whole) | (a.bits & kSignBit)};
}

HALF_ALWAYS_INLINE Packet evaluate(ToIntegralAway, Packet a) {
  constexpr Bits kBelowOneHalf = 0x37FF;
  return evaluate(ToIntegral<Rounding::TowardZero>(), a + Packet{(a.bits & kSignBit) | kBelowOneHalf});
}

#endif

}  // namespace Half::HALF_ISA::internal::packet

#endif  // HALF_CORE_COEFFICIENTS_PACKET_MATH_H
