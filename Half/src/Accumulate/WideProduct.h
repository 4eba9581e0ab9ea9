// SPDX-License-Identifier: MPL-2.0
// A product of any number of halves that neither overflows nor underflows on the way.

#ifndef HALF_ACCUMULATE_WIDE_PRODUCT_H
#define HALF_ACCUMULATE_WIDE_PRODUCT_H

#include <cstdint>

#include "../../Scalar"
#include "Round.h"

namespace Half::HALF_ISA::internal {

/// A double's significand with an exponent of its own. Start from `WideProduct::one()`.
struct WideProduct {
  static constexpr std::uint32_t kZero = 1, kInfinity = 2, kNaN = kZero | kInfinity;
  /// A double holds the product of this many halves without leaving its normal range.
  static constexpr int kFactorsInDouble = 40;

  /// Carries the sign; its magnitude is in [1, 2).
  double significand;
  std::int64_t exponent;
  /// The union of the flags above that were met. Zero and infinity together are a NaN.
  std::uint32_t special;

  HALF_FUNC static WideProduct one() { return {1.0, 0, 0}; }

  HALF_FUNC void multiply(half factor) { multiplyPartial(static_cast<double>(factor)); }

  /// Multiplies by a product of at most kFactorsInDouble halves.
  HALF_FUNC void multiplyPartial(double factor) {
    const auto bits = bitCast<std::uint64_t>(factor);
    const std::uint64_t field = bits & kExponentField;
    if (field == 0 || field == kExponentField) {
      special |= field == 0 ? kZero : (bits & kFractionField) == 0 ? kInfinity : kNaN;
      significand = bitCast<double>(bitCast<std::uint64_t>(significand) ^ (bits & kSign));
      return;
    }
    const auto product = bitCast<std::uint64_t>(significand * factor);
    exponent += static_cast<std::int64_t>((product & kExponentField) >> 52) - 1023;
    significand = bitCast<double>((product & ~kExponentField) | std::uint64_t{1023} << 52);
  }

  HALF_FUNC void merge(const WideProduct& other) {
    exponent += other.exponent;
    special |= other.special;
    multiplyPartial(other.significand);
  }

  /// The product rounded to half or float.
  template <class T>
  HALF_FUNC T product() const {
    using Format = ResultFormat<T>;
    const auto bits = bitCast<std::uint64_t>(significand);
    const bool negative = (bits & kSign) != 0;
    if (special == kNaN) return Format::make(false, Format::kNaN);
    if (special != 0) return Format::make(negative, special == kZero ? 0 : Format::kInfinity);
    return roundScaled<T>(negative, (bits & kFractionField) | (kFractionField + 1), exponent - 52);
  }

 private:
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  static constexpr std::uint64_t kExponentField = std::uint64_t{0x7FF} << 52;
  static constexpr std::uint64_t kFractionField = (std::uint64_t{1} << 52) - 1;
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_WIDE_PRODUCT_H
