// SPDX-License-Identifier: MPL-2.0
// Attention's core for a GPU without matrix instructions: float multiply-adds.

#ifndef HALF_GPU_ATTENTION_PLAIN_CORE_H
#define HALF_GPU_ATTENTION_PLAIN_CORE_H

#include "Blocked.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// A lane has adjacent columns of each panel.
template <int WarpLanes>
struct PlainCore : OneRowEach<PlainCore<WarpLanes>, WarpLanes>, blocked::CopyThroughRegisters {
  static constexpr int kLanes = WarpLanes, kColumns = kWarpRows * kPanelSide / kLanes;

  static HALF_KERNEL_FUNC int keyOf(int lane, int i) {
    return lane / kWarpRows * kColumns + i % kColumns + i / kColumns * kPanelSide;
  }
  static HALF_KERNEL_FUNC int valueOf(int lane, int i) { return keyOf(lane, i); }

  template <bool Values>
  static HALF_KERNEL_FUNC void multiply(float* sums, const char* a, const char* b, int depth) {
    const auto at = [](const char* panel, int line, int element) {
      return reinterpret_cast<const half*>(panel + blocked::packOffset(line, element / kPackSize)) +
             element % kPackSize;
    };
    const int row = laneIndex() % kWarpRows, first = keyOf(laneIndex(), 0);
    HALF_NO_UNROLL
    for (int k = 0; k < lesser(depth, kPanelSide); k += Values ? 1 : kPackSize) {
      if constexpr (Values) {
        const float weight = *at(a, row, k);
        HALF_UNROLL
        for (int i = 0; i < kColumns; i += kPackSize) {
          const Lanes<half> values = unpack(loadAligned(at(b, k, first + i)));
          HALF_UNROLL
          for (int j = 0; j < kPackSize; ++j) sums[i + j] += weight * float{values[j]};
        }
      } else {
        const Lanes<half> query = unpack(loadAligned(at(a, row, k)));
        HALF_UNROLL
        for (int i = 0; i < kColumns; ++i) {
          const Lanes<half> key = unpack(loadAligned(at(b, first + i, k)));
          HALF_UNROLL
          for (int j = 0; j < kPackSize; ++j) sums[i] += float{query[j]} * float{key[j]};
        }
      }
    }
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_PLAIN_CORE_H
