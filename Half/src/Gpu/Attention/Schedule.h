// SPDX-License-Identifier: MPL-2.0
// Cuts attention into tiles of queries, and their keys into splits.
//
// A tile's rows are some queries of a few heads that share their keys, the head varying fastest. So even a single query
// reads the keys once for its whole group.

#ifndef HALF_GPU_ATTENTION_SCHEDULE_H
#define HALF_GPU_ATTENTION_SCHEDULE_H

#include "../../Accumulate/OrderedSoftmax.h"
#include "../../Shape/Attention.h"
#include "../../Shape/Reproducible.h"
#include "../Gemm/Problem.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// Every engine's tile has a multiple of this many rows.
inline constexpr int kRowGroup = 64;

/// What an engine takes at once.
struct Geometry {
  int rows, blockKeys;
  /// How many tiles the GPU works on at the same time.
  int residentTiles;
};

/// One tile, and the blocks of keys of one split.
struct Work {
  int sequence, head, keyHead, query;
  /// The keys that the sequence has, and those that every row sees.
  int length;
  KeyRange common;
  int firstBlock, blocks;
};

struct Row {
  bool exists;
  /// Those of a row that does exist, if this one does not.
  int head, query;
};

/// One launch works on a band of tiles. Its works are numbered with the split varying slowest.
struct Schedule {
  Divider blockKeys, tileHeads, tilesDown, tilesAcross, group, splits, bandTiles;
  int tileQueries;
  Index tiles, firstTile;

  static HALF_NOINLINE Schedule of(const AttentionShape& shape, const Geometry& geometry) {
    int heads = lesser(shape.group(), geometry.rows);
    while (shape.group() % heads != 0) --heads;
    const Index down = divideUp(shape.queries, geometry.rows / heads);
    // No more rows than that many tiles need, so that an engine's last warps may rest.
    const Index rows = roundUp(divideUp(shape.queries, down) * heads, kRowGroup);
    const int queries = lesser(static_cast<int>(rows) / heads, shape.queries);
    const Index tiles = down * (shape.heads / heads) * shape.sequences;
    const Index span = shape.window > 0 ? lesser(shape.keys, shape.window + queries - 1) : shape.keys;
    const Index blocks = divideUp(span, geometry.blockKeys) + (span < shape.keys ? 1 : 0);
    constexpr int kMostTerms = kMaxBlocksPerSum * kBlockDepth;
    const Index least = span <= kMostTerms ? 1 : divideUp(blocks, kMostTerms / geometry.blockKeys);
    const Index segments = divideUp(span, ordered::kSegmentKeys) + (span < shape.keys ? 1 : 0);
    Schedule schedule = {
        Divider::by(geometry.blockKeys),
        Divider::by(heads),
        Divider::by(down),
        Divider::by(shape.heads / heads),
        Divider::by(shape.group()),
        Divider::by(reproducible() ? chooseOrderedSplits(tiles, blocks, segments, geometry.residentTiles)
                                   : chooseSplits(tiles, blocks, least, geometry.residentTiles)),
        {},
        queries,
        tiles,
        0};
    schedule.bandTiles = Divider::by(lesser(tiles, schedule.largestBand(shape, geometry)));
    return schedule;
  }

  HALF_FUNC int rows() const { return tileQueries * static_cast<int>(tileHeads.divisor); }
  HALF_FUNC int works() const { return static_cast<int>(bandTiles.divisor * splits.divisor); }
  /// The floats from one row of partial sums to the next.
  static HALF_FUNC int pitchOf(const AttentionShape& shape) { return (shape.valueSize + kPackSize - 1) & -kPackSize; }

  /// With `Ordered`, a split is one segment, unless there is only one split.
  template <bool Ordered>
  HALF_KERNEL_FUNC Work work(const AttentionShape& shape, int number) const {
    Index tile = firstTile + bandTiles.takeDigit(number);
    const auto turn = static_cast<int>(tilesDown.takeDigit(tile));
    Work work;
    work.head = static_cast<int>(tilesAcross.takeDigit(tile) * tileHeads.divisor);
    work.sequence = static_cast<int>(tile);
    group.takeDigit(work.keyHead = work.head);
    // Late and early queries take turns, so that under a causal mask any two neighbours make about the same work.
    work.query = (turn % 2 == 0 ? static_cast<int>(tilesDown.divisor) - 1 - turn / 2 : turn / 2) * tileQueries;
    work.length = shape.lengthOf(work.sequence);
    const KeyRange first = shape.visibleTo(work.query, work.length),
                   last = shape.visibleTo(lesser(work.query + tileQueries, shape.queries) - 1, work.length);
    work.common = {last.begin, first.end};
    int begin = first.begin;
    blockKeys.takeDigit(begin);
    const int end = quotientUp(last.end, blockKeys), share = quotientUp(end - begin, splits);
    work.firstBlock = begin + number * share;
    work.blocks = greater(lesser(share, end - work.firstBlock), 0);
    if (Ordered && splits.divisor > 1) {
      int start = (first.begin / ordered::kSegmentKeys + number) * ordered::kSegmentKeys;
      int stop = start + ordered::kSegmentKeys;
      blockKeys.takeDigit(start), blockKeys.takeDigit(stop);
      work.firstBlock = greater(begin, start);
      work.blocks = greater(lesser(stop, end) - work.firstBlock, 0);
    }
    return work;
  }

  HALF_KERNEL_FUNC Row row(const AttentionShape& shape, const Work& work, int number) const {
    const int head = tileHeads.takeDigit(number), query = work.query + number;
    const bool exists = number < tileQueries && query < shape.queries;
    return {exists, work.head + head, exists ? query : work.query};
  }

 private:
  static HALF_KERNEL_FUNC int quotientUp(int n, const Divider& divider) {
    n += static_cast<int>(divider.divisor) - 1;
    divider.takeDigit(n);
    return n;
  }

  /// Each in the time of a block of keys.
  static constexpr Index kTileSetUp = 2, kMerging = 4;

  static Index timeOf(Index tiles, Index blocks, Index parts, Index resident) {
    return divideUp(tiles * parts, resident) * (divideUp(blocks, parts) + kTileSetUp) + (parts > 1 ? kMerging : 0);
  }

  /// The bits are the same either way.
  static Index chooseOrderedSplits(Index tiles, Index blocks, Index segments, Index resident) {
    return timeOf(tiles, blocks, segments, resident) < timeOf(tiles, blocks, 1, resident) ? segments : 1;
  }

  /// More than the `least` that the accumulators require, if that fills the GPU better.
  static Index chooseSplits(Index tiles, Index blocks, Index least, Index resident) {
    constexpr Index kMostWaves = 4;
    const auto time = [&](Index parts) { return timeOf(tiles, blocks, parts, resident); };
    Index best = least;
    for (Index waves = 1; waves <= kMostWaves; ++waves) {
      const Index parts = lesser(waves * resident / tiles, blocks);
      if (parts > least && time(parts) < time(best)) best = parts;
    }
    return best;
  }

  /// As many tiles as keep the partial sums smaller than the operands, but enough to fill the GPU.
  Index largestBand(const AttentionShape& shape, const Geometry& geometry) const {
    constexpr Index kMostWorks = Index{1} << 28, kLeastWaves = 4;
    if (splits.divisor == 1) return kMostWorks;
    const Index halves = Index{shape.sequences} * (Index{shape.heads} * shape.queries * shape.size +
                                                   Index{shape.keyHeads} * shape.keys * (shape.size + shape.valueSize));
    const Index floatsPerWork = Index{rows()} * (pitchOf(shape) + 2), wave = geometry.residentTiles;
    const Index works = lesser(halves / 2 / floatsPerWork / (2 * wave) * (2 * wave), kMostWorks);
    return greater<Index>(greater(works, kLeastWaves * wave) / splits.divisor, 1);
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_SCHEDULE_H
