// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's shared memory: a ring of stages for the operands, and the finished tile.

#ifndef HALF_GPU_CUDA_HOPPER_RING_H
#define HALF_GPU_CUDA_HOPPER_RING_H

#include "../MmaCore.h"
#include "Instructions.h"
#include "TanhTable.h"

namespace Half::internal::gpu::hopper {

inline constexpr int kMaxStages = 10;

/// An operand's stage is made of panels, each 64 lines of 128 bytes, laid out as the blocked engine's are.
inline constexpr int kLineBytes = blocked::kLineBytes, kPanelBytes = 64 * kLineBytes, kABytes = 2 * kPanelBytes;

/// A finished tile is staged in groups of this many columns.
inline constexpr int kColumnGroup = staging::kBoxColumns;

/// The operands of one block of depth.
HALF_FUNC int stageBytesOf(int tileColumns, bool bDepthMajor) {
  return kABytes + (bDepthMajor ? tileColumns : (tileColumns + 63) / 64 * 64) * kLineBytes;
}

/// Shared memory holds the stages, the finished tile, the barriers, the place of the tile in the result, and any table.
struct SharedPlan {
  static constexpr int kBarrierBytes = 2 * kMaxStages * Barrier::kBytes,
                       kEndBytes = kBarrierBytes + sizeof(Schedule::Work);
  int stages, stageBytes, tileBytes, tableBytes;
  /// If not 0, there is room for two tiles, this far apart, which the copy engine stores in turns.
  int secondTile;
  /// Whether the tile is staged as floats, or already rounded.
  bool floats;
  /// A wide tile would leave room for too few stages. So many of its first columns then lie in the stage that was
  /// multiplied last, which is released once they are finished.
  int borrowedColumns;
  /// Whether every tile has the same B and the ring a whole number of tiles, so that B is copied in the first lap only.
  bool keepsB;

  HALF_FUNC int bytesOf(int columns) const { return staging::bytes(columns, floats ? sizeof(float) : sizeof(half)); }
  HALF_FUNC int tileOffset() const { return stages * stageBytes; }
  HALF_FUNC int barrierOffset() const { return tileOffset() + tileBytes; }
  HALF_FUNC int tableOffset() const { return barrierOffset() + kEndBytes; }
  HALF_FUNC int totalBytes() const { return tableOffset() + tableBytes; }
  HALF_KERNEL_FUNC TanhTable table() const { return TanhTable(launchSharedMemory() + tableOffset()); }
  HALF_KERNEL_FUNC Schedule::Work& work() const {
    return *reinterpret_cast<Schedule::Work*>(launchSharedMemory() + barrierOffset() + kBarrierBytes);
  }
};

/// One role's position in the ring of stages.
class Ring {
 public:
  /// For a whole warp. The shuffle keeps the compiler from working out the address anew at each use.
  HALF_KERNEL_FUNC explicit Ring(const SharedPlan& plan)
      : plan_(plan), base_(wordOfLane(sharedAddress(launchSharedMemory()), 0)) {}

  HALF_KERNEL_FUNC std::uint32_t operands() const { return base_ + stage_ * plan_.stageBytes; }
  HALF_KERNEL_FUNC Barrier filled() const { return barrier(stage_); }
  HALF_KERNEL_FUNC Barrier emptied() const { return barrier(kMaxStages + stage_); }
  HALF_KERNEL_FUNC Barrier previousEmptied() const { return barrier(kMaxStages + previous()); }
  HALF_KERNEL_FUNC int lap() const { return lap_; }

  HALF_KERNEL_FUNC void advance() {
    if (++stage_ == plan_.stages) stage_ = 0, lap_ ^= 1;
  }

  HALF_KERNEL_FUNC void nextTile() { tile_ ^= plan_.secondTile; }

  /// For a role that waits at no stage, and so needs no lap.
  HALF_KERNEL_FUNC void skip(int stages) { stage_ = (stage_ + stages) % plan_.stages; }

  /// Where the finished tile would start if all of it lay beside this column.
  HALF_KERNEL_FUNC char* tileFor(int column) const {
    const int borrowed = plan_.borrowedColumns;
    return launchSharedMemory() +
           (column < borrowed ? previous() * plan_.stageBytes : plan_.tileOffset() + tile_ - plan_.bytesOf(borrowed));
  }

 private:
  HALF_KERNEL_FUNC int previous() const { return (stage_ == 0 ? plan_.stages : stage_) - 1; }

  HALF_KERNEL_FUNC Barrier barrier(int number) const {
    return {base_ + plan_.barrierOffset() + number * Barrier::kBytes};
  }

  const SharedPlan& plan_;
  std::uint32_t base_;
  int stage_ = 0, lap_ = 0, tile_ = 0;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_RING_H
