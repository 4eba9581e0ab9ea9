// SPDX-License-Identifier: MPL-2.0
// The largest elements of each line, in order. A block streams its part of a line past the lowest rank that it still
// keeps, collects the few that are higher, and sorts only when it has many.

#ifndef HALF_GPU_TOP_H
#define HALF_GPU_TOP_H

#include "../Shape/Selection.h"
#include "Context.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

/// A block has room for the ranks that it keeps and for a turn of all its threads. More are found in several passes.
inline constexpr int kMostKept = kBlockThreads * kPackSize;

template <class T, class Out>
struct TopKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  const T* input;
  Lines lines;
  /// If set, `length` ranks of each line, which are read in place of its elements.
  const Ranking* candidates;
  Index length, partLength;
  Divider parts, inner;
  int kept, capacity;
  /// Where a line has several parts, each one's ranks go here.
  Ranking* finalists;
  /// Otherwise the results go to the positions from `first` on, of `count`.
  Out* output;
  Index first, count;
  /// With several passes, each line's lowest rank so far.
  Ranking* ceilings;

  /// What a block reads, up to the `highest` rank that no earlier pass has taken.
  struct Part {
    const T* elements;
    Index line, end;
    Ranking highest;
  };

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED int held;
    auto* const best = reinterpret_cast<Ranking*>(launchSharedMemory());
    Index line = blockIndex();
    const Index begin = parts.takeDigit(line) * partLength, end = lesser(begin + partLength, length);
    Index slab = line;
    const Index column = inner.takeDigit(slab);
    const T* const from = input + slab * lines.length * lines.inner + column;
    const Part part = {from, line, end, first > 0 ? ceilings[line] - 1 : ~Ranking{0}};
    const int turn = blockThreads() * kPackSize;
    Ranking floor = 2 * kept <= blockThreads() ? guessFloor(best, part, begin) : 0;
    if (threadIndex() == 0) held = 0;
    HALF_NO_UNROLL
    for (Index start = begin; start < end; start += turn) {
      const Lanes<Ranking> ranks = ranksFrom(part, start + threadIndex());
      syncBlock();
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        if (ranks[j] > floor) best[takeNumber(held)] = ranks[j];
      }
      syncBlock();
      const int now = held;
      if (start + turn < end && now + turn <= capacity && (floor > 0 || now < kept)) continue;
      sort(best, now);
      floor = greater(floor, best[kept - 1]);
      if (threadIndex() == 0) held = lesser(now, kept);
    }
    for (int i = threadIndex(); i < kept; i += blockThreads()) {
      if (finalists != nullptr) {
        finalists[blockIndex() * kept + i] = best[i];
      } else {
        output[(slab * count + first + i) * lines.inner + column] = rankedIn<Out>(from, lines.inner, best[i]);
      }
    }
    if (finalists == nullptr && ceilings != nullptr && threadIndex() == 0) ceilings[line] = best[kept - 1];
  }

  /// A rank that all those to be kept exceed, and usually few others: just below the kept ones of each thread's best.
  HALF_KERNEL_FUNC Ranking guessFloor(Ranking* best, const Part& part, Index begin) const {
    Ranking own = 0;
    HALF_NO_UNROLL
    for (Index start = begin; start < part.end; start += Index{blockThreads()} * kPackSize) {
      const Lanes<Ranking> ranks = ranksFrom(part, start + threadIndex());
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) own = greater(own, ranks[j]);
    }
    best[threadIndex()] = own;
    sort(best, blockThreads());
    return greater<Ranking>(best[kept - 1], 1) - 1;
  }

  /// A thread's ranks of one turn, with 0 for those that do not count.
  HALF_KERNEL_FUNC Lanes<Ranking> ranksFrom(const Part& part, Index start) const {
    Lanes<Ranking> ranks;
    const auto left = static_cast<int>(lesser<Index>(part.end - start, kMostKept));
    const auto positionOf = [&](int j) { return start + (j * blockThreads() < left ? j * blockThreads() : left - 1); };
    if (candidates != nullptr) {
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) ranks[j] = candidates[part.line * length + positionOf(j)];
    } else {
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) ranks[j] = rankOf(part.elements[positionOf(j) * lines.inner], positionOf(j));
    }
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) ranks[j] = j * blockThreads() < left && ranks[j] <= part.highest ? ranks[j] : 0;
    return ranks;
  }

  /// Batcher's bitonic sort, downwards, after padding with 0 to at least `kept`.
  HALF_KERNEL_FUNC void sort(Ranking* ranks, int size) const {
    int padded = 2;
    while (padded < greater(size, kept)) padded *= 2;
    for (int i = size + threadIndex(); i < padded; i += blockThreads()) ranks[i] = 0;
    syncBlock();
    HALF_NO_UNROLL
    for (int run = 2; run <= padded; run *= 2) {
      HALF_NO_UNROLL
      for (int distance = run / 2; distance > 0; distance /= 2) {
        for (int pair = threadIndex(); pair < padded / 2; pair += blockThreads()) {
          const int low = 2 * pair - (pair & (distance - 1));
          const Ranking a = ranks[low], b = ranks[low + distance];
          if ((a < b) == ((low & run) == 0)) ranks[low] = b, ranks[low + distance] = a;
        }
        syncBlock();
      }
    }
  }
};

/// Writes `count` values of each line, or with an `Out` of Index their positions.
template <class T, class Out>
void selectTop(Context& context, const T* input, const Lines& lines, Index count, Out* output) {
  constexpr Index kBlocksPerMultiprocessor = 4, kLeastReduction = 4;
  Ranking* const ceilings = count > kMostKept ? context.scratch<Ranking>(lines.count()) : nullptr;
  const Index mostKept = lesser<Index>(count, kMostKept);
  const Index wanted = divideUp(kBlocksPerMultiprocessor * context.multiprocessors(), lines.count());
  // The parts' finalists should not be many more than a part's own elements.
  Index partLength = roundUp(greater(divideUp(lines.length, wanted), kLeastReduction * mostKept), kMostKept);
  while (partLength * partLength < lines.length * mostKept) partLength *= 2;
  const Index parts = divideUp(lines.length, partLength);
  Ranking* const finalists = parts > 1 ? context.scratch<Ranking>(lines.count() * parts * mostKept) : nullptr;
  for (Index first = 0; first < count; first += kMostKept) {
    const auto kept = static_cast<int>(lesser<Index>(count - first, kMostKept));
    const auto queue = [&](const Ranking* candidates, Index length, Index each, Ranking* to) {
      const auto threads =
          static_cast<int>(lesser<Index>(roundUp(divideUp(each, kPackSize), context.warpWidth()), kBlockThreads));
      const int capacity = 1 << log2Up(kept + threads * kPackSize);
      const Index pieces = divideUp(length, each);
      launch(TopKernel<T, Out>{input, lines, candidates, length, each, Divider::by(pieces), Divider::by(lines.inner),
                               kept, capacity, to, output, first, count, ceilings},
             {lines.count() * pieces, threads, capacity * sizeof(Ranking)}, context.stream());
    };
    queue(nullptr, lines.length, lesser(partLength, lines.length), finalists);
    if (parts > 1) queue(finalists, parts * kept, parts * kept, nullptr);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_TOP_H
