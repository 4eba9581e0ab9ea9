// SPDX-License-Identifier: MPL-2.0
// Sums of a few halves, or of their products, inline. A double holds such a sum of halves exactly.

#ifndef HALF_CPU_REDUCE_SHORT_H
#define HALF_CPU_REDUCE_SHORT_H

#include "../Quad.h"
#include "Sums.h"

namespace Half::HALF_ISA::internal::cpu {

/// The most terms that are added inline.
inline constexpr int kShortSum = 32;

/// Whether a reducer is one of Sums.h, and this CPU has quads for it.
template <class Reducer>
inline constexpr bool kHasShortForm =
#if defined(HALF_QUADS)
    Reducer::kConcludesUpTo >= kShortSum;
#else
    false;
#endif

template <int Count>
using LaneCount = std::integral_constant<int, Count>;

#if defined(HALF_QUADS)

// In what follows, `quadAt(first, LaneCount<n>())` gives n terms from `first` on, and +0 in the other lanes.
// `count` is not 0.

template <class QuadAt, class Use>
HALF_ALWAYS_INLINE void forEachQuad(Index count, const QuadAt& quadAt, const Use& use) {
  Index first = 0;
  for (; first + 4 <= count; first += 4) use(quadAt(first, LaneCount<4>()));
  if (count - first == 3) use(quadAt(first, LaneCount<3>()));
  if (count - first == 2) use(quadAt(first, LaneCount<2>()));
  if (count - first == 1) use(quadAt(first, LaneCount<1>()));
}

/// In both lanes. Starting from +0 makes a sum of -0 positive; nothing need be added for that where a lane is unused.
template <class QuadAt>
HALF_ALWAYS_INLINE Duo sumInDouble(Index count, const QuadAt& quadAt) {
  Duo total = count == 3 ? -Duo{} : opaque(Duo{});
  forEachQuad(count, quadAt,
              [&](Quad terms) HALF_INLINE_LAMBDA { total += count <= 2 ? lowerDuo(terms) : sumOfDuos(terms); });
  return total + Duo{total[1], total[0]};
}

/// In the first two lanes.
template <class QuadAt>
HALF_ALWAYS_INLINE Quad sumInFloat(Index count, const QuadAt& quadAt) {
  // Adding to -0 changes nothing, so the compiler leaves it out.
  Quad total = -Quad{};
  forEachQuad(count, quadAt, [&](Quad terms) HALF_INLINE_LAMBDA { total += terms; });
  if (count > 2) total += Quad{total[2], total[3], total[0], total[1]};
  return total + Quad{total[1], total[0], total[3], total[2]};
}

/// Rounds `x[0]`, which `x[1]` repeats, and says whether a value within 2^-20 of it would give the same.
HALF_ALWAYS_INLINE bool roundsSurely(Quad x, half& rounded) {
  constexpr float kTolerance = 0x1p-20F;
  const auto ends = bitCast<QuadWords>(narrowQuad(x * Quad{1 - kTolerance, 1 + kTolerance, 1, 1}))[0];
  rounded = half::fromBits(lowOf(ends));
  return __builtin_expect(lowOf(ends) == highOf(ends), 1);
}

/// The sum of three or four halves in memory. Loading them as two pairs saves the moves between lanes.
template <int Count>
HALF_ALWAYS_INLINE half sumOfPairs(const half* data) {
  const Duo last = lowerDuo(loadQuad<2>(data + Count - 2)), sums = lowerDuo(loadQuad<2>(data)) + last;
  const Duo rest = Count == 3 ? last : sums;
  const Bits bits = roundFirst(sums + Duo{rest[1], rest[0]}).bits();
  return half::fromBits(bits == kSignBit ? Bits{0} : bits);
}

/// The sum of exact products of halves, rounded from a double.
template <class QuadAt>
HALF_ALWAYS_INLINE half sumOfProducts(Index count, const QuadAt& quadAt) {
  if (count != 2) return roundFirst(sumInDouble(count, quadAt));
  // One addition in float is nearly always precise enough.
  const Quad terms = quadAt(0, LaneCount<2>()) + opaque(Quad{});
  const auto termsAt = [&](Index /*first*/, auto /*lanes*/) HALF_INLINE_LAMBDA { return terms; };
  half sum;
  return roundsSurely(opaque(sumInFloat(2, termsAt)), sum) ? sum : roundFirst(sumInDouble(2, termsAt));
}

template <class Reducer, class Out, class QuadAt>
HALF_ALWAYS_INLINE Out reduceShort(Index count, const QuadAt& quadAt) {
  constexpr bool kSquares = std::is_same_v<typename Reducer::State, ProductSum>, kToHalf = std::is_same_v<Out, half>;
  const auto termsAt = [&](Index first, auto lanes) HALF_INLINE_LAMBDA {
    const Quad x = quadAt(first, lanes);
    return kSquares ? x * x : x;
  };
  if constexpr (kToHalf && std::is_same_v<Reducer, SumReducer>) {
    // One addition may be rounded to float first.
    if (count == 2) return roundFirst(opaque(sumInFloat(count, termsAt)) + opaque(Quad{}));
  } else if constexpr (kToHalf && std::is_same_v<Reducer, NormReducer>) {
    // Squares cannot cancel, so float's error is small and nearly always leaves no doubt. A double's root is slow.
    const float root = rootOfFirst(sumInFloat(count, termsAt));
    if (half norm; roundsSurely(Quad{root, root, root, root}, norm)) return norm;
  }
  Duo total = sumInDouble(count, termsAt);
  total[0] = concluded<Reducer::kConclusion>(total[0], static_cast<double>(count));
  if constexpr (kToHalf) {
    return roundFirst(total);
  } else {
    return static_cast<Out>(total[0]);
  }
}

#endif

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_SHORT_H
