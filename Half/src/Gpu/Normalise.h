// SPDX-License-Identifier: MPL-2.0
// Runs a normaliser, and the rest of its expression, on each line: in one pass where a block holds the line, else in
// two.

#ifndef HALF_GPU_NORMALISE_H
#define HALF_GPU_NORMALISE_H

#include "Copy.h"
#include "NormaliseTiles.h"
#include "Reduce.h"

#include <numeric>

namespace Half::HALF_ISA::internal::gpu {

inline constexpr int kLargestRowTeam = 512;

/// The packs that a thread holds of a short line. More spread the cost of merging, but fewer keep a team's accesses
/// adjacent.
inline constexpr int kShallowRow = 2;

/// So many threads store a sector of memory at once, and so many a cache line. Stores that complete either long after
/// it was begun are several times slower.
inline constexpr int kSectorTeam = kSectorBytes / kPackBytes, kCacheLineTeam = kCacheLineHalves / kPackSize;

template <class Normaliser, class Tree, class Finish, int Depth, bool Dense>
struct NormaliseRowsKernel {
  using Scalar = typename Tree::Scalar;
  static constexpr int kMaxThreads = kLargestRowTeam;
  /// Fewer registers let more lines be in flight.
  static constexpr int kThreadsAtOnce = Dense ? (Tree::kLeaves + Finish::kLeaves <= 2 ? 768 : 640) : kMaxThreads;
  static constexpr int kFetched = Dense && Tree::kLeaves == 1 ? Depth : lesser(Depth, Program<Tree>::kDepth);

  /// The line is still in registers beside the epilogue's operands.
  static constexpr int kFinished = Dense ? 2 : 1;

  /// A block loads only in the first part of its time, so it also keeps memory busy with the elements so far ahead.
  static constexpr Index kAhead = (Index{2} << 20) / greater(Tree::kBytes, 1);

  Normalising<Normaliser, Tree, Finish> work;
  Index length, count;
  Divider team;
  int blockElements, prefetched;

  HALF_KERNEL_FUNC void operator()() const {
    if (threadIndex() == 0) work.program.prefetch(blockIndex() * blockElements + kAhead, prefetched);
    Index line = globalThread();
    const auto member = static_cast<int>(team.takeDigit(line));
    const auto teamSize = static_cast<int>(team.divisor);
    // Positions count from the aligned index at or before the line's start, so that they fit in 32 bits.
    const Index start = line < count ? line * length : 0;
    const auto begin = static_cast<int>(start & (kPackSize - 1)),
               end = line < count ? begin + static_cast<int>(length) : 0;
    const Index origin = start - begin;
    const auto positionOf = [&](int u) { return (member + u * teamSize) * kPackSize; };
    const auto rangeOf = [&](int u) {
      return LaneRange{greater(begin - positionOf(u), 0), greater(end - positionOf(u), 0)};
    };

    const auto inputs = work.program.template leavesAround<Dense>(start, length);
    Array<Pack<Scalar>, Depth> held;
    HALF_UNROLL
    for (int first = 0; first < Depth; first += kFetched) {
      const auto fetched = work.program.tree.fetch(
          &inputs[0], packsFrom<kFetched, Dense>(origin, positionOf(first), teamSize * kPackSize, end));
      HALF_UNROLL
      for (int u = 0; u < kFetched; ++u) held[first + u] = work.program.evaluate(fetched, u);
    }
    auto state = Normaliser::identity();
    HALF_UNROLL
    for (int u = 0; u < Depth; ++u) {
      if (rangeOf(u).any()) Normaliser::add(state, unpack(masked(held[u], rangeOf(u), Normaliser::neutral())), 0, 0);
    }
    const auto others = work.epilogue.template leavesAround<Dense>(start, length);
    const auto statistics =
        work.normaliser.complete(work.normaliser.finish(mergeTeam<Normaliser>(state, teamSize), length));
    HALF_UNROLL
    for (int first = 0; first < Depth; first += kFinished) {
      if (!rangeOf(first).any()) break;
      const auto fetched = work.epilogue.tree.fetch(
          &others[0], packsFrom<kFinished, Dense>(origin, positionOf(first), teamSize * kPackSize, end));
      // Their stores follow each other closely, since they may share a cache line.
      Array<Pack<typename Finish::Scalar>, kFinished> results;
      HALF_UNROLL
      for (int u = first; u < first + kFinished; ++u) {
        if (!rangeOf(u).any()) break;
        // Or the compiler would keep every element as a float from the first pass, in twice the registers.
        HALF_UNROLL
        for (std::uint32_t& word : held[u].words) word = bitCast<std::uint32_t>(opaque(bitCast<float>(word)));
        results[u - first] = work.resultOf(held[u], &statistics, 0, fetched, u - first);
      }
      HALF_UNROLL
      for (int u = first; u < first + kFinished; ++u) {
        if (!rangeOf(u).any()) break;
        auto* const to = work.output + origin + positionOf(u);
        // For a long line, more code for its ends costs more than it saves.
        if constexpr (Dense && Depth == kShallowRow && sizeof(*to) == sizeof(half)) {
          storeInPairs(to, results[u - first], rangeOf(u));
        } else {
          storeRun<Dense>(to, results[u - first], rangeOf(u));
        }
      }
    }
  }
};

/// The second of two passes. Contiguous lines are columns too, folded many times.
template <class Normaliser, class Tree, class Finish>
struct NormaliseColumnsKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = Finish::kLeaves == 0 ? Program<Tree>::kDepth : lesser(Program<Tree>::kDepth, 2);

  Normalising<Normaliser, Tree, Finish> work;
  const typename Normaliser::Output* statistics;
  Columns columns;

  HALF_KERNEL_FUNC void operator()() const {
    const Columns::Share share = columns.share();
    Lanes<typename Normaliser::Output> lines;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      Index column = share.column + j;
      lines[j] =
          work.normaliser.complete(statistics[share.slab * columns.inner.divisor + columns.inner.takeDigit(column)]);
    }
    const Index step = columns.step();
    HALF_NO_UNROLL
    for (Index start = 0; start < share.span; start += kDepth * step) {
      const auto places = packsFrom<kDepth, false>(share.origin, start, step, share.span);
      const auto fetched = work.program.fetch(places);
      const auto others = work.epilogue.fetch(places);
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        const Index at = start + u * step;
        if (at >= share.span) break;
        storeRun(work.output + share.origin + at,
                 work.resultOf(work.program.evaluate(fetched, u), lines.items, 1, others, u),
                 {0, static_cast<int>(lesser<Index>(share.lanes, share.span - at))});
      }
    }
  }
};

/// A vector that is repeated for each contiguous line, as a gain is, would be read an element at a time unless it is
/// made of aligned packs. Eight repeats of it are, and a large tensor repays the launch that copies them.
HALF_LAZY HALF_NOINLINE inline void alignRepeats(Context& context, Views leaves, const Lines& lines) {
  constexpr Index kLeastElements = Index{1} << 22;
  if (lines.inner > 1 || lines.count() * lines.length < kLeastElements || lines.outer < kPackSize * kPackSize) return;
  for (View& leaf : leaves) {
    const ShortList<Mode> repeated = {{lines.length, 1}, {lines.outer, 0}};
    if (!(leaf.layout.modes == repeated) || (lines.length % kPackSize == 0 && isAligned(leaf.data()))) continue;
    leaf.layout.modes[1].extent = kPackSize;
    materialise(context, leaf);
    leaf.layout.append({divideUp(lines.outer, kPackSize), 0});
  }
}

/// Whether each contiguous line of the result has its sectors of memory to itself.
template <class Finish>
bool hasWholeSectors(const Lines& lines) {
  return lines.length * sizeof(typename Finish::Scalar) % kSectorBytes == 0;
}

/// Returns false if the lines are too long for this depth.
template <int Depth, class Normaliser, class Tree, class Finish>
bool normaliseRows(Context& context, const Normalising<Normaliser, Tree, Finish>& work, const Lines& lines,
                   Index smallestTeam, int largestTeam) {
  // From the start of the pack in which a line begins.
  const Index reach = lines.length + kPackSize - std::gcd(lines.length, Index{kPackSize});
  const Index needed = divideUp(reach, Index{kPackSize} * Depth);
  const bool withinWarp = needed <= context.warpWidth();
  const Index team = withinWarp ? Index{1} << log2Up(greater(needed, lesser(divideUp(reach, kPackSize), smallestTeam)))
                                : roundUp(needed, context.warpWidth());
  if (team > largestTeam) return false;
  constexpr int kThreadsOfSmallTeams = 128;
  const int threads = withinWarp ? kThreadsOfSmallTeams : static_cast<int>(team);
  const bool whole = work.program.hasWholeLines(lines.length) && work.epilogue.hasWholeLines(lines.length);
  const auto blockElements = static_cast<int>(threads / team * lines.length);
  // If nothing is fused, a prefetch slows the stores of small teams that are this full, and of the smallest deep ones
  // if they share sectors.
  constexpr double kFull = 0.75;
  const bool boundByStores =
      static_cast<double>(lines.length) > kFull * static_cast<double>(team * Depth * kPackSize) ||
      (Depth > kShallowRow && team <= kCacheLineTeam && !hasWholeSectors<Finish>(lines));
  const bool prefetches = Tree::kLeaves + Finish::kLeaves > 1 || team >= context.warpWidth() || !boundByStores;
  withDensity(whole && isAligned(work.output), [&](auto dense) {
    using Kernel = NormaliseRowsKernel<Normaliser, Tree, Finish, Depth, dense>;
    launch(Kernel{work, lines.length, lines.outer, Divider::by(team), blockElements, prefetches ? blockElements : 0},
           {divideUp(lines.outer * team, threads), threads}, context.stream());
  });
  return true;
}

template <class Normaliser, class Tree, class Finish>
void normalise(Context& context, const Normalising<Normaliser, Tree, Finish>& work, const Lines& lines) {
  constexpr int kHeldBytes = 128, kDeepRow = kHeldBytes / sizeof(Pack<typename Tree::Scalar>);
  if (lines.inner > 1) {
    if (normaliseTiles(context, work, lines)) return;
  } else {
    // Lines that share sectors stay shallow for longer, except those that would leave much of a warp idle.
    constexpr Index kLeastForWarp = 320;
    const int largestTeam = hasWholeSectors<Finish>(lines) ? kCacheLineTeam
                            : lines.length < kLeastForWarp ? 2 * kCacheLineTeam
                                                           : context.warpWidth();
    // Up to this length a second thread would mostly be idle.
    constexpr Index kLongestForOne = 6;
    const int smallestTeam = lines.length <= kLongestForOne ? 1 : kSectorTeam;
    if (normaliseRows<kShallowRow>(context, work, lines, smallestTeam, largestTeam) ||
        normaliseRows<kDeepRow>(context, work, lines, kCacheLineTeam, kLargestRowTeam)) {
      return;
    }
  }
  auto* const statistics = context.scratch<typename Normaliser::Output>(lines.count());
  reduce(context, work.program, lines, statistics, work.normaliser);
  const Columns columns = Columns::plan(context, lines, Walk::AnyOrder);
  launch(NormaliseColumnsKernel<Normaliser, Tree, Finish>{work, statistics, columns}, columns.grid(), context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_NORMALISE_H
