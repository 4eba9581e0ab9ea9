// SPDX-License-Identifier: MPL-2.0
// The kernels on AVX-512.

#ifndef HALF_CPU_TARGETS_AVX512_H
#define HALF_CPU_TARGETS_AVX512_H

#include "../Kernels/Common.h"

#define HALF_SIMD __attribute__((target("avx512f,avx512bw,avx512vl,avx2,f16c,fma")))

namespace Half::internal::cpu {

struct Avx512 {
  static constexpr int kBytes = 64, kTileVectors = 4;
#include "../Kernels/Vectors.inc"
#include "X86.inc"
#include "../Kernels/All.inc"
};

}  // namespace Half::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_AVX512_H
