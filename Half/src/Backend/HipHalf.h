// SPDX-License-Identifier: MPL-2.0
// AMD's native operations through HIP's __half and its intrinsics. HipFp16.h defines the same names.

#ifndef HALF_BACKEND_HIP_HALF_H
#define HALF_BACKEND_HIP_HALF_H

#include <hip/hip_fp16.h>

#include "Encoding.h"

namespace Half::HALF_ISA::internal {

struct HipHalf {
  HALF_DEVICE static float toFloat(Bits a) { return __half2float(in(a)); }
  HALF_DEVICE static Bits fromFloat(float x) { return out(__float2half(x)); }

  HALF_DEVICE static Bits add(Bits a, Bits b) { return out(__hadd(in(a), in(b))); }
  HALF_DEVICE static Bits subtract(Bits a, Bits b) { return out(__hsub(in(a), in(b))); }
  HALF_DEVICE static Bits multiply(Bits a, Bits b) { return out(__hmul(in(a), in(b))); }
  HALF_DEVICE static Bits fma(Bits a, Bits b, Bits c) { return out(__hfma(in(a), in(b), in(c))); }

  HALF_DEVICE static PairBits add(PairBits a, PairBits b) { return out(__hadd2(in(a), in(b))); }
  HALF_DEVICE static PairBits subtract(PairBits a, PairBits b) { return out(__hsub2(in(a), in(b))); }
  HALF_DEVICE static PairBits multiply(PairBits a, PairBits b) { return out(__hmul2(in(a), in(b))); }
  HALF_DEVICE static PairBits fma(PairBits a, PairBits b, PairBits c) { return out(__hfma2(in(a), in(b), in(c))); }

 private:
  // The raw types change between releases, and a program can switch the other conversions off.
  template <class To, class From>
  HALF_DEVICE static To copied(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
  }
  HALF_DEVICE static __half in(Bits a) { return copied<__half>(a); }
  HALF_DEVICE static __half2 in(PairBits a) { return copied<__half2>(a); }
  HALF_DEVICE static Bits out(__half x) { return copied<Bits>(x); }
  HALF_DEVICE static PairBits out(__half2 x) { return copied<PairBits>(x); }
};

using HipNative = HipHalf;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_HIP_HALF_H
