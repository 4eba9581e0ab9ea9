// SPDX-License-Identifier: MPL-2.0
// AMD's instructions for products. Each adds to its sums, and a word holds two halves. Where no HIP compiler is at work
// they are only declared, and the tests' executor defines them.

#ifndef HALF_GPU_HIP_INSTRUCTIONS_H
#define HALF_GPU_HIP_INSTRUCTIONS_H

#include "../../Backend/Encoding.h"
#include "../Indexing.h"

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu::amd {

template <int N>
using Words = Array<std::uint32_t, N>;

using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));

/// v_dot2_f32_f16, within one lane.
HALF_DEVICE void dot(float& sum, std::uint32_t a, std::uint32_t b);
/// v_mfma_f32_16x16x16f16, across 64 lanes.
HALF_DEVICE void mfma(Floats4& sums, const Words<2>& a, const Words<2>& b);
/// v_mfma_f32_16x16x4f32, across 64 lanes.
HALF_DEVICE void mfma(Floats4& sums, float a, float b);
/// v_wmma_f32_16x16x16_f16, across 32 lanes.
HALF_DEVICE void wmma(Floats8& sums, const Words<8>& a, const Words<8>& b);
/// The same on gfx12, where no lane repeats another's operands.
HALF_DEVICE void wmma(Floats8& sums, const Words<4>& a, const Words<4>& b);

/// v_readfirstlane_b32, for a value that all lanes have: the compiler can then branch on it without masking lanes.
HALF_DEVICE int uniform(int value);

#if defined(HALF_HIP)

HALF_KERNEL_FUNC int uniform(int value) { return __builtin_amdgcn_readfirstlane(value); }

template <class Registers>
HALF_KERNEL_FUNC auto asHalves(const Registers& registers) {
  using Halves = _Float16 __attribute__((ext_vector_type(sizeof(Registers) / 2)));
  return __builtin_bit_cast(Halves, registers);
}

HALF_KERNEL_FUNC void dot(float& sum, std::uint32_t a, std::uint32_t b) {
  sum = __builtin_amdgcn_fdot2(asHalves(a), asHalves(b), sum, false);
}

HALF_KERNEL_FUNC void mfma(Floats4& sums, const Words<2>& a, const Words<2>& b) {
  sums = __builtin_amdgcn_mfma_f32_16x16x16f16(asHalves(a), asHalves(b), sums, 0, 0, 0);
}

HALF_KERNEL_FUNC void mfma(Floats4& sums, float a, float b) {
  sums = __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sums, 0, 0, 0);
}

// Compilers from before gfx11 and gfx12 do not know the names.
#if __clang_major__ >= 15
HALF_KERNEL_FUNC void wmma(Floats8& sums, const Words<8>& a, const Words<8>& b) {
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(asHalves(a), asHalves(b), sums);
}
#endif
#if __clang_major__ >= 18
HALF_KERNEL_FUNC void wmma(Floats8& sums, const Words<4>& a, const Words<4>& b) {
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(asHalves(a), asHalves(b), sums);
}
#endif

#endif  // HALF_HIP

}  // namespace Half::HALF_ISA::internal::gpu::amd

#endif  // HALF_GPU_HIP_INSTRUCTIONS_H
