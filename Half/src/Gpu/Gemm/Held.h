// SPDX-License-Identifier: MPL-2.0
// Where an operand's matrices lie in shared memory, for the engines that address it by plain steps.

#ifndef HALF_GPU_GEMM_HELD_H
#define HALF_GPU_GEMM_HELD_H

#include "../Pack.h"

namespace Half::HALF_ISA::internal::gpu {

/// Counted in elements.
struct Held {
  int start, matrixStep, sideStep, depthStep;

  static Held of(int start, int lines, int pitch, bool depthMajor) {
    return {start, lines * pitch, depthMajor ? pitch : 1, depthMajor ? 1 : pitch};
  }

  /// With an odd number of packs in a line, eight lines can be read at one position without a bank conflict.
  static constexpr int pitchOf(Index length) { return static_cast<int>(divideUp(length, kPackSize) | 1) * kPackSize; }

  HALF_KERNEL_FUNC int at(int matrix, int line, int step = 0) const {
    return start + matrix * matrixStep + line * sideStep + step * depthStep;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_HELD_H
