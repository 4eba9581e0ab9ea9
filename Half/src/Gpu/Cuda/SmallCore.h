// SPDX-License-Identifier: MPL-2.0
// The core of small products on NVIDIA's tensor cores.

#ifndef HALF_GPU_CUDA_SMALL_CORE_H
#define HALF_GPU_CUDA_SMALL_CORE_H

#include "../Gemm/Small/Group.h"
#include "PaddedReader.h"

namespace Half::HALF_ISA::internal::gpu {

/// A tile is two fragments of rows by one of columns. What a fragment has beyond a matrix's side only reaches results
/// that are dropped, and what it has beyond the depth is cleared in registers.
struct SmallCore {
#if __CUDA_ARCH__ >= 750
  static constexpr bool kExists = true;
#else
  static constexpr bool kExists = false;
#endif
  static constexpr int kSide = kFragmentSide, kDown = 2, kRows = kDown * kSide, kColumns = kSide;
  static_assert(kSide <= small::MatrixUnit::kOvershoot);

  static small::MatrixUnit unitOf(const DeviceProperties& device) {
    constexpr int kPerJob = 140, kPerStep = 20;
    if (device.major * 10 + device.minor < 75) return {};
    return {kRows, kColumns, kSide, kPerJob, kPerStep};
  }

  template <class Product>
  static HALF_KERNEL_FUNC void multiply(const small::Group& group, int matrices, const half* held, Product* results) {
    const int lane = threadIndex() % 32;
    const PaddedReader a(group.a, held, true), b(group.b, held, false);
    // Of each 8 steps of depth a lane has two adjacent ones.
    const int pair = lane % 4 * 2, lastSteps = (group.depth - 1) % kSide + 1;
    const std::uint32_t keptLow = maskOf(lastSteps - pair), keptHigh = maskOf(lastSteps - pair - 8);
    HALF_NO_UNROLL
    for (int number = threadIndex() / 32; number < group.jobsOf(matrices); number += kBlockThreads / 32) {
      const small::Group::Job job = group.job<SmallCore>(number);
      const bool tall = job.row + kSide < group.rows;
      std::uint32_t left = a.addressOf(job.matrix, job.row), right = b.addressOf(job.matrix, job.column);
      float sums[kDown][8] = {};
      const auto step = [&](std::uint32_t low, std::uint32_t high) {
        std::uint32_t x[4], y[4];
        b.read(y, right);
        y[0] &= low, y[1] &= high, y[2] &= low, y[3] &= high;
        HALF_UNROLL
        for (int i = 0; i < kDown; ++i) {
          if (i > 0 && !tall) break;
          a.read(x, left + i * a.sideBytes());
          x[0] &= low, x[1] &= low, x[2] &= high, x[3] &= high;
          blocked::mma(sums[i], x, y), blocked::mma(sums[i] + 4, x, y + 2);
        }
      };
      HALF_NO_UNROLL
      for (int depth = group.depth; depth > kSide; depth -= kSide, left += a.depthBytes(), right += b.depthBytes())
        step(~0U, ~0U);
      step(keptLow, keptHigh);

      const int rows = group.rows - job.row - lane / 4, columns = group.columns - job.column - pair;
      Product* const to = results + group.resultAt(job) + pair * group.rows + lane / 4;
      HALF_UNROLL
      for (int i = 0; i < kDown; ++i) {
        if (i > 0 && !tall) break;
        HALF_UNROLL
        for (int j = 0; j < 8; ++j) {
          const int row = i * kSide + j / 2 % 2 * 8, column = j / 4 * 8 + j % 2;
          if (row < rows && column < columns) to[column * group.rows + row] = static_cast<Product>(sums[i][j]);
        }
      }
    }
  }

 private:
  /// Keeps so many of a word's two halves.
  static HALF_KERNEL_FUNC std::uint32_t maskOf(int halves) { return halves >= 2 ? ~0U : halves == 1 ? 0xFFFFU : 0; }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_SMALL_CORE_H
