// SPDX-License-Identifier: MPL-2.0
// Reads the operands of mma.sync from matrices in shared memory whose lines are padded instead of swizzled.

#ifndef HALF_GPU_CUDA_PADDED_READER_H
#define HALF_GPU_CUDA_PADDED_READER_H

#include "../Gemm/Held.h"
#include "MmaCore.h"

namespace Half::HALF_ISA::internal::gpu {

/// A fragment is 16 lines by 16 steps of depth.
inline constexpr int kFragmentSide = 16;

class PaddedReader {
 public:
  /// A fragment is four 8 x 8 matrices. A's go down the rows first, and B's along the depth.
  HALF_KERNEL_FUNC PaddedReader(const Held& layout, const half* held, bool rowsFirst) : layout_(layout) {
    const int lane = threadIndex() % 32, fast = lane / 8 % 2 * 8, slow = lane / 16 * 8;
    const int corner = layout.at(0, rowsFirst ? fast : slow, rowsFirst ? slow : fast);
    origin_ = sharedAddress(held) + (corner + lane % 8 * greater(layout.sideStep, layout.depthStep)) * kBytes;
  }

  /// Of the fragment at this line and the start of the depth.
  HALF_KERNEL_FUNC std::uint32_t addressOf(int matrix, int line) const {
    return origin_ + (matrix * layout_.matrixStep + line * layout_.sideStep) * kBytes;
  }
  /// From one fragment to the next.
  HALF_KERNEL_FUNC int sideBytes() const { return layout_.sideStep * kFragmentSide * kBytes; }
  HALF_KERNEL_FUNC int depthBytes() const { return layout_.depthStep * kFragmentSide * kBytes; }

  HALF_KERNEL_FUNC void read(std::uint32_t (&fragment)[4], std::uint32_t address) const {
    layout_.depthStep == 1 ? blocked::loadMatrices<false>(fragment, address)
                           : blocked::loadMatrices<true>(fragment, address);
  }

 private:
  static constexpr int kBytes = sizeof(half);

  const Held& layout_;
  std::uint32_t origin_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_PADDED_READER_H
