// SPDX-License-Identifier: MPL-2.0
// Makes our packet Eigen's packet for half.
//
// Eigen's generic padd, psub, pmul and pdiv find the packet's operators. The rest are explicit specialisations, because
// Eigen calls them by qualified name and so would not see an overload that is declared after it.

#ifndef HALF_CORE_COEFFICIENTS_PACKETS_H
#define HALF_CORE_COEFFICIENTS_PACKETS_H

#include <Eigen/Core>
#include <cstring>

#include "../Traits.h"
#include "Packet.h"

#if defined(HALF_PACKETS)

namespace Half::HALF_ISA::internal::packet {
struct SquareBlock;
}

namespace Eigen::internal {

using HalfPacket = Half::internal::packet::Packet;
namespace half_packet = Half::internal::packet;

// The math functions are not listed: their functors, in Functors.h, bring their own packet code.
template <>
struct packet_traits<Half::half> : default_packet_traits {
  using type = HalfPacket;
  using half = HalfPacket;
  enum {
    Vectorizable = 1,
    AlignedOnScalar = 1,
    size = half_packet::kWidth,
    HasHalfPacket = 0,
    HasDiv = 1,
    HasCmp = 1,
    HasBlend = 1,
    HasShift = 0,
    HasSetLinear = 0,
  };
};

template <>
struct unpacket_traits<HalfPacket> {
  using type = Half::half;
  using half = HalfPacket;
  enum {
    size = half_packet::kWidth,
    alignment = sizeof(HalfPacket),
    vectorizable = true,
    masked_load_available = false,
    masked_store_available = false,
  };
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define HALF_PACKET_FUNCTION(Result, name, parameters, ...) \
  template <>                                               \
  HALF_ALWAYS_INLINE Result name<HalfPacket> parameters {   \
    using namespace Half::internal;                         \
    using namespace half_packet;                            \
    return __VA_ARGS__;                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define HALF_UNARY(name, ...) \
  HALF_PACKET_FUNCTION(HalfPacket, name, ([[maybe_unused]] const HalfPacket& a), __VA_ARGS__)
#define HALF_BINARY(name, ...) \
  HALF_PACKET_FUNCTION(HalfPacket, name, (const HalfPacket& a, const HalfPacket& b), __VA_ARGS__)
#define HALF_LOAD(name, ...) HALF_PACKET_FUNCTION(HalfPacket, name, (const Half::half* from), __VA_ARGS__)

template <>
HALF_ALWAYS_INLINE HalfPacket ploadu<HalfPacket>(const Half::half* from) {
  HalfPacket a;
  std::memcpy(&a.bits, from, sizeof a);
  return a;
}
template <>
HALF_ALWAYS_INLINE void pstoreu<Half::half, HalfPacket>(Half::half* to, const HalfPacket& a) {
  std::memcpy(static_cast<void*>(to), &a.bits, sizeof a);
}
template <>
HALF_ALWAYS_INLINE void pstore<Half::half, HalfPacket>(Half::half* to, const HalfPacket& a) {
  pstoreu(to, a);
}
template <>
inline HalfPacket pgather<Half::half, HalfPacket>(const Half::half* from, Index stride) {
  return half_packet::generate([=](int i) { return from[i * stride]; });
}
template <>
inline void pscatter<Half::half, HalfPacket>(Half::half* to, const HalfPacket& a, Index stride) {
  for (int i = 0; i < half_packet::kWidth; ++i) to[i * stride] = a[i];
}
HALF_LOAD(pload, ploadu<HalfPacket>(from))
HALF_LOAD(ploaddup, generate([=](int i) { return from[i / 2]; }))
HALF_LOAD(ploadquad, generate([=](int i) { return from[i / 4]; }))
HALF_PACKET_FUNCTION(HalfPacket, pset1, (const Half::half& a), broadcast(a))
HALF_PACKET_FUNCTION(HalfPacket, plset, (const Half::half& a), generate([=](int i) { return a + i; }))
HALF_PACKET_FUNCTION(Half::half, pfirst, (const HalfPacket& a), a[0])
HALF_UNARY(preverse, generate([&](int i) { return a[kWidth - 1 - i]; }))

HALF_UNARY(pzero, {Halves{}})
HALF_UNARY(ptrue, {~Halves{}})
HALF_UNARY(pconj, a)
HALF_UNARY(pnegate, {a.bits ^ kSignBit})
HALF_UNARY(pabs, half_packet::abs(a))
HALF_BINARY(pand, {a.bits & b.bits})
HALF_BINARY(por, {a.bits | b.bits})
HALF_BINARY(pxor, {a.bits ^ b.bits})
HALF_BINARY(pandnot, {a.bits & ~b.bits})

HALF_BINARY(pcmp_eq, fromMask(equal(a, b)))
HALF_BINARY(pcmp_lt, fromMask(less(a, b)))
HALF_BINARY(pcmp_le, fromMask(lessEqual(a, b)))
HALF_BINARY(pcmp_lt_or_nan, fromMask(~lessEqual(b, a)))
HALF_PACKET_FUNCTION(HalfPacket, pselect, (const HalfPacket& mask, const HalfPacket& a, const HalfPacket& b),
                     half_packet::select(bitCast<Shorts>(mask.bits), a, b))
// A Selector is an array of bool, and only declared where Eigen no longer has it.
HALF_PACKET_FUNCTION(HalfPacket, pblend,
                     (const Selector<half_packet::kWidth>& chosen, const HalfPacket& a, const HalfPacket& b),
                     half_packet::select(maskOf(reinterpret_cast<const bool*>(&chosen)), a, b))
HALF_PACKET_FUNCTION(bool, predux_any, (const HalfPacket& a), any(a.bits != 0))

#undef HALF_PACKET_FUNCTION
#undef HALF_UNARY
#undef HALF_BINARY
#undef HALF_LOAD

// The operands that std::min and std::max would return, also for NaNs and zeros. Eigen 3.4 calls these through a
// pointer, so forcing them inline would be an error wherever the optimiser does not see through that.
template <>
inline HalfPacket pmin<HalfPacket>(const HalfPacket& a, const HalfPacket& b) {
  return half_packet::select(half_packet::less(b, a), b, a);
}
template <>
inline HalfPacket pmax<HalfPacket>(const HalfPacket& a, const HalfPacket& b) {
  return half_packet::select(half_packet::less(a, b), b, a);
}

template <>
inline Half::half predux<HalfPacket>(const HalfPacket& a) {
  double sum = 0;
  for (int i = 0; i < half_packet::kWidth; ++i) sum += a[i];
  return Half::half(sum);
}
template <>
inline Half::half predux_mul<HalfPacket>(const HalfPacket& a) {
  double product = 1;
  for (int i = 0; i < half_packet::kWidth; ++i) product *= a[i];
  return Half::half(product);
}

// In Eigen's releases, the only ptranspose that is a template takes a block of one packet. Our square block derives
// from such a block, of a type made for the purpose, so that Eigen's calls arrive at our specialisation.
template <>
struct PacketBlock<half_packet::SquareBlock, 1> {};
template <>
struct PacketBlock<HalfPacket, half_packet::kWidth> : PacketBlock<half_packet::SquareBlock, 1> {
  HalfPacket packet[half_packet::kWidth];
};
using HalfSquare = PacketBlock<HalfPacket, half_packet::kWidth>;

// On the development branch it takes any block, and does nothing. This specialises that template where it exists, and
// otherwise the more general one declared here.
template <class Block>
void ptranspose(Block& block);
template <>
inline void ptranspose(HalfSquare& block) {
  const auto before = block;
  for (int row = 0; row < half_packet::kWidth; ++row) {
    block.packet[row] = half_packet::generate([&](int i) { return before.packet[i][row]; });
  }
}
template <>
inline void ptranspose<half_packet::SquareBlock>(PacketBlock<half_packet::SquareBlock, 1>& base) {
  ptranspose(static_cast<HalfSquare&>(base));
}

}  // namespace Eigen::internal

#endif  // HALF_PACKETS

#endif  // HALF_CORE_COEFFICIENTS_PACKETS_H
