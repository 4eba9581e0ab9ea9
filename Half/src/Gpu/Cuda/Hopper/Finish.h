// SPDX-License-Identifier: MPL-2.0
// How the Hopper engine's warps take a staged tile through the epilogue.

#ifndef HALF_GPU_CUDA_HOPPER_FINISH_H
#define HALF_GPU_CUDA_HOPPER_FINISH_H

#include "MainLoop.h"

namespace Half::internal::gpu::hopper {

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
  HALF_KERNEL_FUNC Array<Pack<T>, N> products(Array<Spot, N> spots) const {
    Array<Pack<T>, N> packs = {};
    if constexpr (std::is_same_v<T, half>) {
      if (!holdsFloats) {
        HALF_UNROLL
        for (int u = 0; u < N; ++u)
          packs[u] = *reinterpret_cast<const Pack<half>*>(data + staging::halfOffset(spots[u].row, spots[u].column));
        return packs;
      }
    } else if (peers == 1) {
      return FloatTile{data}.products<T>(spots);
    }
    // A spot that repeats the first only fills the array.
    const Spot first = spots[0];
    HALF_NO_UNROLL
    for (int turn = 0; turn < N; ++turn, spots.rotateIn({})) {
      const bool exists = turn == 0 || spots[0].row != first.row || spots[0].column != first.column;
      packs.rotateIn(exists ? rounded<T>(floats(spots[0].row, spots[0].column)) : Pack<T>());
    }
    return packs;
  }
};

/// As `Epilogue::drain`, but several times cheaper, where `canStep`. N is 2 for a share with `twoDown`, and
/// otherwise 1.
template <int N, class Epilogue>
HALF_KERNEL_FUNC void drainInSteps(const Epilogue& epilogue, const StagedTile& tile, const Schedule::Work& work,
                                   const typename Epilogue::Share& share, [[maybe_unused]] TanhTable table) {
  constexpr int kLeaves = Epilogue::kLeaves;
  const auto supply = [&](const Pack<typename Epilogue::Product>& product) {
    if constexpr (kLookUps<Epilogue> > 0) {
      return WithTanhTable{product, table};
    } else {
      return product;
    }
  };
  const auto spotsAt = [&](int column) {
    Array<Spot, N> spots;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) spots[u] = {share.row + u * share.down, column};
    return spots;
  };
  HALF_NO_UNROLL
  for (int column = share.first; column < share.width;) {
    Cursor cursors[kLeaves + 1];
    const int end = epilogue.aim(cursors, work, share, column), count = share.down > 0 ? 2 : 1;
    Cursor& output = cursors[kLeaves];
    // Or the compiler would multiply again at each step.
    HALF_UNROLL
    for (Cursor& cursor : cursors) asm("" : "+l"(cursor.stepBytes));
    decltype(epilogue.program.tree.fetch(cursors, Down<N>())) fetched = {};
    Array<Pack<typename Epilogue::Product>, N> staged;
    const auto fetch = [&] {
      Cursor* cursor = cursors;
      fetchAndStep(fetched, cursor);
      staged = tile.products<typename Epilogue::Product>(spotsAt(column));
    };
    fetch();
    HALF_NO_UNROLL
    do {
      const auto operands = arrived(fetched);
      const auto products = staged;
      const Array<Spot, N> spots = spotsAt(column);
      // The next packs travel while these are computed.
      column += share.step;
      if (column < end) fetch();
      output.store(epilogue.evaluate(operands, products, work.row, share.origin, spots, count, kPackSize, supply),
                   count);
      output.pointer += output.stepBytes;
    } while (column < end);
  }
}

/// Asks for 16 columns of the epilogue's other operands, each lane for one cache line.
template <class Epilogue>
HALF_KERNEL_FUNC void prefetchLeaves(const Epilogue& epilogue, const Schedule::Work& work, int column) {
  const int lane = threadIndex() % 32;
  epilogue.forEachAddress(lesser(work.row + lane % 2 * 64, epilogue.rows - 1),
                          work.batch * epilogue.columns + lesser(work.column + column + lane / 2, epilogue.columns - 1),
                          [](const void* address) { prefetchToL2(address); });
}

/// Waits for the staged tile, and takes this thread's share of its role's columns.
template <class Epilogue>
HALF_KERNEL_FUNC void finishTile(const MainLoop& loop, const Epilogue& epilogue, const Ring& ring, Index unit,
                                 bool consumer) {
  const int helped = loop.helpedColumns[loop.inTail(unit)][unit + clusterCount() >= loop.units],
            end = consumer ? helped : loop.widthOf(unit);
  int begin = consumer ? 0 : helped;
  meetAtFullTile();
  if (loop.hasPeers()) syncCluster();
  if (begin >= end) return;

  const int peers = loop.tiling().peers, threads = (consumer ? kConsumerWarps : kFinisherWarps) * 32;
  const int thread = (threadIndexAnew() & (kConsumerWarps * 32 - 1)) + (peers > 1 ? clusterRank() * threads : 0);
  const Schedule::Work work = loop.shared.work();
  // An expression leaves no registers for more, and with shared memory this large a spill goes to the L2 cache.
  constexpr int kDepth = lesser(Epilogue::kDepth, 2);
  const auto share = epilogue.shareOf(work, end, thread, peers * threads, kDepth == 2 && epilogue.canStep());
  HALF_NO_UNROLL
  do {
    const bool borrowed = begin < loop.shared.borrowedColumns;
    const int stop = borrowed ? loop.shared.borrowedColumns : end;
    const StagedTile tile = {ring.tileFor(begin), loop.shared.floats, peers};
    if (epilogue.canStep()) {
      drainInSteps<kDepth>(epilogue, tile, work, share.between(begin, stop), loop.shared.table());
    } else {
      epilogue.template drain<Epilogue::kBare ? Epilogue::kDepth : kDepth>(tile, work, share.between(begin, stop));
    }
    __syncwarp();
    if (borrowed) loop.release(ring.previousEmptied());
    begin = stop;
  } while (begin < end);
}

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_FINISH_H
