// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's kernel. A persistent block has three kinds of warp, which meet only at barriers in shared memory:
//
//   one producer      has the copy engine (TMA) fill a ring of stages with the operands
//   eight consumers   multiply them with wgmma, and leave each finished tile in shared memory
//   some finishers    run the epilogue on it, while the consumers are already on the next
//
// So the expression around a contraction costs no time on the tensor cores, and is compiled once, not for each width.

#ifndef HALF_GPU_CUDA_HOPPER_KERNEL_H
#define HALF_GPU_CUDA_HOPPER_KERNEL_H

#include "../MmaCore.h"
#include "Instructions.h"
#include "Wgmma.h"

namespace Half::internal::gpu::hopper {

inline constexpr int kConsumerWarps = 8;

/// An expression needs seven finishers to keep up. A bare product gets three, because with twelve warps a thread starts
/// with enough registers for the widest wgmma, which ptxas requires whatever setmaxnreg grants later.
template <class Epilogue>
inline constexpr int kFinisherWarps = Epilogue::kBare ? 3 : 7;

template <class Epilogue>
inline constexpr int kThreads = (kConsumerWarps + kFinisherWarps<Epilogue> + 1) * 32;

inline constexpr int kMaxStages = 10;

/// An operand's stage is made of panels, each 64 lines of 128 bytes, laid out as the blocked engine's are.
inline constexpr int kLineBytes = blocked::kLineBytes, kPanelBytes = 64 * kLineBytes, kABytes = 2 * kPanelBytes;

/// The widths of tile that the kernel has code for.
template <int... Widths>
struct WidthList {
  static constexpr int kValues[sizeof...(Widths)] = {Widths...};
};
using TileWidths = WidthList<16, 32, 64, 96, 128, 160, 192, 224, 256>;

/// A wide tile of floats is handed over in two parts, the first of this many columns, to leave room for three stages.
inline constexpr int kPartColumns = 128;

/// Shared memory holds the stages, then the finished tile, then the barriers.
struct SharedPlan {
  static constexpr int kBarrierBytes = 2 * kMaxStages * Barrier::kBytes;
  int stages, stageBytes, tileBytes;
  /// Whether the tile is staged as floats, or already rounded.
  bool floats;
  bool inTwoParts;
  /// Whether every tile has the same B and the ring a whole number of tiles, so that B is copied in the first lap only.
  bool keepsB;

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

/// The consumers and the finishers meet once when the tile's memory is free, and once when it is full.
HALF_KERNEL_FUNC Meeting tileFree() { return {1, blockThreads() - 32}; }
HALF_KERNEL_FUNC Meeting tileFull() { return {2, blockThreads() - 32}; }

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
    Barrier::publish();
  }

  /// The whole warp runs this, so that all its arithmetic is uniform.
  template <bool HasOuter>
  HALF_KERNEL_FUNC void produce() const {
    Ring ring(shared);
    const int rank = clusterRank(), width = schedule.tiling.tileColumns;
    const bool sharing = schedule.tiling.sharers > 1, aDepthMajor = problem.a.depthMajor,
               bDepthMajor = problem.b.depthMajor;
    // Each sharer copies its half of B's lines for both.
    const int line = sharing ? rank * (bDepthMajor ? width : kBlockDepth) / 2 : 0;
    int bBoxes = bDepthMajor ? 1 : (width + 63) / 64;
    for (Index unit = clusterIndex(); unit < schedule.units; unit += clusterCount()) {
      const Schedule::Work work = schedule.work(unit, rank);
      const auto row = static_cast<int>(work.row), column = static_cast<int>(work.column);
      DepthCursor cursor(schedule, work.firstBlock);
      int aOuter[kMaxOuterIndices] = {}, bOuter[kMaxOuterIndices] = {};
      bool newTerm = true;
      HALF_NO_UNROLL
      for (int block = 0; block < work.blocks; ++block, ring.advance(), newTerm = cursor.advance(schedule)) {
        if (HasOuter && newTerm)
          select(aOuter, problem.a, work.batch, cursor.term), select(bOuter, problem.b, work.batch, cursor.term);
        const int depth = static_cast<int>(cursor.block) * kBlockDepth;
        const std::uint32_t a = ring.operands(), b = a + kABytes + line * kLineBytes;
        const int ax = aDepthMajor ? depth : row, ay = aDepthMajor ? row : depth;
        const int bx = bDepthMajor ? depth : column, by = (bDepthMajor ? column : depth) + line;
        const Barrier filled = ring.filled();
        if (shared.keepsB && ring.lap() == 1) bBoxes = 0;
        ring.emptied().wait(ring.lap() ^ 1);
        if (elected()) {
          filled.arriveExpecting(bBoxes > 0 ? shared.stageBytes : kABytes);
          HALF_UNROLL
          for (int box = 0; box < 4; ++box) {
            if (box < bBoxes)
              copyBox(b + box * kPanelBytes, bMap, HasOuter, bx + box * 64, by, bOuter, filled, sharing);
          }
          copyBox(a, aMap, HasOuter, ax, ay, aOuter, filled, false);
          if (!aDepthMajor) copyBox(a + kPanelBytes, aMap, HasOuter, ax + 64, ay, aOuter, filled, false);
        }
      }
    }
  }

  /// Multiplies one tile and stages it; the caller announces its last part. `WidestProduct` is the width that one
  /// instruction may have.
  template <bool MayRound, int WidestProduct, int... Widths>
  HALF_KERNEL_FUNC void consume(WidthList<Widths...>, Ring& ring, int blocks) const {
    static_cast<void>((
        (schedule.tiling.tileColumns == Widths && (consumeTile<Widths, MayRound, WidestProduct>(ring, blocks), true)) ||
        ...));
  }

  /// Whether the consumers join in the epilogue of this unit, because they have nothing else to do or would soon be
  /// waiting for it.
  HALF_KERNEL_FUNC bool allFinish(Index unit) const {
    return !shared.inTwoParts &&
           (unit + clusterCount() >= schedule.units || schedule.blocksPerSlice * 48 <= schedule.tiling.tileColumns);
  }

 private:
  static HALF_KERNEL_FUNC void select(int (&coordinates)[kMaxOuterIndices], const Operand& operand, Index batch,
                                      Index term) {
    HALF_UNROLL
    for (int i = 0; i < kMaxOuterIndices; ++i) {
      if (i < operand.outerCount) coordinates[i] = static_cast<int>(operand.outer[i].valueAt(batch, term));
    }
  }

  template <int Width, bool MayRound, int WidestProduct>
  HALF_KERNEL_FUNC void consumeTile(Ring& ring, int blocks) const {
    constexpr int kFirst = lesser(Width, kPartColumns);
    float sums[Width / 2] = {};
    multiply<WidestProduct>(sums, ring, blocks);
    tileFree().wait();
    stage<kFirst / 2, MayRound>(sums, 0);
    if constexpr (Width > kFirst) {
      if (shared.inTwoParts) tileFull().arrive(), tileFree().wait();
      stage<(Width - kFirst) / 2, MayRound>(sums + kFirst / 2, shared.inTwoParts ? 0 : kFirst);
    }
  }

  template <bool ADepthMajor, bool BDepthMajor, int WidestProduct, int Count>
  static HALF_KERNEL_FUNC void startBlock(float (&sums)[Count], std::uint64_t a, std::uint64_t b) {
    // 16 steps of depth are 32 bytes along a line, or 16 lines.
    constexpr int kAStep = (ADepthMajor ? 32 : 16 * kLineBytes) / 16,
                  kBStep = (BDepthMajor ? 32 : 16 * kLineBytes) / 16;
    constexpr int kFirst = 2 * Count > WidestProduct ? 128 : 2 * Count, kSecond = 2 * Count - kFirst;
    beginProducts();
    HALF_UNROLL
    for (int step = 0; step < kBlockDepth / 16; ++step, a += kAStep, b += kBStep) {
      wgmma<ADepthMajor, BDepthMajor>(Width<kFirst>(), sums, a, b);
      if constexpr (kSecond > 0) {
        wgmma<ADepthMajor, BDepthMajor>(Width<kSecond>(), sums + kFirst / 2, a, b + kFirst * kLineBytes / 16);
      }
    }
    commitProducts();
  }

  template <int WidestProduct, int Count>
  HALF_KERNEL_FUNC void multiply(float (&sums)[Count], Ring& ring, int blocks) const {
    // The shuffle shows the compiler that the descriptors are the same for the whole warp.
    const auto panel = wordOfLane(threadIndex() / 128, 0) * kPanelBytes;
    Barrier previous = {};
    pin(sums);
    HALF_NO_UNROLL
    for (int block = 0; block < blocks; ++block, ring.advance()) {
      const std::uint64_t a = descriptorOf(ring.operands() + panel), b = descriptorOf(ring.operands() + kABytes);
      ring.filled().wait(ring.lap());
      if (problem.a.depthMajor) {
        problem.b.depthMajor ? startBlock<true, true, WidestProduct>(sums, a, b)
                             : startBlock<true, false, WidestProduct>(sums, a, b);
      } else {
        problem.b.depthMajor ? startBlock<false, true, WidestProduct>(sums, a, b)
                             : startBlock<false, false, WidestProduct>(sums, a, b);
      }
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

  template <int Count, bool MayRound>
  HALF_KERNEL_FUNC void stage(const float* sums, int column) const {
    const int row = threadIndex() / 32 * 16, lane = threadIndex() % 32;
    if (!MayRound || shared.floats) return stageFloats<Count>(tile(), sums, row, column);
    const std::uint32_t to =
        sharedAddress(tile()) + staging::halfOffset(row + lane / 8 % 2 * 8, column + lane / 16 * 8 + lane % 8);
    HALF_UNROLL
    for (int i = 0; i < Count; i += 8) {
      std::uint32_t matrices[4];
      HALF_UNROLL
      for (int j = 0; j < 4; ++j) matrices[j] = half2(sums[i + 2 * j], sums[i + 2 * j + 1]).bits();
      storeTransposed(to + staging::bytes(2 * i, sizeof(half)), matrices);
    }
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
  tileFull().wait();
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
      tileFree().arrive();
      if (!Epilogue::kBare && done == 0)
        prefetchLeaves(epilogue, work, width, threadIndex() - kConsumerWarps * 32, kFinisherWarps<Epilogue> * 32);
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
      tileFull().arrive();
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
