// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's loader: one warp, the producer, has TMA fill the stages.

#ifndef HALF_GPU_CUDA_HOPPER_LOADER_H
#define HALF_GPU_CUDA_HOPPER_LOADER_H

#include "MainLoop.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// `lines / clusterM` for a cluster of 1, 2 or 4, without a division.
HALF_KERNEL_FUNC int partOf(int lines, int clusterM) {
  static_assert(kLargestClusterM == 4, "half of the size is its logarithm only up to 4");
  return lines >> clusterM / 2;
}

/// How many of `Most` boxes it takes to cover these lines, without a division.
template <int Most>
HALF_KERNEL_FUNC int boxesFor(int lines, int boxLines) {
  int boxes = 0;
  HALF_UNROLL
  for (int i = 0; i < Most; ++i) boxes += lines > i * boxLines ? 1 : 0;
  return boxes;
}

/// The box of an operand at this row or column of the result, and this block of depth.
template <bool HasOuter>
HALF_KERNEL_FUNC Corner cornerOf(const Operand& operand, int side, int block, Index batch, int term) {
  const int depth = block * kBlockDepth;
  Corner corner = {operand.depthMajor ? depth : side, operand.depthMajor ? side : depth, {}};
  HALF_UNROLL
  for (int i = 0; i < kMaxOuterIndices; ++i) {
    if (HasOuter && i < operand.outerCount) corner.outer[i] = operand.outer[i].valueAt(static_cast<int>(batch), term);
  }
  return corner;
}

/// With multicast, the other blocks' consumers still have to arrive at this block's barriers, so it may not leave.
HALF_KERNEL_FUNC void awaitReleases(const MainLoop& loop, Ring& ring) {
  for (int stage = 0; stage < loop.shared.stages; ++stage, ring.advance()) ring.emptied().wait(ring.phase() ^ 1);
}

/// The whole warp runs this, so that all its arithmetic is uniform. A narrow tile is multiplied as fast as the inner
/// loop turns, at about ten clocks for each instruction that waits for another.
///
/// A box that lies wholly beyond its matrix is left out, and what the stage holds there goes into results that are
/// dropped. TMA would make requests for it all the same, and all to one place in the L2 cache.
template <bool HasOuter, bool Multicast>
HALF_KERNEL_FUNC void produce(const MainLoop& loop) {
  Ring ring(loop.shared);
  const bool aDepthMajor = loop.problem.a.depthMajor, bDepthMajor = loop.problem.b.depthMajor;
  const auto termBlocks = static_cast<int>(loop.schedules[0].termBlocks.divisor);
  const std::uint64_t aPolicy = cachePolicy(loop.streamed[0]), bPolicy = cachePolicy(loop.streamed[1]);
  const auto receivers = static_cast<std::uint16_t>((1 << loop.tiling().clusterM) - 1);
  const int aAlong = aDepthMajor ? kBlockDepth : 0, bAlong = bDepthMajor ? kBlockDepth : 0;
  int hasKeptB = 0;
  for (Index unit = clusterIndex(); unit < loop.units; unit += clusterCount()) {
    const Schedule::Work work = loop.work(unit);
    const auto row = static_cast<int>(work.row), column = static_cast<int>(work.column);
    hasKeptB |= loop.shared.keepsB ? ring.phase() : 0;
    const int rows = lesser(static_cast<int>(loop.problem.a.width) - row, loop.tiling().tileRows);
    const int columns = hasKeptB == 0 ? lesser(static_cast<int>(loop.problem.b.width) - column, loop.widthOf(unit)) : 0;
    // Each block of the cluster multicasts its part of B's lines.
    const int part = partOf(bDepthMajor ? loop.widthOf(unit) : kBlockDepth, loop.tiling().clusterM);
    const int line = Multicast ? clusterRank() * part : 0, boxedColumns = bDepthMajor ? int{line < columns} : columns;
    const int bBoxes = bDepthMajor ? boxesFor<kLargestClusterM>(columns, part)
                                   : (columns + kPanelLines - 1) / kPanelLines * loop.tiling().clusterM;
    const int bytes = boxesFor<2>(rows, kPanelLines) * loop.aBoxBytes + bBoxes * loop.bBoxBytes[loop.inTail(unit)];
    const CUtensorMap& bMap = loop.bMaps[loop.inTail(unit)];
    auto term = static_cast<int>(work.firstBlock);
    int block = loop.schedules[0].termBlocks.takeDigit(term);
    if (unit == clusterIndex()) loop.awaitStart();
    HALF_NO_UNROLL
    for (int left = work.blocks; left > 0; ++term, block = 0) {
      Corner a = cornerOf<HasOuter>(loop.problem.a, row, block, work.batch, term);
      Corner b = cornerOf<HasOuter>(loop.problem.b, column, block, work.batch, term).moved(0, line);
      int count = lesser(left, termBlocks - block);
      left -= count;
      HALF_NO_UNROLL
      do {
        const Barrier filled = ring.filled();
        const std::uint32_t to = ring.operands(), bTo = to + loop.shared.aBytes + line * kLineBytes;
        ring.emptied().wait(ring.phase() ^ 1);
        filled.arriveExpecting(bytes);
        if (!Multicast || rows > 0) copyBox<HasOuter, false>(to, loop.aMap, a, filled, aPolicy);
        if (rows > kPanelLines)
          copyBox<HasOuter, false>(to + kPanelBytes, loop.aMap, a.moved(kPanelLines - aAlong, aAlong), filled, aPolicy);
        HALF_NO_UNROLL
        for (int x = 0; x < boxedColumns; x += kPanelLines)
          copyBox<HasOuter, Multicast>(bTo + x * kLineBytes, bMap, b.moved(x, 0), filled, bPolicy, receivers);
        a = a.moved(aAlong, kBlockDepth - aAlong), b = b.moved(bAlong, kBlockDepth - bAlong);
        ring.advance();
      } while (--count > 0);
    }
  }
  if (Multicast) awaitReleases(loop, ring);
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_LOADER_H
