// SPDX-License-Identifier: MPL-2.0
// The kernels on AVX2 with F16C and FMA.

#ifndef HALF_CPU_TARGETS_AVX2_H
#define HALF_CPU_TARGETS_AVX2_H

#include "../Kernels/Common.h"

#define HALF_SIMD __attribute__((target("avx2,f16c,fma")))

namespace Half::HALF_ISA::internal::cpu {

struct Avx2 {
  static constexpr int kBytes = 32, kTileVectors = 2;
#include "../Kernels/Vectors.inc"
#include "X86.inc"
#include "../Kernels/All.inc"
};

}  // namespace Half::HALF_ISA::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_AVX2_H
