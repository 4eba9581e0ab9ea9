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

inline constexpr int kLargestCluster = 8;

struct Capacity {
  int sharedBytes;
  /// How many clusters of each size run at once. The multiprocessors come in groups, and a cluster stays within one.
  int clusters[kLargestCluster + 1];
};

inline bool stagesFloats(const Tiling& tiling, bool floatProduct) {
  return floatProduct || tiling.peers > 1 || tiling.splits > 1;
}

inline SharedPlan planShared(const Problem& problem, const Tiling& tiling, bool floatProduct,
                             const Capacity& capacity) {
  const bool floats = stagesFloats(tiling, floatProduct);
  const auto lines = static_cast<int>(roundUp(tiling.tileColumns, problem.b.depthMajor ? 1 : 64));
  const int stageBytes = kABytes + lines * kLineBytes;
  const int room = capacity.sharedBytes - SharedPlan::kBarrierBytes,
            elementBytes = floats ? sizeof(float) : sizeof(half);
  const bool inTwoParts = staging::bytes(tiling.tileColumns, elementBytes) + 3 * stageBytes > room;
  const int tileBytes = staging::bytes(inTwoParts ? kPartColumns : tiling.tileColumns, elementBytes);
  const int stages = lesser((room - tileBytes) / stageBytes, kMaxStages);
  const Index blocks = problem.blocks();
  const bool keepsB = problem.b.width <= tiling.tileColumns && problem.b.outerCount == 0 &&
                      tiling.peers * tiling.splits == 1 && blocks <= stages && stages / blocks * blocks >= 4;
  return {
      keepsB ? static_cast<int>(stages / blocks * blocks) : stages, stageBytes, tileBytes, floats, inTwoParts, keepsB};
}

class TilingSearch {
 public:
  TilingSearch(const Problem& problem, bool floatProduct, const Capacity& capacity)
      : problem_(problem), floatProduct_(floatProduct), capacity_(capacity), blocks_(problem.blocks()) {}

  /// Calls `visit(tiling)` for each tiling that is worth an estimate.
  template <class Visit>
  void forEachCandidate(Visit visit) const {
    const Index down = divideUp(problem_.a.width, kTileRows), leastSlices = divideUp(blocks_, kMaxBlocksPerSum);
    for (const int width : TileWidths::kValues) {
      const Index tiles = down * divideUp(problem_.b.width, width) * problem_.batches;
      const auto offer = [&](int sharers, int peers, Index splits) {
        if (peers * splits >= leastSlices && peers * splits <= blocks_) visit(Tiling{width, sharers, peers, splits});
      };
      for (int sharers = 1; sharers <= (down > 1 && width >= 64 ? 2 : 1); ++sharers) {
        offer(sharers, 1, leastSlices);
        for (Index waves = 1; waves <= 3; ++waves) {
          const Index filling = waves * capacity_.clusters[1] / tiles;
          if (filling > leastSlices) offer(sharers, 1, filling);
        }
      }
      for (int peers = 2; peers <= kLargestCluster && width <= kPartColumns && tiles <= capacity_.clusters[peers];
           ++peers) {
        offer(1, peers, 1);
        if (2 * tiles <= capacity_.clusters[peers]) offer(1, peers, capacity_.clusters[peers] / tiles);
      }
      if (width >= problem_.b.width) break;
    }
  }

  /// The search takes longer than a small product, so each thread remembers its recent answers.
  Tiling best() const {
    using Key = std::tuple<const Capacity*, Index, Index, Index, Index, bool>;
    thread_local std::pair<Key, Tiling> recent[61] = {};
    const Key key = {&capacity_, problem_.a.width, problem_.b.width, blocks_, problem_.batches, problem_.b.depthMajor};
    const auto hash =
        static_cast<std::size_t>(problem_.a.width * 7 + problem_.b.width * 131 + blocks_ * 8191 + problem_.batches);
    auto& entry = recent[hash % std::size(recent)];
    if (entry.first != key) {
      entry.first = key;
      double least = (std::numeric_limits<double>::max)();
      forEachCandidate([&](const Tiling& tiling) {
        const double estimate = clocks(tiling);
        if (estimate < least) least = estimate, entry.second = tiling;
      });
    }
    return entry.second;
  }

  double clocks(const Tiling& tiling) const {
    const int width = tiling.tileColumns, cluster = tiling.sharers * tiling.peers;
    const Index units = divideUp(problem_.a.width, Index{kTileRows} * tiling.sharers) *
                        divideUp(problem_.b.width, width) * problem_.batches * tiling.splits;
    const double waves = divideUp(units, capacity_.clusters[cluster]);
    const double busy = lesser<double>(units, capacity_.clusters[cluster]) * cluster;
    const double rows = lesser<Index>(problem_.a.width, kTileRows), columns = lesser<Index>(problem_.b.width, width);

    // A block of depth takes as long as the slowest of the tensor cores, shared memory and the L2 cache.
    const double bytes = (rows + columns / tiling.sharers) * kLineBytes;
    const double block =
        greater(greater(4.0 * width, 160.0 + 2 * width), bytes / lesser(64.0, (waves > 1 ? 5600 : 7000) / busy));
    const SharedPlan shared = planShared(problem_, tiling, floatProduct_, capacity_);
    // Three stages leave the copies too little time now and then.
    const double tile = divideUp(blocks_, tiling.peers * tiling.splits) * block * (shared.stages > 3 ? 1 : 1.01) + 300 +
                        2 * width + (shared.inTwoParts ? 3000 : 0);
    const double epilogue = 600 + rows * columns / 12 / tiling.peers;
    double total = waves * greater(tile, epilogue) + epilogue + (cluster > 1 ? 400 : 0) +
                   (tiling.peers > 1 ? 2000 + 100 * tiling.peers + 10 * width : 0);
    if (tiling.splits > 1) {
      const double resultBytes = 4.0 * problem_.a.width * problem_.b.width * problem_.batches;
      total += kLaunchClocks + tiling.splits * (200 + 2 * resultBytes / (kMemoryBytesPerClock * capacity_.clusters[1]));
    }
    return total;
  }

 private:
  const Problem& problem_;
  bool floatProduct_;
  const Capacity& capacity_;
  Index blocks_;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TILING_H
