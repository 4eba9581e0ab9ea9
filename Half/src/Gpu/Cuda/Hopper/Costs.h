// SPDX-License-Identifier: MPL-2.0
// Estimates the clocks that the Hopper engine takes with a tiling.

#ifndef HALF_GPU_CUDA_HOPPER_COSTS_H
#define HALF_GPU_CUDA_HOPPER_COSTS_H

#include "SharedPlan.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Multiply-adds a clock on one multiprocessor.
inline constexpr double kThroughput = 2048;

/// The clocks in which the tensor cores multiply one column of a full tile by one block of depth.
inline constexpr auto kColumnClocks = static_cast<Index>(kTileRows * kBlockDepth / kThroughput);

/// In clocks, unless a name says otherwise. Fitted on an H200; `scripts/bench tilings` fits those of a bare product
/// anew.
struct Costs {
  // A block of depth. The tensor cores set its pace, or for a narrow tile the producer's loop.
  double blockPerColumn = kColumnClocks;
  /// Multicast saves a little power.
  double blockOverhead = 16, blockOverheadWithMulticast = 12;
  double producerLoop = 150, producerLoopPerHeight = 90;
  /// A narrow tile leaves an expression less of shared memory's bandwidth, during so many blocks.
  double crowdedBlocks = 16;

  // Its operands.
  /// What one multiprocessor can take from the L2 cache, whether or not others get the same.
  double receivedBytesPerClock = 95;
  /// What the L2 cache delivers for each MiB of its size, which grows with its number of slices.
  double l2BytesPerClockAndMiB = 125;
  /// The further share of a line's cost that all the tiles which read it bear together.
  double firstReadShare = 1.2;
  /// A line's cost as a multiple, if it is aligned only to half a line of the L2 cache, to a sector, or to less.
  double alignedTo64Bytes = 1.1, alignedTo32Bytes = 1.2, alignedTo16Bytes = 1.33;
  /// A cache that is nearly saturated is already late now and then; these shares of both times then add up.
  double shareOfMultiplying = 0.85, shareOfLoading = 0.18;
  /// With too few stages, a block is slower by this share of the latency that they do not cover.
  double memoryLatency = 2100, shareOfExposedLatency = 0.35;

  // A tile.
  double tileSetUp = 300, stagingPerColumn = 2, epilogueInBorrowedStage = 2000;
  /// The finishers limit a shallow tile.
  double finishingSetUp = 600, finishedElementsPerClock = 12;

  // A launch. The last tile's epilogue overlaps nothing.
  double lastStore = 1000, lastEpilogue = 1700, lastElementsPerClock = 24, clusterLaunch = 300;
  double clusterSum = 400, clusterSumPerBlock = 270, clusterSumPerColumn = 18;
  double secondLaunch = 5500, perSplit = 400, passesOverEachSplit = 1.25;
};
inline constexpr Costs kCosts = {};

/// The clocks that the finishers take for a column beside wgmma, which decide how much the consumers help them.
struct FinishingCosts {
  /// Where the epilogue can step, and where it cannot.
  int stepping = 22, indexing = 60;
  int perInstruction = 3, floatProduct = 15;
  /// For each tile with which the consumers help.
  int helping = 1000;
};
inline constexpr FinishingCosts kFinishingCosts = {};

/// What a line of an operand costs the L2 cache, as a multiple of an aligned one.
inline double straddling(const Operand& operand, const Costs& cost = kCosts) {
  const auto isAlignedTo = [&](Index bytes) { return operand.pitch * Index{sizeof(half)} % bytes == 0; };
  if (isAlignedTo(kLineBytes)) return 1;
  if (isAlignedTo(kLineBytes / 2)) return cost.alignedTo64Bytes;
  return isAlignedTo(kLineBytes / 4) ? cost.alignedTo32Bytes : cost.alignedTo16Bytes;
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
  const Costs& cost;

  double clocks(const Tiling& tiling) const { return tilesClocks(tiling) + endingClocks(tiling); }

 private:
  bool storesTiles(const Tiling& tiling) const { return bare && !stagesFloats(tiling, floatProduct); }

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
    const double l2BytesPerClock = cost.l2BytesPerClockAndMiB * l2MiB / busy;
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
    double total = (storesTiles(tiling) ? cost.lastStore : cost.lastEpilogue) +
                   elementsOf(tiling, tiling.tileColumns) / cost.lastElementsPerClock +
                   (tiling.clusterM * tiling.clusterK > 1 ? cost.clusterLaunch : 0);
    if (tiling.clusterK > 1) {
      total += cost.clusterSum + cost.clusterSumPerBlock * tiling.clusterK +
               cost.clusterSumPerColumn * lesser<double>(problem.b.width, tiling.tileColumns);
    }
    if (tiling.splits > 1) {
      const double resultBytes = double{sizeof(float)} * problem.a.width * problem.b.width * problem.batches;
      const double pass = resultBytes / (kMemoryBytesPerClock * capacity.clusters[1]);
      total += cost.secondLaunch + tiling.splits * (cost.perSplit + cost.passesOverEachSplit * pass);
    }
    return total;
  }

  double tileClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double height = static_cast<double>(tiling.tileRows) / kTileRows;
    const double multiplying = multiplyingClocks(tiling, width, height),
                 loading = loadingClocks(tiling, width, l2BytesPerClock);
    const double block =
        greater(greater(multiplying, loading), cost.shareOfMultiplying * multiplying + cost.shareOfLoading * loading);
    const SharedPlan shared = planShared(problem, tiling, floatProduct, storesTiles(tiling), 0, capacity);
    // The copies that are under way should last as long as memory takes to answer.
    const double exposed =
        shared.stages >= kEnoughStages ? 0 : greater(1 - (kLeastStages - 1) * block / cost.memoryLatency, 0.0);
    const double mainLoop = divideUp(problem.blocks(), tiling.clusterK * tiling.splits) * block *
                            (1 + cost.shareOfExposedLatency * exposed);
    const double borrowing = shared.borrowedColumns > 0 && !storesTiles(tiling) ? cost.epilogueInBorrowedStage : 0;
    return greater(mainLoop + cost.tileSetUp + cost.stagingPerColumn * width * height + borrowing,
                   cost.finishingSetUp + elementsOf(tiling, width) / cost.finishedElementsPerClock);
  }

  /// For one block of depth. `height` is the tile's, as a share of a full one.
  double multiplyingClocks(const Tiling& tiling, int width, double height) const {
    const double crowding = bare ? 0 : (kWidest - width) * lesser(cost.crowdedBlocks / problem.blocks(), 1.0);
    const double overhead = tiling.clusterM > 1 ? cost.blockOverheadWithMulticast : cost.blockOverhead;
    return greater(cost.blockPerColumn * width * height + overhead,
                   cost.producerLoop + cost.producerLoopPerHeight * height) +
           crowding;
  }

  /// For one block of depth.
  double loadingClocks(const Tiling& tiling, int width, double l2BytesPerClock) const {
    const double aLines = lesser<double>(problem.a.width, tiling.tileRows) * straddling(problem.a, cost);
    const double bLines =
        lesser<double>(problem.b.width, linesOfB(width, problem.b.depthMajor)) * straddling(problem.b, cost);
    const auto rarity = [&](Index readers) { return 1 + cost.firstReadShare / greater<double>(readers, 2); };
    const double requested = aLines * rarity(divideUp(problem.b.width, width)) +
                             bLines * rarity(clustersDown(problem, tiling)) / tiling.clusterM;
    return greater(requested / l2BytesPerClock, (aLines + bLines) / cost.receivedBytesPerClock) * kLineBytes;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_COSTS_H
