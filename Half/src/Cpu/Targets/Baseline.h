// SPDX-License-Identifier: MPL-2.0
// The kernels on 128-bit vectors that any CPU has or the compiler emulates; SSE2 on x86-64.

#ifndef HALF_CPU_TARGETS_BASELINE_H
#define HALF_CPU_TARGETS_BASELINE_H

#include "../Kernels/Common.h"

#define HALF_SIMD

namespace Half::internal::cpu {

struct Baseline {
  static constexpr int kBytes = 16, kTileVectors = 2;
#include "../Kernels/Vectors.inc"

  static Floats widen(const half* from) {
    const Ints word = __builtin_convertvector(load<NarrowBits>(from), Ints);
    const Ints shifted = ((word & 0x7FFF) << 13) + (112 << 23);
    const Ints normal = shifted + ((shifted >= (143 << 23)) & (112 << 23));
    // Subnormals borrow a leading bit and give it back, so that no subnormal float is ever formed.
    const Floats subnormal = (Floats)(shifted + (1 << 23)) - 0x1p-14F;
    return (Floats)((Words)(shifted < (113 << 23) ? (Ints)subnormal : normal) | ((Words)word >> 15 << 31));
  }

  static void narrow(Floats x, half* to) {
    const Ints size = (Ints)x & 0x7FFFFFFF;
    const Ints normal = (size - (112 << 23) + 0xFFF + ((size >> 13) & 1)) >> 13;
    // The last place of 0.5 in float is that of a subnormal half, so the addition rounds.
    const Ints subnormal = (Ints)((Floats)size + 0.5F) - 0x3F000000;
    const Ints huge = ((size > 0x7F800000) & (0x200 | ((size >> 13) & 0x3FF))) | 0x7C00;
    const Ints bits = size >= (143 << 23) ? huge : size < (113 << 23) ? subnormal : normal;
    store(__builtin_convertvector(bits | (((Ints)x >> 16) & 0x8000), NarrowBits), to);
  }

  static Floats multiplyAdd(Floats a, Floats b, Floats sum) { return pinned(sum + a * b); }

#include "../Kernels/All.inc"
};

}  // namespace Half::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_BASELINE_H
