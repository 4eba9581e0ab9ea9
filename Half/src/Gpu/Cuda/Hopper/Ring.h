// SPDX-License-Identifier: MPL-2.0
// A warp's way round the Hopper engine's ring of stages.

#ifndef HALF_GPU_CUDA_HOPPER_RING_H
#define HALF_GPU_CUDA_HOPPER_RING_H

#include "Instructions.h"
#include "SharedPlan.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

static_assert(Barrier::kBytes == kMbarrierBytes);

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
  HALF_KERNEL_FUNC int phase() const { return phase_; }

  HALF_KERNEL_FUNC void advance() {
    operands_ += plan_.stageBytes, filled_ += Barrier::kBytes;
    if (operands_ == base_ + plan_.tileOffset) operands_ = base_, filled_ = firstFilled(), phase_ ^= 1;
  }

  HALF_KERNEL_FUNC void nextTile() { tile_ ^= plan_.secondTile; }

  /// For a role that waits at no stage, and so needs no phase.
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
  int phase_ = 0, tile_ = 0;
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_RING_H
