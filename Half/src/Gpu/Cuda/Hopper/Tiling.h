// SPDX-License-Identifier: MPL-2.0
// Chooses the Hopper engine's tile width, cluster and split of the depth, by estimating the clocks of each candidate.

#ifndef HALF_GPU_CUDA_HOPPER_TILING_H
#define HALF_GPU_CUDA_HOPPER_TILING_H

#include "Kernel.h"

#include <iterator>
#include <limits>
#include <tuple>

namespace Half::internal::gpu::hopper {

/// Multiply-adds a clock on one multiprocessor.
inline constexpr double kThroughput = 2048;

/// What one multiprocessor can take from the L2 cache, whether or not others get the same.
inline constexpr double kReceivedBytesPerClock = 60;

/// What the L2 cache delivers for each MiB of its size, which grows with its number of slices.
inline constexpr double kL2BytesPerClockAndMiB = 115;

inline constexpr int kLargestCluster = 8, kWidestWithPeers = 128;

struct Capacity {
  int sharedBytes;
  /// To all multiprocessors together.
  double l2BytesPerClock;
  /// How many clusters of each size run at once. The multiprocessors come in groups, and a cluster stays within one.
  int clusters[kLargestCluster + 1];
};

inline bool stagesFloats(const Tiling& tiling, bool floatProduct) {
  return floatProduct || tiling.peers > 1 || tiling.splits > 1;
}

/// Whether the copy engine could store this tiling's tiles of a bare product.
inline bool suitsCopyEngine(const Tiling& tiling, bool floatProduct) {
  return !stagesFloats(tiling, floatProduct) && tiling.tileColumns >= kColumnGroup;
}

inline SharedPlan planShared(const Problem& problem, const Tiling& tiling, bool floatProduct, bool storesTiles,
                             int tableBytes, const Capacity& capacity) {
  SharedPlan plan = {};
  plan.tableBytes = tableBytes;
  plan.floats = stagesFloats(tiling, floatProduct);
  plan.stageBytes = stageBytesOf(tiling.tileColumns, problem.b.depthMajor);
  const int room = capacity.sharedBytes - SharedPlan::kEndBytes - tableBytes,
            columns = greater(tiling.tileColumns, kColumnGroup);
  const Index blocks = problem.blocks();
  // Four stages ride out the latency of memory, and three nearly do. Borrowing for the fourth pays only with the copy
  // engine, which empties the stage quickly.
  const int leastStages = storesTiles && blocks >= 8 ? 4 : 3;
  const int lacking = greater(leastStages * plan.stageBytes + plan.bytesOf(columns) - room, 0);
  plan.borrowedColumns = static_cast<int>(roundUp(divideUp(lacking, plan.bytesOf(1)), kColumnGroup));
  plan.tileBytes = plan.bytesOf(columns - plan.borrowedColumns);
  if (storesTiles && blocks < 8 && 4 * plan.stageBytes + 2 * plan.tileBytes <= room) {
    plan.secondTile = plan.tileBytes;
    plan.tileBytes *= 2;
  }
  plan.stages = lesser((room - plan.tileBytes) / plan.stageBytes, kMaxStages);
  plan.keepsB = problem.b.width <= tiling.tileColumns && problem.b.outerCount == 0 && plan.borrowedColumns == 0 &&
                tiling.peers * tiling.splits == 1 && plan.stages / blocks * blocks >= 4;
  if (plan.keepsB) plan.stages = static_cast<int>(plan.stages / blocks * blocks);
  return plan;
}

class TilingSearch {
 public:
  TilingSearch(const Problem& problem, bool floatProduct, bool bare, const Capacity& capacity)
      : problem_(problem), floatProduct_(floatProduct), bare_(bare), capacity_(capacity), blocks_(problem.blocks()) {}

  /// Calls `visit(tiling)` for each tiling that is worth an estimate.
  template <class Visit>
  void forEachCandidate(Visit visit) const {
    const Index down = divideUp(problem_.a.width, kTileRows), leastSlices = divideUp(blocks_, kMaxBlocksPerSum);
    for (const int width : TileWidths::kValues) {
      const Index tiles = down * divideUp(problem_.b.width, width) * problem_.batches;
      const auto offer = [&](int sharers, int peers, Index splits) {
        if (peers * splits >= leastSlices && peers * splits <= blocks_) visit(Tiling{width, sharers, peers, splits});
      };
      for (int sharers = 1; sharers <= (width >= 64 ? lesser<Index>(down, 4) : 1); sharers *= 2) {
        offer(sharers, 1, leastSlices);
        if (width >= 192 && leastSlices == 1 && problem_.batches == 1) forEachTail({width, sharers, 1, 1}, visit);
        for (Index waves = 1; waves <= 3; ++waves) {
          const Index filling = waves * capacity_.clusters[1] / tiles;
          if (filling > leastSlices) offer(sharers, 1, filling);
        }
      }
      for (int peers = 2; peers <= kLargestCluster && width <= kWidestWithPeers && tiles <= capacity_.clusters[peers];
           ++peers) {
        offer(1, peers, 1);
        if (2 * tiles <= capacity_.clusters[peers]) offer(1, peers, capacity_.clusters[peers] / tiles);
      }
      if (width >= problem_.b.width) break;
    }
  }

  /// The search takes longer than a small product, so each thread remembers its recent answers.
  Tiling best() const {
    using Key = std::tuple<const Capacity*, Index, Index, Index, Index, bool, double, double>;
    thread_local std::pair<Key, Tiling> recent[61] = {};
    const Key key = {&capacity_,       problem_.a.width,      problem_.b.width,       blocks_,
                     problem_.batches, problem_.b.depthMajor, straddling(problem_.a), straddling(problem_.b)};
    const auto hash =
        static_cast<std::size_t>(problem_.a.width * 7 + problem_.b.width * 131 + blocks_ * 8191 + problem_.batches);
    auto& entry = recent[hash % std::size(recent)];
    if (entry.first != key) entry = {key, search()};
    return entry.second;
  }

  double clocks(const Tiling& tiling) const {
    const int cluster = tiling.sharers * tiling.peers;
    const Index clusters = capacity_.clusters[cluster], down = stripsOf(tiling), columns = problem_.b.width;
    const Index wide = down * divideUp(tiling.tailColumns > 0 ? tiling.tailStart : columns, tiling.tileColumns) *
                       problem_.batches * tiling.splits;
    const Index narrow = tiling.tailColumns > 0 ? down * divideUp(columns - tiling.tailStart, tiling.tailColumns) : 0;
    const double busy = lesser<double>(wide + narrow, clusters) * cluster;
    const double l2BytesPerClock = capacity_.l2BytesPerClock / busy;
    const double wideClocks = tileClocks(tiling, tiling.tileColumns, l2BytesPerClock);

    // Units are dealt in turns, so the clusters that had a wide one less are the first to get a narrow one.
    double total = divideUp(wide, clusters) * wideClocks;
    if (narrow > 0) {
      const double narrowClocks = tileClocks(tiling, tiling.tailColumns, l2BytesPerClock);
      const Index spare = roundUp(wide, clusters) - wide;
      total = greater(total + divideUp(narrow - spare, clusters) * narrowClocks,
                      total - wideClocks + divideUp(narrow, clusters) * narrowClocks);
    }
    total += epilogueClocks(tiling, tiling.tileColumns) + (cluster > 1 ? 400 : 0) +
             (tiling.peers > 1 ? 1500 + (100 + 5 * tiling.tileColumns) * tiling.peers : 0);
    if (tiling.splits > 1) {
      const double resultBytes = 4.0 * problem_.a.width * problem_.b.width * problem_.batches;
      total += kLaunchClocks + tiling.splits * (200 + 2 * resultBytes / (kMemoryBytesPerClock * capacity_.clusters[1]));
    }
    return total;
  }

 private:
  /// What a line costs the L2 cache if it lies across that cache's lines of 128 bytes, or even its sectors of 32.
  static double straddling(const Operand& operand) {
    const Index offset = operand.pitch % 64;
    return offset == 0 ? 1 : offset % 32 == 0 ? 1.1 : offset % 16 == 0 ? 1.2 : 1.33;
  }

  template <class Allowed>
  Tiling fastest(Allowed allowed) const {
    Tiling winner = {};
    double least = (std::numeric_limits<double>::max)();
    forEachCandidate([&](const Tiling& tiling) {
      if (!allowed(tiling)) return;
      const double estimate = clocks(tiling);
      if (estimate < least) least = estimate, winner = tiling;
    });
    return winner;
  }

  /// An expression divides the depth as its bare product would, so that fusing changes no bit.
  Tiling search() const {
    const Tiling bare =
        TilingSearch(problem_, floatProduct_, true, capacity_).fastest([](const Tiling&) { return true; });
    if (bare_) return bare;
    return fastest([&](const Tiling& tiling) { return tiling.peers == bare.peers && tiling.splits == bare.splits; });
  }

  Index stripsOf(const Tiling& tiling) const { return divideUp(problem_.a.width, Index{kTileRows} * tiling.sharers); }

  /// Narrower tiles for the columns of the last few waves.
  template <class Visit>
  void forEachTail(Tiling tiling, Visit visit) const {
    const Index clusters = capacity_.clusters[tiling.sharers], down = stripsOf(tiling);
    const Index whole = (problem_.b.width - 1) / tiling.tileColumns, waves = down * whole / clusters;
    for (Index wave = greater<Index>(waves - 4, 1); wave <= waves + 1; ++wave) {
      tiling.tailStart = lesser(wave * clusters / down, whole) * tiling.tileColumns;
      for (const int width : TileWidths::kValues) {
        tiling.tailColumns = width;
        if (tiling.tailStart > 0 && width >= 96 && width < tiling.tileColumns) visit(tiling);
      }
    }
  }

  double epilogueClocks(const Tiling& tiling, int width) const {
    return 600 +
           lesser<double>(problem_.a.width, kTileRows) * lesser<double>(problem_.b.width, width) / 12 / tiling.peers;
  }

  double tileClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const int loaded = (stageBytesOf(width, problem_.b.depthMajor) - kABytes) / kLineBytes;
    const double lines = lesser<double>(problem_.a.width, kTileRows) * straddling(problem_.a) +
                         lesser<double>(problem_.b.width, loaded) * straddling(problem_.b) / tiling.sharers;
    // A block of depth takes as long as the slowest of the tensor cores, shared memory and the L2 cache. Sharing B
    // saves a little power.
    // A narrow tile leaves an expression less of shared memory's bandwidth, for about 16 blocks.
    const double crowding = bare_ ? 0 : (256 - width) * lesser(16.0 / blocks_, 1.0);
    const double multiplying = greater(4.0 * width + (tiling.sharers > 1 ? 12 : 16), 160.0 + 2 * width) + crowding;
    const double received = lesser<double>(problem_.a.width, kTileRows) + lesser<double>(problem_.b.width, loaded);
    const double loading = greater(lines / l2BytesPerClock, received / kReceivedBytesPerClock) * kLineBytes;
    // A cache that is nearly saturated is already late now and then.
    const double block = greater(greater(multiplying, loading), 0.85 * multiplying + 0.18 * loading);
    const bool storesTiles = bare_ && suitsCopyEngine(tiling, floatProduct_);
    const SharedPlan shared = planShared(problem_, tiling, floatProduct_, storesTiles, 0, capacity_);
    // The copies that are under way should last as long as memory takes to answer.
    const double exposed = shared.stages > 3 ? 0 : greater(1 - 2 * block / 2100, 0.0);
    return greater(divideUp(blocks_, tiling.peers * tiling.splits) * block * (1 + 0.35 * exposed) + 300 + 2 * width +
                       (shared.borrowedColumns > 0 && !storesTiles ? 2000 : 0),
                   epilogueClocks(tiling, width));
  }

  const Problem& problem_;
  bool floatProduct_, bare_;
  const Capacity& capacity_;
  Index blocks_;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TILING_H
