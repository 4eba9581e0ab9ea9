// SPDX-License-Identifier: MPL-2.0
// The back ends of AMD device code: what they build on the native operations of HipHalf.h or HipFp16.h.
//
// Every operand and result is hidden from the optimiser, which would otherwise fuse a multiply with an add or a
// conversion, and under -ffast-math rewrite the rest.

#ifndef HALF_BACKEND_HIP_H
#define HALF_BACKEND_HIP_H

#include "Encoding.h"
#include "Opaque.h"
#include "Portable.h"

// <hip/hip_fp16.h> claims the global name `half`, so we use it only if the program has included it, as Eigen does.
#if defined(HALF_HIP_FP16) || HIP_VERSION_MAJOR < 5 || !defined(HIP_INCLUDE_HIP_HIP_FP16_H)
#include "HipFp16.h"
#else
#include "HipHalf.h"
#endif

namespace Half::HALF_ISA::internal {

template <class Native>
struct Hip : Portable<Hip<Native>> {
  HALF_FUNC static float toFloat(Bits a) { return Native::toFloat(keepNonFinite(a)); }
  HALF_FUNC static Bits fromFloat(float x) { return hidden(Native::fromFloat(opaque(x))); }

#define HALF_HIP_BINARY(Word, name, native)    \
  HALF_FUNC static Word name(Word a, Word b) { \
    hideBoth(a, b);                            \
    return hidden(Native::native(a, b));       \
  }
#define HALF_HIP_OPERATION(name)              \
  HALF_HIP_BINARY(Bits, name, name)           \
  HALF_HIP_BINARY(PairBits, name##Pair, name) \
  HALF_FUNC static PairBits name##SatPair(PairBits a, PairBits b) { return saturatePair(name##Pair(a, b)); }
  HALF_HIP_OPERATION(add)
  HALF_HIP_OPERATION(subtract)
  HALF_HIP_OPERATION(multiply)
#undef HALF_HIP_OPERATION
#undef HALF_HIP_BINARY

  HALF_FUNC static Bits fma(Bits a, Bits b, Bits c) { return fused(a, b, c); }
  HALF_FUNC static PairBits fmaPair(PairBits a, PairBits b, PairBits c) { return fused(a, b, c); }
  HALF_FUNC static PairBits fmaSatPair(PairBits a, PairBits b, PairBits c) { return saturatePair(fused(a, b, c)); }
  HALF_FUNC static PairBits fmaReluPair(PairBits a, PairBits b, PairBits c) {
    const PairBits result = fused(a, b, c);
    return pairOf(Hip::rectify(lowOf(result)), Hip::rectify(highOf(result)));
  }

  // The compiler's own quotient, which __hdiv is too, multiplies by an estimated reciprocal and stops there.
  HALF_FUNC static Bits divide(Bits a, Bits b) {
    const float x = opaque(toFloat(a)), y = opaque(toFloat(b));
    const float reciprocal = reciprocalEstimate(y);
    const float quotient = opaque(x * reciprocal);
    const float refined = __builtin_fmaf(opaque(__builtin_fmaf(-y, quotient, x)), reciprocal, quotient);
    const auto operand = [](Bits bits) { return opaque(bitCast<_Float16>(bits)); };
    // This puts in the results for zeros, infinities and NaNs.
    return hidden(bitCast<Bits>(__builtin_amdgcn_div_fixuph(operand(fromFloat(refined)), operand(b), operand(a))));
  }

  static constexpr bool kHasEstimates = true;
  HALF_FUNC static float exp2Estimate(float x) { return opaque(__builtin_exp2f(opaque(x))); }
  HALF_FUNC static float reciprocalEstimate(float x) { return opaque(__builtin_amdgcn_rcpf(x)); }

 private:
  // A half is hidden as a floating value, because the compiler would clear the rest of an integer's register.
  HALF_FUNC static Bits hidden(Bits a) { return keepNonFinite(bitCast<Bits>(opaque(bitCast<_Float16>(a)))); }
  HALF_FUNC static PairBits hidden(PairBits a) { return opaqueWord(a); }

  HALF_FUNC static void hideBoth(Bits& a, Bits& b) {
    auto x = bitCast<_Float16>(a), y = bitCast<_Float16>(b);
    hide(x, y);
    a = bitCast<Bits>(x), b = bitCast<Bits>(y);
  }
  HALF_FUNC static void hideBoth(PairBits& a, PairBits& b) { hide(a, b); }

  template <class Word>
  HALF_FUNC static Word fused(Word a, Word b, Word c) {
    hideBoth(a, b);
    return hidden(Native::fma(a, b, hidden(c)));
  }

  HALF_FUNC static PairBits saturatePair(PairBits a) {
    return pairOf(Hip::saturate(lowOf(a)), Hip::saturate(highOf(a)));
  }
};

using backend = Hip<HipNative>;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_HIP_H
