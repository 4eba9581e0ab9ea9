// SPDX-License-Identifier: MPL-2.0
// The kernels on AArch64's Advanced SIMD.

#ifndef HALF_CPU_TARGETS_NEON_H
#define HALF_CPU_TARGETS_NEON_H

#include "../Kernels/Common.h"

#define HALF_SIMD

namespace Half::HALF_ISA::internal::cpu {

struct Neon {
  static constexpr int kBytes = 16, kTileVectors = 4;
#include "../Kernels/Vectors.inc"

  static Four widenFour(FourBits bits) {
    Four x;
    asm("fcvtl %0.4s, %1.4h" : "=w"(x) : "w"(bits));
    return x;
  }

  static Floats widen(const half* from) { return widenFour(load<FourBits>(from)); }
  static void widen(const half* from, DoublePair& pair) { toDoubles(widen(from), pair); }

  static void narrow(Floats x, half* to) {
    NarrowBits bits;
    asm("fcvtn %0.4h, %1.4s" : "=w"(bits) : "w"(x));
    store(bits, to);
  }

  static Floats multiplyAdd(Floats a, Floats b, Floats sum) {
    asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
  }

  static Doubles multiplyAdd(Doubles a, Doubles b, Doubles sum) {
    asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
  }

  static Doubles squareRoots(Doubles x) {
    asm("fsqrt %0.2d, %0.2d" : "+w"(x));
    return x;
  }

#include "../Kernels/All.inc"
};

}  // namespace Half::HALF_ISA::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_NEON_H
