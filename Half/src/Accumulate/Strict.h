// SPDX-License-Identifier: MPL-2.0
// Arithmetic that every CPU and GPU repeats in every bit, whatever the compiler's flags: additions and multiplications,
// each rounded to nearest, and the few functions that are built from them.

#ifndef HALF_ACCUMULATE_STRICT_H
#define HALF_ACCUMULATE_STRICT_H

#include <cstdint>
#include <type_traits>

#include "Round.h"

namespace Half::HALF_ISA::internal::strict {

/// A float or a double whose operations are neither fused nor reordered.
template <class T>
struct Number {
  T value;

  HALF_FUNC Number(T x) : value(x) {}

  friend HALF_HOST_DEVICE Number operator+(Number a, Number b) { return opaque(separateSum(a.value, b.value)); }
  friend HALF_HOST_DEVICE Number operator-(Number a, Number b) { return a + -b.value; }

  friend HALF_HOST_DEVICE Number operator*(Number a, Number b) {
#if defined(__CUDA_ARCH__)
    return sizeof(T) == sizeof(float) ? __fmul_rn(a.value, b.value) : static_cast<T>(__dmul_rn(a.value, b.value));
#else
    hide(a.value, b.value);
    return opaque(a.value * b.value);
#endif
  }
};

using Float = Number<float>;
using Double = Number<double>;

inline constexpr std::uint32_t kFloatSign = 0x80000000, kFloatExponent = 0x7F800000;
inline constexpr std::uint64_t kDoubleSign = std::uint64_t{1} << 63, kDoubleExponent = std::uint64_t{0x7FF} << 52;
inline constexpr int kFloatBias = 127, kFloatFractionBits = 23, kDoubleBias = 1023, kDoubleFractionBits = 52;
inline constexpr double kLn2 = 0x1.62E42FEFA39EFp-1, kLog2E = 0x1.71547652B82FEp0;

/// Adding one of these rounds to an integer, and leaves that in the low bits.
inline constexpr float kFloatRounder = 0x1.8p23F;
inline constexpr double kDoubleRounder = 0x1.8p52;

HALF_FUNC std::uint32_t bitsOf(float x) { return keepNonFinite(bitCast<std::uint32_t>(x)); }
HALF_FUNC std::uint64_t bitsOf(double x) { return keepNonFinite(bitCast<std::uint64_t>(x)); }
HALF_FUNC float floatOf(std::uint32_t bits) { return bitCast<float>(keepNonFinite(bits)); }
HALF_FUNC double doubleOf(std::uint64_t bits) { return bitCast<double>(keepNonFinite(bits)); }

HALF_FUNC double infinity(bool negative = false) { return doubleOf(kDoubleExponent | (negative ? kDoubleSign : 0)); }
HALF_FUNC double notANumber() { return doubleOf(~kDoubleSign); }

/// For an exponent in double's normal range.
HALF_FUNC double twoTo(std::int64_t exponent) {
  return doubleOf(static_cast<std::uint64_t>(exponent + kDoubleBias) << kDoubleFractionBits);
}

/// The nearest integer, for |x| < 2^51.
struct Rounded {
  std::int64_t whole;
  double rest;

  HALF_FUNC static Rounded of(Double x) {
    const Double shifted = x + kDoubleRounder;
    return {static_cast<std::int64_t>(bitsOf(shifted.value) - bitsOf(kDoubleRounder)),
            (x - (shifted - kDoubleRounder)).value};
  }
};

/// The exponent of a subnormal float's last place. Hardware may take those floats for 0, so they are converted by hand.
inline constexpr int kLeastFloatExponent = 1 - kFloatBias - kFloatFractionBits;

HALF_FUNC double widen(half x) { return static_cast<double>(x); }
HALF_FUNC double widen(float x) {
  const std::uint32_t bits = bitsOf(x);
  if ((bits & kFloatExponent) != 0) return x;
  return (Double(bits & ~kFloatSign) * twoTo(kLeastFloatExponent) * (bits >= kFloatSign ? -1.0 : 1.0)).value;
}

/// Rounds to half or float. Every NaN becomes the same one.
template <class T>
HALF_FUNC T narrow(Double x) {
  const std::uint64_t bits = bitsOf(x.value), magnitude = bits & ~kDoubleSign;
  if (magnitude > kDoubleExponent) return ResultFormat<T>::make(false, ResultFormat<T>::kNaN);
  if (std::is_same_v<T, float> && magnitude < bitsOf(twoTo(1 - kFloatBias))) {
    const auto units = Rounded::of(Double(doubleOf(magnitude)) * twoTo(-kLeastFloatExponent)).whole;
    return ResultFormat<T>::make(bits >= kDoubleSign, static_cast<std::uint32_t>(units));
  }
  return static_cast<T>(x.value);
}

/// 1 / sqrt(x) to a few units of the last place, for a normal x and for 0, infinity and NaN. Newton's method starts
/// from the halved exponent, which is within 4%.
HALF_FUNC Double inverseRoot(Double x) {
  constexpr std::uint64_t kStart = 0x5FE6EB50C7B537A9;
  constexpr int kSteps = 4;
  const std::uint64_t bits = bitsOf(x.value);
  if ((bits & ~kDoubleSign) == 0) return infinity();
  if (bits >= kDoubleExponent) return bits == kDoubleExponent ? 0 : notANumber();
  Double y = doubleOf(kStart - (bits >> 1));
  for (int step = 0; step < kSteps; ++step) y = y * (1.5 - 0.5 * x * y * y);
  return y;
}

/// For x >= 0.
HALF_FUNC Double reciprocal(Double x) {
  const Double root = inverseRoot(x);
  return root * root;
}

/// ln(2)^k / k!
template <int K>
inline constexpr double kPowerTerm = kPowerTerm<K - 1> * kLn2 / K;
template <>
inline constexpr double kPowerTerm<0> = 1;

/// 2^x for |x| <= 1/2: Taylor's series, by Horner's rule.
template <int Degree, class T, int K = 0>
HALF_FUNC Number<T> smallPower(Number<T> x) {
  constexpr auto kTerm = static_cast<T>(kPowerTerm<K>);
  if constexpr (K == Degree) {
    return kTerm;
  } else {
    return kTerm + x * smallPower<Degree, T, K + 1>(x);
  }
}

/// The degree at which that series is as precise as a double.
inline constexpr int kDoubleDegree = 13;

/// 1 + x/3 + x^2/5 + ..., which is atanh(z) / z for x = z^2.
template <int K = 0>
HALF_FUNC Double atanhSeries(Double x) {
  constexpr int kDegree = 10;
  constexpr double kTerm = 1.0 / (2 * K + 1);
  if constexpr (K == kDegree) {
    return kTerm;
  } else {
    return kTerm + x * atanhSeries<K + 1>(x);
  }
}

/// ln(1 + x) for -0.3 < x < 0.42.
HALF_LAZY HALF_FUNC Double smallLogarithm(Double x) {
  const Double z = x * reciprocal(2.0 + x);
  return 2.0 * z * atanhSeries(z * z);
}

/// A positive normal number as 2^exponent * (1 + excess), with 1 + excess in [sqrt(1/2), sqrt(2)).
struct NearOne {
  std::int64_t exponent;
  double excess;

  HALF_FUNC static NearOne of(Double x) {
    constexpr double kRootOfHalf = 0x1.6A09E667F3BCDp-1;
    const auto exponent = static_cast<std::int64_t>(bitsOf(x.value) - bitsOf(kRootOfHalf)) >> kDoubleFractionBits;
    return {exponent, (x * twoTo(-exponent) - 1.0).value};
  }
};

/// ln(1 + x) for a finite x >= 0.
HALF_LAZY HALF_FUNC Double logOnePlus(Double x) {
  const NearOne sum = NearOne::of(1.0 + x);
  return Double(static_cast<double>(sum.exponent)) * kLn2 + smallLogarithm(sum.exponent == 0 ? x.value : sum.excess);
}

}  // namespace Half::HALF_ISA::internal::strict

#endif  // HALF_ACCUMULATE_STRICT_H
