// SPDX-License-Identifier: MPL-2.0
// Attention's core on AMD's matrix instructions. The queries are their B, so that each lane has a single one.

#ifndef HALF_GPU_HIP_ATTENTION_CORE_H
#define HALF_GPU_HIP_ATTENTION_CORE_H

#include "../Attention/PlainCore.h"
#include "Core.h"

namespace Half::HALF_ISA::internal::gpu::amd {

template <Unit Which>
struct MatrixAttentionCore : attention::OneRowEach<MatrixAttentionCore<Which>, Tiles<Which>::kLanes>,
                             blocked::CopyThroughRegisters {
  using T = Tiles<Which>;
  static constexpr int kLanes = T::kLanes, kSide = 16, kTileSums = kSide * kSide / kLanes;
  static constexpr int kTiles = attention::kPanelSide / kSide;

  static HALF_KERNEL_FUNC int keyOf(int lane, int i) {
    return i / kTileSums * kSide + T::rowOfSum(lane, i % kTileSums);
  }

  /// A panel's tiles of values are interleaved, as `FragmentReader` says.
  static HALF_KERNEL_FUNC int valueOf(int lane, int i) {
    const int tile = i / kTileSums;
    return tile / kTiles * attention::kPanelSide + T::rowOfSum(lane, i % kTileSums) * kTiles + tile % kTiles;
  }

  template <bool Values>
  static HALF_KERNEL_FUNC void multiply(float* sums, const char* a, const char* b, int depth) {
    typename T::Sums tiles[kTiles];
    HALF_UNROLL
    for (int i = 0; i < kTiles * kTileSums; ++i) tiles[i / kTileSums][i % kTileSums] = sums[i];
    HALF_NO_UNROLL
    for (int step = 0; step < lesser(depth, attention::kPanelSide); step += T::kStep) {
      const int lane = laneIndex(), at = step + T::depthOf(lane);
      const auto queries = FragmentReader<1, T::kDepth>::alongDepth(a, lane % kSide, at);
      const auto others = FragmentReader<kTiles, T::kDepth>{!Values, 0}.read(b, T::rowOfA(lane), at);
      HALF_UNROLL
      for (int i = 0; i < T::kParts * kTiles; ++i)
        T::multiply(tiles[i % kTiles], others[i % kTiles], queries[0], i / kTiles);
    }
    HALF_UNROLL
    for (int i = 0; i < kTiles * kTileSums; ++i) sums[i] = tiles[i / kTileSums][i % kTileSums];
  }
};

template <Unit Which, int WaveWidth>
using AttentionCore = std::conditional_t<Which == Unit::Fma || Which == Unit::Dot, attention::PlainCore<WaveWidth>,
                                         MatrixAttentionCore<Which>>;

}  // namespace Half::HALF_ISA::internal::gpu::amd

#endif  // HALF_GPU_HIP_ATTENTION_CORE_H
