// SPDX-License-Identifier: MPL-2.0
// The few operations that differ between a float and a SIMD vector of floats. Estimates are written over both.

#ifndef HALF_MATH_LANES_H
#define HALF_MATH_LANES_H

#include <cmath>
#include <cstdint>

#include "../Backend/Encoding.h"
#include "../Backend/Opaque.h"

#define HALF_MATH HALF_HOST_DEVICE HALF_ALWAYS_INLINE

namespace Half::HALF_ISA::internal::math {

/// Specialised for the vector type by whoever defines it.
template <class V>
struct Lanes;

template <>
struct Lanes<float> {
  using Word = std::uint32_t;
  using Integer = std::int32_t;
  HALF_MATH static float sqrt(float x) { return std::sqrt(x); }
  HALF_MATH static float toFloat(Integer n) { return static_cast<float>(n); }
};

template <class V>
using WordOf = typename Lanes<V>::Word;

inline constexpr std::uint32_t kFloatSign = 0x80000000;

template <class V>
HALF_MATH V splat(float x) {
  return x - V{};
}
template <class V>
HALF_MATH WordOf<V> wordOf(V x) {
  return bitCast<WordOf<V>>(x);
}
template <class V>
HALF_MATH V absolute(V x) {
  return bitCast<V>(wordOf(x) & ~kFloatSign);
}
/// `x`, negated where the top bit of `sign` is set.
template <class V>
HALF_MATH V flipSign(V x, WordOf<V> sign) {
  return bitCast<V>(wordOf(x) ^ (sign & kFloatSign));
}
template <class V>
HALF_MATH V squareRoot(V x) {
  return Lanes<V>::sqrt(x);
}

template <class V>
HALF_MATH V multiplyAdd(V a, V b, V c) {
  return a * b + c;
}

/// first + t * (second + t * ...)
template <class V, class... Rest>
HALF_MATH V horner(V t, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat<V>(first);
  } else {
    return multiplyAdd(horner(t, rest...), t, splat<V>(first));
  }
}

/// Brings one of the 32 bits of `table` into the lowest place, chosen by a multiplicative hash of `key`.
HALF_MATH std::uint32_t hashedBit(std::uint32_t key, std::uint32_t multiplier, std::uint32_t table) {
  return table >> (static_cast<std::uint32_t>(std::uint64_t{key} * multiplier >> 32) & 31);
}

/// The integer nearest some number below 2^22 in size.
template <class V>
struct NearestInteger {
  // Adding 1.5 * 2^23 pushes the fraction out of the significand and leaves the integer in its low bits.
  HALF_MATH explicit NearestInteger(V x) {
    const V shifted = opaque(x + 0x1.8p23F);
    value = opaque(shifted - 0x1.8p23F);
    lowBits = wordOf(shifted);
  }
  V value;
  WordOf<V> lowBits;
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_LANES_H
