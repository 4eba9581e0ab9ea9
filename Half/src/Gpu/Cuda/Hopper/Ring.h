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
inline constexpr int kLineBytes = blocked::kLineBytes, kPanelBytes = 64 * kLineBytes;

/// A finished tile is staged in groups of this many columns.
inline constexpr int kColumnGroup = staging::kBoxColumns;

/// The lines that B takes in a stage, where it follows A.
HALF_FUNC int linesOfB(int tileColumns, bool depthMajor) {
  return depthMajor ? tileColumns : (tileColumns + 63) / 64 * 64;
}

/// Shared memory holds the stages, the finished tile, the barriers, the place of the tile in the result, and any table.
struct SharedPlan {
  static constexpr int kBarrierBytes = 2 * kMaxStages * Barrier::kBytes,
                       kEndBytes = kBarrierBytes + sizeof(Schedule::Work);
  int stages, aBytes, stageBytes, tileOffset, barrierOffset, tableBytes;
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
  HALF_FUNC int tableOffset() const { return barrierOffset + kEndBytes; }
  HALF_FUNC int totalBytes() const { return tableOffset() + tableBytes; }
  HALF_KERNEL_FUNC TanhTable table() const { return TanhTable(launchSharedMemory() + tableOffset()); }
  HALF_KERNEL_FUNC Schedule::Work& work() const {
    return *reinterpret_cast<Schedule::Work*>(launchSharedMemory() + barrierOffset + kBarrierBytes);
  }
};

/// One role's position in the ring of stages. It holds addresses rather than the stage's number, because with narrow
/// tiles the latency of each instruction between two blocks counts.
class Ring {
 public:
  /// For a whole warp. The shuffle keeps the compiler from working out the address anew at each use.
  HALF_KERNEL_FUNC explicit Ring(const SharedPlan& plan)
      : plan_(plan),
        base_(wordOfLane(sharedAddress(launchSharedMemory()), 0)),
        operands_(base_),
        filled_(firstFilled()) {}

  HALF_KERNEL_FUNC std::uint32_t operands() const { return operands_; }
  HALF_KERNEL_FUNC Barrier filled() const { return {filled_}; }
  HALF_KERNEL_FUNC Barrier emptied() const { return {filled_ + kMaxStages * Barrier::kBytes}; }
  HALF_KERNEL_FUNC Barrier previousEmptied() const {
    return {emptied().address + (operands_ == base_ ? plan_.stages - 1 : -1) * Barrier::kBytes};
  }
  HALF_KERNEL_FUNC int lap() const { return lap_; }

  HALF_KERNEL_FUNC void advance() {
    operands_ += plan_.stageBytes, filled_ += Barrier::kBytes;
    if (operands_ == base_ + plan_.tileOffset) operands_ = base_, filled_ = firstFilled(), lap_ ^= 1;
  }

  HALF_KERNEL_FUNC void nextTile() { tile_ ^= plan_.secondTile; }

  /// For a role that waits at no stage, and so needs no lap.
  HALF_KERNEL_FUNC void skip(int stages) {
    moveTo(((filled_ - firstFilled()) / Barrier::kBytes + stages) % plan_.stages);
  }

  HALF_KERNEL_FUNC void moveTo(std::uint32_t stage) {
    operands_ = base_ + stage * plan_.stageBytes, filled_ = firstFilled() + stage * Barrier::kBytes;
  }

  /// Where the finished tile would start if all of it lay beside this column.
  HALF_KERNEL_FUNC char* tileFor(int column) const {
    const int borrowed = plan_.borrowedColumns;
    const int previous =
        (operands_ == base_ ? plan_.tileOffset : static_cast<int>(operands_ - base_)) - plan_.stageBytes;
    return launchSharedMemory() + (column < borrowed ? previous : plan_.tileOffset + tile_ - plan_.bytesOf(borrowed));
  }

 private:
  HALF_KERNEL_FUNC std::uint32_t firstFilled() const { return base_ + plan_.barrierOffset; }

  const SharedPlan& plan_;
  std::uint32_t base_, operands_, filled_;
  int lap_ = 0, tile_ = 0;
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_RING_H
