// SPDX-License-Identifier: MPL-2.0
// A packet of halves and its arithmetic. Each operation widens, computes and rounds, so it gives the scalar's bits.

#ifndef HALF_CORE_COEFFICIENTS_PACKET_H
#define HALF_CORE_COEFFICIENTS_PACKET_H

#include "../../../Scalar"
#include "Vector.h"

namespace Half::HALF_ISA::internal::packet {

#if defined(HALF_PACKETS)

inline constexpr bool kEnabled = true;

/// The width is in the name, so that objects built for different instruction sets can be linked together.
template <int Width>
struct PacketOf {
  Halves bits;

  HALF_ALWAYS_INLINE half operator[](int lane) const { return half::fromBits(bits[lane]); }
};
using Packet = PacketOf<kWidth>;

HALF_ALWAYS_INLINE Packet broadcast(half a) { return {Halves{} + a.bits()}; }
HALF_ALWAYS_INLINE Packet fromMask(Shorts mask) { return {bitCast<Halves>(mask)}; }

/// The packet of `lane(0)`, `lane(1)` and so on.
template <class Lane>
HALF_ALWAYS_INLINE Packet generate(const Lane& lane) {
  Packet result{};
  for (int i = 0; i < kWidth; ++i) result.bits[i] = lane(i).bits();
  return result;
}

HALF_ALWAYS_INLINE Shorts maskOf(const bool* flags) {
  return generate([flags](int i) { return half::fromBits(flags[i]); }).bits != 0;
}

HALF_ALWAYS_INLINE Packet operator+(Packet a, Packet b) { return {narrow(widen(a.bits) + widen(b.bits))}; }
HALF_ALWAYS_INLINE Packet operator-(Packet a, Packet b) {
  Floats x = widen(a.bits), y = widen(b.bits);
  hide(x, y);
  return {narrow(x - y)};
}
HALF_ALWAYS_INLINE Packet operator*(Packet a, Packet b) { return {narrow(widen(a.bits) * widen(b.bits))}; }
HALF_ALWAYS_INLINE Packet operator/(Packet a, Packet b) {
  return {narrow(divideExactly(widen(a.bits), widen(b.bits)))};
}

HALF_ALWAYS_INLINE Packet abs(Packet a) { return {a.bits & kMagnitudeMask}; }
HALF_ALWAYS_INLINE Shorts magnitudesOf(Packet a) { return bitCast<Shorts>(abs(a).bits); }
HALF_ALWAYS_INLINE Shorts exceeds(Packet a, Bits magnitude) {
  return magnitudesOf(a) > static_cast<std::int16_t>(magnitude);
}

// As for the scalar, on integers.
HALF_ALWAYS_INLINE Shorts ranksOf(Packet a) {
  const Shorts negative = bitCast<Shorts>(a.bits) >> 15;
  return (magnitudesOf(a) ^ negative) - negative;
}
HALF_ALWAYS_INLINE Shorts ordered(Packet a, Packet b) { return ~(exceeds(a, kInfinity) | exceeds(b, kInfinity)); }
HALF_ALWAYS_INLINE Shorts equal(Packet a, Packet b) { return (ranksOf(a) == ranksOf(b)) & ~exceeds(a, kInfinity); }
HALF_ALWAYS_INLINE Shorts less(Packet a, Packet b) { return (ranksOf(a) < ranksOf(b)) & ordered(a, b); }
HALF_ALWAYS_INLINE Shorts lessEqual(Packet a, Packet b) { return (ranksOf(a) <= ranksOf(b)) & ordered(a, b); }

HALF_ALWAYS_INLINE Packet select(Shorts mask, Packet a, Packet b) {
  const auto chosen = bitCast<Halves>(mask);
  return {(a.bits & chosen) | (b.bits & ~chosen)};
}

#else

inline constexpr bool kEnabled = false;

#endif

}  // namespace Half::HALF_ISA::internal::packet

#endif  // HALF_CORE_COEFFICIENTS_PACKET_H
