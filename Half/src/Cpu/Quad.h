// SPDX-License-Identifier: MPL-2.0
// Four halves at a time as floats, inline and with no dispatch, for work that is too short to repay a call.
// HALF_QUADS is defined where the CPU can convert them.

#ifndef HALF_CPU_QUAD_H
#define HALF_CPU_QUAD_H

#include <cstdint>

#include "../Backend/SoftVectors.h"
#include "Kernels/Common.h"

#if !defined(HALF_GPU_COMPILER) && (defined(__x86_64__) || defined(__aarch64__))
#define HALF_QUADS

#if defined(__AVX__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace Half::HALF_ISA::internal::cpu {

#if defined(HALF_NO_NATIVE)
HALF_ALWAYS_INLINE bool convertsNatively() { return false; }
#elif defined(__aarch64__) || defined(__F16C__) || defined(__AVX512F__)
HALF_ALWAYS_INLINE bool convertsNatively() { return true; }
#else
// Every CPU with AVX2 has F16C, which older compilers cannot ask for. Before start-up has looked at the CPU the
// answer is no, and the software gives the same bits.
HALF_ALWAYS_INLINE bool convertsNatively() { return __builtin_expect(__builtin_cpu_supports("avx2") != 0, 1); }
#define HALF_GUARDED volatile  // or the instruction could be moved above the question
#endif
#if !defined(HALF_GUARDED)
#define HALF_GUARDED
#endif

using Quad = float __attribute__((vector_size(16)));
using QuadWords = std::uint32_t __attribute__((vector_size(16)));
using QuadIntegers = std::int32_t __attribute__((vector_size(16)));
using QuadLongs = std::uint64_t __attribute__((vector_size(16)));
/// A whole register, with four halves in its lower part.
using QuadBits = std::uint16_t __attribute__((vector_size(16)));
using Duo = double __attribute__((vector_size(16)));

HALF_NOINLINE inline Quad widenQuadInSoftware(QuadBits bits) {
  return soft::widenLanes<Quad, QuadIntegers>(QuadWords{bits[0], bits[1], bits[2], bits[3]});
}

HALF_NOINLINE inline QuadBits narrowQuadInSoftware(Quad x) {
  const QuadWords words = soft::narrowLanes<QuadWords, QuadIntegers>(x);
  return bitCast<QuadBits>(QuadWords{words[0] | words[1] << 16, words[2] | words[3] << 16});
}

HALF_ALWAYS_INLINE Quad widenQuad(QuadBits bits) {
  if (!convertsNatively()) return opaque(widenQuadInSoftware(bits));
  Quad x;
#if defined(__aarch64__)
  asm("fcvtl %0.4s, %1.4h" : "=w"(x) : "w"(bits));
#else
  asm HALF_GUARDED("vcvtph2ps {%1, %0|%0, %1}" : "=x"(x) : "x"(bits));
#endif
  return x;
}

HALF_ALWAYS_INLINE QuadBits narrowQuad(Quad x) {
  if (!convertsNatively()) return narrowQuadInSoftware(x);
  QuadBits bits;
#if defined(__aarch64__)
  asm("fcvtn %0.4h, %1.4s" : "=w"(bits) : "w"(x));
#else
  asm HALF_GUARDED("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(bits) : "x"(x));
#endif
  return bits;
}

/// The quad of `at(0)` and so on. In this and the next, the lanes from `Count` on are +0.
template <int Count, class At>
HALF_ALWAYS_INLINE Quad gatherQuad(const At& at) {
  auto bits = bitCast<QuadBits>(QuadWords{at(0).bits()});
  if constexpr (Count > 1) bits[1] = at(1).bits();
  if constexpr (Count > 2) bits[2] = at(2).bits();
  if constexpr (Count > 3) bits[3] = at(3).bits();
  return widenQuad(bits);
}

template <int Count>
HALF_ALWAYS_INLINE Quad loadQuad(const half* from, Index stride = 1) {
  if (Count == 1 || stride != 1) return gatherQuad<Count>([=](int lane) { return from[lane * stride]; });
  std::conditional_t<Count == 4, std::uint64_t, std::uint32_t> word = 0;
  __builtin_memcpy(&word, from, sizeof word);
  if constexpr (Count == 4) {
    return widenQuad(bitCast<QuadBits>(QuadLongs{word}));
  } else {
    auto bits = bitCast<QuadBits>(QuadWords{word});
    if constexpr (Count == 3) bits[2] = from[2].bits();
    return widenQuad(bits);
  }
}

template <int Count>
HALF_ALWAYS_INLINE void storeQuad(Quad x, half* to, Index stride = 1) {
  const QuadBits bits = narrowQuad(x);
  if (Count == 1 || stride != 1) {
    for (int lane = 0; lane < Count; ++lane) to[lane * stride] = half::fromBits(bits[lane]);
  } else {
    __builtin_memcpy(static_cast<void*>(to), &bits, Count / 2 * 2 * sizeof(half));
    if constexpr (Count == 3) to[2] = half::fromBits(bits[2]);
  }
}

HALF_ALWAYS_INLINE Duo lowerDuo(Quad x) {
#if defined(__aarch64__)
  return Duo{x[0], x[1]};
#else
  return _mm_cvtps_pd(x);
#endif
}

/// The lower two lanes plus the upper two.
HALF_ALWAYS_INLINE Duo sumOfDuos(Quad x) {
#if defined(__AVX__)
  const __m256d wide = _mm256_cvtps_pd(x);
  return _mm256_castpd256_pd128(wide) + _mm256_extractf128_pd(wide, 1);
#else
  return lowerDuo(x) + lowerDuo(Quad{x[2], x[3], x[2], x[3]});
#endif
}

/// Without the test by which std::sqrt would set errno.
HALF_ALWAYS_INLINE float rootOfFirst(Quad x) {
#if defined(__aarch64__)
  asm("fsqrt %s0, %s0" : "+w"(x));
#elif defined(__AVX__)
  asm("vsqrtss %0, %0, %0" : "+x"(x));
#else
  asm("sqrtss %0, %0" : "+x"(x));
#endif
  return x[0];
}

/// As `half(x[0])`. The result passes through an integer register, from which it is stored more quickly.
HALF_ALWAYS_INLINE half roundFirst(Quad x) {
  return half::fromBits(lowOf(opaqueWord(bitCast<QuadWords>(narrowQuad(x))[0])));
}

/// The same, rounded once.
HALF_ALWAYS_INLINE half roundFirst(Duo x) {
#if defined(__aarch64__)
  return half(x[0]);
#else
  const auto bits = bitCast<QuadLongs>(x);
  const auto odd = bitCast<Duo>((bits | ((bits & kLostInFloat) + kLostInFloat)) & ~kLostInFloat);
  return roundFirst(Quad(_mm_cvtpd_ps(odd)));
#endif
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif

#endif  // HALF_CPU_QUAD_H
