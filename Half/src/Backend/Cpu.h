// SPDX-License-Identifier: MPL-2.0
// The host's back end: F16C, AVX512-FP16 or AArch64 instructions, as far as the compiler's flags allow.
//
// Arithmetic is assembly because compilers treat the intrinsics as ordinary operators, which they fuse and estimate.

#ifndef HALF_BACKEND_CPU_H
#define HALF_BACKEND_CPU_H

#if defined(__F16C__)
#include <immintrin.h>
#endif

#include "Encoding.h"
#include "Opaque.h"
#include "Portable.h"

namespace Half::HALF_ISA::internal {

struct Cpu : Portable<Cpu> {
#if defined(__F16C__)
  HALF_FUNC static float toFloat(Bits a) { return _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(keepNonFinite(a)))); }
  HALF_FUNC static Bits fromFloat(float x) {
    return static_cast<Bits>(_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(x), _MM_FROUND_TO_NEAREST_INT)));
  }
#elif defined(__aarch64__)
  HALF_FUNC static float toFloat(Bits a) {
    float x;
    asm("fcvt %s0, %h1" : "=w"(x) : "w"(a));
    return x;
  }
  HALF_FUNC static Bits fromFloat(float x) {
    Bits a;
    asm("fcvt %h0, %s1" : "=w"(a) : "w"(x));
    return a;
  }
  HALF_FUNC static Bits fromDouble(double x) {
    Bits a;
    asm("fcvt %h0, %d1" : "=w"(a) : "w"(x));
    return a;
  }
#endif

#if defined(__AVX512FP16__)
#define HALF_CPU_BINARY(name, operation)                                                                      \
  HALF_FUNC static Bits name(Bits a, Bits b) {                                                                \
    __m128i result;                                                                                           \
    asm("v" operation "sh %2, %1, %0" : "=v"(result) : "v"(_mm_cvtsi32_si128(a)), "v"(_mm_cvtsi32_si128(b))); \
    return static_cast<Bits>(_mm_cvtsi128_si32(result));                                                      \
  }
  HALF_FUNC static Bits fma(Bits a, Bits b, Bits c) {
    __m128i sum = _mm_cvtsi32_si128(c);
    asm("vfmadd231sh %2, %1, %0" : "+v"(sum) : "v"(_mm_cvtsi32_si128(a)), "v"(_mm_cvtsi32_si128(b)));
    return static_cast<Bits>(_mm_cvtsi128_si32(sum));
  }
#elif defined(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC) && defined(__aarch64__)
#define HALF_CPU_BINARY(name, operation)                                 \
  HALF_FUNC static Bits name(Bits a, Bits b) {                           \
    Bits result;                                                         \
    asm("f" operation " %h0, %h1, %h2" : "=w"(result) : "w"(a), "w"(b)); \
    return result;                                                       \
  }
  HALF_FUNC static Bits fma(Bits a, Bits b, Bits c) {
    Bits result;
    asm("fmadd %h0, %h1, %h2, %h3" : "=w"(result) : "w"(a), "w"(b), "w"(c));
    return result;
  }
#endif

#if defined(HALF_CPU_BINARY)
  HALF_CPU_BINARY(add, "add")
  HALF_CPU_BINARY(subtract, "sub")
  HALF_CPU_BINARY(multiply, "mul")
  HALF_CPU_BINARY(divide, "div")
#undef HALF_CPU_BINARY
#endif
};

using backend = Cpu;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_CPU_H
