// SPDX-License-Identifier: MPL-2.0
// Attention's core on NVIDIA's tensor cores.

#ifndef HALF_GPU_CUDA_ATTENTION_CORE_H
#define HALF_GPU_CUDA_ATTENTION_CORE_H

#include "../Attention/PlainCore.h"
#include "MmaCore.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// The layout that mma.sync and wgmma share: of each 8 columns a lane has two adjacent ones, in two rows 8 apart. Four
/// adjacent lanes, a quad, have whole rows.
struct QuadFragments {
  static constexpr int kQuad = 4, kRows = 2, kNearestPeer = 1, kPeersEnd = kQuad;

  static HALF_KERNEL_FUNC int rowOf(int lane, int r) { return lane / kQuad + 8 * r; }
  static HALF_KERNEL_FUNC constexpr int slotOf(int i) { return i / 2 % kRows; }
  static HALF_KERNEL_FUNC int keyOf(int lane, int i) { return i / 4 * kPackSize + lane % kQuad * 2 + i % 2; }
  static HALF_KERNEL_FUNC int valueOf(int lane, int i) { return keyOf(lane, i); }

  /// The quad transposes each four pairs, so that every lane stores a whole pack.
  template <int N, class Finish>
  static HALF_KERNEL_FUNC void storeRow(const float (&sums)[N], int r, Finish finish, half* to, int count) {
    const int lane = laneIndex();
    HALF_UNROLL
    for (int first = 0; first < N; first += 4 * kQuad) {
      Pack<half> pairs;
      HALF_UNROLL
      for (int j = 0; j < kQuad; ++j)
        pairs.words[j] = half2(finish(sums[first + 4 * j + 2 * r]), finish(sums[first + 4 * j + 2 * r + 1])).bits();
      HALF_UNROLL
      for (int distance = 1; distance < kQuad; distance *= 2) {
        HALF_UNROLL
        for (int j = 0; j < kQuad; ++j) {
          if ((j & distance) != 0) continue;
          const std::uint32_t low = pairs.words[j], high = pairs.words[j + distance];
          const bool upper = (lane & distance) != 0;
          const std::uint32_t taken = wordOfLane(upper ? low : high, lane ^ distance);
          pairs.words[j] = upper ? taken : low, pairs.words[j + distance] = upper ? high : taken;
        }
      }
      const int column = valueOf(0, first) + lane % kQuad * kPackSize;
      if (column < count) *reinterpret_cast<Pack<half>*>(to + column) = pairs;
    }
  }
};

template <class Copy>
struct MmaCore : QuadFragments, Copy {
  static constexpr int kLanes = kWarpThreads, kStep = 16;

  template <bool Values>
  static HALF_KERNEL_FUNC void multiply(float* sums, const char* a, const char* b, int depth) {
    const blocked::FragmentReader rows(true, 0, true), columns(!Values, 0, false);
    HALF_UNROLL
    for (int step = 0; step < kPanelSide / kStep; ++step) {
      if (!Values && step * kStep >= depth) break;
      std::uint32_t left[1][4], right[kPanelSide / kStep][4];
      rows.read(left, a, step, true);
      columns.read(right, b, step, !Values);
      HALF_UNROLL
      for (int j = 0; j < kPanelSide / kPackSize; ++j) blocked::mma(sums + 4 * j, left[0], &right[j / 2][j % 2 * 2]);
    }
  }
};

#if __CUDA_ARCH__ >= 800
using BestCore = MmaCore<blocked::CopyAsynchronously>;
#elif __CUDA_ARCH__ >= 750
using BestCore = MmaCore<blocked::CopyThroughRegisters>;
#else
using BestCore = PlainCore<kWarpThreads>;
#endif

/// A kernel's name must be the same in the host's pass and in every architecture's.
struct CudaCore : BestCore {};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_CUDA_ATTENTION_CORE_H
