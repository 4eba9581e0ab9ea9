// SPDX-License-Identifier: MPL-2.0
// What `take` and `topK` select, on any device.

#ifndef HALF_SHAPE_SELECTION_H
#define HALF_SHAPE_SELECTION_H

#include "Multiples.h"

#include "../../Scalar"

#include <cstdint>
#include <type_traits>

namespace Half::HALF_ISA::internal {

template <class Integer>
HALF_FUNC bool isWithin(Integer index, Index extent) {
  return static_cast<std::uint64_t>(static_cast<Index>(index)) < static_cast<std::uint64_t>(extent);
}

/// Orders the elements of a line: the larger value has the higher rank, then the lower position. The zeros are equal
/// and NaN is lowest. No element has the rank 0.
using Ranking = std::uint64_t;

inline constexpr Index kLongestRankedLine = 0xFFFFFFFF;

template <class T>
HALF_FUNC Ranking rankOf(T value, Index position) {
  using Word = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>;
  constexpr std::uint32_t kSign = 1U << (8 * sizeof(T) - 1), kInfiniteSize = sizeof(T) == 2 ? 0x7C00 : 0x7F800000;
  const std::uint32_t bits = keepNonFinite(bitCast<Word>(value)), size = bits & (kSign - 1);
  // Signs are as good as random, so there is no branch on them.
  const std::uint32_t flip = 0 - bits / kSign, order = size > kInfiniteSize ? 0 : kSign + ((size ^ flip) - flip);
  return Ranking{order} << 32 | static_cast<Ranking>(kLongestRankedLine - position);
}

/// The element with this rank, or with an `Out` of Index its position. The line's elements are `step` apart.
template <class Out, class T>
HALF_FUNC Out rankedIn([[maybe_unused]] const T* line, [[maybe_unused]] Index step, Ranking rank) {
  const Index position = kLongestRankedLine - static_cast<Index>(rank & kLongestRankedLine);
  if constexpr (std::is_same_v<Out, T>) {
    return line[position * step];
  } else {
    return position;
  }
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_SELECTION_H
