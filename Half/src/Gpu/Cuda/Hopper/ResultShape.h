// SPDX-License-Identifier: MPL-2.0
// The two kinds of destination to which TMA can store a bare product, with no epilogue.

#ifndef HALF_GPU_CUDA_HOPPER_RESULT_SHAPE_H
#define HALF_GPU_CUDA_HOPPER_RESULT_SHAPE_H

#include "../../Gemm/Epilogue.h"

#include <optional>

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Matrices whose rows and columns each lie evenly, with up to three digits of the batch. They are stored in boxes.
struct Matrices {
  const void* data;
  Index extents[5], strides[4];
};

/// A destination whose indices alternate between the operands: after a few rows come columns, and only then more rows.
/// Column by column it would be stored in pieces of a few sectors. So a tile takes whole groups of these few rows, and
/// each group is staged as it lies in memory, to be copied in long runs.
struct Interleaved {
  /// The rows of a group, the groups of a tile, and the columns that follow each other in memory.
  Divider height, perTile, runColumns;
};

/// At most one is set.
struct ResultShape {
  std::optional<Matrices> matrices;
  std::optional<Interleaved> interleaved;

  static ResultShape of(const Problem& problem, const Access& destination) {
    Layout layout;
    for (int i = 0; i <= destination.strides.last; ++i)
      layout.append({destination.strides.extent[i].divisor, destination.strides.stride[i]});
    AxisModes axes;
    if (!isAligned(destination.data) || !axes.split(layout, {problem.a.width, problem.b.width, problem.batches}) ||
        axes.stride(0) != 1 || axes.modes[0].extent % kPackSize != 0 || axes.count(1) == 0) {
      return {};
    }
    for (int i = 1; i < axes.modes.size(); ++i) {
      if (axes.modes[i].stride <= 0 || axes.modes[i].stride % kPackSize != 0) return {};
    }
    if (axes.count(0) == 1 && axes.count(1) == 1 && axes.count(2) <= 3) return {matricesOf(destination.data, axes), {}};

    // Higher groups fill their cache lines anyway, and in a deep product the finishers have time.
    constexpr Index kLeastRun = 2 * kCacheLineHalves, kDeepBlocks = 8;
    const Index height = axes.modes[0].extent, runColumns = axes.modes[axes.first[1]].extent;
    if (height >= kCacheLineHalves || axes.stride(1) != height || height * runColumns < kLeastRun ||
        problem.blocks() >= kDeepBlocks)
      return {};
    return {{}, Interleaved{Divider::by(height), Divider::by(kTileRows / height), Divider::by(runColumns)}};
  }

 private:
  static Matrices matricesOf(const void* data, const AxisModes& axes) {
    Matrices matrices = {data, {1, 1, 1, 1, 1}, {kPackSize, kPackSize, kPackSize, kPackSize}};
    for (int i = 0; i < axes.modes.size(); ++i) {
      matrices.extents[i] = axes.modes[i].extent;
      if (i > 0) matrices.strides[i - 1] = axes.modes[i].stride;
    }
    return matrices;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_RESULT_SHAPE_H
