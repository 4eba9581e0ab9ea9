// SPDX-License-Identifier: MPL-2.0
// The kernels on 128-bit vectors that any CPU has or the compiler emulates; SSE2 on x86-64.

#ifndef HALF_CPU_TARGETS_BASELINE_H
#define HALF_CPU_TARGETS_BASELINE_H

#include "../../Backend/SoftVectors.h"
#include "../Kernels/Common.h"

#define HALF_SIMD

namespace Half::HALF_ISA::internal::cpu {

struct Baseline {
  static constexpr int kBytes = 16, kTileVectors = 2;
#include "../Kernels/Vectors.inc"

  static Four widenFour(FourBits bits) { return soft::widenLanes<Floats, Ints>(__builtin_convertvector(bits, Words)); }
  static Floats widen(const half* from) { return widenFour(load<FourBits>(from)); }
  static void widen(const half* from, DoublePair& pair) { toDoubles(widen(from), pair); }

  static void narrow(Floats x, half* to) {
    store(__builtin_convertvector((soft::narrowLanes<Words, Ints>(x)), NarrowBits), to);
  }

  static Floats multiplyAdd(Floats a, Floats b, Floats sum) { return pinned(sum + a * b); }
  static Doubles multiplyAdd(Doubles a, Doubles b, Doubles sum) { return pinned(sum + a * b); }

  static Doubles squareRoots(Doubles x) { return Doubles{std::sqrt(x[0]), std::sqrt(x[1])}; }

#include "../Kernels/All.inc"
};

}  // namespace Half::HALF_ISA::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_BASELINE_H
