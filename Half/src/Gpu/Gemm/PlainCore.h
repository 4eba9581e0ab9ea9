// SPDX-License-Identifier: MPL-2.0
// The blocked engine's core for an NVIDIA GPU without matrix instructions: float multiply-adds.

#ifndef HALF_GPU_GEMM_PLAIN_CORE_H
#define HALF_GPU_GEMM_PLAIN_CORE_H

#include "Blocked.h"

namespace Half::HALF_ISA::internal::gpu::blocked {

HALF_KERNEL_FUNC half elementAt(const char* operand, bool depthMajor, int row, int k) {
  const int line = depthMajor ? row : (row & kPanelLines) + k, position = depthMajor ? k : row & (kPanelLines - 1);
  return reinterpret_cast<const half*>(operand + packOffset(line, position / kPackSize))[position % kPackSize];
}

/// A thread has every sixteenth row and every eighth column of the tile.
class PlainCore : public CopyThroughRegisters {
 public:
  /// Maxwell and Pascal give a block 48 KiB of shared memory, less than a tile of floats.
  static constexpr int kThreads = 128, kStagedColumns = kTileColumns / 2;
  static constexpr bool kLoadsAhead = false, kHasSteadyLoop = false, kIsLastResort = false;

  HALF_KERNEL_FUNC PlainCore(bool aDepthMajor, bool bDepthMajor, int rows, int columns)
      : aDepthMajor_(aDepthMajor), bDepthMajor_(bDepthMajor), idle_(firstRow() >= rows || firstColumn() >= columns) {}

  HALF_KERNEL_FUNC void prepare(const char*, const char*) {}
  HALF_KERNEL_FUNC void complete() {}

  HALF_KERNEL_FUNC void multiply(const char* a, const char* b) {
    if (idle_) return;
    HALF_NO_UNROLL
    for (int k = 0; k < kBlockDepth; ++k) {
      Array<float, kRows> left;
      HALF_UNROLL
      for (int i = 0; i < kRows; ++i) left[i] = elementAt(a, aDepthMajor_, firstRow() + i * kRowStep, k);
      HALF_UNROLL
      for (int j = 0; j < kColumns; ++j) {
        const float right = elementAt(b, bDepthMajor_, firstColumn() + j * kColumnStep, k);
        HALF_UNROLL
        for (int i = 0; i < kRows; ++i) sums_[j][i] += left[i] * right;
      }
    }
  }

  HALF_KERNEL_FUNC void stage(char* tile, int first) const {
    HALF_UNROLL
    for (int j = 0; j < kColumns; ++j) {
      if (j * kColumnStep / kStagedColumns != first / kStagedColumns) continue;
      HALF_UNROLL
      for (int i = 0; i < kRows; ++i) {
        const int offset = staging::floatOffset(firstRow() + i * kRowStep, firstColumn() + j * kColumnStep);
        *reinterpret_cast<float*>(tile + offset) = sums_[j][i];
      }
    }
  }

 protected:
  static constexpr int kRowStep = 16, kColumnStep = kThreads / kRowStep;
  static constexpr int kRows = kTileRows / kRowStep, kColumns = kTileColumns / kColumnStep;

  static HALF_KERNEL_FUNC int firstRow() { return threadIndex() % kRowStep; }
  static HALF_KERNEL_FUNC int firstColumn() { return threadIndex() / kRowStep; }

  bool aDepthMajor_, bDepthMajor_, idle_;
  float sums_[kColumns][kRows] = {};
};

/// Multiply-adds a clock on a multiprocessor.
inline constexpr double kPlainThroughput = 32;

}  // namespace Half::HALF_ISA::internal::gpu::blocked

#endif  // HALF_GPU_GEMM_PLAIN_CORE_H
