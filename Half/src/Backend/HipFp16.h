// SPDX-License-Identifier: MPL-2.0
// AMD's native operations through the compiler's __fp16, with no header of ROCm's. HipHalf.h defines the same names.
//
// __fp16 is only storage: its arithmetic is done in float and rounded again. That gives the bits of one rounding, so
// the optimiser puts the 16-bit instruction in its place.

#ifndef HALF_BACKEND_HIP_FP16_H
#define HALF_BACKEND_HIP_FP16_H

#include "Encoding.h"
#include "Opaque.h"

namespace Half::HALF_ISA::internal {

// Not of __fp16, whose unoptimised product becomes v_fma_mix with an addend of +0, and so loses the sign of a zero.
using Fp16Pair = _Float16 __attribute__((ext_vector_type(2)));

// Older compilers have no built-in function for this.
HALF_DEVICE Fp16Pair packedFma(Fp16Pair a, Fp16Pair b, Fp16Pair c) __asm("llvm.fma.v2f16");

struct HipFp16 {
  HALF_DEVICE static float toFloat(Bits a) { return __builtin_bit_cast(__fp16, a); }
  HALF_DEVICE static Bits fromFloat(float x) { return __builtin_bit_cast(Bits, static_cast<__fp16>(x)); }

#define HALF_FP16_BINARY(name, op)                                                             \
  HALF_DEVICE static Bits name(Bits a, Bits b) { return fromFloat(toFloat(a) op toFloat(b)); } \
  HALF_DEVICE static PairBits name(PairBits a, PairBits b) {                                   \
    return bitCast<PairBits>(bitCast<Fp16Pair>(a) op bitCast<Fp16Pair>(b));                    \
  }
  HALF_FP16_BINARY(add, +)
  HALF_FP16_BINARY(subtract, -)
  HALF_FP16_BINARY(multiply, *)
#undef HALF_FP16_BINARY

  // Through float this one would round twice.
  HALF_DEVICE static Bits fma(Bits a, Bits b, Bits c) {
    return bitCast<Bits>(__builtin_fmaf16(bitCast<_Float16>(a), bitCast<_Float16>(b), bitCast<_Float16>(c)));
  }
  HALF_DEVICE static PairBits fma(PairBits a, PairBits b, PairBits c) {
    return bitCast<PairBits>(packedFma(bitCast<Fp16Pair>(a), bitCast<Fp16Pair>(b), bitCast<Fp16Pair>(c)));
  }
};

using HipNative = HipFp16;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_HIP_FP16_H
