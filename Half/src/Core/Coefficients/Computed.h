// SPDX-License-Identifier: MPL-2.0
// The commonest transcendental functions on packets. Computing them beats a table where vectors are wide and have a
// fused multiply-add, and its speed does not depend on the data.

#ifndef HALF_CORE_COEFFICIENTS_COMPUTED_H
#define HALF_CORE_COEFFICIENTS_COMPUTED_H

#include "Packet.h"
#include "Table.h"

#if defined(HALF_PACKETS) && defined(EIGEN_VECTORIZE_AVX2) && defined(__FMA__)
#define HALF_COMPUTES_PACKETS
#include "../../Math/TunedCoefficients.h"
#endif

namespace Half::HALF_ISA::internal::packet {

#if defined(HALF_COMPUTES_PACKETS)

template <class F>
struct Computed {};

/// In assembly, because -ffast-math would rewrite the intrinsics.
struct Exactly {
  HALF_ALWAYS_INLINE static Floats fma(Floats a, Floats b, Floats c) {
    asm("vfmadd213ps %2, %1, %0" : "+v"(a) : "v"(b), "v"(c));
    return a;
  }

  HALF_ALWAYS_INLINE static Floats divide(Floats a, Floats b) { return divideExactly(a, b); }

  HALF_ALWAYS_INLINE static Floats pick(const float* values, Words index) {
    return pickFrom(values, index, std::make_integer_sequence<int, kWidth>());
  }

  template <int... Lane>
  HALF_ALWAYS_INLINE static Floats pickFrom(const float* values, Words index, std::integer_sequence<int, Lane...>) {
    Floats picked;
    asm("vpermps %2, %1, %0" : "=v"(picked) : "v"(index), "v"(Floats{values[Lane % math::kOctaveSteps]...}));
    return picked;
  }

  /// Given a NaN, these instructions return the operand that is written first.
  HALF_ALWAYS_INLINE static Floats clamp(Floats x, float limit) {
    asm("vminps %0, %1, %0" : "+v"(x) : "v"(math::splat<Floats>(limit)));
    asm("vmaxps %0, %1, %0" : "+v"(x) : "v"(math::splat<Floats>(-limit)));
    return x;
  }
};

template <class F>
HALF_ALWAYS_INLINE Packet evaluate(Computed<F>, Packet a) {
  const Packet result = {
      narrow(math::Tuned<F>::template estimate<Exactly>(widen(a.bits), math::TunedCoefficients<F>::kValues))};
  if constexpr (std::is_same_v<F, math::Log>) {
    const Shorts outside = static_cast<Halves>(a.bits - Bits{1}) >= kLargestFinite;
    if (!any(outside)) return result;
    const Packet special = select(magnitudesOf(a) == 0, broadcast(half::fromBits(math::kMinusInfinity)),
                                  select(a.bits == kInfinity, a, broadcast(half::fromBits(kQuietNan))));
    return select(outside, special, result);
  } else {
    return result;
  }
}

#else

template <class F>
using Computed = Tabulated<F>;

#endif

}  // namespace Half::HALF_ISA::internal::packet

#endif  // HALF_CORE_COEFFICIENTS_COMPUTED_H
