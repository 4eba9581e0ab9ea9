// SPDX-License-Identifier: MPL-2.0
// The SIMD instructions under a packet of halves, which is as wide as Eigen's packet of floats.
// HALF_PACKETS is defined if there is such a packet.

#ifndef HALF_CORE_COEFFICIENTS_VECTOR_H
#define HALF_CORE_COEFFICIENTS_VECTOR_H

#include <Eigen/Core>
#include <cstdint>

#include "../../Backend/SoftVectors.h"
#include "../../Cpu/Quad.h"
#include "../../Math/Lanes.h"

// Both passes of a GPU compiler must see the same types, and the device has no use for these.
#if !defined(HALF_GPU_COMPILER) && ((defined(EIGEN_VECTORIZE_SSE2) && defined(__x86_64__)) || \
                                    (defined(EIGEN_VECTORIZE_NEON) && defined(__aarch64__)))
#define HALF_PACKETS

namespace Half::HALF_ISA::internal::packet {

using cpu::convertsNatively;

using FloatPacket = Eigen::internal::packet_traits<float>::type;
using IntPacket = Eigen::internal::packet_traits<int>::type;
inline constexpr int kWidth = sizeof(FloatPacket) / sizeof(float);

using Floats = float __attribute__((vector_size(4 * kWidth)));
using Words = std::uint32_t __attribute__((vector_size(4 * kWidth)));
using Integers = std::int32_t __attribute__((vector_size(4 * kWidth)));
/// The bits of halves, as unsigned and as signed numbers. Comparisons give Shorts of all ones or all zeros.
using Halves = std::uint16_t __attribute__((vector_size(2 * kWidth)));
using Shorts = std::int16_t __attribute__((vector_size(2 * kWidth)));

HALF_NOINLINE inline Floats widenInSoftware(Halves halves) {
  return soft::widenLanes<Floats, Integers>(__builtin_convertvector(halves, Words));
}

HALF_NOINLINE inline Halves narrowInSoftware(Floats x) {
  return __builtin_convertvector((soft::narrowLanes<Words, Integers>(x)), Halves);
}

// Assembly, because -ffast-math replaces the intrinsics for division and roots with estimates, and so that a build
// without -mf16c can still use that instruction.
#if defined(__aarch64__)

HALF_ALWAYS_INLINE Floats widenNatively(Halves halves) {
  Floats x;
  asm("fcvtl %0.4s, %1.4h" : "=w"(x) : "w"(halves));
  return x;
}
HALF_ALWAYS_INLINE Halves narrowNatively(Floats x) {
  Halves halves;
  asm("fcvtn %0.4h, %1.4s" : "=w"(halves) : "w"(x));
  return halves;
}
HALF_ALWAYS_INLINE Floats divideExactly(Floats x, Floats y) {
  asm("fdiv %0.4s, %0.4s, %1.4s" : "+w"(x) : "w"(y));
  return x;
}
HALF_ALWAYS_INLINE Floats exactRoot(Floats x) {
  asm("fsqrt %0.4s, %0.4s" : "+w"(x));
  return x;
}
HALF_ALWAYS_INLINE bool any(Shorts mask) { return bitCast<std::uint64_t>(mask) != 0; }

#else

#if defined(EIGEN_VECTORIZE_AVX)
using Register = Halves;
HALF_ALWAYS_INLINE Register toRegister(Halves halves) { return halves; }
HALF_ALWAYS_INLINE Halves fromRegister(Register halves) { return halves; }
HALF_ALWAYS_INLINE Floats divideExactly(Floats x, Floats y) {
  asm("vdivps %1, %0, %0" : "+x"(x) : "x"(y));
  return x;
}
HALF_ALWAYS_INLINE Floats exactRoot(Floats x) {
  asm("vsqrtps %0, %0" : "+x"(x));
  return x;
}
#else
using Register = __m128i;
HALF_ALWAYS_INLINE Register toRegister(Halves halves) { return _mm_cvtsi64_si128(bitCast<long long>(halves)); }
HALF_ALWAYS_INLINE Halves fromRegister(Register halves) { return bitCast<Halves>(halves[0]); }
HALF_ALWAYS_INLINE Floats divideExactly(Floats x, Floats y) {
  asm("divps %1, %0" : "+x"(x) : "x"(y));
  return x;
}
HALF_ALWAYS_INLINE Floats exactRoot(Floats x) {
  asm("sqrtps %0, %0" : "+x"(x));
  return x;
}
#endif

// Converting straight from and to memory saves an instruction. Given that choice, clang would always go through memory.
#if defined(EIGEN_VECTORIZE_AVX) && !defined(__clang__)
#define HALF_HALVES_IN "xm"
#else
#define HALF_HALVES_IN "x"
#endif

HALF_ALWAYS_INLINE Floats widenNatively(Halves halves) {
  Floats x;
  asm HALF_GUARDED("vcvtph2ps %1, %0" : "=x"(x) : HALF_HALVES_IN(toRegister(halves)));
  return x;
}
HALF_ALWAYS_INLINE Halves narrowNatively(Floats x) {
  Register halves;
  asm HALF_GUARDED("vcvtps2ph $0, %1, %0" : "=" HALF_HALVES_IN(halves) : "x"(x));
  return fromRegister(halves);
}
#undef HALF_HALVES_IN

HALF_ALWAYS_INLINE bool any(Shorts mask) {
#if defined(EIGEN_VECTORIZE_AVX512)
  return _mm256_movemask_epi8(bitCast<__m256i>(mask)) != 0;
#elif defined(EIGEN_VECTORIZE_AVX)
  return _mm_movemask_epi8(bitCast<__m128i>(mask)) != 0;
#else
  return bitCast<std::uint64_t>(mask) != 0;
#endif
}

#endif

HALF_ALWAYS_INLINE Floats widen(Halves halves) {
  return convertsNatively() ? widenNatively(halves) : opaque(widenInSoftware(halves));
}
HALF_ALWAYS_INLINE Halves narrow(Floats x) { return convertsNatively() ? narrowNatively(x) : narrowInSoftware(x); }

}  // namespace Half::HALF_ISA::internal::packet

template <>
struct Half::internal::math::Lanes<Half::internal::packet::Floats> {
  using Word = packet::Words;
  using Integer = packet::Integers;
  HALF_ALWAYS_INLINE static packet::Floats sqrt(packet::Floats x) { return packet::exactRoot(x); }
  HALF_ALWAYS_INLINE static packet::Floats toFloat(Integer n) { return __builtin_convertvector(n, packet::Floats); }
};

#endif

#endif  // HALF_CORE_COEFFICIENTS_VECTOR_H
