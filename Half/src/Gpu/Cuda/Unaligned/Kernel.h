// SPDX-License-Identifier: MPL-2.0
// Hopper's engine for products that TMA cannot read and that are too small to repay repacking. Its tiles are small, and
// a cluster splits the depth, so that a single launch fills the GPU.

#ifndef HALF_GPU_CUDA_UNALIGNED_KERNEL_H
#define HALF_GPU_CUDA_UNALIGNED_KERNEL_H

#include "../Hopper/Instructions.h"
#include "../PaddedReader.h"
#include "Loader.h"

namespace Half::HALF_ISA::internal::gpu::unaligned {

/// All of the kernel that does not depend on the epilogue.
struct MainLoop {
  Problem problem;
  Schedule schedule;
  /// Each operand's stages are its matrices.
  Held a, b;
  Walk aWalk, bWalk;
  int pitch;
  Divider linePacks, warpsDown;

  static MainLoop of(const Problem& problem, const Tiling& tiling) {
    const int side = tiling.tileColumns, pitch = Held::pitchOf(side);
    return {problem,
            Schedule::of(problem, tiling),
            Held::of(0, side, pitch, problem.a.depthMajor),
            Held::of(kStages * side * pitch, side, pitch, problem.b.depthMajor),
            Walk::of(problem.a, side),
            Walk::of(problem.b, side),
            pitch,
            Divider::by(side / kPackSize),
            Divider::by(side / kWarpSide)};
  }

  HALF_FUNC int side() const { return schedule.tiling.tileColumns; }

  /// The finished tile takes the place of the stages.
  int sharedBytes() const { return greater<int>(2 * b.start * sizeof(half), staging::bytes(side(), sizeof(float))); }
};

/// A warp's square of the tile.
class Core {
 public:
  HALF_LAZY HALF_KERNEL_FUNC Core(const MainLoop& loop, const Schedule::Work& work, const half* held)
      : a_(loop.a, held), b_(loop.b, held), column_(static_cast<int>(wordOfLane(threadIndex() / kWarpThreads, 0))) {
    row_ = loop.warpsDown.takeDigit(column_) * kWarpSide;
    column_ *= kWarpSide;
    idle_ = work.row + row_ >= loop.problem.a.width || work.column + column_ >= loop.problem.b.width;
  }

  HALF_LAZY HALF_KERNEL_FUNC void multiply(int stage, int depth) {
    if (idle_) return;
    walkDepth(a_, b_, stage, row_, column_, depth, [&](const auto& a, const auto& b, const DepthMask& mask) {
      std::uint32_t x[kFragments][4], y[kFragments][4];
      HALF_UNROLL
      for (int i = 0; i < kFragments; ++i) a.read(x[i], i, mask), b.read(y[i], i, mask);
      HALF_UNROLL
      for (int j = 0; j < 2 * kFragments; ++j) {
        HALF_UNROLL
        for (int i = 0; i < kFragments; ++i) blocked::mma(&sums_[i][4 * j], x[i], &y[j / 2][j % 2 * 2]);
      }
    });
  }

  HALF_LAZY HALF_KERNEL_FUNC void stage(char* tile) const {
    if (idle_) return;
    HALF_UNROLL
    for (int i = 0; i < kFragments; ++i) stageFloats<kSums>(tile, sums_[i], row_ + i * kFragmentSide, column_);
  }

 private:
  static constexpr int kFragments = kWarpSide / kFragmentSide, kSums = kFragmentSide * kWarpSide / kWarpThreads;

  PaddedReader<true> a_;
  PaddedReader<false> b_;
  int row_, column_;
  bool idle_;
  float sums_[kFragments][kSums] = {};
};

/// The sum of the tiles that a cluster's blocks have staged, taken in the order of their ranks.
struct SummedTile : FloatTile {
  int peers;

  HALF_KERNEL_FUNC Lanes<float> floats(int row, int column) const {
    if (peers == 1) return FloatTile::floats(row, column);
    // Each load is a round trip to another multiprocessor.
    constexpr int kAtOnce = 4;
    const std::uint32_t address = sharedAddress(data) + staging::floatOffset(row, column);
    Lanes<float> sums = {};
    HALF_NO_UNROLL
    for (int first = 0; first < peers; first += kAtOnce) {
      Array<Array<float4, 2>, kAtOnce> terms = {};
      HALF_UNROLL
      for (int i = 0; i < 2 * kAtOnce; ++i) {
        if (first + i / 2 < peers)
          terms[i / 2][i % 2] = hopper::loadFromPeer(first + i / 2, address + i % 2 * sizeof(float4));
      }
      HALF_UNROLL
      for (int i = 0; i < kAtOnce; ++i) accumulate(sums, reinterpreted<Lanes<float>>(terms[i]));
    }
    return sums;
  }

  template <class T>
  HALF_KERNEL_FUNC Array<Pack<T>, 1> products(const Array<Spot, 1>& spots) const {
    return {{rounded<T>(floats(spots[0].row, spots[0].column))}};
  }
};

/// Leaves the block's sums of a tile in shared memory.
HALF_LAZY HALF_KERNEL_FUNC void multiplyTile(const MainLoop& loop, const Schedule::Work& work) {
  auto* const held = reinterpret_cast<half*>(launchSharedMemory());
  const int side = loop.side();
  const Index first = work.firstBlock * kBlockDepth;
  Share share = {threadIndex(), 0, side / Share::kPacks};
  share.position = loop.linePacks.takeDigit(share.line) * kPackSize;
  Loader a(loop.problem.a, loop.aWalk, share, work.batch, work.row, first),
      b(loop.problem.b, loop.bWalk, share, work.batch, work.column, first);
  Core core(loop, work, held);
  hopper::awaitEarlierKernels();
  // Each turn stores a stage and fetches the next. The one before the first only fetches.
  const auto depth = static_cast<int>(lesser<Index>(loop.problem.depth - first, work.blocks * kBlockDepth));
  HALF_NO_UNROLL
  for (int done = -side, stage = 0; done < depth; done += side, stage ^= 1) {
    if (done >= 0) {
      half* const own = held + share.line * loop.pitch + share.position;
      a.put(own + loop.a.at(stage, 0), share.step * loop.pitch);
      b.put(own + loop.b.at(stage, 0), share.step * loop.pitch);
    }
    if (done + side < depth) a.fetch(depth - done - side), b.fetch(depth - done - side);
    if (done < 0) continue;
    syncBlock();
    core.multiply(stage, lesser(depth - done, side));
  }
  syncBlock();
  core.stage(launchSharedMemory());
}

template <class Epilogue>
HALF_KERNEL_FUNC void run(const MainLoop& loop, const Epilogue& epilogue) {
  const int rank = hopper::clusterRank(), peers = loop.schedule.tiling.clusterK, side = loop.side();
  const Schedule::Work work = loop.schedule.workOf(hopper::clusterIndex(), rank);
  multiplyTile(loop, work);
  syncBlock();
  if (peers > 1) hopper::syncCluster();
  // The peers finish the columns in turns.
  const int threads = threadsOf(side);
  const auto share = epilogue.shareOf(work, side, rank * threads + threadIndex(), peers * threads, false, side);
  epilogue.template drain<1>(SummedTile{{launchSharedMemory()}, peers}, work, share);
  // No block may leave while another can still reach into its shared memory.
  if (peers > 1) hopper::meetCluster();
}

// It is launched only where the Hopper engine is available.
template <class Epilogue>
__global__ void __launch_bounds__(threadsOf(kWidest), 1)
    entry([[maybe_unused]] const HALF_GRID_CONSTANT MainLoop loop,
          [[maybe_unused]] const HALF_GRID_CONSTANT Epilogue epilogue) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  run(loop, epilogue);
#endif
}

}  // namespace Half::HALF_ISA::internal::gpu::unaligned

#endif  // HALF_GPU_CUDA_UNALIGNED_KERNEL_H
