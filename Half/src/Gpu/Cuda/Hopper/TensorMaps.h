// SPDX-License-Identifier: MPL-2.0
// Describes a contraction's operands and result to Hopper's copy engine.

#ifndef HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H
#define HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H

#include "../../Gemm/Problem.h"

#include <cuda.h>

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Describes halves to TMA, in boxes of 64 elements by `lines` by `sheets`. What a box has outside them reads as 0.
inline CUtensorMap tensorMapOf(const void* data, int rank, const Index (&extents)[5], const Index (&strides)[4],
                               int lines, bool streamed = false, int sheets = 1) {
  static auto* const encode = driverFunction<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
  if (encode == nullptr) fail(cudaErrorSymbolNotFound, "finding cuTensorMapEncodeTiled");
  cuuint64_t sizes[5], bytes[4];
  for (int i = 0; i < 5; ++i) sizes[i] = static_cast<cuuint64_t>(extents[i]);
  for (int i = 0; i < 4; ++i) bytes[i] = static_cast<cuuint64_t>(strides[i]) * sizeof(half);
  const cuuint32_t box[] = {64, static_cast<cuuint32_t>(lines), static_cast<cuuint32_t>(sheets), 1, 1},
                   steps[] = {1, 1, 1, 1, 1};
  // Fetching ahead helps to stream from memory, but wastes the L2 cache's bandwidth on lines that straddle its own.
  const bool fetchesAhead = streamed && strides[0] % 128 == 0;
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

inline CUtensorMap operandMapOf(const Problem& problem, const Operand& operand, int lines, bool streamed) {
  Index extents[] = {operand.depthMajor ? problem.depth : operand.width,
                     operand.depthMajor ? operand.width : problem.depth, 1, 1, 1};
  Index strides[] = {operand.pitch, kPackSize, kPackSize, kPackSize};
  for (int i = 0; i < operand.outerCount; ++i) {
    extents[2 + i] = operand.outer[i].extent.divisor;
    strides[1 + i] = operand.outer[i].stride;
  }
  return tensorMapOf(operand.data, problem.hasOuter() ? 5 : 2, extents, strides, lines, streamed);
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TENSOR_MAPS_H
