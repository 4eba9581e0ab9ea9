// SPDX-License-Identifier: MPL-2.0
// Transcendental functions on packets, by looking up the scalar's results.
//
// Half has so few values that a table of them all is 128 KiB, of which data of ordinary range touches about 30. A
// look-up measured twice as fast as the estimate with its test, on any instruction set, and needs no care about
// rounding. Computed.h has the functions that can do without that test.

#ifndef HALF_CORE_COEFFICIENTS_TABLE_H
#define HALF_CORE_COEFFICIENTS_TABLE_H

#include <cstdint>
#include <utility>

#include "../../../Scalar"
#include "Packet.h"

namespace Half::HALF_ISA::internal::packet {

template <class F>
struct Tabulated {};

#if defined(HALF_PACKETS)

struct Table {
  HALF_NOINLINE explicit Table(Bits (*function)(Bits)) {
    for (unsigned a = 0; a <= 0xFFFF; ++a) results[a] = function(static_cast<Bits>(a));
  }
  Bits results[0x10000];
};

// Gather instructions are no faster than this, and on CPUs with the Downfall mitigation much slower.
template <int... Lane>
HALF_ALWAYS_INLINE Packet lookUp(const Table& table, Packet a, std::integer_sequence<int, Lane...>) {
  struct Quads {
    std::uint64_t words[kWidth / 4];
  };
  const auto quads = bitCast<Quads>(a);
  return {Halves{table.results[(quads.words[Lane / 4] >> (Lane % 4 * 16)) & 0xFFFF]...}};
}

/// The first call fills the table.
template <class F>
HALF_ALWAYS_INLINE Packet evaluate(Tabulated<F>, Packet a) {
  static const Table table([](Bits b) { return math::compute<F>(b); });
  return lookUp(table, a, std::make_integer_sequence<int, kWidth>());
}

#endif

}  // namespace Half::HALF_ISA::internal::packet

#endif  // HALF_CORE_COEFFICIENTS_TABLE_H
