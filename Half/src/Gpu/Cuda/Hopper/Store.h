// SPDX-License-Identifier: MPL-2.0
// How TMA stores a staged tile of a bare product.

#ifndef HALF_GPU_CUDA_HOPPER_STORE_H
#define HALF_GPU_CUDA_HOPPER_STORE_H

#include "MainLoop.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// One warp has TMA store a tile, the borrowed columns first.
HALF_LAZY HALF_KERNEL_FUNC void storeBoxes(const MainLoop& loop, const Ring& ring, const Schedule::Work& work,
                                           int width) {
  auto batch = static_cast<int>(work.batch);
  const Corner corner = {static_cast<int>(work.row),
                         static_cast<int>(work.column),
                         {loop.resultBatches[0].takeDigit(batch), loop.resultBatches[1].takeDigit(batch), batch}};
  const bool twoBoxes = work.row + kWarpgroupRows < loop.problem.a.width && !loop.isLow();
  HALF_NO_UNROLL
  for (int column = 0; column < width; column += kColumnGroup) {
    const std::uint32_t from = sharedAddress(ring.tileFor(column)) + staging::bytes(column, sizeof(half));
    storeBox(loop.resultMap, corner.moved(0, column), from);
    if (twoBoxes) storeBox(loop.resultMap, corner.moved(kWarpgroupRows, column), from + staging::kBoxBytes);
    if (column + kColumnGroup != lesser(loop.shared.borrowedColumns, width)) continue;
    commitStores();
    awaitStores<0>();
    __syncwarp();
    loop.release(ring.previousEmptied(), loop.multiplyingWarps());
  }
  commitStores();
}

/// The finishers have TMA store an interleaved tile, each thread its own runs.
HALF_LAZY HALF_KERNEL_FUNC void storeInterleaved(const MainLoop& loop, const Ring& ring, const Schedule::Work& work,
                                                 int width, const Access& destination) {
  const auto height = static_cast<int>(loop.interleaved.height.divisor);
  const int columnBytes = height * int{sizeof(half)}, thread = threadIndex() - kConsumerThreads;
  const Index columns = lesser<Index>(loop.problem.b.width - work.column, width),
              runColumns = loop.interleaved.runColumns.divisor;
  Index firstRun = work.column;
  const Index skipped = loop.interleaved.runColumns.takeDigit(firstRun);
  // Neighbouring runs go to different warps, because a warp starts its copies one after another.
  HALF_NO_UNROLL
  for (int piece = thread % kWarpThreads * kFinisherWarps + thread / kWarpThreads;; piece += kFinisherThreads) {
    int run = piece;
    const int group = loop.interleaved.perTile.takeDigit(run);
    const Index row = work.row + group * height, begin = greater<Index>(run * runColumns - skipped, 0),
                end = lesser((run + 1) * runColumns - skipped, columns);
    if (begin >= columns) break;
    if (row >= loop.problem.a.width) continue;
    const Index at = row + loop.problem.a.width * (work.batch * loop.problem.b.width + work.column + begin);
    storeBytes(destination.elements<half>() + destination.strides.offsetsOf(Array<Index, 1>{{at}})[0],
               sharedAddress(ring.tileFor(0)) + (group * width + static_cast<int>(begin)) * columnBytes,
               static_cast<int>(end - begin) * columnBytes);
  }
  commitStores();
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_STORE_H
