// SPDX-License-Identifier: MPL-2.0
// Reads the operands of mma.sync from matrices in shared memory whose lines are padded instead of swizzled.

#ifndef HALF_GPU_CUDA_PADDED_READER_H
#define HALF_GPU_CUDA_PADDED_READER_H

#include "../Gemm/Held.h"
#include "MmaCore.h"

namespace Half::HALF_ISA::internal::gpu {

/// Clears the steps of a fragment that lie beyond the depth, where shared memory may hold anything.
struct DepthMask {
  /// Of each 8 steps a lane has two adjacent ones.
  std::uint32_t low = ~0U, high = ~0U;

  static HALF_KERNEL_FUNC DepthMask first(int steps) {
    const auto maskOf = [](int halves) { return halves >= 2 ? ~0U : halves == 1 ? 0xFFFFU : 0; };
    const int left = steps - (threadIndex() & 3) * 2;
    return {maskOf(left), maskOf(left - 8)};
  }
};

/// A fragment is four 8 x 8 matrices. A's go down the `RowsFirst`, and B's along the depth.
template <bool RowsFirst>
class PaddedReader {
 public:
  HALF_KERNEL_FUNC PaddedReader(const Held& layout, const half* held) : layout_(layout) {
    const int lane = threadIndex() & (kWarpThreads - 1), fast = lane & 8, slow = lane / 16 * 8;
    const int corner = layout.at(0, RowsFirst ? fast : slow, RowsFirst ? slow : fast);
    origin_ = sharedAddress(held) + (corner + lane % 8 * greater(layout.sideStep, layout.depthStep)) * kBytes;
  }

  /// Walks along the depth from one line of a matrix.
  template <bool DepthMajor>
  struct Walker {
    std::uint32_t address;
    int sideBytes, depthBytes;

    /// Reads the i-th fragment from that line on.
    HALF_KERNEL_FUNC void read(std::uint32_t (&fragment)[4], int i, const DepthMask& mask) const {
      blocked::loadMatrices<!DepthMajor>(fragment, address + i * (DepthMajor ? sideBytes : kFragmentSide * kBytes));
      HALF_UNROLL
      for (int j = 0; j < 4; ++j) fragment[j] &= (RowsFirst ? j / 2 : j % 2) == 0 ? mask.low : mask.high;
    }

    HALF_KERNEL_FUNC void advance() { address += DepthMajor ? kFragmentSide * kBytes : depthBytes; }
  };

  /// Calls `use` with a `Walker`. Its layout is a constant, because a read that is predicated off would still wait for
  /// the one that is not.
  template <class Use>
  HALF_KERNEL_FUNC void walk(int matrix, int line, const Use& use) const {
    const std::uint32_t address = origin_ + (matrix * layout_.matrixStep + line * layout_.sideStep) * kBytes;
    const int sideBytes = layout_.sideStep * kFragmentSide * kBytes,
              depthBytes = layout_.depthStep * kFragmentSide * kBytes;
    if (layout_.depthStep == 1) {
      use(Walker<true>{address, sideBytes, depthBytes});
    } else {
      use(Walker<false>{address, sideBytes, depthBytes});
    }
  }

 private:
  static constexpr int kBytes = sizeof(half);

  const Held& layout_;
  std::uint32_t origin_;
};

/// Calls `step(a, b, mask)` for each fragment of a depth that is not 0, with walkers from a row and a column of a
/// matrix.
template <class Step>
HALF_KERNEL_FUNC void walkDepth(const PaddedReader<true>& a, const PaddedReader<false>& b, int matrix, int row,
                                int column, int depth, const Step& step) {
  a.walk(matrix, row, [&](auto left) {
    b.walk(matrix, column, [&](auto right) {
      HALF_NO_UNROLL
      for (; depth >= kFragmentSide; depth -= kFragmentSide, left.advance(), right.advance())
        step(left, right, DepthMask());
      if (depth > 0) step(left, right, DepthMask::first(depth));
    });
  });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_PADDED_READER_H
