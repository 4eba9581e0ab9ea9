// SPDX-License-Identifier: MPL-2.0
// Chooses the Hopper engine's tile width, cluster and split of the depth, by estimating the clocks of each candidate.

#ifndef HALF_GPU_CUDA_HOPPER_TILING_H
#define HALF_GPU_CUDA_HOPPER_TILING_H

#include "Kernel.h"

#include <limits>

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
  const int tileBytes =
      staging::bytes(tiling.inTwoParts ? kPartColumns : tiling.tileColumns, floats ? sizeof(float) : sizeof(half));
  const int room = capacity.sharedBytes - tileBytes - SharedPlan::kBarrierBytes;
  return {lesser(room / stageBytes, kMaxStages), stageBytes, tileBytes, floats, tiling.inTwoParts};
}

class TilingSearch {
 public:
  TilingSearch(const Problem& problem, bool floatProduct, bool heavy, const Capacity& capacity)
      : problem_(problem), floatProduct_(floatProduct), heavy_(heavy), capacity_(capacity), blocks_(problem.blocks()) {}

  /// Calls `visit(tiling)` for each tiling that is worth an estimate.
  template <class Visit>
  void forEachCandidate(Visit visit) const {
    const Index down = divideUp(problem_.a.width, kTileRows), leastSlices = divideUp(blocks_, kMaxBlocksPerSum);
    for (const int width : TileWidths::kValues) {
      const Index tiles = down * divideUp(problem_.b.width, width) * problem_.batches;
      const auto offer = [&](int sharers, int peers, Index splits) {
        if (peers * splits < leastSlices || peers * splits > blocks_) return;
        const Tiling whole = {width, sharers, peers, splits}, parted = {width, sharers, peers, splits, true};
        if (stagesOf(whole) >= 3) visit(whole);
        if (width > kPartColumns && peers == 1 && stagesOf(whole) < 4 && stagesOf(parted) > stagesOf(whole))
          visit(parted);
      };
      for (int sharers = 1; sharers <= (down > 1 && width >= 64 ? 2 : 1); ++sharers) {
        offer(sharers, 1, leastSlices);
        for (Index waves = 1; waves <= 3; ++waves) {
          const Index filling = waves * capacity_.clusters[1] / tiles;
          if (filling > leastSlices) offer(sharers, 1, filling);
        }
      }
      for (int peers = 2; peers <= kLargestCluster && tiles <= capacity_.clusters[peers]; ++peers) {
        offer(1, peers, 1);
        if (2 * tiles <= capacity_.clusters[peers]) offer(1, peers, capacity_.clusters[peers] / tiles);
      }
      if (width >= problem_.b.width) break;
    }
  }

  Tiling best() const {
    Tiling winner = {};
    double least = (std::numeric_limits<double>::max)();
    forEachCandidate([&](const Tiling& tiling) {
      const double estimate = clocks(tiling);
      if (estimate < least) least = estimate, winner = tiling;
    });
    return winner;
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
    const double block = greater(greater(4.0 * width, 160.0 + 2 * width), bytes / lesser(56.0, 4600 / busy));
    const double tile = divideUp(blocks_, tiling.peers * tiling.splits) * block * (stagesOf(tiling) > 3 ? 1 : 1.05) +
                        300 + 3 * width + (tiling.inTwoParts ? (heavy_ ? 8000 : 2000) : 0);
    const double epilogue = 1000 + rows * columns / 8 / tiling.peers;
    double total = waves * greater(tile, epilogue) + epilogue + (cluster > 1 ? 500 : 0) + (tiling.peers > 1 ? 1000 : 0);
    if (tiling.splits > 1) {
      const double resultBytes = 4.0 * problem_.a.width * problem_.b.width * problem_.batches;
      total += kLaunchClocks + tiling.splits * (200 + 2 * resultBytes / (kMemoryBytesPerClock * capacity_.clusters[1]));
    }
    return total;
  }

 private:
  int stagesOf(const Tiling& tiling) const { return planShared(problem_, tiling, floatProduct_, capacity_).stages; }

  const Problem& problem_;
  bool floatProduct_, heavy_;
  const Capacity& capacity_;
  Index blocks_;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TILING_H
