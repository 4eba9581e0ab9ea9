// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's core: the consumers multiply the stages with wgmma, into registers.

#ifndef HALF_GPU_CUDA_HOPPER_CORE_H
#define HALF_GPU_CUDA_HOPPER_CORE_H

#include "MainLoop.h"
#include "Wgmma.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// A consumer thread's part of a tile. A narrow tile uses the first of them, so that what follows the products is
/// compiled once for all widths.
using Sums = float[kWidest / 2];

template <int Columns>
HALF_KERNEL_FUNC void multiplyBlocks(const MainLoop& loop, Sums& sums, Ring& ring, int blocks) {
  static_assert(kBlockDepth == 64);
  // The shuffle shows the compiler that the descriptors are the same for the whole warp.
  const auto panel = wordOfLane(threadIndex() / kWarpgroupThreads, 0) * kPanelBytes;
  Barrier previous = ring.emptied();
  MainLoop::Release release = loop.releaseOfLane();
  // Or the compiler would work these out at each block, and a narrow tile waits for that.
  asm volatile("" : "+r"(release.rank), "+r"(release.wanted));
  int block = 0, releasing = 0;
  HALF_NO_UNROLL
  do {
    const Staged a = {descriptorOf(ring.operands() + panel, kPanelBytes), loop.problem.a.depthMajor},
                 b = {descriptorOf(ring.operands() + loop.shared.aBytes, kPanelBytes), loop.problem.b.depthMajor};
    ring.filled().wait(ring.phase());
    // The first block overwrites, because setting the sums to zero would keep the tensor cores waiting.
    wgmma(Width<Columns>(), sums, a, b, block);
    // The block before this one is done; this one runs on while the next is awaited.
    awaitProducts<1>();
    previous.arriveAt(release.rank, releasing);
    releasing = release.wanted;
    previous = ring.emptied();
    ring.advance();
  } while (++block < blocks);
  awaitProducts<0>();
  pin<Columns / 2>(sums);
}

/// Gives each consumer thread its sums of a tile, and leaves the ring after the tile's stages.
template <int... Widths>
HALF_KERNEL_FUNC void multiplyTile(const MainLoop& loop, WidthList<Widths...>, int width, Sums& sums, Ring& ring,
                                   int blocks) {
#if __CUDACC_VER_MAJOR__ >= 13
  forget(sums);
#else
  // The older ptxas waits after every wgmma of a loop whose sums begin unset.
  HALF_UNROLL
  for (float& sum : sums) asm volatile("mov.f32 %0, 0f00000000;" : "=f"(sum));
#endif
  static_cast<void>(((width == Widths && (multiplyBlocks<Widths>(loop, sums, ring, blocks), true)) || ...));
  if (loop.shared.borrowedColumns == 0) loop.release(ring.previousEmptied());
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_CORE_H
