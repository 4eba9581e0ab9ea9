// SPDX-License-Identifier: MPL-2.0
// The binary16 encoding, and what can be read from it without arithmetic.

#ifndef HALF_BACKEND_ENCODING_H
#define HALF_BACKEND_ENCODING_H

#include <cstdint>
#include <type_traits>

#include "Macros.h"

namespace Half {

class half;
class half2;

/// The direction in which `convert` rounds. `Nearest` sends ties to even.
enum class Rounding { Nearest, TowardZero, Down, Up };

namespace HALF_ISA::internal {

using Bits = std::uint16_t;
/// Two halves; the one at the lower address is in the low 16 bits.
using PairBits = std::uint32_t;

inline constexpr Bits kSignBit = 0x8000;
inline constexpr Bits kMagnitudeMask = 0x7FFF;
inline constexpr Bits kFractionMask = 0x03FF;
inline constexpr Bits kSmallestNormal = 0x0400;
inline constexpr Bits kOne = 0x3C00;
inline constexpr Bits kLargestFinite = 0x7BFF;
inline constexpr Bits kInfinity = 0x7C00;
inline constexpr Bits kQuietNan = 0x7E00;
inline constexpr int kFractionBits = 10;
inline constexpr int kExponentBias = 15;

/// T, if it is half or half2.
template <class T>
using IfOurs = std::enable_if_t<std::is_same_v<T, half> || std::is_same_v<T, half2>, T>;

template <class To, class From>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE constexpr To bitCast(const From& from) {
  return __builtin_bit_cast(To, from);
}

HALF_HOST_DEVICE HALF_ALWAYS_INLINE constexpr bool isConstantEvaluated() { return __builtin_is_constant_evaluated(); }

HALF_FUNC constexpr Bits magnitudeOf(Bits a) { return a & kMagnitudeMask; }
HALF_FUNC constexpr Bits signOf(Bits a) { return a & kSignBit; }
HALF_FUNC constexpr bool isNan(Bits a) { return magnitudeOf(a) > kInfinity; }
HALF_FUNC constexpr bool isInfinite(Bits a) { return magnitudeOf(a) == kInfinity; }
HALF_FUNC constexpr bool isFinite(Bits a) { return magnitudeOf(a) < kInfinity; }
HALF_FUNC constexpr bool isZero(Bits a) { return magnitudeOf(a) == 0; }

/// An integer that orders as the value does, with both zeros at 0.
HALF_FUNC constexpr int rankOf(Bits a) { return signOf(a) ? -magnitudeOf(a) : a; }

HALF_FUNC constexpr PairBits pairOf(Bits low, Bits high) { return low | PairBits{high} << 16; }
HALF_FUNC constexpr Bits lowOf(PairBits a) { return static_cast<Bits>(a); }
HALF_FUNC constexpr Bits highOf(PairBits a) { return static_cast<Bits>(a >> 16); }

}  // namespace HALF_ISA::internal
}  // namespace Half

#endif  // HALF_BACKEND_ENCODING_H
