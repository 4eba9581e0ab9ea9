// SPDX-License-Identifier: MPL-2.0
// How the Hopper engine divides its shared memory.

#ifndef HALF_GPU_CUDA_HOPPER_SHARED_PLAN_H
#define HALF_GPU_CUDA_HOPPER_SHARED_PLAN_H

#include "Geometry.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

inline constexpr int kMaxStages = 10;

/// Four stages ride out the latency of memory, and three nearly do.
inline constexpr int kEnoughStages = 4, kLeastStages = 3;

/// With fewer blocks of depth than this, storing a tile takes longer than multiplying it.
inline constexpr int kShallowBlocks = 8;

inline constexpr int kMbarrierBytes = 8;

/// The lines that B takes in a stage, where it follows A.
HALF_FUNC int linesOfB(int tileColumns, bool depthMajor) {
  return depthMajor ? tileColumns : (tileColumns + kPanelLines - 1) / kPanelLines * kPanelLines;
}

/// Shared memory holds the stages, the finished tile, the barriers, the place of the tile in the result, and any table.
struct SharedPlan {
  static constexpr int kBarrierBytes = 2 * kMaxStages * kMbarrierBytes,
                       kEndBytes = kBarrierBytes + sizeof(Schedule::Work);
  int stages, aBytes, stageBytes, tileOffset, barrierOffset, tableBytes;
  /// If not 0, there is room for two tiles, this far apart, which TMA stores in turns.
  int secondTile;
  /// Whether the tile is staged as floats, or already rounded.
  bool floats;
  /// A wide tile would leave room for too few stages. So many of its first columns then lie in the stage that was
  /// multiplied last, which is released once they are finished.
  int borrowedColumns;
  /// Whether every tile has the same B and the ring a whole number of tiles, so that B is copied into each stage once.
  bool keepsB;

  HALF_FUNC int bytesOf(int columns) const { return staging::bytes(columns, floats ? sizeof(float) : sizeof(half)); }
  HALF_FUNC int tableOffset() const { return barrierOffset + kEndBytes; }
  HALF_FUNC int totalBytes() const { return tableOffset() + tableBytes; }
  HALF_KERNEL_FUNC char* table() const { return launchSharedMemory() + tableOffset(); }
  HALF_KERNEL_FUNC Schedule::Work& work() const {
    return *reinterpret_cast<Schedule::Work*>(launchSharedMemory() + barrierOffset + kBarrierBytes);
  }
};

inline bool stagesFloats(const Tiling& tiling, bool floatProduct) {
  return floatProduct || tiling.clusterK > 1 || tiling.splits > 1;
}

inline SharedPlan planShared(const Problem& problem, const Tiling& tiling, bool floatProduct, bool storesTiles,
                             int tableBytes, const Capacity& capacity) {
  SharedPlan plan = {};
  plan.tableBytes = tableBytes;
  plan.floats = stagesFloats(tiling, floatProduct);
  plan.aBytes = (tiling.tileRows <= kLowRows ? 1 : 2) * kPanelBytes;
  plan.stageBytes = plan.aBytes + linesOfB(tiling.tileColumns, problem.b.depthMajor) * kLineBytes;
  const int room = capacity.sharedBytes - SharedPlan::kEndBytes - tableBytes, columns = tiling.tileColumns;
  const Index blocks = problem.blocks();
  // Borrowing for the last of enough stages pays only with TMA, which empties the stage quickly.
  const int leastStages = storesTiles && blocks >= kShallowBlocks ? kEnoughStages : kLeastStages;
  const int lacking = greater(leastStages * plan.stageBytes + plan.bytesOf(columns) - room, 0);
  plan.borrowedColumns = static_cast<int>(roundUp(divideUp(lacking, plan.bytesOf(1)), kColumnGroup));
  int tileBytes = plan.bytesOf(columns - plan.borrowedColumns);
  if (storesTiles && blocks < kShallowBlocks && kEnoughStages * plan.stageBytes + 2 * tileBytes <= room) {
    plan.secondTile = tileBytes;
    tileBytes *= 2;
  }
  plan.stages = lesser((room - tileBytes) / plan.stageBytes, kMaxStages);
  plan.keepsB = problem.b.width <= tiling.tileColumns && problem.b.outerCount == 0 && problem.windows == nullptr &&
                plan.borrowedColumns == 0 && tiling.clusterK * tiling.splits == 1 &&
                plan.stages / blocks * blocks >= kEnoughStages;
  if (plan.keepsB) plan.stages = static_cast<int>(plan.stages / blocks * blocks);
  plan.tileOffset = plan.stages * plan.stageBytes;
  plan.barrierOffset = plan.tileOffset + tileBytes;
  return plan;
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_SHARED_PLAN_H
