// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's core: the consumers multiply the stages with wgmma, into registers.

#ifndef HALF_GPU_CUDA_HOPPER_CORE_H
#define HALF_GPU_CUDA_HOPPER_CORE_H

#include "MainLoop.h"
#include "Wgmma.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Leaves the last block running, and the ring at its stage.
template <bool ADepthMajor, bool BDepthMajor, int Count>
HALF_KERNEL_FUNC void multiplyBlocks(const MainLoop& loop, float (&sums)[Count], Ring& ring, int blocks) {
  static_assert(kBlockDepth == 64);
  // The shuffle shows the compiler that the descriptors are the same for the whole warp.
  const auto panel = wordOfLane(threadIndex() / kWarpgroupThreads, 0) * kPanelBytes;
  const auto startBlock = [&](auto adds) {
    const std::uint32_t a = descriptorOf(ring.operands() + panel),
                        b = descriptorOf(ring.operands() + loop.shared.aBytes);
    ring.filled().wait(ring.phase());
    wgmma<ADepthMajor, BDepthMajor, adds()>(Width<2 * Count>(), sums, a, b);
  };
  // The first step overwrites, because setting the sums to zero would keep the tensor cores waiting.
  startBlock(std::false_type());
  HALF_NO_UNROLL
  for (int block = 1; block < blocks; ++block) {
    const Barrier previous = ring.emptied();
    ring.advance();
    startBlock(std::true_type());
    // The block before this one is done; this one runs on while the next is awaited.
    awaitProducts<1>();
    loop.release(previous);
  }
}

/// Gives each consumer thread its sums of a tile that is `2 * Count` wide, and leaves the ring after the tile's stages.
template <int Count>
HALF_KERNEL_FUNC void multiplyTile(const MainLoop& loop, float (&sums)[Count], Ring& ring, int blocks) {
  if (loop.problem.a.depthMajor) {
    loop.problem.b.depthMajor ? multiplyBlocks<true, true>(loop, sums, ring, blocks)
                              : multiplyBlocks<true, false>(loop, sums, ring, blocks);
  } else {
    loop.problem.b.depthMajor ? multiplyBlocks<false, true>(loop, sums, ring, blocks)
                              : multiplyBlocks<false, false>(loop, sums, ring, blocks);
  }
  ring.advance();
  awaitProducts<0>();
  pin(sums);
  if (loop.shared.borrowedColumns == 0) loop.release(ring.previousEmptied());
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_CORE_H
