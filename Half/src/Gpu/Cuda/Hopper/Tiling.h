// SPDX-License-Identifier: MPL-2.0
// Chooses the Hopper engine's tile, cluster and split of the depth, by estimating the clocks of each candidate. The
// constants are fitted to the times that bench/gpu/Tilings.cu gives for random shapes.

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
inline constexpr double kReceivedBytesPerClock = 95;

/// What the L2 cache delivers for each MiB of its size, which grows with its number of slices.
inline constexpr double kL2BytesPerClockAndMiB = 125;

/// Neither kind of tile can borrow a stage, which wider ones would have to.
inline constexpr int kWidestWithPeers = 128, kWidestLow = 128;

struct Capacity {
  int sharedBytes;
  Index l2Bytes;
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
  plan.aBytes = (tiling.tileRows <= kLowRows ? 1 : 2) * kPanelBytes;
  plan.stageBytes = plan.aBytes + linesOfB(tiling.tileColumns, problem.b.depthMajor) * kLineBytes;
  const int room = capacity.sharedBytes - SharedPlan::kEndBytes - tableBytes,
            columns = greater(tiling.tileColumns, kColumnGroup);
  const Index blocks = problem.blocks();
  // Four stages ride out the latency of memory, and three nearly do. Borrowing for the fourth pays only with the copy
  // engine, which empties the stage quickly.
  const int leastStages = storesTiles && blocks >= 8 ? 4 : 3;
  const int lacking = greater(leastStages * plan.stageBytes + plan.bytesOf(columns) - room, 0);
  plan.borrowedColumns = static_cast<int>(roundUp(divideUp(lacking, plan.bytesOf(1)), kColumnGroup));
  int tileBytes = plan.bytesOf(columns - plan.borrowedColumns);
  if (storesTiles && blocks < 8 && 4 * plan.stageBytes + 2 * tileBytes <= room) {
    plan.secondTile = tileBytes;
    tileBytes *= 2;
  }
  plan.stages = lesser((room - tileBytes) / plan.stageBytes, kMaxStages);
  plan.keepsB = problem.b.width <= tiling.tileColumns && problem.b.outerCount == 0 && plan.borrowedColumns == 0 &&
                tiling.peers * tiling.splits == 1 && plan.stages / blocks * blocks >= 4;
  if (plan.keepsB) plan.stages = static_cast<int>(plan.stages / blocks * blocks);
  plan.tileOffset = plan.stages * plan.stageBytes;
  plan.barrierOffset = plan.tileOffset + tileBytes;
  return plan;
}

class TilingSearch {
 public:
  TilingSearch(const Problem& problem, bool floatProduct, bool bare, const Capacity& capacity)
      : problem_(problem), floatProduct_(floatProduct), bare_(bare), capacity_(capacity), blocks_(problem.blocks()) {}

  /// Calls `visit(tiling)` for each tiling that is worth an estimate.
  template <class Visit>
  void forEachCandidate(Visit visit) const {
    forEachOfHeight(kTileRows, visit);
    forEachOfHeight(kLowRows, visit);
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
    const double l2BytesPerClock = kL2BytesPerClockAndMiB * (capacity_.l2Bytes >> 20) / busy;
    const double wideClocks = tileClocks(tiling, tiling.tileColumns, l2BytesPerClock);

    // Units are dealt in turns, so the clusters that had a wide one less are the first to get a narrow one.
    double total = divideUp(wide, clusters) * wideClocks;
    if (narrow > 0) {
      const double narrowClocks = tileClocks(tiling, tiling.tailColumns, l2BytesPerClock);
      const Index spare = roundUp(wide, clusters) - wide;
      total = greater(total + divideUp(narrow - spare, clusters) * narrowClocks,
                      total - wideClocks + divideUp(narrow, clusters) * narrowClocks);
    }
    // The last tile's epilogue overlaps nothing.
    total +=
        (storesTiles(tiling) ? 1000 : 1700) + elementsOf(tiling, tiling.tileColumns) / 24 + (cluster > 1 ? 300 : 0);
    if (tiling.peers > 1) total += 400 + 270 * tiling.peers + 18 * lesser<double>(columns, tiling.tileColumns);
    if (tiling.splits > 1) {
      const double resultBytes = 4.0 * problem_.a.width * problem_.b.width * problem_.batches;
      total += 5500 + tiling.splits * (400 + 1.25 * resultBytes / (kMemoryBytesPerClock * capacity_.clusters[1]));
    }
    return total;
  }

 private:
  /// What a line costs the L2 cache if it lies across that cache's lines of 128 bytes, or even its sectors of 32.
  static double straddling(const Operand& operand) {
    const Index offset = operand.pitch % 64;
    return offset == 0 ? 1 : offset % 32 == 0 ? 1.1 : offset % 16 == 0 ? 1.2 : 1.33;
  }

  template <class Visit>
  void forEachOfHeight(int rows, Visit visit) const {
    const Index down = divideUp(problem_.a.width, rows), leastSlices = divideUp(blocks_, kMaxBlocksPerSum);
    for (const int width : TileWidths::kValues) {
      if (rows == kLowRows && width > kWidestLow) break;
      const Index tiles = down * divideUp(problem_.b.width, width) * problem_.batches;
      const auto offer = [&](int sharers, int peers, Index splits) {
        if (peers * splits >= leastSlices && peers * splits <= blocks_)
          visit(Tiling{width, sharers, peers, splits, 0, 0, rows});
      };
      for (int sharers = 1; sharers <= lesser<Index>(down, lesser(width / 8, kMostSharers)); sharers *= 2) {
        if (capacity_.clusters[sharers] == 0) continue;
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
      if (width >= greater<Index>(problem_.b.width, kColumnGroup)) break;
    }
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

  Index stripsOf(const Tiling& tiling) const {
    return divideUp(problem_.a.width, Index{tiling.tileRows} * tiling.sharers);
  }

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

  bool storesTiles(const Tiling& tiling) const { return bare_ && suitsCopyEngine(tiling, floatProduct_); }

  /// What one block finishes of a tile.
  double elementsOf(const Tiling& tiling, int width) const {
    return lesser<double>(problem_.a.width, tiling.tileRows) * lesser<double>(problem_.b.width, width) / tiling.peers;
  }

  /// For one block of depth.
  double loadingClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double aLines = lesser<double>(problem_.a.width, tiling.tileRows) * straddling(problem_.a);
    const double bLines =
        lesser<double>(problem_.b.width, linesOfB(width, problem_.b.depthMajor)) * straddling(problem_.b);
    // The cache delivers a line more cheaply to each further reader.
    const auto rarity = [](Index readers) { return 1 + 1.2 / greater<double>(readers, 2); };
    const double requested =
        aLines * rarity(divideUp(problem_.b.width, width)) + bLines * rarity(stripsOf(tiling)) / tiling.sharers;
    return greater(requested / l2BytesPerClock, (aLines + bLines) / kReceivedBytesPerClock) * kLineBytes;
  }

  double tileClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double height = static_cast<double>(tiling.tileRows) / kTileRows;
    // A narrow tile leaves an expression less of shared memory's bandwidth, for about 16 blocks.
    const double crowding = bare_ ? 0 : (256 - width) * lesser(16.0 / blocks_, 1.0);
    // The tensor cores set the pace, or for a narrow tile the producer's loop. Sharing B saves a little power.
    const double multiplying =
        greater(4 * width * height + (tiling.sharers > 1 ? 12 : 16), 150 + 90 * height) + crowding;
    const double loading = loadingClocks(tiling, width, l2BytesPerClock);
    // A cache that is nearly saturated is already late now and then.
    const double block = greater(greater(multiplying, loading), 0.85 * multiplying + 0.18 * loading);
    const SharedPlan shared = planShared(problem_, tiling, floatProduct_, storesTiles(tiling), 0, capacity_);
    // The copies that are under way should last as long as memory takes to answer.
    const double exposed = shared.stages > 3 ? 0 : greater(1 - 2 * block / 2100, 0.0);
    return greater(divideUp(blocks_, tiling.peers * tiling.splits) * block * (1 + 0.35 * exposed) + 300 +
                       2 * width * height + (shared.borrowedColumns > 0 && !storesTiles(tiling) ? 2000 : 0),
                   600 + elementsOf(tiling, width) / 12);
  }

  const Problem& problem_;
  bool floatProduct_, bare_;
  const Capacity& capacity_;
  Index blocks_;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TILING_H
