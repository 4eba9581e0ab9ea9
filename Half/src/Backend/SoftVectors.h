// SPDX-License-Identifier: MPL-2.0
// The conversions of SoftConversions.h on the compiler's vectors, for host code. A lane of Words holds one half.

#ifndef HALF_BACKEND_SOFT_VECTORS_H
#define HALF_BACKEND_SOFT_VECTORS_H

#include "Opaque.h"

namespace Half::HALF_ISA::internal::soft {

/// `opaque`, which nvcc would not let take a vector.
template <class Vector>
HALF_ALWAYS_INLINE Vector opaqueVector(Vector x) {
  asm("" : HALF_FLOAT_REGISTER(x));
  return x;
}

template <class Floats, class Integers, class Words>
HALF_ALWAYS_INLINE Floats widenLanes(Words bits) {
  const Words moved = (bits & 0x7FFFU) << 13, normal = moved + (112U << 23);
  const auto size = (Integers)moved;
  // Subnormals borrow a leading bit and give it back, so that no subnormal float is ever formed.
  const Words subnormal = (Words)opaqueVector((Floats)(normal + (1U << 23)) - 0x1p-14F) & 0x7FFFFFFFU;
  const Words magnitude = size < (1 << 23) ? subnormal : normal | ((Words)(size >= (31 << 23)) & 0x7F800000U);
  return (Floats)opaqueVector(magnitude | (bits & 0x8000U) << 16);
}

/// A NaN keeps the top of its payload, as it does in F16C.
template <class Words, class Integers, class Floats>
HALF_ALWAYS_INLINE Words narrowLanes(Floats x) {
  const Words word = opaqueVector((Words)x), magnitude = word & 0x7FFFFFFFU;
  const auto size = (Integers)magnitude;
  const Words normal = (magnitude - (112U << 23) + 0xFFFU + ((magnitude >> 13) & 1U)) >> 13;
  // The last place of 0.5 in float is that of a subnormal half, so the addition rounds.
  const Words subnormal = (Words)((Floats)magnitude + 0.5F) - 0x3F000000U;
  const Words notFinite = ((Words)(size > 0x7F800000) & (0x200U | ((magnitude >> 13) & 0x3FFU))) | 0x7C00U;
  const Words result = size < (113 << 23) ? subnormal : size < (143 << 23) ? normal : notFinite;
  return result | ((word >> 16) & 0x8000U);
}

}  // namespace Half::HALF_ISA::internal::soft

#endif  // HALF_BACKEND_SOFT_VECTORS_H
