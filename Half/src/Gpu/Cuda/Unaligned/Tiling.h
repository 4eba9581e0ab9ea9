// SPDX-License-Identifier: MPL-2.0
// The sizes of the unaligned engine's tiles, and the choice between them by an estimate of their clocks.

#ifndef HALF_GPU_CUDA_UNALIGNED_TILING_H
#define HALF_GPU_CUDA_UNALIGNED_TILING_H

#include "../Hopper/Geometry.h"

#include <cmath>
#include <optional>

namespace Half::HALF_ISA::internal::gpu::unaligned {

/// A warp has a square of this side, and a tile is a square of warps. A stage is as deep as the tile is wide.
inline constexpr int kWarpSide = 32, kWidest = 128, kStages = 2;

HALF_FUNC constexpr int threadsOf(int side) { return side / kWarpSide * side / kWarpSide * kWarpThreads; }

/// In clocks. Fitted on an H100.
struct TileCosts {
  int side;
  /// The blocks that a multiprocessor holds.
  int resident;
  /// What a stage and the rest of a tile wait for, which blocks side by side do together.
  double stageLatency, tileLatency;
  /// What they take of a multiprocessor, if the tile is full.
  double stageWork, tileWork;
};
inline constexpr TileCosts kTileCosts[] = {{64, 4, 1460, 3180, 480, 910}, {kWidest, 1, 1990, 2800, 2850, 7250}};

/// A cluster stays within a group of multiprocessors, so those of more than two blocks can use only this share.
inline constexpr double kReachOfClusters = 0.91;

struct Estimate {
  Tiling tiling;
  double clocks;
};

/// Only the problem's extents matter. Empty if the engine cannot take it.
HALF_LAZY HALF_NOINLINE inline std::optional<Estimate> bestTiling(const Problem& problem, int multiprocessors,
                                                                  int mostPeers) {
  constexpr Index kMostTiles = (Index{1} << 31) / hopper::kLargestCluster;
  std::optional<Estimate> best;
  const Index blocks = problem.blocks();
  for (const TileCosts& cost : kTileCosts) {
    const Index tiles = divideUp(problem.a.width, cost.side) * divideUp(problem.b.width, cost.side) * problem.batches;
    if (problem.terms > 1 || tiles >= kMostTiles) break;
    const auto fillOf = [&](Index width) { return static_cast<double>(width) / roundUp(width, cost.side); };
    const double fill = (fillOf(problem.a.width) + fillOf(problem.b.width)) / 2;
    // Clusters of other sizes are spread unevenly over the GPU.
    for (int peers = 1; peers <= lesser<Index>(blocks, mostPeers); peers *= 2) {
      if (divideUp(blocks, peers) > kMaxBlocksPerSum) continue;
      const double stages = lesser<double>(divideUp(blocks, peers) * kBlockDepth, problem.depth) / cost.side;
      const auto reached = static_cast<Index>(std::ceil(multiprocessors * (peers > 2 ? kReachOfClusters : 1)));
      const Index each = divideUp(tiles * peers, reached), waves = divideUp(each, cost.resident);
      const double clocks = waves * (stages * cost.stageLatency + cost.tileLatency) +
                            each * fill * (stages * cost.stageWork + cost.tileWork);
      if (!best || clocks < best->clocks) best = Estimate{{cost.side, 1, peers, 1, 0, 0, cost.side}, clocks};
    }
  }
  return best;
}

/// In the planner's terms, in which repacking seems quicker than it is.
HALF_LAZY inline std::optional<double> clocksOf(const Problem& problem, int multiprocessors) {
  // The host's time to plan and queue it, and how much slower the short lines of a batch are copied.
  constexpr double kHostClocks = 20000, kShortLineFactor = 1.35;
  const std::optional<Estimate> best = bestTiling(problem, multiprocessors, hopper::kLargestCluster);
  if (!best) return {};
  return best->clocks / (problem.batches > 1 ? kShortLineFactor : 1) - kHostClocks;
}

}  // namespace Half::HALF_ISA::internal::gpu::unaligned

#endif  // HALF_GPU_CUDA_UNALIGNED_TILING_H
