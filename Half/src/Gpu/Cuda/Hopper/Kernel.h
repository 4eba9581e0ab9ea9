// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's kernel. A persistent block has three kinds of warp, which meet only at barriers in shared memory:
//
//   one producer      has TMA fill a ring of stages with the operands (Loader.h, WindowLoader.h)
//   eight consumers   multiply them with wgmma (Core.h), and leave the tile in shared memory (Staging.h)
//   three finishers   run the epilogue on it (Finish.h), while the consumers are already on the next
//
// So the expression around a contraction overlaps the tensor cores' work, and is not compiled again for each width.
// But beside wgmma a warp issues about one instruction in four clocks, and a burst of float arithmetic in any one warp
// holds up all four tensor cores. So of a long expression the consumers first do a share, and more finishers would not
// help. A bare product needs none of that: the finishers hand it to TMA (Store.h).

#ifndef HALF_GPU_CUDA_HOPPER_KERNEL_H
#define HALF_GPU_CUDA_HOPPER_KERNEL_H

#include "Core.h"
#include "Finish.h"
#include "Loader.h"
#include "Staging.h"
#include "Store.h"
#include "WindowLoader.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Multiplies one tile and stages it.
template <class Epilogue>
HALF_KERNEL_FUNC void consume(const MainLoop& loop, Ring& ring, Index unit) {
  const int width = loop.widthOf(unit);
  const Schedule& schedule = loop.schedules[0];
  const int blocks = schedule.longerSlices == 0 ? static_cast<int>(schedule.blocksPerSlice) : loop.work(unit).blocks;
  Sums sums;
  multiplyTile(loop, std::conditional_t<Epilogue::kBare, TileWidths, FusedTileWidths>(), width, sums, ring, blocks);
  meetAtFreeTile();
  stageTile<Epilogue>(loop, sums, width, ring);
}

/// The consumers and the finishers have one loop, so that the expression is compiled once for both.
template <class Epilogue>
HALF_KERNEL_FUNC void workOnTiles(const MainLoop& loop, const Epilogue& epilogue, int warp) {
  const bool consumer = warp < kConsumerWarps, storesTiles = Epilogue::kBare && loop.storing != Storing::Epilogue;
  Ring ring(loop.shared);
  if (kLookUps<Epilogue> > 0 && !consumer && loop.shared.tableBytes > 0)
    TanhTable(loop.shared.table()).fill(threadIndex() - kConsumerThreads, kFinisherThreads);
  for (Index unit = clusterIndex(); unit < loop.units; unit += clusterCount()) {
    if (consumer) {
      warp < loop.multiplyingWarps() ? consume<Epilogue>(loop, ring, unit) : meetAtFreeTile();
      if (storesTiles || loop.shared.borrowedColumns > 0) yieldToTma();
      if (storesTiles) meetAtFullTile();
    } else {
      const Schedule::Work work = loop.work(unit);
      if (storesTiles) loop.shared.secondTile > 0 ? awaitStores<1>() : awaitStores<0>();
      meetAtFreeTile();
      if (storesTiles) {
        if (loop.shared.borrowedColumns > 0) ring.skip(work.blocks);
        meetAtFullTile();
        if (loop.storing == Storing::Interleaved) {
          storeInterleaved(loop, ring, work, loop.widthOf(unit), epilogue.destination);
        } else if (warp == kConsumerWarps) {
          storeBoxes(loop, ring, work, loop.widthOf(unit));
        }
      } else if (threadIndex() == kConsumerThreads) {
        // The consumers would keep the tensor cores waiting while they worked it out.
        loop.shared.work() = work;
      }
    }
    storesTiles ? ring.nextTile() : finishTile(loop, epilogue, ring, unit, consumer);
  }
  if (storesTiles) awaitStores<0>();
}

template <class Epilogue>
HALF_KERNEL_FUNC void run(const MainLoop& loop, const Epilogue& epilogue) {
  const auto warp = static_cast<int>(wordOfLane(threadIndex() / kWarpThreads, 0));
  if (warp < kConsumerWarps + kFinisherWarps) {
    static_assert(kMaxStages < kConsumerWarps + kFinisherWarps);
    if (warp < loop.shared.stages) loop.initialiseBarriers(warp);
    if (warp == kMaxStages) {
      prefetch(loop.aMap), prefetch(loop.bMaps[0]);
      if (loop.storing == Storing::Boxes) prefetch(loop.resultMap);
    }
    loop.awaitStart();
    workOnTiles(loop, epilogue, warp);
  } else {
    if (loop.problem.windows != nullptr) {
      produceWindows(loop);
    } else if (loop.tiling().clusterM > 1) {
      loop.problem.hasOuter() ? produce<true, true>(loop) : produce<false, true>(loop);
    } else {
      loop.problem.hasOuter() ? produce<true, false>(loop) : produce<false, false>(loop);
    }
    if (loop.splitsInCluster()) syncCluster();
  }
  // No block may leave while another can still reach into its shared memory.
  if (loop.splitsInCluster()) meetCluster();
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_KERNEL_H
