// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's kernel. A persistent block has three kinds of warp, which meet only at barriers in shared memory:
//
//   one producer      has the copy engine (TMA) fill a ring of stages with the operands
//   eight consumers   multiply them with wgmma, and leave each finished tile in shared memory
//   seven finishers   run the epilogue on it, while the consumers are already on the next
//
// So the expression around a contraction costs no time on the tensor cores, and is compiled once, not for each width.

#ifndef HALF_GPU_CUDA_HOPPER_KERNEL_H
#define HALF_GPU_CUDA_HOPPER_KERNEL_H

#include "../MmaCore.h"
#include "Instructions.h"
#include "Wgmma.h"

#ifndef HALF_FINISHERS
#define HALF_FINISHERS 7
#endif
namespace Half::internal::gpu::hopper {

inline constexpr int kConsumerWarps = 8, kFinisherWarps = HALF_FINISHERS,
                     kThreads = (kConsumerWarps + kFinisherWarps + 1) * 32;
inline constexpr int kMaxStages = 10;

/// An operand's stage is made of panels, each 64 lines of 128 bytes, laid out as the blocked engine's are.
inline constexpr int kLineBytes = blocked::kLineBytes, kPanelBytes = 64 * kLineBytes, kABytes = 2 * kPanelBytes;

/// The widths of tile that the kernel has code for.
template <int... Widths>
struct WidthList {
  static constexpr int kValues[sizeof...(Widths)] = {Widths...};
};
using TileWidths = WidthList<16, 32, 64, 96, 128, 160, 192, 224, 256>;

/// Wider tiles of floats would leave too few stages.
inline constexpr int kWidestFloatTile = 192;

/// Shared memory holds the stages, then the finished tile, then the barriers.
struct SharedPlan {
  static constexpr int kBarrierBytes = (2 * kMaxStages + 2) * Barrier::kBytes;
  int stages, stageBytes, tileBytes;
  /// Whether the tile is staged as floats, or already rounded.
  bool floats;

  HALF_FUNC int tileOffset() const { return stages * stageBytes; }
  HALF_FUNC int barrierOffset() const { return tileOffset() + tileBytes; }
};

/// One role's position in the ring of stages.
class Ring {
 public:
  HALF_KERNEL_FUNC explicit Ring(const SharedPlan& plan) : plan_(plan), base_(sharedAddress(launchSharedMemory())) {}

  HALF_KERNEL_FUNC std::uint32_t operands() const { return base_ + stage_ * plan_.stageBytes; }
  HALF_KERNEL_FUNC Barrier filled() const { return barrier(stage_); }
  HALF_KERNEL_FUNC Barrier emptied() const { return barrier(kMaxStages + stage_); }
  HALF_KERNEL_FUNC Barrier tileFilled() const { return barrier(2 * kMaxStages); }
  HALF_KERNEL_FUNC Barrier tileEmptied() const { return barrier(2 * kMaxStages + 1); }
  HALF_KERNEL_FUNC int lap() const { return lap_; }

  HALF_KERNEL_FUNC void advance() {
    if (++stage_ == plan_.stages) stage_ = 0, lap_ ^= 1;
  }

 private:
  HALF_KERNEL_FUNC Barrier barrier(int number) const {
    return {base_ + plan_.barrierOffset() + number * Barrier::kBytes};
  }

  const SharedPlan& plan_;
  std::uint32_t base_;
  int stage_ = 0, lap_ = 0;
};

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

  template <class T>
  HALF_KERNEL_FUNC Pack<T> product(int row, int column) const {
    if constexpr (std::is_same_v<T, half>) {
      if (!holdsFloats) return staging::halves(data, row, column);
    }
    return rounded<T>(floats(row, column));
  }
};

/// The producer and the consumers: all that does not depend on the epilogue.
///
/// Peers each have a single unit of work, so they hand their tiles over at the cluster's own barrier.
struct MainLoop {
  CUtensorMap aMap, bMap;
  Problem problem;
  Schedule schedule;
  SharedPlan shared;

  HALF_KERNEL_FUNC char* tile() const { return launchSharedMemory() + shared.tileOffset(); }
  HALF_KERNEL_FUNC bool hasPeers() const { return schedule.tiling.peers > 1; }

  HALF_KERNEL_FUNC void initialiseBarriers() const {
    Ring ring(shared);
    for (int stage = 0; stage < shared.stages; ++stage, ring.advance()) {
      ring.filled().initialise(1);
      // A sharer's copies land in both blocks, so it waits for the consumers of both.
      ring.emptied().initialise(kConsumerWarps * schedule.tiling.sharers);
    }
    ring.tileFilled().initialise(kConsumerWarps * 32);
    ring.tileEmptied().initialise(kFinisherWarps * 32);
    Barrier::publish();
  }

  HALF_KERNEL_FUNC void produce() const {
    Ring ring(shared);
    const int rank = clusterRank();
    for (Index unit = clusterIndex(); unit < schedule.units; unit += clusterCount()) {
      const Schedule::Work work = schedule.work(unit, rank);
      DepthCursor cursor(schedule, work.firstBlock);
      int aOuter[kMaxOuterIndices] = {}, bOuter[kMaxOuterIndices] = {};
      bool newTerm = true;
      HALF_NO_UNROLL
      for (int block = 0; block < work.blocks; ++block, ring.advance()) {
        if (newTerm)
          select(aOuter, problem.a, work.batch, cursor.term), select(bOuter, problem.b, work.batch, cursor.term);
        ring.emptied().wait(ring.lap() ^ 1);
        ring.filled().arriveExpecting(shared.stageBytes);
        const int depth = static_cast<int>(cursor.block) * kBlockDepth;
        copy(ring, 0, aMap, problem.a, aOuter, static_cast<int>(work.row), kTileRows, depth, 1, 0);
        copy(ring, kABytes, bMap, problem.b, bOuter, static_cast<int>(work.column), schedule.tiling.tileColumns, depth,
             schedule.tiling.sharers, rank);
        newTerm = cursor.advance(schedule);
      }
    }
  }

  template <bool MayRound, int... Widths>
  HALF_KERNEL_FUNC void consume(WidthList<Widths...>) const {
    ((schedule.tiling.tileColumns == Widths ? consumeTiles<Widths, MayRound>() : void()), ...);
  }

 private:
  static HALF_KERNEL_FUNC void select(int (&coordinates)[kMaxOuterIndices], const Operand& operand, Index batch,
                                      Index term) {
    HALF_UNROLL
    for (int i = 0; i < kMaxOuterIndices; ++i) {
      if (i < operand.outerCount) coordinates[i] = static_cast<int>(operand.outer[i].valueAt(batch, term));
    }
  }

  /// Each of the `sharers` copies its part of the lines for all of them.
  static HALF_KERNEL_FUNC void copy(const Ring& ring, int offset, const CUtensorMap& map, const Operand& operand,
                                    const int (&outer)[kMaxOuterIndices], int first, int width, int depth, int sharers,
                                    int rank) {
    const int line = sharers == 1 ? 0 : rank * (operand.depthMajor ? width : kBlockDepth) / 2;
    const int boxes = operand.depthMajor ? 1 : (width + 63) / 64;
    HALF_NO_UNROLL
    for (int box = 0; box < boxes; ++box) {
      copyBox(ring.operands() + offset + box * kPanelBytes + line * kLineBytes, map, operand.outerCount > 0,
              operand.depthMajor ? depth : first + box * 64, (operand.depthMajor ? first : depth) + line, outer,
              ring.filled(), sharers > 1);
    }
  }

  template <int Width, bool MayRound>
  HALF_KERNEL_FUNC void consumeTiles() const {
    if constexpr (MayRound || Width <= kWidestFloatTile) {
      Ring ring(shared);
      int lap = 1;
      for (Index unit = clusterIndex(); unit < schedule.units; unit += clusterCount(), lap ^= 1) {
        const int blocks = schedule.work(unit, clusterRank()).blocks;
        float sums[Width / 2];
        if (problem.a.depthMajor) {
          problem.b.depthMajor ? multiply<true, true>(sums, ring, blocks) : multiply<true, false>(sums, ring, blocks);
        } else {
          problem.b.depthMajor ? multiply<false, true>(sums, ring, blocks) : multiply<false, false>(sums, ring, blocks);
        }
        ring.tileEmptied().wait(lap);
        if (MayRound && (Width > kWidestFloatTile || !shared.floats)) {
          stageHalves(sums);
        } else {
          stageFloats(tile(), sums, threadIndex() / 32 * 16, 0);
        }
        ring.tileFilled().arrive();
      }
    }
  }

  template <bool ADepthMajor, bool BDepthMajor, int Count>
  HALF_KERNEL_FUNC void multiply(float (&sums)[Count], Ring& ring, int blocks) const {
    // 16 steps of depth are 32 bytes along a line, or 16 lines.
    constexpr int kAStep = (ADepthMajor ? 32 : 16 * kLineBytes) / 16,
                  kBStep = (BDepthMajor ? 32 : 16 * kLineBytes) / 16;
    // The shuffle shows the compiler that the descriptors are the same for the whole warp.
    const auto panel = wordOfLane(threadIndex() / 128, 0) * kPanelBytes;
    Barrier previous = {};
    HALF_NO_UNROLL
    for (int block = 0; block < blocks; ++block, ring.advance()) {
      const std::uint64_t a = descriptorOf(ring.operands() + panel), b = descriptorOf(ring.operands() + kABytes);
      ring.filled().wait(ring.lap());
      beginProducts();
      HALF_UNROLL
      for (int step = 0; step < kBlockDepth / 16; ++step) {
        // ptxas holds each single instruction to the 128 registers that a thread starts with, so a wide tile takes two.
        constexpr int kFirst = Count > 96 && kThreads > 384 ? 128 : 2 * Count, kSecond = 2 * Count - kFirst;
        const int accumulate = step > 0 ? 1 : block;
        wgmma<ADepthMajor, BDepthMajor>(Width<kFirst>(), sums, a + step * kAStep, b + step * kBStep, accumulate);
        if constexpr (kSecond > 0) {
          wgmma<ADepthMajor, BDepthMajor>(Width<kSecond>(), sums + kFirst / 2, a + step * kAStep,
                                          b + step * kBStep + kFirst * kLineBytes / 16, accumulate);
        }
      }
      commitProducts();
      // The block before this one is done; this one runs on while the next is awaited.
      awaitProducts<1>();
      if (block > 0) release(previous);
      previous = ring.emptied();
    }
    awaitProducts<0>();
    pin(sums);
    release(previous);
  }

  HALF_KERNEL_FUNC void release(Barrier emptied) const {
    const int lane = threadIndex() % 32;
    if (lane < schedule.tiling.sharers) emptied.arriveAt(schedule.tiling.sharers > 1 ? lane : clusterRank());
  }

  template <int Count>
  HALF_KERNEL_FUNC void stageHalves(const float (&sums)[Count]) const {
    const int lane = threadIndex() % 32;
    const std::uint32_t to = sharedAddress(tile()) +
                             staging::halfOffset(threadIndex() / 32 * 16 + lane / 8 % 2 * 8, lane / 16 * 8 + lane % 8);
    HALF_UNROLL
    for (int i = 0; i < Count; i += 8) {
      std::uint32_t matrices[4];
      HALF_UNROLL
      for (int j = 0; j < 4; ++j) matrices[j] = half2(sums[i + 2 * j], sums[i + 2 * j + 1]).bits();
      storeTransposed(to + staging::bytes(2 * i, sizeof(half)), matrices);
    }
  }
};

template <class Epilogue>
HALF_KERNEL_FUNC void finishTiles(const MainLoop& loop, const Epilogue& epilogue) {
  const Schedule& schedule = loop.schedule;
  const Ring ring(loop.shared);
  const int peers = schedule.tiling.peers, rank = clusterRank();
  const int thread = threadIndex() - kConsumerWarps * 32 + (peers > 1 ? rank * kFinisherWarps * 32 : 0);
  int lap = 0;
  for (Index unit = clusterIndex(); unit < schedule.units; unit += clusterCount(), lap ^= 1) {
    const Schedule::Work work = schedule.work(unit, rank);
    peers > 1 ? syncCluster() : ring.tileFilled().wait(lap);
    epilogue.drain(StagedTile{loop.tile(), loop.shared.floats, peers}, work, schedule.tiling.tileColumns, thread,
                   peers * kFinisherWarps * 32);
    ring.tileEmptied().arrive();
  }
}

template <class Epilogue>
HALF_KERNEL_FUNC void run(const MainLoop& loop, const Epilogue& epilogue) {
  const auto warp = static_cast<int>(wordOfLane(threadIndex() / 32, 0));
  const bool clustered = loop.hasPeers() || loop.schedule.tiling.sharers > 1;
  if (threadIndex() == 0) loop.initialiseBarriers();
  if (threadIndex() == kThreads - 32) prefetch(loop.aMap), prefetch(loop.bMap);
  loop.schedule.tiling.sharers > 1 ? syncCluster() : syncBlock();
  awaitEarlierKernels();

  if (warp < kConsumerWarps) {
    if (kThreads > 384) growRegisters<160>();
    loop.consume<std::is_same_v<typename Epilogue::Product, half>>(TileWidths());
    if (loop.hasPeers()) syncCluster();
  } else {
    if (kThreads > 384) shrinkRegisters<96>();
    if (warp < kConsumerWarps + kFinisherWarps) {
      finishTiles(loop, epilogue);
    } else {
      if (threadIndex() % 32 == 0) loop.produce();
      __syncwarp();
      if (loop.hasPeers()) syncCluster();
    }
  }
  // No block may leave while another can still reach into its shared memory.
  if (clustered) syncCluster();
}

// Only sm_90a has wgmma. Elsewhere the kernel is empty, and the host learns that from its limit on threads.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
template <class Epilogue>
__global__ void __launch_bounds__(kThreads, 1)
    entry(const HALF_GRID_CONSTANT MainLoop loop, const HALF_GRID_CONSTANT Epilogue epilogue) {
  run(loop, epilogue);
}
#else
template <class Epilogue>
__global__ void __launch_bounds__(32) entry(const HALF_GRID_CONSTANT MainLoop, const HALF_GRID_CONSTANT Epilogue) {}
#endif

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_KERNEL_H
