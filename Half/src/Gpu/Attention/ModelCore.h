// SPDX-License-Identifier: MPL-2.0
// Attention's core under `Across::Devices`, for a GPU whose matrix cores are not known to agree with Hopper's.

#ifndef HALF_GPU_ATTENTION_MODEL_CORE_H
#define HALF_GPU_ATTENTION_MODEL_CORE_H

#include "../Gemm/ModelCore.h"
#include "Blocked.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// The lanes of a row share each eight keys, so that each lane has whole totals of ordered::kTotals.
template <int WarpLanes>
struct ModelCore : OneRowEach<ModelCore<WarpLanes>, WarpLanes>, blocked::CopyThroughRegisters {
  static constexpr int kLanes = WarpLanes, kColumns = kWarpRows * kPanelSide / kLanes;
  static constexpr int kAdjacent = ordered::kTotals * kWarpRows / kLanes;

  static HALF_KERNEL_FUNC int keyOf(int lane, int i) {
    return i / kAdjacent * ordered::kTotals + lane / kWarpRows * kAdjacent + i % kAdjacent;
  }
  static HALF_KERNEL_FUNC int valueOf(int lane, int i) { return keyOf(lane, i); }

  template <bool Values>
  static HALF_KERNEL_FUNC void multiply(float* sums, const char* a, const char* b, int depth) {
    Array<float, kColumns> own;
    HALF_UNROLL
    for (int i = 0; i < kColumns; ++i) own[i] = sums[i];
    HALF_NO_UNROLL
    for (int first = 0; first < lesser(depth, kPanelSide); first += tensorCore::kStep) {
      const tensorCore::Factors left = blocked::factorsAt(a, true, laneIndex() % kWarpRows, first);
      HALF_NO_UNROLL
      for (int i = 0; i < kColumns; ++i)
        own.rotateIn(tensorCore::addStep(own[0], left, blocked::factorsAt(b, !Values, keyOf(laneIndex(), i), first)));
    }
    HALF_UNROLL
    for (int i = 0; i < kColumns; ++i) sums[i] = own[i];
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_MODEL_CORE_H
