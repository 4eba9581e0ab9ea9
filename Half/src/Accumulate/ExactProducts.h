// SPDX-License-Identifier: MPL-2.0
// Sums of products that are the same in any order, because they are sums of integers.

#ifndef HALF_ACCUMULATE_EXACT_PRODUCTS_H
#define HALF_ACCUMULATE_EXACT_PRODUCTS_H

#include <cstdint>
#include <limits>

#include "ExactSum.h"
#include "Strict.h"

namespace Half::HALF_ISA::internal {

/// The first 53 bits of a number, and the next 53.
struct TwoDoubles {
  double head, rest;

  HALF_FUNC strict::Double value() const { return strict::Double(head) + rest; }

  /// Of (upper * 2^64 + lower) * 2^exponent. `upper` has the flags of both.
  HALF_FUNC static TwoDoubles of(ExactSum upper, const ExactSum& lower, std::int64_t exponent) {
    constexpr int kWord = 64, kKept = std::numeric_limits<double>::digits, kSpare = kWord - kKept;
    if (upper.nonFinite == ExactSum::kNaN) return {strict::notANumber(), 0};
    if (upper.nonFinite != 0) return {strict::infinity(upper.nonFinite == ExactSum::kMinusInfinity), 0};
    upper.addUnits(static_cast<std::int64_t>(lower.high));
    const bool negative = static_cast<std::int64_t>(upper.high) < 0;
    std::uint64_t first = upper.high, second = upper.low, third = lower.low;
    if (negative) {
      third = 0 - third;
      second = ~second + (third == 0 ? 1 : 0);
      first = ~first + ((second | third) == 0 ? 1 : 0);
    }
    if ((first | second | third) == 0) return {0, 0};
    for (exponent += 2 * kWord; first == 0; exponent -= kWord) first = second, second = third, third = 0;
    const int zeros = leadingZeros(first);
    const std::uint64_t top = first << zeros | second >> 1 >> (kWord - 1 - zeros),
                        next = second << zeros | third >> 1 >> (kWord - 1 - zeros);
    const auto part = [&](std::uint64_t word, int places) {
      const double unit = strict::twoTo(exponent - zeros + kSpare - places);
      return (strict::Double(static_cast<double>(word >> kSpare)) * (negative ? -unit : unit)).value;
    };
    return {part(top, 0), part(top << kKept | next >> kSpare, kKept)};
  }
};

/// Sums terms of any size. A term's bin is its exponent / 64, rounded down. The sum is exact, except that it leaves out
/// the terms whose bin is two or more below the highest, each of which is under 2^-40 of a term that it has.
class BinnedSum {
 public:
  HALF_FUNC static BinnedSum empty() {
    BinnedSum sum = {};
    sum.bin_ = std::numeric_limits<std::int64_t>::min() / (2 << kBinBits);
    return sum;
  }

  /// Adds significand * 2^exponent.
  HALF_FUNC void add(std::int32_t significand, std::int64_t exponent) {
    const std::int64_t bin = exponent >> kBinBits;
    if (significand != 0 && bin > bin_) raise(bin);
    const ExactSum term = ExactSum::ofShifted(significand, static_cast<int>(exponent & ((1 << kBinBits) - 1)));
    if (bin == bin_) upper_.merge(term);
    if (bin == bin_ - 1) lower_.merge(term);
  }

  /// Takes ExactSum's flags.
  HALF_FUNC void noteNonFinite(std::uint32_t flags) { upper_.nonFinite |= flags; }

  HALF_FUNC void merge(BinnedSum other) {
    if (other.bin_ > bin_) raise(other.bin_);
    if (bin_ > other.bin_) other.raise(bin_);
    upper_.merge(other.upper_);
    lower_.merge(other.lower_);
  }

  /// The exponent of the lowest bit that is kept.
  HALF_FUNC std::int64_t unit() const { return (bin_ - 1) * (1 << kBinBits); }

  /// The sum, divided by 2^exponent.
  HALF_FUNC TwoDoubles over(std::int64_t exponent) const { return TwoDoubles::of(upper_, lower_, unit() - exponent); }

 private:
  static constexpr int kBinBits = 6;

  HALF_FUNC void raise(std::int64_t bin) {
    const bool next = bin == bin_ + 1;
    lower_.low = next ? upper_.low : 0, lower_.high = next ? upper_.high : 0;
    upper_.low = upper_.high = 0;
    bin_ = bin;
  }

  std::int64_t bin_;
  ExactSum upper_, lower_;
};

/// A half or a float as magnitude * 2^(shift + kLeastExponent).
template <class T>
struct Decoded {
  using Format = ResultFormat<T>;
  static constexpr int kLeastExponent = 1 - Format::kMaxExponent - Format::kFractionBits;
  static constexpr std::uint32_t kSign = std::uint32_t{1} << (8 * sizeof(T) - 1), kOne = 1U << Format::kFractionBits;

  std::uint32_t bits;

  HALF_FUNC static Decoded of(T x) {
    if constexpr (Format::kHalf) {
      return {x.bits()};
    } else {
      return {strict::bitsOf(x)};
    }
  }

  HALF_FUNC bool negative() const { return bits >= kSign; }
  HALF_FUNC bool isFinite() const { return (bits & ~kSign) < Format::kInfinity; }
  HALF_FUNC bool isNaN() const { return (bits & ~kSign) > Format::kInfinity; }
  HALF_FUNC int shift() const { return (bits & ~kSign) < kOne ? 0 : static_cast<int>((bits & ~kSign) / kOne) - 1; }
  HALF_FUNC std::uint32_t magnitude() const { return (bits & ~kSign) - shift() * kOne; }

  /// ExactSum's flags for a product of which one factor is not finite.
  HALF_FUNC std::uint32_t nonFiniteTimes(Decoded other) const {
    if (isNaN() || other.isNaN() || magnitude() == 0 || other.magnitude() == 0) return ExactSum::kNaN;
    return negative() != other.negative() ? ExactSum::kMinusInfinity : ExactSum::kPlusInfinity;
  }
};

template <class T>
struct ExactProducts;

/// A product of halves is under 2^80 units of 2^-48.
template <>
struct ExactProducts<half> {
  ExactSum units;

  HALF_FUNC static ExactProducts empty() { return {}; }

  HALF_FUNC void add(half a, half b) {
    const auto x = Decoded<half>::of(a), y = Decoded<half>::of(b);
    const auto magnitude = static_cast<std::int32_t>(x.magnitude() * y.magnitude());
    units.merge(ExactSum::ofShifted(x.negative() != y.negative() ? -magnitude : magnitude, x.shift() + y.shift()));
    if (!x.isFinite() || !y.isFinite()) units.nonFinite |= x.nonFiniteTimes(y);
  }

  HALF_FUNC void merge(const ExactProducts& other) { units.merge(other.units); }

  HALF_FUNC TwoDoubles total() const {
    return TwoDoubles::of({0, 0, units.nonFinite}, units, 2 * Decoded<half>::kLeastExponent);
  }
};

/// A product of floats is two terms: its low 24 bits, and the others.
template <>
struct ExactProducts<float> {
  BinnedSum sum;

  HALF_FUNC static ExactProducts empty() { return {BinnedSum::empty()}; }

  HALF_FUNC void add(float a, float b) {
    constexpr int kLowBits = std::numeric_limits<float>::digits;
    const auto x = Decoded<float>::of(a), y = Decoded<float>::of(b);
    const std::uint64_t magnitude = std::uint64_t{x.magnitude()} * y.magnitude();
    const int sign = x.negative() != y.negative() ? -1 : 1;
    const int exponent = x.shift() + y.shift() + 2 * Decoded<float>::kLeastExponent;
    sum.add(sign * static_cast<std::int32_t>(magnitude >> kLowBits), exponent + kLowBits);
    sum.add(sign * static_cast<std::int32_t>(magnitude % (1U << kLowBits)), exponent);
    if (!x.isFinite() || !y.isFinite()) sum.noteNonFinite(x.nonFiniteTimes(y));
  }

  HALF_FUNC void merge(const ExactProducts& other) { sum.merge(other.sum); }
  HALF_FUNC TwoDoubles total() const { return sum.over(0); }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_EXACT_PRODUCTS_H
