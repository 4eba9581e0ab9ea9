// SPDX-License-Identifier: MPL-2.0
// The small products that one thread block takes, as they lie in its shared memory.

#ifndef HALF_GPU_GEMM_SMALL_GROUP_H
#define HALF_GPU_GEMM_SMALL_GROUP_H

#include "../../../../Scalar"
#include "../Held.h"

namespace Half::HALF_ISA::internal::gpu::small {

/// A job is a tile of one product. The results are dense, as (row, column, matrix).
struct Group {
  int rows, columns, depth;
  Held a, b;
  Divider tilesDown, tilesAcross;

  struct Job {
    int matrix, row, column;
  };

  HALF_KERNEL_FUNC int jobsOf(int matrices) const {
    return matrices * static_cast<int>(tilesDown.divisor) * static_cast<int>(tilesAcross.divisor);
  }

  template <class Core>
  HALF_KERNEL_FUNC Job job(int number) const {
    const int row = tilesDown.takeDigit(number) * Core::kRows, column = tilesAcross.takeDigit(number) * Core::kColumns;
    return {number, row, column};
  }

  HALF_KERNEL_FUNC int resultAt(const Job& job) const { return (job.matrix * columns + job.column) * rows + job.row; }
};

/// Float multiply-adds, with a tile for each thread. It takes any steps, so its operands need no padding.
struct PlainCore {
  static constexpr int kRows = 2, kColumns = 2;
  /// The instructions of a thread, for a job and for each step of its depth.
  static constexpr int kPerJob = 40, kPerStep = 18;

  template <class Product>
  static HALF_KERNEL_FUNC void multiply(const Group& group, int matrices, const half* held, Product* results) {
    HALF_NO_UNROLL
    for (int number = threadIndex(); number < group.jobsOf(matrices); number += kBlockThreads) {
      const Group::Job job = group.job<PlainCore>(number);
      const bool twoRows = job.row + 1 < group.rows, twoColumns = job.column + 1 < group.columns;
      const int lower = twoRows ? group.a.sideStep : 0, right = twoColumns ? group.b.sideStep : 0;
      const half *a = held + group.a.at(job.matrix, job.row), *b = held + group.b.at(job.matrix, job.column);
      float sums[kColumns][kRows] = {};
      HALF_NO_UNROLL
      for (int left = group.depth; left > 0; --left, a += group.a.depthStep, b += group.b.depthStep) {
        HALF_UNROLL
        for (int j = 0; j < kColumns; ++j) {
          HALF_UNROLL
          for (int i = 0; i < kRows; ++i) sums[j][i] = std::fma(float{a[i * lower]}, float{b[j * right]}, sums[j][i]);
        }
      }
      Product* const to = results + group.resultAt(job);
      HALF_UNROLL
      for (int j = 0; j < kColumns; ++j) {
        HALF_UNROLL
        for (int i = 0; i < kRows; ++i) {
          if ((i == 0 || twoRows) && (j == 0 || twoColumns)) to[j * group.rows + i] = static_cast<Product>(sums[j][i]);
        }
      }
    }
  }
};

/// What the planning knows of a core on matrix instructions, whose tiles are a warp's. Each line of its operands starts
/// at a pack, and it may read up to `kOvershoot` lines past them.
struct MatrixUnit {
  static constexpr int kOvershoot = 16;

  /// 0 if the GPU has no such core.
  int rows, columns, depth;
  /// The instructions of a warp, for a job and for each `depth` steps.
  int perJob, perStep;
};

/// Stands in for that core.
struct NoMatrixCore {
  static constexpr bool kExists = false;

  static MatrixUnit unitOf(const DeviceProperties&) { return {}; }
};

}  // namespace Half::HALF_ISA::internal::gpu::small

#endif  // HALF_GPU_GEMM_SMALL_GROUP_H
