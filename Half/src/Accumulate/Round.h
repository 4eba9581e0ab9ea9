// SPDX-License-Identifier: MPL-2.0
// Rounds an integer times a power of two to half or float, in integer arithmetic that no compiler flag alters.

#ifndef HALF_ACCUMULATE_ROUND_H
#define HALF_ACCUMULATE_ROUND_H

#include <cstdint>
#include <type_traits>

#include "../../Scalar"

namespace Half::HALF_ISA::internal {

/// The layout of a result type, half or float.
template <class T>
struct ResultFormat {
  static_assert(std::is_same_v<T, half> || std::is_same_v<T, float>, "results are half or float");
  static constexpr bool kHalf = std::is_same_v<T, half>;
  static constexpr int kFractionBits = kHalf ? 10 : 23;
  static constexpr int kMaxExponent = kHalf ? 15 : 127;
  static constexpr std::uint32_t kInfinity = kHalf ? 0x7C00 : 0x7F800000;
  static constexpr std::uint32_t kNaN = kHalf ? 0x7E00 : 0x7FC00000;

  HALF_FUNC static T make(bool negative, std::uint32_t magnitude) {
    if constexpr (kHalf) {
      return half::fromBits(static_cast<std::uint16_t>(magnitude | (negative ? 0x8000U : 0U)));
    } else {
      return bitCast<float>(keepNonFinite(magnitude | (negative ? 0x80000000U : 0U)));
    }
  }
};

/// `value` is not zero.
HALF_FUNC int leadingZeros(std::uint64_t value) {
#if defined(HALF_CUDA) && defined(HALF_DEVICE_PASS)
  return __clzll(static_cast<long long>(value));
#else
  return __builtin_clzll(value);
#endif
}

/// The T nearest to magnitude * 2^exponent, ties to even. A caller that dropped bits sets the lowest one that it kept.
template <class T>
HALF_FUNC T roundScaled(bool negative, std::uint64_t magnitude, std::int64_t exponent) {
  using Format = ResultFormat<T>;
  if (magnitude == 0) return Format::make(negative, 0);
  const int zeros = leadingZeros(magnitude);
  const std::int64_t leading = exponent + 63 - zeros;
  if (leading > Format::kMaxExponent) return Format::make(negative, Format::kInfinity);
  // One less than the biased exponent, because the leading bit of a normal number is added to the field.
  const std::int64_t field = leading + Format::kMaxExponent - 1;
  const std::int64_t dropped = 63 - Format::kFractionBits - (field < 0 ? field : 0);
  if (dropped > 64) return Format::make(negative, 0);
  const std::uint64_t aligned = magnitude << zeros;
  const auto kept = static_cast<std::uint32_t>(aligned >> 1 >> (dropped - 1));
  const bool up = ((aligned << (64 - dropped)) | (kept & 1)) > std::uint64_t{1} << 63;
  const auto base = static_cast<std::uint32_t>(field < 0 ? 0 : field) << Format::kFractionBits;
  return Format::make(negative, base + kept + up);
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_ROUND_H
