// SPDX-License-Identifier: MPL-2.0
// The core of small products on NVIDIA's tensor cores.

#ifndef HALF_GPU_CUDA_SMALL_CORE_H
#define HALF_GPU_CUDA_SMALL_CORE_H

#include "../Gemm/Small/Group.h"
#include "PaddedReader.h"

namespace Half::HALF_ISA::internal::gpu {

/// A tile is two fragments of rows by one of columns. What a fragment has beyond a matrix's side only reaches results
/// that are dropped.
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
    if (architectureOf(device) < kTuring) return {};
    return {kRows, kColumns, kSide, kPerJob, kPerStep};
  }

  template <class Product>
  static HALF_KERNEL_FUNC void multiply(const small::Group& group, int matrices, const half* held, Product* results) {
    const int lane = threadIndex() & (kWarpThreads - 1), pair = lane % 4 * 2;
    const PaddedReader<true> a(group.a, held);
    const PaddedReader<false> b(group.b, held);
    HALF_NO_UNROLL
    for (auto number = static_cast<int>(wordOfLane(threadIndex() / kWarpThreads, 0)); number < group.jobsOf(matrices);
         number += kBlockThreads / kWarpThreads) {
      const small::Group::Job job = group.job<SmallCore>(number);
      const bool tall = job.row + kSide < group.rows;
      float sums[kDown][8] = {};
      const auto step = [&](const auto& left, const auto& right, const DepthMask& mask) {
        std::uint32_t x[kDown][4], y[4];
        right.read(y, 0, mask);
        HALF_UNROLL
        for (int i = 0; i < kDown; ++i) {
          if (i == 0 || tall) left.read(x[i], i, mask);
        }
        HALF_UNROLL
        for (int i = 0; i < kDown; ++i) {
          if (i == 0 || tall) blocked::mma(sums[i], x[i], y), blocked::mma(sums[i] + 4, x[i], y + 2);
        }
      };
      walkDepth(a, b, job.matrix, job.row, job.column, group.depth, step);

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
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_SMALL_CORE_H
