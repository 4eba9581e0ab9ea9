// SPDX-License-Identifier: MPL-2.0
// Estimates the clocks that the Hopper engine takes with a tiling.

#ifndef HALF_GPU_CUDA_HOPPER_COSTS_H
#define HALF_GPU_CUDA_HOPPER_COSTS_H

#include "SharedPlan.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Multiply-adds a clock on one multiprocessor.
inline constexpr double kThroughput = 2048;

/// In clocks, unless a name says otherwise. Fitted on an H200 to the times that bench/gpu/Tilings.cu gives for random
/// shapes.
namespace cost {

// A block of depth. The tensor cores set its pace, or for a narrow tile the producer's loop.
inline constexpr double kBlockPerColumn = kTileRows * kBlockDepth / kThroughput;
/// Multicast saves a little power.
inline constexpr double kBlockOverhead = 16, kBlockOverheadWithMulticast = 12;
inline constexpr double kProducerLoop = 150, kProducerLoopPerHeight = 90;
/// A narrow tile leaves an expression less of shared memory's bandwidth, during so many blocks.
inline constexpr double kCrowdedBlocks = 16;

// Its operands.
/// What one multiprocessor can take from the L2 cache, whether or not others get the same.
inline constexpr double kReceivedBytesPerClock = 95;
/// What the L2 cache delivers for each MiB of its size, which grows with its number of slices.
inline constexpr double kL2BytesPerClockAndMiB = 125;
/// The further share of a line's cost that all the tiles which read it bear together.
inline constexpr double kFirstReadShare = 1.2;
/// A line's cost as a multiple, if it is aligned only to half a line of the L2 cache, to a sector, or to less.
inline constexpr double kAlignedTo64Bytes = 1.1, kAlignedTo32Bytes = 1.2, kAlignedTo16Bytes = 1.33;
/// A cache that is nearly saturated is already late now and then; these shares of both times then add up.
inline constexpr double kShareOfMultiplying = 0.85, kShareOfLoading = 0.18;
/// With too few stages, a block is slower by this share of the latency that they do not cover.
inline constexpr double kMemoryLatency = 2100, kShareOfExposedLatency = 0.35;

// A tile.
inline constexpr double kTileSetUp = 300, kStagingPerColumn = 2, kEpilogueInBorrowedStage = 2000;
/// The finishers limit a shallow tile.
inline constexpr double kFinishingSetUp = 600, kFinishedElementsPerClock = 12;

// A launch. The last tile's epilogue overlaps nothing.
inline constexpr double kLastStore = 1000, kLastEpilogue = 1700, kLastElementsPerClock = 24, kClusterLaunch = 300;
inline constexpr double kClusterSum = 400, kClusterSumPerBlock = 270, kClusterSumPerColumn = 18;
inline constexpr double kSecondLaunch = 5500, kPerSplit = 400, kPassesOverEachSplit = 1.25;

}  // namespace cost

/// What a line of an operand costs the L2 cache, as a multiple of an aligned one.
inline double straddling(const Operand& operand) {
  const auto isAlignedTo = [&](Index bytes) { return operand.pitch * Index{sizeof(half)} % bytes == 0; };
  if (isAlignedTo(kLineBytes)) return 1;
  if (isAlignedTo(kLineBytes / 2)) return cost::kAlignedTo64Bytes;
  return isAlignedTo(kLineBytes / 4) ? cost::kAlignedTo32Bytes : cost::kAlignedTo16Bytes;
}

/// How many clusters lie below each other.
inline Index clustersDown(const Problem& problem, const Tiling& tiling) {
  return divideUp(problem.a.width, Index{tiling.tileRows} * tiling.clusterM);
}

struct CostModel {
  const Problem& problem;
  /// Whether the product is not rounded to half, and whether no expression follows it.
  bool floatProduct, bare;
  const Capacity& capacity;

  double clocks(const Tiling& tiling) const { return tilesClocks(tiling) + endingClocks(tiling); }

 private:
  bool storesTiles(const Tiling& tiling) const { return bare && suitsTmaStore(tiling, floatProduct); }

  /// What one thread block finishes of a tile.
  double elementsOf(const Tiling& tiling, int width) const {
    return lesser<double>(problem.a.width, tiling.tileRows) * lesser<double>(problem.b.width, width) / tiling.clusterK;
  }

  /// All the tiles of the busiest cluster.
  double tilesClocks(const Tiling& tiling) const {
    constexpr Index kMiB = 1 << 20;
    const int cluster = tiling.clusterM * tiling.clusterK;
    const Index clusters = capacity.clusters[cluster], down = clustersDown(problem, tiling), columns = problem.b.width;
    const Index wide = down * divideUp(tiling.tailColumns > 0 ? tiling.tailStart : columns, tiling.tileColumns) *
                       problem.batches * tiling.splits;
    const Index narrow = tiling.tailColumns > 0 ? down * divideUp(columns - tiling.tailStart, tiling.tailColumns) : 0;
    const double busy = lesser<double>(wide + narrow, clusters) * cluster;
    const Index l2MiB = greater<Index>(capacity.l2Bytes / kMiB, 1);
    const double l2BytesPerClock = cost::kL2BytesPerClockAndMiB * l2MiB / busy;
    const double wideClocks = tileClocks(tiling, tiling.tileColumns, l2BytesPerClock);
    const double total = divideUp(wide, clusters) * wideClocks;
    if (narrow == 0) return total;

    // Units are dealt in turns, so the clusters that had a wide one less are the first to get a narrow one.
    const double narrowClocks = tileClocks(tiling, tiling.tailColumns, l2BytesPerClock);
    const Index spare = roundUp(wide, clusters) - wide;
    return greater(total + divideUp(narrow - spare, clusters) * narrowClocks,
                   total - wideClocks + divideUp(narrow, clusters) * narrowClocks);
  }

  /// What follows the last wgmma.
  double endingClocks(const Tiling& tiling) const {
    double total = (storesTiles(tiling) ? cost::kLastStore : cost::kLastEpilogue) +
                   elementsOf(tiling, tiling.tileColumns) / cost::kLastElementsPerClock +
                   (tiling.clusterM * tiling.clusterK > 1 ? cost::kClusterLaunch : 0);
    if (tiling.clusterK > 1) {
      total += cost::kClusterSum + cost::kClusterSumPerBlock * tiling.clusterK +
               cost::kClusterSumPerColumn * lesser<double>(problem.b.width, tiling.tileColumns);
    }
    if (tiling.splits > 1) {
      const double resultBytes = double{sizeof(float)} * problem.a.width * problem.b.width * problem.batches;
      const double pass = resultBytes / (kMemoryBytesPerClock * capacity.clusters[1]);
      total += cost::kSecondLaunch + tiling.splits * (cost::kPerSplit + cost::kPassesOverEachSplit * pass);
    }
    return total;
  }

  double tileClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double height = static_cast<double>(tiling.tileRows) / kTileRows;
    const double multiplying = multiplyingClocks(tiling, width, height),
                 loading = loadingClocks(tiling, width, l2BytesPerClock);
    const double block = greater(greater(multiplying, loading),
                                 cost::kShareOfMultiplying * multiplying + cost::kShareOfLoading * loading);
    const SharedPlan shared = planShared(problem, tiling, floatProduct, storesTiles(tiling), 0, capacity);
    // The copies that are under way should last as long as memory takes to answer.
    const double exposed =
        shared.stages >= kEnoughStages ? 0 : greater(1 - (kLeastStages - 1) * block / cost::kMemoryLatency, 0.0);
    const double mainLoop = divideUp(problem.blocks(), tiling.clusterK * tiling.splits) * block *
                            (1 + cost::kShareOfExposedLatency * exposed);
    const double borrowing = shared.borrowedColumns > 0 && !storesTiles(tiling) ? cost::kEpilogueInBorrowedStage : 0;
    return greater(mainLoop + cost::kTileSetUp + cost::kStagingPerColumn * width * height + borrowing,
                   cost::kFinishingSetUp + elementsOf(tiling, width) / cost::kFinishedElementsPerClock);
  }

  /// For one block of depth. `height` is the tile's, as a share of a full one.
  double multiplyingClocks(const Tiling& tiling, int width, double height) const {
    const double crowding = bare ? 0 : (kWidest - width) * lesser(cost::kCrowdedBlocks / problem.blocks(), 1.0);
    const double overhead = tiling.clusterM > 1 ? cost::kBlockOverheadWithMulticast : cost::kBlockOverhead;
    return greater(cost::kBlockPerColumn * width * height + overhead,
                   cost::kProducerLoop + cost::kProducerLoopPerHeight * height) +
           crowding;
  }

  /// For one block of depth.
  double loadingClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double aLines = lesser<double>(problem.a.width, tiling.tileRows) * straddling(problem.a);
    const double bLines =
        lesser<double>(problem.b.width, linesOfB(width, problem.b.depthMajor)) * straddling(problem.b);
    const auto rarity = [](Index readers) { return 1 + cost::kFirstReadShare / greater<double>(readers, 2); };
    const double requested = aLines * rarity(divideUp(problem.b.width, width)) +
                             bLines * rarity(clustersDown(problem, tiling)) / tiling.clusterM;
    return greater(requested / l2BytesPerClock, (aLines + bLines) / cost::kReceivedBytesPerClock) * kLineBytes;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_COSTS_H
