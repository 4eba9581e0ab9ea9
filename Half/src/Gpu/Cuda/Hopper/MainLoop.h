// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's producer and consumers, and the ring of stages between them.

#ifndef HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
#define HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H

#include "../MmaCore.h"
#include "Instructions.h"
#include "Wgmma.h"

namespace Half::internal::gpu::hopper {

inline constexpr int kConsumerWarps = 8;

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

/// The consumers and the finishers meet once when the tile's memory is free, and once when it is full.
HALF_KERNEL_FUNC void meetAtFreeTile() { meet(1, blockThreads() - 32); }
HALF_KERNEL_FUNC void meetAtFullTile() { meet(2, blockThreads() - 32); }

/// All of the kernel that does not depend on the epilogue.
///
/// Peers each have a single unit of work, so they also meet at the cluster's own barrier.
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
    meetAtFreeTile();
    stage<kFirst / 2, MayRound>(sums, 0);
    if constexpr (Width > kFirst) {
      if (shared.inTwoParts) meetAtFullTile(), meetAtFreeTile();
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

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
