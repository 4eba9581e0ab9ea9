// SPDX-License-Identifier: MPL-2.0
// The plan that the Hopper engine's warps follow, and the barriers at which they meet.

#ifndef HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
#define HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H

#include "ResultShape.h"
#include "Ring.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// The block's named barriers.
inline constexpr int kStart = 0, kFreeTile = 1, kFullTile = 2, kAmongConsumers = 3;

/// The consumers and the finishers meet once when the tile's memory is free, and once when it is full. Consumers
/// could go on without waiting at the second, but gain nothing by it, and racecheck does not follow `barrier.arrive`.
HALF_KERNEL_FUNC void meetAtFreeTile() { meet(kFreeTile, kConsumerThreads + kFinisherThreads); }
HALF_KERNEL_FUNC void meetAtFullTile() { meet(kFullTile, kConsumerThreads + kFinisherThreads); }
HALF_KERNEL_FUNC void meetConsumers() { meet(kAmongConsumers, kConsumerThreads); }

/// How a tile reaches the destination: through the epilogue, or by TMA as one kind of `ResultShape`.
enum class Storing { Epilogue, Boxes, Interleaved };

/// All of the kernel that does not depend on the epilogue.
///
/// A cluster that splits the depth has a single unit of work, so its blocks also meet at the cluster's own barrier.
struct MainLoop {
  /// B's map and the schedule are there twice: for the tiles of full width, and for those of the tail.
  CUtensorMap aMap, bMaps[2], resultMap;
  Problem problem;
  Schedule schedules[2];
  Index units;
  SharedPlan shared;
  Storing storing;
  /// For boxes, which go through `resultMap`.
  Divider resultBatches[2];
  Interleaved interleaved;
  /// The first columns of a tile, which the consumers finish themselves: by its `stretchOf`, and the next tile's.
  int helpedColumns[2][3];
  /// Where each block's part of a tile begins, in a cluster that splits the depth.
  int peerColumns[kLargestCluster + 1];
  /// What a box of A brings, and one of each of B's maps.
  int aBoxBytes, bBoxBytes[2];
  /// For A and B, whether it is copied once and would flush the L2 cache.
  bool streamed[2];
  /// For a problem that has windows.
  Windows windows;
  Divider tapsAcross;

#if !defined(__CUDA_ARCH__)
  /// Has the host pass it by address. Otherwise g++ prints a note on its alignment, which nvcc 12.0 does not turn off.
  ~MainLoop() {}
#endif

  HALF_FUNC const Tiling& tiling() const { return schedules[0].tiling; }
  HALF_KERNEL_FUNC bool splitsInCluster() const { return tiling().clusterK > 1; }
  /// Whether only the first four consumers have rows.
  HALF_FUNC bool isLow() const { return tiling().tileRows <= kLowRows; }
  HALF_KERNEL_FUNC int multiplyingWarps() const { return isLow() ? kConsumerWarps / 2 : kConsumerWarps; }
  HALF_KERNEL_FUNC bool inTail(Index unit) const { return unit >= schedules[0].units; }
  /// 0 for a tile of full width, 1 in the tail, and 2 past the end.
  HALF_KERNEL_FUNC int stretchOf(Index unit) const { return unit >= units ? 2 : int{inTail(unit)}; }
  HALF_KERNEL_FUNC int widthOf(Index unit) const { return schedules[inTail(unit)].tiling.tileColumns; }

  HALF_LAZY HALF_KERNEL_FUNC Schedule::Work work(Index unit) const {
    const bool tail = inTail(unit);
    const auto number = static_cast<int>(unit - (tail ? schedules[0].units : 0));
    Schedule::Work work = schedules[tail].workOf(number, clusterRank());
    work.column += tail ? tiling().tailStart : 0;
    return work;
  }

  /// One warp calls this for each stage.
  HALF_KERNEL_FUNC void initialiseBarriers(int stage) const {
    Ring ring(shared);
    ring.moveTo(stage);
    if (threadIndex() % kWarpThreads != 0) return;
    ring.filled().initialise(1);
    // A multicast lands in every block, so its producer waits for the consumers of all.
    ring.emptied().initialise(multiplyingWarps() * tiling().clusterM);
    Barrier::publish();
  }

  /// Every thread calls this once, before it uses a barrier or global memory.
  HALF_KERNEL_FUNC void awaitStart() const {
    meet(kStart, kThreads);
    if (tiling().clusterM > 1) meetCluster();
    awaitEarlierKernels();
  }

  /// A warp releases a stage in every block that it was multicast to, with a lane for each.
  struct Release {
    int rank, wanted;
  };

  HALF_KERNEL_FUNC Release releaseOfLane(int warps = 1) const {
    const int lane = threadIndex() % kWarpThreads, clusterM = tiling().clusterM;
    return {clusterM > 1 ? lane & (clusterM - 1) : clusterRank(), lane < clusterM * warps};
  }

  /// So many consumer warps are done with a stage.
  HALF_KERNEL_FUNC void release(Barrier emptied, int warps = 1) const {
    const Release own = releaseOfLane(warps);
    emptied.arriveAt(own.rank, own.wanted);
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
