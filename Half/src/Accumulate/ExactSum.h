// SPDX-License-Identifier: MPL-2.0
// The exact sum of any number of halves.

#ifndef HALF_ACCUMULATE_EXACT_SUM_H
#define HALF_ACCUMULATE_EXACT_SUM_H

#include <cstdint>

#include "../../Scalar"
#include "Round.h"

namespace Half::HALF_ISA::internal {

/// Every finite half is a whole number of units of 2^-24, fewer than 2^40, so 128 bits hold any sum of them.
/// `ExactSum{}` is zero; the type is trivial so that it can live in shared memory.
struct ExactSum {
  static constexpr std::uint32_t kPlusInfinity = 1, kMinusInfinity = 2, kNaN = kPlusInfinity | kMinusInfinity;

  /// The units, in two's complement.
  std::uint64_t low, high;
  /// The union of the flags above that were met. Both infinities together are a NaN.
  std::uint32_t nonFinite;

  HALF_FUNC void add(half value) {
    const std::uint32_t bits = value.bits(), exponent = (bits >> 10) & 31, fraction = bits & 0x3FF;
    const bool negative = bits >= 0x8000;
    if (exponent == 31) return noteNonFinite(fraction != 0, negative);
    const std::int64_t units = exponent == 0 ? fraction : std::int64_t{fraction | 0x400} << (exponent - 1);
    addUnits(negative ? -units : units);
  }

  /// units * 2^shift, for a shift of 0 to 63.
  HALF_FUNC static ExactSum ofShifted(std::int64_t units, int shift) {
    return {static_cast<std::uint64_t>(units) << shift, static_cast<std::uint64_t>(units >> 1 >> (63 - shift)), 0};
  }

  HALF_FUNC void addUnits(std::int64_t units) {
    merge({static_cast<std::uint64_t>(units), units < 0 ? ~std::uint64_t{0} : 0, 0});
  }

  /// Adds a sum of at most kTermsInDouble halves that was formed in a double, where it is exact.
  static constexpr int kTermsInDouble = 1 << 13;
  HALF_FUNC void addPartial(double sum) {
    const auto bits = bitCast<std::uint64_t>(sum);
    if (((bits >> 52) & 0x7FF) == 0x7FF) return noteNonFinite((bits << 12) != 0, (bits >> 63) != 0);
    addUnits(static_cast<std::int64_t>(sum * 0x1p24));
  }

  HALF_FUNC void noteNaN() { nonFinite |= kNaN; }
  HALF_FUNC void noteInfinity(bool negative) { nonFinite |= negative ? kMinusInfinity : kPlusInfinity; }

  HALF_FUNC void merge(const ExactSum& other) {
    const std::uint64_t sum = low + other.low;
    high += other.high + (sum < low);
    low = sum;
    nonFinite |= other.nonFinite;
  }

  /// The sum rounded once to half or float. Zero is +0.
  template <class T>
  HALF_FUNC T sum() const {
    if (nonFinite != 0) return nonFiniteResult<T>();
    const ExactSum size = magnitude();
    if (size.high == 0) return roundScaled<T>(negative(), size.low, -24);
    // The top 64 bits, the last of which also says whether any below them is set.
    const int spare = leadingZeros(size.high);
    const std::uint64_t digits = size.high << spare | size.low >> 1 >> (63 - spare) | (size.low << spare != 0);
    return roundScaled<T>(negative(), digits, 64 - spare - 24);
  }

  /// The sum divided by `count`, rounded once. The mean of nothing is NaN.
  template <class T>
  HALF_FUNC T mean(std::int64_t count) const {
    if (count == 0) return ResultFormat<T>::make(false, ResultFormat<T>::kNaN);
    if (nonFinite != 0) return nonFiniteResult<T>();
    if ((low | high) == 0) return ResultFormat<T>::make(false, 0);
    return quotient<T>(static_cast<std::uint64_t>(count));
  }

 private:
  HALF_FUNC void noteNonFinite(bool isNaN, bool isNegative) { isNaN ? noteNaN() : noteInfinity(isNegative); }

  HALF_FUNC bool negative() const { return (high >> 63) != 0; }

  HALF_FUNC ExactSum magnitude() const { return negative() ? ExactSum{0 - low, ~high + (low == 0), 0} : *this; }

  template <class T>
  HALF_FUNC T nonFiniteResult() const {
    using Format = ResultFormat<T>;
    return Format::make(nonFinite == kMinusInfinity, nonFinite == kNaN ? Format::kNaN : Format::kInfinity);
  }

  /// Divides a sum that is not zero. Rounding needs 32 bits of the quotient and whether anything is left.
  template <class T>
  HALF_FUNC T quotient(std::uint64_t divisor) const {
    ExactSum rest = magnitude();
    if (rest.high == 0 && (divisor >> 32) == 0) {
      const int shift = leadingZeros(rest.low);
      const std::uint64_t dividend = rest.low << shift;
      return roundScaled<T>(negative(), dividend / divisor | (dividend % divisor != 0), -24 - shift);
    }
    std::uint64_t digits = 0, remainder = 0;
    int exponent = 128 - 24;
    for (; (digits >> 32) == 0; --exponent) {
      remainder = remainder << 1 | rest.high >> 63;
      rest = {rest.low << 1, rest.high << 1 | rest.low >> 63, 0};
      const bool fits = remainder >= divisor;
      if (fits) remainder -= divisor;
      digits = digits << 1 | fits;
    }
    return roundScaled<T>(negative(), digits | ((remainder | rest.low | rest.high) != 0), exponent);
  }
};

/// How kernels sum halves exactly in floats. Adding halves to kCoarse rounds them to eighths, and leaves their number
/// in its low bits. What that drops from up to kTerms of them, plus kFine, lies in [0.5, 1], where the last bit is
/// 2^-24. Both bit patterns are then summed as integers.
namespace splitSum {

inline constexpr float kCoarse = 0x1.8p20F, kFine = 0.75F;
inline constexpr int kTerms = 4;

/// An eighth is 2 to this many of ExactSum's units.
inline constexpr int kCoarseShift = 21;

}  // namespace splitSum

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_EXACT_SUM_H
