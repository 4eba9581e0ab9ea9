// SPDX-License-Identifier: MPL-2.0
// Barriers that cost no instruction and keep -ffast-math from rewriting our arithmetic.

#ifndef HALF_BACKEND_OPAQUE_H
#define HALF_BACKEND_OPAQUE_H

#include "Macros.h"

// The register class of float and of double; on a CPU also of their vectors.
#if defined(__CUDA_ARCH__)
#define HALF_FLOAT_REGISTER "+f"
#define HALF_DOUBLE_REGISTER "+d"
#elif defined(HALF_DEVICE_PASS) || defined(__SSE2__)
#define HALF_FLOAT_REGISTER "+v"
#define HALF_DOUBLE_REGISTER "+v"
#elif defined(__aarch64__)
#define HALF_FLOAT_REGISTER "+w"
#define HALF_DOUBLE_REGISTER "+w"
#else
#define HALF_FLOAT_REGISTER "+m"
#define HALF_DOUBLE_REGISTER "+m"
#endif

namespace Half::HALF_ISA::internal {

/// Returns `x`, about which the optimiser then knows nothing.
template <class T>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE T opaque(T x) {
  asm("" : HALF_FLOAT_REGISTER(x));
  return x;
}
HALF_HOST_DEVICE HALF_ALWAYS_INLINE double opaque(double x) {
  asm("" : HALF_DOUBLE_REGISTER(x));
  return x;
}

/// a + b, not fused with a product that made either. ptxas sees through `opaque`, but not through a stated rounding.
template <class T>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE T separateSum(T a, T b) {
#if defined(__CUDA_ARCH__)
  return sizeof(T) == sizeof(float) ? __fadd_rn(a, b) : static_cast<T>(__dadd_rn(a, b));
#else
  return opaque(a) + opaque(b);
#endif
}

/// Hides two operands at once, so that neither x - x is folded nor one reciprocal shared between divisions.
template <class T>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE void hide(T& x, T& y) {
  asm("" : HALF_FLOAT_REGISTER(x), HALF_FLOAT_REGISTER(y));
}
HALF_HOST_DEVICE HALF_ALWAYS_INLINE void hide(double& x, double& y) {
  asm("" : HALF_DOUBLE_REGISTER(x), HALF_DOUBLE_REGISTER(y));
}

template <class Word>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE Word opaqueWord(Word word) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(word));
#elif !defined(HALF_DEVICE_PASS)
  asm("" : "+r"(word));
#endif
  return word;
}

/// For the bits of a floating value. Told that there are no infinities or NaNs, clang deletes the code that makes or
/// recognises their bit patterns; otherwise the optimiser is left free to fold and vectorise.
template <class Word>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE constexpr Word keepNonFinite(Word word) {
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
  if (!__builtin_is_constant_evaluated()) return opaqueWord(word);
#endif
  return word;
}

/// Told by the bits, so that -ffast-math cannot assume the answer.
HALF_HOST_DEVICE HALF_ALWAYS_INLINE bool isFiniteDouble(double x) {
  constexpr unsigned long long kExponent = 0x7FF0000000000000;
  return (keepNonFinite(__builtin_bit_cast(unsigned long long, x)) & kExponent) != kExponent;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_BACKEND_OPAQUE_H
