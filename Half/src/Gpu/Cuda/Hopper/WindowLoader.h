// SPDX-License-Identifier: MPL-2.0
// The producer of a convolution. TMA's im2col mode walks the pixels of a tile, across rows and images, and reads one
// tap of each; what lies in the padding arrives as zeros.

#ifndef HALF_GPU_CUDA_HOPPER_WINDOW_LOADER_H
#define HALF_GPU_CUDA_HOPPER_WINDOW_LOADER_H

#include "Loader.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// As `produce`, for filters as A and `loop.windows` as B.
HALF_LAZY HALF_KERNEL_FUNC void produceWindows(const MainLoop& loop) {
  Ring ring(loop.shared);
  const WindowAxis &across = loop.windows.across, &down = loop.windows.down;
  const bool aDepthMajor = loop.problem.a.depthMajor;
  const auto depth = static_cast<int>(loop.problem.depth);
  const int clusterM = loop.tiling().clusterM, span = across.taps * across.dilation;
  const std::uint64_t policy = cachePolicy(false);
  const auto receivers = static_cast<std::uint16_t>((1 << clusterM) - 1);
  for (Index unit = clusterIndex(); unit < loop.units; unit += clusterCount()) {
    const Schedule::Work work = loop.work(unit);
    const auto row = static_cast<int>(work.row), column = static_cast<int>(work.column);
    const int rows = lesser(static_cast<int>(loop.problem.a.width) - row, loop.tiling().tileRows);
    const int columns = lesser(static_cast<int>(loop.problem.b.width) - column, loop.widthOf(unit));
    const int part = partOf(loop.widthOf(unit), clusterM), line = clusterM > 1 ? clusterRank() * part : 0;
    const int bytes = boxesFor<2>(rows, kPanelLines) * loop.aBoxBytes +
                      boxesFor<kLargestClusterM>(columns, part) * loop.bBoxBytes[loop.inTail(unit)];
    const CUtensorMap& bMap = loop.bMaps[loop.inTail(unit)];

    auto tap = static_cast<int>(work.firstBlock);
    Tap at = {loop.schedules[0].termBlocks.takeDigit(tap) * kBlockDepth, 0, 0, column + line, 0, tap};
    at.x = across.placeOf(across.patches.takeDigit(at.image), 0);
    at.y = down.placeOf(down.patches.takeDigit(at.image), 0);
    at.right = loop.tapsAcross.takeDigit(at.below) * across.dilation;
    at.below *= down.dilation;
    if (unit == clusterIndex()) loop.awaitStart();
    HALF_NO_UNROLL
    for (int left = work.blocks; left > 0; --left, ring.advance()) {
      const Barrier filled = ring.filled();
      const std::uint32_t to = ring.operands(), bTo = to + loop.shared.aBytes + line * kLineBytes;
      const auto filtersFrom = [&](int first) {
        return Corner{aDepthMajor ? at.channel : first, aDepthMajor ? first : at.channel, {tap, 0, 0}};
      };
      ring.emptied().wait(ring.phase() ^ 1);
      filled.arriveExpecting(bytes);
      if (clusterM == 1) {
        copyTaps<false>(bTo, bMap, at, filled);
      } else if (line < columns) {
        copyTaps<true>(bTo, bMap, at, filled, receivers);
      }
      if (rows > 0) copyBox<true, false>(to, loop.aMap, filtersFrom(row), filled, policy);
      if (rows > kPanelLines)
        copyBox<true, false>(to + kPanelBytes, loop.aMap, filtersFrom(row + kPanelLines), filled, policy);
      at.channel += kBlockDepth;
      if (at.channel >= depth) at.channel = 0, at.right += across.dilation, ++tap;
      if (at.right == span) at.right = 0, at.below += down.dilation;
    }
  }
  if (clusterM > 1) awaitReleases(loop, ring);
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_WINDOW_LOADER_H
