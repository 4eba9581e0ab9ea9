// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's kernel. A persistent block has three kinds of warp, which meet only at barriers in shared memory:
//
//   one producer      has the copy engine (TMA) fill a ring of stages with the operands
//   eight consumers   multiply them with wgmma, and leave each finished tile in shared memory
//   some finishers    run the epilogue on it, while the consumers are already on the next
//
// So the expression around a contraction overlaps the tensor cores' work, and is not compiled again for each width.

#ifndef HALF_GPU_CUDA_HOPPER_KERNEL_H
#define HALF_GPU_CUDA_HOPPER_KERNEL_H

#include "MainLoop.h"

namespace Half::internal::gpu::hopper {

/// An expression needs seven finishers to keep up. A bare product gets three, because with twelve warps a thread starts
/// with enough registers for the widest wgmma, which ptxas requires whatever setmaxnreg grants later.
template <class Epilogue>
inline constexpr int kFinisherWarps = Epilogue::kBare ? 3 : 7;

template <class Epilogue>
inline constexpr int kThreads = (kConsumerWarps + kFinisherWarps<Epilogue> + 1) * 32;

/// The finished tile. Where peers divided the depth it is the sum of theirs, taken in the order of their ranks.
struct StagedTile {
  const char* data;
  bool holdsFloats;
  int peers;

  HALF_KERNEL_FUNC Lanes<float> floats(int row, int column) const {
    if (peers == 1) return staging::floats(data, row, column);
    Lanes<float> sums = {};
#pragma unroll 4
    for (int rank = 0; rank < peers; ++rank) accumulate(sums, staging::floats(sharedOf(rank, data), row, column));
    return sums;
  }

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> products(int row, Array<int, N> columns) const {
    Array<Pack<T>, N> packs = {};
    if constexpr (std::is_same_v<T, half>) {
      if (!holdsFloats) {
        HALF_UNROLL
        for (int u = 0; u < N; ++u) packs[u] = staging::halves(data, row, columns[u]);
        return packs;
      }
    } else if (peers == 1) {
      return FloatTile{data}.products<T>(row, columns);
    }
    // A column that repeats the first only fills the array.
    const int first = columns[0];
    HALF_NO_UNROLL
    for (int turn = 0; turn < N; ++turn, columns.rotateIn(0)) {
      packs.rotateIn(turn == 0 || columns[0] != first ? rounded<T>(floats(row, columns[0])) : Pack<T>());
    }
    return packs;
  }
};

/// Asks for the epilogue's other operands while the tile is still being multiplied, one request for each cache line.
template <class Epilogue>
HALF_KERNEL_FUNC void prefetchLeaves(const Epilogue& epilogue, const Schedule::Work& work, int tileColumns, int thread,
                                     int threads) {
  for (int piece = thread; piece < 2 * tileColumns; piece += threads) {
    const Index row = work.row + piece % 2 * 64, column = work.column + piece / 2;
    if (row >= epilogue.rows || column >= epilogue.columns) continue;
    const Array<Index, 1> at = {{row + epilogue.rows * (work.batch * epilogue.columns + column)}};
    epilogue.program.forEachAddress(at, [](const void* address) { prefetchToL2(address); });
  }
}

/// Waits for `columns` staged columns and takes this thread's share of them. With `all`, so do the consumers, who only
/// have the code for stepping.
template <bool Consumer, class Epilogue>
HALF_KERNEL_FUNC void finishPart(const MainLoop& loop, const Epilogue& epilogue, const Schedule::Work& work,
                                 int columns, bool all) {
  const int peers = loop.schedule.tiling.peers, skipped = all ? 0 : kConsumerWarps * 32;
  const int threads = kThreads<Epilogue> - 32 - skipped,
            thread = threadIndex() - skipped + (peers > 1 ? clusterRank() * threads : 0);
  const auto share = epilogue.shareOf(work, columns, thread, peers * threads);
  const StagedTile tile = {loop.tile(), loop.shared.floats, peers};
  meetAtFullTile();
  if (peers > 1) syncCluster();
  // An expression leaves no registers for more, and with shared memory this large a spill goes to the L2 cache.
  constexpr int kDepth = Epilogue::kBare ? Epilogue::kDepth : lesser(Epilogue::kDepth, 2);
  if (Consumer || epilogue.canStep()) {
    epilogue.template drainInSteps<kDepth>(tile, work, share);
  } else {
    epilogue.template drain<kDepth>(tile, work, share);
  }
}

template <class Epilogue>
HALF_KERNEL_FUNC void finishTiles(const MainLoop& loop, const Epilogue& epilogue) {
  const int width = loop.schedule.tiling.tileColumns, part = loop.shared.inTwoParts ? kPartColumns : width;
  for (Index unit = clusterIndex(); unit < loop.schedule.units; unit += clusterCount()) {
    Schedule::Work work = loop.schedule.work(unit, clusterRank());
    HALF_NO_UNROLL
    for (int done = 0; done < width; done += part, work.column += part) {
      if (!Epilogue::kBare && done == 0)
        prefetchLeaves(epilogue, work, width, threadIndex() - kConsumerWarps * 32, kFinisherWarps<Epilogue> * 32);
      meetAtFreeTile();
      finishPart<false>(loop, epilogue, work, lesser(part, width - done), epilogue.canStep() && loop.allFinish(unit));
    }
  }
}

template <int WidestProduct, class Epilogue>
HALF_KERNEL_FUNC void consumeTiles(const MainLoop& loop, const Epilogue& epilogue) {
  Ring ring(loop.shared);
  for (Index unit = clusterIndex(); unit < loop.schedule.units; unit += clusterCount()) {
    loop.consume<std::is_same_v<typename Epilogue::Product, half>, WidestProduct>(
        TileWidths(), ring, loop.schedule.blocksOf(unit, clusterRank()));
    if (epilogue.canStep() && loop.allFinish(unit)) {
      finishPart<true>(loop, epilogue, loop.schedule.work(unit, clusterRank()), loop.schedule.tiling.tileColumns, true);
    } else {
      meetAtFullTile();
      if (loop.hasPeers()) syncCluster();
    }
  }
}

template <class Epilogue>
HALF_KERNEL_FUNC void run(const MainLoop& loop, const Epilogue& epilogue) {
  constexpr bool kCrowded = kThreads<Epilogue> > 384;
  const auto warp = static_cast<int>(wordOfLane(threadIndex() / 32, 0));
  const bool clustered = loop.hasPeers() || loop.schedule.tiling.sharers > 1;
  if (threadIndex() == 0) loop.initialiseBarriers();
  if (threadIndex() == kThreads<Epilogue> - 32) prefetch(loop.aMap), prefetch(loop.bMap);
  loop.schedule.tiling.sharers > 1 ? syncCluster() : syncBlock();
  awaitEarlierKernels();

  if (warp < kConsumerWarps) {
    if constexpr (kCrowded) growRegisters<160>();
    consumeTiles<kCrowded ? 192 : 256>(loop, epilogue);
  } else {
    if constexpr (kCrowded) shrinkRegisters<96>();
    if (warp < kConsumerWarps + kFinisherWarps<Epilogue>) {
      finishTiles(loop, epilogue);
    } else {
      loop.problem.hasOuter() ? loop.produce<true>() : loop.produce<false>();
      if (loop.hasPeers()) syncCluster();
    }
  }
  // No block may leave while another can still reach into its shared memory.
  if (clustered) syncCluster();
}

// Only sm_90a has wgmma. Elsewhere the kernel is empty, and the host learns that from its limit on threads.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
template <class Epilogue>
__global__ void __launch_bounds__(kThreads<Epilogue>, 1)
    entry(const HALF_GRID_CONSTANT MainLoop loop, const HALF_GRID_CONSTANT Epilogue epilogue) {
  run(loop, epilogue);
}
#else
template <class Epilogue>
__global__ void __launch_bounds__(32) entry(const HALF_GRID_CONSTANT MainLoop, const HALF_GRID_CONSTANT Epilogue) {}
#endif

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_KERNEL_H
