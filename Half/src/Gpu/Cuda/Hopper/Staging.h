// SPDX-License-Identifier: MPL-2.0
// How the Hopper engine's consumers leave their sums in shared memory.

#ifndef HALF_GPU_CUDA_HOPPER_STAGING_H
#define HALF_GPU_CUDA_HOPPER_STAGING_H

#include "../MmaCore.h"
#include "Core.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Where in a tile of halves a consumer lane points stmatrix, and the bytes for each column: within a group of
/// columns, and from one group to the next.
struct StagingLines {
  int offset, pitch, groupPitch;
};

HALF_KERNEL_FUNC StagingLines stagingLinesOf(const MainLoop& loop, int thread, int width, bool isInterleaved) {
  const int row = (thread >> 5) * 16 + (thread & 8), column = (thread & 16) / 2 + (thread & 7);
  if (!isInterleaved) return {staging::halfOffset(row, column), kLineBytes, staging::bytes(1, sizeof(half))};
  // The rows that are dropped make a lower group at the end.
  int group = row;
  const int within = loop.interleaved.height.takeDigit(group), top = row - within;
  const int pitch = lesser(static_cast<int>(loop.interleaved.height.divisor), kTileRows - top) * int{sizeof(half)};
  return {(top * width + within) * int{sizeof(half)} + column * pitch, pitch, pitch};
}

template <int Count>
HALF_KERNEL_FUNC void stageHalves(std::uint32_t to, int pitch, const float* sums) {
  HALF_UNROLL
  for (int i = 0; i < Count; i += 8) {
    std::uint32_t matrices[4];
    HALF_UNROLL
    for (int j = 0; j < 4; ++j) matrices[j] = half2(sums[i + 2 * j], sums[i + 2 * j + 1]).bits();
    storeTransposed(to + 2 * i * pitch, matrices);
  }
}

template <class Epilogue>
HALF_KERNEL_FUNC void stageTile(const MainLoop& loop, const Sums& sums, int width, const Ring& ring) {
  constexpr int kWarpRows = kTileRows / kConsumerWarps;
  const int thread = threadIndexAnew();
  char *const first = ring.tileFor(0), *const rest = ring.tileFor(loop.shared.borrowedColumns);
  const auto forEachGroup = [&](auto stage) {
    HALF_UNROLL
    for (int column = 0; column < kWidest; column += kColumnGroup) {
      if (column > 0 && column >= width) break;
      stage(column < loop.shared.borrowedColumns ? first : rest, column);
    }
  };
  if (std::is_same_v<typename Epilogue::Product, half> && !loop.shared.floats) {
    const StagingLines lines =
        stagingLinesOf(loop, thread, width, Epilogue::kBare && loop.storing == Storing::Interleaved);
    forEachGroup([&](char* tile, int column) {
      stageHalves<kColumnGroup / 2>(sharedAddress(tile) + lines.offset + column * lines.groupPitch, lines.pitch,
                                    sums + column / 2);
    });
  } else {
    forEachGroup([&](char* tile, int column) {
      stageFloats<kColumnGroup / 2>(tile, sums + column / 2, thread / kWarpThreads * kWarpRows, column);
    });
  }
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_STAGING_H
