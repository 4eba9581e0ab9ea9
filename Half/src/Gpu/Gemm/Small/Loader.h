// SPDX-License-Identifier: MPL-2.0
// Brings one operand of a group of small products to shared memory, in packs, from any alignment.

#ifndef HALF_GPU_GEMM_SMALL_LOADER_H
#define HALF_GPU_GEMM_SMALL_LOADER_H

#include "Group.h"

namespace Half::HALF_ISA::internal::gpu::small {

/// A line is a run of adjacent elements. The lanes of a pack that lie past its end get whatever follows.
struct Loader {
  /// The packs that a thread has under way.
  static constexpr int kAtOnce = 4;

  /// No element of a group lies further than this from its first.
  static constexpr Index kFarthest = Index{1} << 30;

  const half* data;
  /// The elements from the first one on that may be read.
  Index span;
  int matrixStep, lineStep;
  Divider linePacks, lines;
  /// Where the lines go, in elements.
  int start, pitch;
  /// Whether the matrices follow each other without a gap, and are copied so, as one line.
  bool joined;
  /// Whether every line starts at a pack.
  bool aligned;
  /// The threads that load this operand.
  int firstThread, threads;

  HALF_LAZY HALF_KERNEL_FUNC void load(half* held, Index firstMatrix, int matrices) const {
    const Index before = firstMatrix * matrixStep;
    const half* const origin = data + before;
    // Where a pack may start, if what is read for it is to stay inside the operand.
    const auto room = static_cast<int>(lesser(span - before, Index{kFarthest}));
    const int lowest = aligned || before >= kPackSize ? 0 : kPackSize, highest = room - (aligned ? 1 : 2) * kPackSize;
    const int packs = joined ? (matrices * matrixStep + kPackSize - 1) / kPackSize
                             : matrices * static_cast<int>(lines.divisor) * static_cast<int>(linePacks.divisor);
    HALF_NO_UNROLL
    for (int first = threadIndex() - firstThread; first < packs; first += kAtOnce * threads) {
      Array<Place, kAtOnce> places;
      bool inside = true;
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) {
        places[u] = placeOf(lesser(first + u * threads, packs - 1));
        inside &= places[u].from >= lowest && places[u].from <= highest;
      }
      Array<Pack<half>, kAtOnce> values = {};
      if (!inside) {
        HALF_NO_UNROLL
        for (int u = 0; u < kAtOnce; ++u) {
          const int from = placeOf(lesser(first + u * threads, packs - 1)).from;
          values.rotateIn(loadFew(origin + from, lesser(room - from, kPackSize)));
        }
      } else if (aligned) {
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) values[u] = loadAligned(origin + places[u].from);
      } else {
        Array<Straddle<half>, kAtOnce> parts;
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) parts[u] = Straddle<half>::load(origin + places[u].from);
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) values[u] = parts[u].join();
      }
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) {
        if (first + u * threads < packs) *reinterpret_cast<Pack<half>*>(held + start + places[u].to) = values[u];
      }
    }
  }

 private:
  struct Place {
    int from, to;
  };

  HALF_KERNEL_FUNC Place placeOf(int number) const {
    if (joined) return {number * kPackSize, number * kPackSize};
    const int position = linePacks.takeDigit(number) * kPackSize, to = number * pitch + position;
    const int line = lines.takeDigit(number);
    return {number * matrixStep + line * lineStep + position, to};
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::small

#endif  // HALF_GPU_GEMM_SMALL_LOADER_H
