// SPDX-License-Identifier: MPL-2.0
// Describes a contraction's operands and result to Hopper's copy engine.

#ifndef HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H
#define HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H

#include "../../Gemm/Problem.h"

#include <cuda.h>

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Describes halves to TMA, in boxes of 64 elements by `lines` by `sheets`. What a box has outside them reads as 0.
HALF_LAZY inline CUtensorMap tensorMapOf(const void* data, int rank, const Index (&extents)[5],
                                         const Index (&strides)[4], int lines, bool streamed = false, int sheets = 1) {
  static auto* const encode = driverFunction<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
  if (encode == nullptr) fail(cudaErrorSymbolNotFound, "finding cuTensorMapEncodeTiled");
  cuuint64_t sizes[5], bytes[4];
  for (int i = 0; i < 5; ++i) sizes[i] = static_cast<cuuint64_t>(extents[i]);
  for (int i = 0; i < 4; ++i) bytes[i] = static_cast<cuuint64_t>(strides[i]) * sizeof(half);
  const cuuint32_t box[] = {kBlockDepth, static_cast<cuuint32_t>(lines), static_cast<cuuint32_t>(sheets), 1, 1},
                   steps[] = {1, 1, 1, 1, 1};
  // Fetching ahead helps to stream from memory, but wastes the L2 cache's bandwidth on lines that straddle its own.
  const bool fetchesAhead = streamed && strides[0] % (2 * kCacheLineHalves) == 0;
  CUtensorMap map;
  const CUresult result = encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rank, const_cast<void*>(data), sizes, bytes,
                                 box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 fetchesAhead ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(static_cast<Status>(result), "describing a tensor to TMA");
  return map;
}

/// Each of `clusterM` blocks copies its part of the `width` rows or columns, as far as the operand has them.
inline int boxLinesOf(const Operand& operand, int width, int clusterM) {
  return operand.depthMajor ? static_cast<int>(lesser<Index>(width / clusterM, operand.width)) : kBlockDepth / clusterM;
}

HALF_LAZY inline CUtensorMap operandMapOf(const Problem& problem, const Operand& operand, int lines, bool streamed) {
  Index extents[] = {operand.depthMajor ? problem.depth : operand.width,
                     operand.depthMajor ? operand.width : problem.depth, 1, 1, 1};
  Index strides[] = {operand.pitch, kPackSize, kPackSize, kPackSize};
  for (int i = 0; i < operand.outerCount; ++i) {
    extents[2 + i] = operand.outer[i].extent.divisor;
    strides[1 + i] = operand.outer[i].stride;
  }
  return tensorMapOf(operand.data, problem.hasOuter() ? 5 : 2, extents, strides, lines, streamed);
}

/// In im2col mode the windows' corners span a box, which is given by its distances from an image's first and last
/// pixel.
inline int lowerCornerOf(const WindowAxis& axis) { return axis.placeOf(0, 0); }
inline int upperCornerOf(const WindowAxis& axis) { return axis.placeOf(axis.count() - 1, 0) - (axis.extent - 1); }

/// Whether the fields of a map, and of the instruction, have room for these.
inline bool loadsWindows(const Windows& windows) {
  const auto fits = [](const WindowAxis& axis) {
    constexpr int kFarthestCorner = 127, kFarthestTap = 255, kLongestStride = 8;
    return greater(std::abs(lowerCornerOf(axis)), std::abs(upperCornerOf(axis))) <= kFarthestCorner &&
           (axis.taps - 1) * axis.dilation <= kFarthestTap && axis.stride <= kLongestStride;
  };
  return fits(windows.across) && fits(windows.down);
}

/// Describes windows to TMA, in boxes of 64 channels of one tap by `lines` pixels.
HALF_LAZY inline CUtensorMap windowMapOf(const Windows& windows, int lines) {
  static auto* const encode = driverFunction<decltype(cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col");
  if (encode == nullptr) fail(cudaErrorSymbolNotFound, "finding cuTensorMapEncodeIm2col");
  const WindowAxis &across = windows.across, &down = windows.down;
  const auto wide = [](Index n) { return static_cast<cuuint64_t>(n); };
  const cuuint64_t sizes[] = {wide(windows.channels), wide(across.extent), wide(down.extent), wide(windows.images)},
                   bytes[] = {wide(across.step) * sizeof(half), wide(down.step) * sizeof(half),
                              wide(windows.imageStep) * sizeof(half)};
  const int lower[] = {lowerCornerOf(across), lowerCornerOf(down)},
            upper[] = {upperCornerOf(across), upperCornerOf(down)};
  const cuuint32_t steps[] = {1, static_cast<cuuint32_t>(across.stride), static_cast<cuuint32_t>(down.stride), 1};
  CUtensorMap map;
  const CUresult result =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 4, const_cast<half*>(windows.data), sizes, bytes, lower, upper,
             kBlockDepth, static_cast<cuuint32_t>(lines), steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
             CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(static_cast<Status>(result), "describing images to TMA");
  return map;
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H
