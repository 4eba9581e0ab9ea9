// SPDX-License-Identifier: MPL-2.0
// Minimum, maximum and their positions, by rules that do not depend on the order of the values.

#ifndef HALF_ACCUMULATE_EXTREMUM_H
#define HALF_ACCUMULATE_EXTREMUM_H

#include <cstdint>

#include "../../Scalar"

namespace Half::HALF_ISA::internal {

enum class Extreme { Min, Max };
enum class NaNs { Propagate, Ignore };

/// Each half maps to a 16-bit key, and the greatest key wins. Numbers span -0x7C01 to 0x7C00, with -0 below +0.
inline constexpr std::int16_t kEmptyKey = -0x8000, kIgnoredNaNKey = -0x7FFF, kPropagatedNaNKey = 0x7FFF;

/// What turns a search for this extreme into a search for the maximum.
HALF_FUNC constexpr std::uint16_t signFlip(Extreme which) { return which == Extreme::Min ? 0x8000 : 0; }

HALF_FUNC constexpr std::int16_t nanKey(NaNs nans) { return nans == NaNs::Ignore ? kIgnoredNaNKey : kPropagatedNaNKey; }

/// Start from `empty()`. The result is NaN (0x7E00) if a NaN propagates or there was nothing else, and the opposite
/// infinity if there were no values.
template <Extreme Which, NaNs Rule>
struct Extremum {
  std::int16_t key;

  HALF_FUNC static Extremum empty() { return {kEmptyKey}; }

  HALF_FUNC static std::int16_t keyOf(half value) {
    const int bits = value.bits() ^ signFlip(Which), magnitude = bits & 0x7FFF;
    if (magnitude > 0x7C00) return nanKey(Rule);
    return static_cast<std::int16_t>(bits >= 0x8000 ? ~magnitude : magnitude);
  }

  HALF_FUNC void add(half value) { merge({keyOf(value)}); }
  HALF_FUNC void merge(const Extremum& other) { key = other.key > key ? other.key : key; }

  HALF_FUNC half value() const {
    if (key == nanKey(Rule)) return half::fromBits(0x7E00);
    const int bits = key == kEmptyKey ? 0xFC00 : key < 0 ? 0x8000 | ~key : key;
    return half::fromBits(static_cast<std::uint16_t>(bits ^ signFlip(Which)));
  }
};

/// The lowest index of the extreme value. The two zeros are equal, NaNs are ignored, and without a number it is 0.
/// Start from `empty()`.
template <Extreme Which>
struct ArgExtremum {
  std::int64_t index;
  std::int16_t key;

  /// An ignored NaN ties with this and never has a lower index.
  HALF_FUNC static ArgExtremum empty() { return {0, kIgnoredNaNKey}; }

  /// An Extremum's key with the two zeros made one.
  HALF_FUNC static std::int16_t joinZeros(std::int16_t ordered) { return ordered == -1 ? std::int16_t{0} : ordered; }
  HALF_FUNC static std::int16_t keyOf(half value) { return joinZeros(Extremum<Which, NaNs::Ignore>::keyOf(value)); }

  HALF_FUNC void add(half value, std::int64_t at) { merge({at, keyOf(value)}); }
  HALF_FUNC void merge(const ArgExtremum& other) {
    if (other.key > key || (other.key == key && other.index < index)) *this = other;
  }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_EXTREMUM_H
