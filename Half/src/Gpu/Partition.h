// SPDX-License-Identifier: MPL-2.0
// How the lines of a tensor are shared among threads, so that any shape fills the GPU. A line that is too long for its
// threads is cut into parts, and the states of the parts lie in scratch as a tensor of (inner, parts, outer).

#ifndef HALF_GPU_PARTITION_H
#define HALF_GPU_PARTITION_H

#include "Context.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

/// A scan must see each part in order. It also reads the tensor twice if lines are cut, so it settles for fewer
/// threads.
enum class Walk { AnyOrder, InOrder };

/// For contiguous lines: a team takes each part of a line, in aligned packs.
struct Rows {
  Index length, count, partLength;
  Divider parts;
  int teamBits;

  struct Aims {
    /// For each multiprocessor. Several times what it holds at once makes the last blocks to finish matter little.
    int threads;
    /// The turns that repay merging a team of twice the size.
    int turns;
  };
  static constexpr Aims kInAnyOrder = {8192, 8}, kInOrder = {768, 2};

  /// Each member of a team takes `packsEach` packs in a turn.
  static Rows plan(const Context& context, const Lines& lines, int packsEach, Walk walk) {
    const Aims aims = walk == Walk::InOrder ? kInOrder : kInAnyOrder;
    const int largestTeam = walk == Walk::InOrder ? context.warpWidth() : kBlockThreads;
    const Index wanted = Index{context.multiprocessors()} * aims.threads;
    const Index turns = divideUp(lines.length, Index{kPackSize} * packsEach);
    int teamBits = 0;
    // Once it reads whole cache lines, a larger team only costs more to merge, unless it has several turns to make or
    // threads are short.
    const auto wantsMore = [&] {
      const bool amortised = (1 << teamBits) < context.warpWidth() && (turns >> teamBits) >= aims.turns;
      return teamBits < log2Up(kCacheLineHalves / kPackSize) || amortised || (lines.outer << teamBits) < wanted;
    };
    while ((2 << teamBits) <= lesser<Index>(turns, largestTeam) && wantsMore()) ++teamBits;

    // With shorter parts the second kernel would cost more than it saves. Positions in longer ones would not fit an
    // int.
    constexpr Index kLeastTurns = 2, kLongestPart = Index{1} << 30;
    const Index parts = greater(divideUp(lines.length, kLongestPart),
                                lesser(wanted / (lines.outer << teamBits), (turns >> teamBits) / kLeastTurns));
    const Index partLength = roundUp(divideUp(lines.length, parts), Index{kPackSize} * packsEach << teamBits);
    return {lines.length, lines.outer, partLength, Divider::by(divideUp(lines.length, partLength)), teamBits};
  }

  Grid grid() const { return gridOf(count * parts.divisor << teamBits); }

  /// What one thread works on.
  struct Share {
    /// The number of the part among those of all lines.
    Index part;
    /// The aligned index at or just before the part's start, and how far along the line that is.
    Index origin, position;
    /// Counted from `origin`: the part's ends, equal for a thread that has no work, and this member's first pack.
    int begin, end, first;
  };

  HALF_KERNEL_FUNC int teamSize() const { return 1 << teamBits; }

  HALF_KERNEL_FUNC Share share() const {
    const Index part = globalThread() >> teamBits;
    const int member = threadIndex() & (teamSize() - 1);
    Index line = part;
    const Index start = parts.takeDigit(line) * partLength;
    if (line >= count) return {part, 0, 0, 0, 0, member * kPackSize};
    const auto begin = static_cast<int>((line * length + start) & (kPackSize - 1));
    return {part,
            line * length + start - begin,
            start - begin,
            begin,
            begin + static_cast<int>(lesser(partLength, length - start)),
            member * kPackSize};
  }
};

/// For strided lines: a thread takes a pack of adjacent lines, and walks down a part of them.
///
/// `fold` successive rows may be treated as one wide row. That aligns rows of an odd length, and fills the warps where
/// rows are short; each line then appears `fold` times across the width, and those count as more parts.
struct Columns {
  Divider inner, packsAcross, parts;
  Index slabSize, width, height, partHeight, threads;
  int fold;
  /// How many warps of a block share each pack of lines, taking its rows in turn: 1 or kRowWarps.
  int rowWarps;
  static constexpr int kRowWarps = kPackSize;

  static Columns plan(const Context& context, const Lines& lines, Walk walk) {
    // The threads that are wanted for each multiprocessor, and the fewest rows that each should walk.
    constexpr Index kThreadsInAnyOrder = 1024, kThreadsInOrder = 512, kLeastRows = 32;
    // Rows are folded until they fill the packs of 32 threads, as long as this many remain.
    constexpr Index kFullRow = 32 * kPackSize, kLeastFoldedRows = 256;
    // Warps share their lines if there are under so many waves of packs, and each then has so many rows.
    constexpr Index kFewWaves = 3, kLeastRowsOfWarp = 4;
    // Waves are added, up to so many, until no more than one thread in that many is idle.
    constexpr Index kMostWaves = 6;
    const bool inOrder = walk == Walk::InOrder;
    const Index wanted = Index{context.multiprocessors()} * (inOrder ? kThreadsInOrder : kThreadsInAnyOrder);
    Index fold = 1;
    const auto awkward = [&] { return lines.inner * fold % kPackSize != 0 || lines.inner * fold < kFullRow; };
    while (!inOrder && awkward() && lines.length >= fold * 2 * kLeastFoldedRows) fold *= 2;
    const Index width = lines.inner * fold, height = divideUp(lines.length, fold);
    const Index packs = divideUp(width, kPackSize);

    const int rowWarps =
        !inOrder && packs * lines.outer < kFewWaves * wanted && height >= kLeastRowsOfWarp * kRowWarps ? kRowWarps : 1;
    const Index each = packs * lines.outer * rowWarps;
    Index total = wanted;
    while (!inOrder && total < kMostWaves * wanted && total % each * kMostWaves > total) total += wanted;
    const Index parts = greater<Index>(1, lesser(total / each, height / (kLeastRows * rowWarps)));
    const Index partHeight = divideUp(height, parts), usedParts = divideUp(height, partHeight);
    return {Divider::by(lines.inner),
            Divider::by(packs),
            Divider::by(usedParts),
            lines.inner * lines.length,
            width,
            height,
            partHeight,
            packs * usedParts * lines.outer,
            static_cast<int>(fold),
            rowWarps};
  }

  Grid grid() const { return gridOf(threads * rowWarps); }
  /// Whether every pack starts at a multiple of its size.
  bool aligned() const {
    return width % kPackSize == 0 && (slabSize % kPackSize == 0 || threads == packsAcross.divisor * parts.divisor);
  }

  struct Share {
    Index slab, part, column;
    /// This thread's first row, counted in folded rows.
    Index row;
    /// The index of its first pack, and the distance from there to the end of its part, if it has any work.
    Index origin, span;
    /// How many lanes of its packs are inside the width.
    int lanes;
    int rowWarp;
  };

  HALF_KERNEL_FUNC Index step() const { return width * rowWarps; }

  HALF_KERNEL_FUNC Share share() const {
    constexpr int kAcross = kBlockThreads / kRowWarps;
    const int rowWarp = rowWarps == 1 ? 0 : threadIndex() / kAcross;
    Index rest = rowWarps == 1 ? globalThread() : blockIndex() * kAcross + threadIndex() % kAcross;
    if (rest >= threads) return {0, 0, 0, 0, 0, 0, 0, rowWarp};
    const Index column = packsAcross.takeDigit(rest) * kPackSize, part = parts.takeDigit(rest);
    const Index row = part * partHeight + rowWarp, first = row * width + column;
    return {rest,
            part,
            column,
            row,
            rest * slabSize + first,
            lesser((part + 1) * partHeight * width, slabSize) - first,
            static_cast<int>(lesser<Index>(width - column, kPackSize)),
            rowWarp};
  }

  /// Where the state of a share's first line lies among the parts; with one part and no fold, among the lines.
  HALF_KERNEL_FUNC Index slotOf(const Share& share) const {
    return (share.slab * parts.divisor + share.part) * width + share.column;
  }
};

/// For the states of the parts themselves: a team takes each line of them.
struct Partials {
  Divider inner;
  Index parts, lines;
  int teamBits;

  static Partials plan(const Context& context, const Lines& states, int largestTeam) {
    constexpr Index kThreadsPerMultiprocessor = 1024;
    const Index wanted = context.multiprocessors() * kThreadsPerMultiprocessor;
    int teamBits = 0;
    while ((2 << teamBits) <= lesser<Index>(states.length, largestTeam) && (states.count() << teamBits) < wanted)
      ++teamBits;
    return {Divider::by(states.inner), states.length, states.count(), teamBits};
  }

  Grid grid() const { return gridOf(lines << teamBits); }
  HALF_KERNEL_FUNC int teamSize() const { return 1 << teamBits; }
  HALF_KERNEL_FUNC int member() const { return threadIndex() & (teamSize() - 1); }
  HALF_KERNEL_FUNC Index line() const { return globalThread() >> teamBits; }

  /// Where the first state of this thread's line is. The others follow `inner` apart.
  HALF_KERNEL_FUNC Index firstSlot() const {
    Index slab = line();
    const Index column = inner.takeDigit(slab);
    return slab * parts * inner.divisor + column;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PARTITION_H
