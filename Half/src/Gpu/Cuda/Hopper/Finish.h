// SPDX-License-Identifier: MPL-2.0
// How the Hopper engine's warps take a staged tile through the epilogue.

#ifndef HALF_GPU_CUDA_HOPPER_FINISH_H
#define HALF_GPU_CUDA_HOPPER_FINISH_H

#include "MainLoop.h"
#include "TanhTable.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// The finished tile, of floats or already rounded.
struct StagedTile : FloatTile {
  bool holdsFloats;

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> products(const Array<Spot, N>& spots) const {
    if constexpr (std::is_same_v<T, half>) {
      if (!holdsFloats) {
        Array<Pack<half>, N> packs;
        HALF_UNROLL
        for (int u = 0; u < N; ++u)
          packs[u] = *reinterpret_cast<const Pack<half>*>(data + staging::halfOffset(spots[u].row, spots[u].column));
        return packs;
      }
    }
    return FloatTile::products<T>(spots);
  }

  /// With one branch for all, so that their loads overlap.
  template <class T, int N, int M>
  HALF_KERNEL_FUNC auto products(const Array<Array<Spot, N>, M>& spots) const {
    return reinterpreted<Array<Array<Pack<T>, N>, M>>(products<T>(reinterpreted<Array<Spot, N * M>>(spots)));
  }
};

/// The consumers replace these bytes of their tile by the sum of all peers', taken in the order of their ranks.
HALF_KERNEL_FUNC void addPeers(char* tile, int begin, int end, int clusterK) {
  // Each load is a round trip to another multiprocessor, so a thread has a square of them under way.
  constexpr int kSide = 4, kStep = kConsumerThreads * sizeof(float4);
  HALF_NO_UNROLL
  for (int at = begin + threadIndexAnew() * int{sizeof(float4)}; at < end; at += kSide * kStep) {
    float4 sums[kSide] = {};
    HALF_NO_UNROLL
    for (int rank = 0; rank < clusterK; rank += kSide) {
      float4 terms[kSide][kSide] = {};
      HALF_UNROLL
      for (int i = 0; i < kSide * kSide; ++i) {
        const int peer = rank + i / kSide, offset = at + i % kSide * kStep;
        if (peer < clusterK && offset < end)
          terms[i / kSide][i % kSide] = loadFromPeer(peer, sharedAddress(tile) + offset);
      }
      HALF_UNROLL
      for (int i = 0; i < kSide * kSide; ++i) {
        float4& sum = sums[i % kSide];
        const float4& term = terms[i / kSide][i % kSide];
        sum = {opaque(sum.x + term.x), opaque(sum.y + term.y), opaque(sum.z + term.z), opaque(sum.w + term.w)};
      }
    }
    HALF_UNROLL
    for (int i = 0; i < kSide; ++i) {
      if (at + i * kStep < end) *reinterpret_cast<float4*>(tile + at + i * kStep) = sums[i];
    }
  }
}

/// How many columns a thread finishes side by side. A short expression mostly waits for memory, so it takes two if
/// there are registers for them.
template <class Epilogue>
inline constexpr int kColumnsAtOnce = !Epilogue::kBare && kSteppingInstructions<Epilogue> <= 16 &&
                                              Epilogue::kBytes <= 4 && std::is_same_v<typename Epilogue::Product, half>
                                          ? 2
                                          : 1;

/// As `Epilogue::drain`, but several times cheaper, where `canStep`. N is 2 for a share with `twoDown`, and
/// otherwise 1.
template <int N, class Epilogue>
HALF_KERNEL_FUNC void drainInSteps(const Epilogue& epilogue, const StagedTile& tile, const Schedule::Work& work,
                                   const typename Epilogue::Share& share, [[maybe_unused]] TanhTable table) {
  using Product = typename Epilogue::Product;
  constexpr int kLeaves = Epilogue::kLeaves, kSteps = kColumnsAtOnce<Epilogue>;
  const auto supply = [&](const Pack<Product>& product) {
    if constexpr (kLookUps<Epilogue> > 0) {
      return WithTanhTable{product, table};
    } else {
      return product;
    }
  };
  HALF_NO_UNROLL
  for (int column = share.first; column < share.width;) {
    Cursor cursors[kLeaves + 1];
    const int end = epilogue.aim(cursors, work, share, column);
    Cursor& output = cursors[kLeaves];
    decltype(epilogue.program.tree.fetch(cursors, Down<N>())) fetched[kSteps] = {};
    const auto fetch = [&] {
      HALF_UNROLL
      for (int i = 0; i < kSteps; ++i) {
        Cursor* cursor = cursors;
        if (column + i * share.step < end) fetchAndStep(fetched[i], cursor);
      }
    };
    fetch();
    HALF_NO_UNROLL
    do {
      Array<decltype(arrived(fetched[0])), kSteps> operands;
      Array<Array<Spot, N>, kSteps> spots;
      int counts[kSteps];
      HALF_UNROLL
      for (int i = 0; i < kSteps; ++i) {
        // A step past the end repeats the one before, and stores nothing.
        const bool exists = i == 0 || column < end;
        operands[i] = arrived(fetched[i]);
        counts[i] = !exists ? 0 : share.down > 0 ? 2 : 1;
        HALF_UNROLL
        for (int u = 0; u < N; ++u) spots[i][u] = {share.row + u * share.down, exists ? column : column - share.step};
        column += exists ? share.step : 0;
      }
      // The next packs travel while these are computed.
      fetch();
      const auto products = tile.products<Product>(spots);
      Array<Array<Pack<typename Epilogue::Result>, N>, kSteps> results;
      HALF_UNROLL
      for (int i = 0; i < kSteps; ++i)
        results[i] =
            epilogue.evaluate(operands[i], products[i], work.row, share.origin, spots[i], counts[i], kPackSize, supply);
      HALF_UNROLL
      for (int i = 0; i < kSteps; ++i) {
        output.store(results[i], counts[i]);
        output.pointer += output.stepBytes;
      }
    } while (column < end);
  }
}

/// Waits for the staged tile, and takes this thread's share of its role's columns.
template <class Epilogue>
HALF_KERNEL_FUNC void finishTile(const MainLoop& loop, const Epilogue& epilogue, const Ring& ring, Index unit,
                                 bool consumer) {
  const int helped = loop.helpedColumns[loop.inTail(unit)][loop.stretchOf(unit + clusterCount())];
  int begin = consumer ? 0 : helped, end = consumer ? helped : loop.widthOf(unit);
  meetAtFullTile();
  if (loop.splitsInCluster()) {
    syncCluster();
    if (!consumer) return;
    // Each peer finishes its own part of the columns.
    begin = loop.peerColumns[clusterRank()], end = loop.peerColumns[clusterRank() + 1];
    addPeers(ring.tileFor(0), loop.shared.bytesOf(begin), loop.shared.bytesOf(end), loop.tiling().clusterK);
    meetConsumers();
  }
  if (begin >= end) return;

  const int threads = (consumer ? kConsumerWarps : kFinisherWarps) * kWarpThreads;
  const int thread = threadIndexAnew() & (kConsumerThreads - 1);
  const Schedule::Work work = loop.shared.work();
  // An expression leaves no registers for more, and with shared memory this large a spill goes to the L2 cache.
  constexpr int kDepth = lesser(Epilogue::kDepth, 2);
  // A loop for each route, or what either keeps from part to part would take the other's registers.
  const auto forEachPart = [&](bool twoDown, auto drain) {
    const auto share = epilogue.shareOf(work, end, thread, threads, twoDown, loop.tiling().tileRows);
    HALF_NO_UNROLL
    do {
      const bool borrowed = begin < loop.shared.borrowedColumns;
      const int stop = borrowed ? loop.shared.borrowedColumns : end;
      drain(StagedTile{{ring.tileFor(begin)}, loop.shared.floats}, share.between(begin, stop));
      __syncwarp();
      if (borrowed) loop.release(ring.previousEmptied());
      begin = stop;
    } while (begin < end);
  };
  if (epilogue.canStep()) {
    forEachPart(kDepth == 2, [&](const StagedTile& tile, const auto& share) {
      drainInSteps<kDepth>(epilogue, tile, work, share, TanhTable(loop.shared.table()));
    });
  } else {
    forEachPart(false, [&](const StagedTile& tile, const auto& share) {
      epilogue.template drain<Epilogue::kBare ? Epilogue::kDepth : kDepth>(tile, work, share);
    });
  }
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_FINISH_H
