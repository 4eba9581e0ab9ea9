// SPDX-License-Identifier: MPL-2.0
// Conversions between half and the wider formats in plain C++.

#ifndef HALF_BACKEND_SOFT_CONVERSIONS_H
#define HALF_BACKEND_SOFT_CONVERSIONS_H

#include <cstdint>
#include <type_traits>

#include "Encoding.h"
#include "Opaque.h"

namespace Half::HALF_ISA::internal::soft {

/// The layout of float or double.
template <class Real>
struct Layout {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int kWidth = 8 * sizeof(Real);
  static constexpr int kFraction = sizeof(Real) == 4 ? 23 : 52;
  static constexpr int kBias = sizeof(Real) == 4 ? 127 : 1023;
  static constexpr int kDropped = kFraction - kFractionBits;
  static constexpr Word kUnit = Word{1} << kFraction;
  static constexpr Word kInfinite = (2 * kBias + 1) * kUnit;
  static constexpr Word kRebias = (kBias - kExponentBias) * kUnit;
};

/// `magnitude` / 2^shift as an integer, for a number of the given sign. 0 < shift < the width of Word.
template <Rounding R, class Word>
HALF_FUNC constexpr Word shiftRounding(Word magnitude, int shift, bool negative) {
  const Word dropped = (Word{1} << shift) - 1;
  if constexpr (R == Rounding::Nearest) {
    return (magnitude + (dropped >> 1) + ((magnitude >> shift) & 1)) >> shift;
  } else {
    const bool away = R == (negative ? Rounding::Down : Rounding::Up);
    return (magnitude + (away ? dropped : 0)) >> shift;
  }
}

/// Rounds the float or double with these bits. Only integers are used, so no floating-point mode can interfere.
template <Rounding R, class Real>
HALF_FUNC constexpr Bits narrowWord(typename Layout<Real>::Word word) {
  using L = Layout<Real>;
  using Word = typename L::Word;
  const auto sign = static_cast<Bits>((word >> (L::kWidth - 16)) & kSignBit);
  const Word magnitude = word << 1 >> 1;
  constexpr Word kOverflow = L::kRebias + 31 * L::kUnit;

  if (magnitude >= kOverflow) {
    if (magnitude > L::kInfinite) return sign | kQuietNan | ((magnitude >> L::kDropped) & kFractionMask);
    const bool away = R == Rounding::Nearest || R == (sign ? Rounding::Down : Rounding::Up);
    return sign | (away || magnitude == L::kInfinite ? kInfinity : kLargestFinite);
  }
  // A carry out of the fraction lands in the exponent, which is the right result, infinity included.
  if (magnitude >= L::kRebias + L::kUnit) return sign | shiftRounding<R>(magnitude - L::kRebias, L::kDropped, sign);
  if (magnitude == 0) return sign;

  const int shift = L::kDropped + 1 + L::kBias - kExponentBias - static_cast<int>(magnitude >> L::kFraction);
  constexpr int kAllDropped = L::kFraction + 2;
  const Word significand = (magnitude & (L::kUnit - 1)) | L::kUnit;
  return sign | shiftRounding<R>(significand, shift < kAllDropped ? shift : kAllDropped, sign);
}

template <Rounding R, class Real>
HALF_FUNC constexpr Bits narrow(Real x) {
  return narrowWord<R, Real>(keepNonFinite(bitCast<typename Layout<Real>::Word>(x)));
}

/// Exact. After Giesen: a subnormal is given the smallest normal exponent, and the implied one is subtracted again.
/// No subnormal float takes part, so flush-to-zero does no harm.
template <class Real>
HALF_FUNC constexpr Real widen(Bits a) {
  using L = Layout<Real>;
  using Word = typename L::Word;
  Word word = (Word{magnitudeOf(a)} << L::kDropped) + L::kRebias;
  if (!isFinite(a)) {
    word |= L::kInfinite | (isNan(a) ? L::kUnit / 2 : 0);
  } else if (magnitudeOf(a) < kSmallestNormal) {
    word = bitCast<Word>(bitCast<Real>(word + L::kUnit) - Real{0x1p-14}) << 1 >> 1;
  }
  return bitCast<Real>(keepNonFinite(word | Word{signOf(a)} << (L::kWidth - 16)));
}

/// The magnitude of a finite half, rounded to an integer.
template <Rounding R>
HALF_FUNC constexpr std::uint32_t wholeMagnitude(Bits a) {
  const int exponent = magnitudeOf(a) >> kFractionBits;
  const std::uint32_t significand = (a & kFractionMask) | (exponent ? kSmallestNormal : 0);
  const int shift = kExponentBias + kFractionBits - (exponent ? exponent : 1);
  return shift <= 0 ? significand << -shift : shiftRounding<R>(significand, shift, signOf(a));
}

// <type_traits> and <limits> know nothing of 128-bit integers in strict modes.
template <class Int>
inline constexpr bool kIsSigned = Int(-1) < Int(1);
template <class Int>
inline constexpr Int kLargest = kIsSigned<Int> ? Int(((Int(1) << (8 * sizeof(Int) - 2)) - 1) * 2 + 1) : Int(-1);

/// `n` limited to [-limit, limit].
template <class Int, class Result>
HALF_FUNC constexpr Result clampInteger(Int n, Result limit) {
  if constexpr (sizeof(Int) < sizeof(Result)) {
    return clampInteger(static_cast<Result>(n), limit);
  } else {
    if (n > static_cast<Int>(limit)) return limit;
    if constexpr (kIsSigned<Int>) {
      if (n < -static_cast<Int>(limit)) return -limit;
    }
    return static_cast<Result>(n);
  }
}

/// Saturates; a NaN gives 0.
template <class Int, Rounding R>
HALF_FUNC constexpr Int toInteger(Bits a) {
  constexpr Int kHighest = kLargest<Int>;
  constexpr Int kLowest = kIsSigned<Int> ? Int(~kHighest) : Int(0);
  if (!isFinite(a)) return isNan(a) ? Int(0) : signOf(a) ? kLowest : kHighest;
  const std::uint32_t whole = wholeMagnitude<R>(a);
  const bool saturates = sizeof(Int) < 4 && whole > static_cast<std::uint32_t>(kHighest);
  if (!signOf(a)) return saturates ? kHighest : static_cast<Int>(whole);
  return saturates || !kIsSigned<Int> ? kLowest : static_cast<Int>(-static_cast<std::int32_t>(whole));
}

}  // namespace Half::HALF_ISA::internal::soft

#endif  // HALF_BACKEND_SOFT_CONVERSIONS_H
