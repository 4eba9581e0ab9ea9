// SPDX-License-Identifier: MPL-2.0
// The back end of AMD device code.
//
// It uses the compiler's own 16-bit type, as HIP's __half does, because <hip/hip_fp16.h> claims the global name `half`.
// Every operand is hidden from the optimiser, which would otherwise fuse a multiply with an add or a conversion.

#ifndef HALF_BACKEND_HIP_H
#define HALF_BACKEND_HIP_H

#include <cstdint>

#include "Encoding.h"
#include "Opaque.h"
#include "Portable.h"

namespace Half::internal {

struct Hip : Portable<Hip> {
  using Native = _Float16;
  using NativePair = Native __attribute__((ext_vector_type(2)));

  HALF_FUNC static float toFloat(Bits a) { return bitCast<Native>(keepNonFinite(a)); }
  HALF_FUNC static Bits fromFloat(float x) { return bitsOf(static_cast<Native>(opaque(x))); }

#define HALF_HIP_BINARY(name, op)                                                       \
  HALF_FUNC static Bits name(Bits a, Bits b) {                                          \
    Native x = bitCast<Native>(a), y = bitCast<Native>(b);                              \
    hide(x, y);                                                                         \
    return bitsOf(x op y);                                                              \
  }                                                                                     \
  HALF_FUNC static PairBits name##Pair(PairBits a, PairBits b) {                        \
    hide(a, b);                                                                         \
    return opaque(bitCast<PairBits>(bitCast<NativePair>(a) op bitCast<NativePair>(b))); \
  }
  HALF_HIP_BINARY(add, +)
  HALF_HIP_BINARY(subtract, -)
  HALF_HIP_BINARY(multiply, *)
#undef HALF_HIP_BINARY

  HALF_FUNC static Bits fma(Bits a, Bits b, Bits c) {
    return bitsOf(__builtin_fmaf16(operand(a), operand(b), operand(c)));
  }

  // The compiler's own quotient multiplies by an estimated reciprocal and stops there.
  HALF_FUNC static Bits divide(Bits a, Bits b) {
    const float x = opaque(toFloat(a)), y = opaque(toFloat(b));
    const float reciprocal = reciprocalEstimate(y);
    const float quotient = opaque(x * reciprocal);
    const float refined = __builtin_fmaf(opaque(__builtin_fmaf(-y, quotient, x)), reciprocal, quotient);
    return bitsOf(__builtin_amdgcn_div_fixuph(operand(fromFloat(refined)), operand(b), operand(a)));
  }

  static constexpr bool kHasEstimates = true;
  HALF_FUNC static float exp2Estimate(float x) { return opaque(__builtin_exp2f(opaque(x))); }
  HALF_FUNC static float reciprocalEstimate(float x) { return opaque(__builtin_amdgcn_rcpf(x)); }

 private:
  HALF_FUNC static Native operand(Bits a) { return opaque(bitCast<Native>(a)); }
  HALF_FUNC static Bits bitsOf(Native x) { return bitCast<Bits>(opaque(x)); }
};

using backend = Hip;

}  // namespace Half::internal

#endif  // HALF_BACKEND_HIP_H
