// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's producer and consumers.

#ifndef HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
#define HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H

#include "ResultShape.h"
#include "Ring.h"
#include "Wgmma.h"

namespace Half::internal::gpu::hopper {

/// With more than twelve warps a thread would start with too few registers for the widest wgmma, which ptxas requires
/// whatever setmaxnreg grants later.
inline constexpr int kConsumerWarps = 8, kFinisherWarps = 3, kThreads = (kConsumerWarps + kFinisherWarps + 1) * 32;

inline constexpr int kLargestCluster = 8, kMostSharers = 4, kLowRows = kTileRows / 2;

/// The widths of tile that the kernel has code for.
template <int... Widths>
struct WidthList {
  static constexpr int kValues[sizeof...(Widths)] = {Widths...};
};
using TileWidths = WidthList<16, 32, 64, 96, 128, 160, 192, 224, 256>;

/// The consumers and the finishers meet once when the tile's memory is free, and once when it is full. Consumers
/// could go on without waiting at the second, but gain nothing by it, and racecheck does not follow `barrier.arrive`.
HALF_KERNEL_FUNC void meetAtFreeTile() { meet(1, kThreads - 32); }
HALF_KERNEL_FUNC void meetAtFullTile() { meet(2, kThreads - 32); }
HALF_KERNEL_FUNC void meetConsumers() { meet(3, kConsumerWarps * 32); }

/// How a tile reaches the destination: through the epilogue, or by the copy engine as one kind of `ResultShape`.
enum class Storing { Epilogue, Boxes, Bands };

/// All of the kernel that does not depend on the epilogue.
///
/// Peers each have a single unit of work, so they also meet at the cluster's own barrier.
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
  Bands bands;
  /// The first columns of a tile, which the consumers finish themselves: by its `stretchOf`, and the next tile's.
  int helpedColumns[2][3];
  /// Where each peer's part of a tile begins.
  int peerColumns[kLargestCluster + 1];
  /// What a box of A brings, and one of each of B's maps.
  int aBoxBytes, bBoxBytes[2];
  /// For A and B, whether it is copied once and would flush the L2 cache.
  bool streamed[2];

  HALF_FUNC const Tiling& tiling() const { return schedules[0].tiling; }
  HALF_KERNEL_FUNC bool hasPeers() const { return tiling().peers > 1; }
  /// Whether only the first four consumers have rows.
  HALF_FUNC bool isLow() const { return tiling().tileRows <= kLowRows; }
  HALF_KERNEL_FUNC int multiplyingWarps() const { return isLow() ? kConsumerWarps / 2 : kConsumerWarps; }
  HALF_KERNEL_FUNC bool inTail(Index unit) const { return unit >= schedules[0].units; }
  /// 0 for a tile of full width, 1 in the tail, and 2 past the end.
  HALF_KERNEL_FUNC int stretchOf(Index unit) const { return unit >= units ? 2 : int{inTail(unit)}; }
  HALF_KERNEL_FUNC int widthOf(Index unit) const { return schedules[inTail(unit)].tiling.tileColumns; }

  HALF_KERNEL_FUNC Schedule::Work work(Index unit) const {
    const bool tail = inTail(unit);
    Schedule::Work work = schedules[tail].work(unit - (tail ? schedules[0].units : 0), clusterRank());
    work.column += tail ? tiling().tailStart : 0;
    return work;
  }

  /// One warp calls this for each stage.
  HALF_KERNEL_FUNC void initialiseBarriers(int stage) const {
    Ring ring(shared);
    ring.moveTo(stage);
    if (threadIndex() % 32 != 0) return;
    ring.filled().initialise(1);
    // A sharer's copies land in every block, so it waits for the consumers of all.
    ring.emptied().initialise(multiplyingWarps() * tiling().sharers);
    Barrier::publish();
  }

  /// Every thread calls this once, before it uses a barrier or global memory.
  HALF_KERNEL_FUNC void awaitStart() const {
    meet(0, kThreads);
    if (tiling().sharers > 1) meetCluster();
    awaitEarlierKernels();
  }

  /// The whole warp runs this, so that all its arithmetic is uniform. A narrow tile is multiplied as fast as the inner
  /// loop turns, at about ten clocks for each instruction that waits for another.
  ///
  /// A box that lies wholly beyond its matrix is left out, and what the stage holds there goes into results that are
  /// dropped. The copy engine would make requests for it all the same, and all to one place in the L2 cache.
  template <bool HasOuter, bool Sharing>
  HALF_KERNEL_FUNC void produce() const {
    Ring ring(shared);
    const bool aDepthMajor = problem.a.depthMajor, bDepthMajor = problem.b.depthMajor;
    const auto termBlocks = static_cast<int>(schedules[0].termBlocks.divisor);
    const std::uint64_t aPolicy = cachePolicy(streamed[0]), bPolicy = cachePolicy(streamed[1]);
    const auto receivers = static_cast<std::uint16_t>((1 << tiling().sharers) - 1);
    const int aAlong = aDepthMajor ? kBlockDepth : 0, bAlong = bDepthMajor ? kBlockDepth : 0;
    int lapsOfB = 0;
    for (Index unit = clusterIndex(); unit < units; unit += clusterCount()) {
      const Schedule::Work work = this->work(unit);
      const auto row = static_cast<int>(work.row), column = static_cast<int>(work.column);
      lapsOfB |= shared.keepsB ? ring.lap() : 0;
      const int rows = lesser(static_cast<int>(problem.a.width) - row, tiling().tileRows);
      const int columns = lapsOfB == 0 ? lesser(static_cast<int>(problem.b.width) - column, widthOf(unit)) : 0;
      // Each sharer copies its part of B's lines for all.
      const int part = (bDepthMajor ? widthOf(unit) : kBlockDepth) >> tiling().sharers / 2;
      const int line = Sharing ? clusterRank() * part : 0, boxedColumns = bDepthMajor ? int{line < columns} : columns;
      const int bBoxes = bDepthMajor ? boxesFor<kMostSharers>(columns, part) : (columns + 63) / 64 * tiling().sharers;
      const int bytes = boxesFor<2>(rows, 64) * aBoxBytes + bBoxes * bBoxBytes[inTail(unit)];
      const CUtensorMap& bMap = bMaps[inTail(unit)];
      auto term = static_cast<int>(work.firstBlock);
      int block = schedules[0].termBlocks.takeDigit(term);
      if (unit == clusterIndex()) awaitStart();
      HALF_NO_UNROLL
      for (int left = work.blocks; left > 0; ++term, block = 0) {
        Corner a = cornerOf<HasOuter>(problem.a, row, block, work.batch, term);
        Corner b = cornerOf<HasOuter>(problem.b, column, block, work.batch, term).moved(0, line);
        int count = lesser(left, termBlocks - block);
        left -= count;
        HALF_NO_UNROLL
        do {
          const Barrier filled = ring.filled();
          const std::uint32_t to = ring.operands(), bTo = to + shared.aBytes + line * kLineBytes;
          ring.emptied().wait(ring.lap() ^ 1);
          filled.arriveExpecting(bytes);
          if (!Sharing || rows > 0) copyBox<HasOuter, false>(to, aMap, a, filled, aPolicy);
          if (rows > 64)
            copyBox<HasOuter, false>(to + kPanelBytes, aMap, a.moved(64 - aAlong, aAlong), filled, aPolicy);
          HALF_NO_UNROLL
          for (int x = 0; x < boxedColumns; x += 64)
            copyBox<HasOuter, Sharing>(bTo + x * kLineBytes, bMap, b.moved(x, 0), filled, bPolicy, receivers);
          a = a.moved(aAlong, kBlockDepth - aAlong), b = b.moved(bAlong, kBlockDepth - bAlong);
          ring.advance();
        } while (--count > 0);
      }
    }
    // The other sharers' consumers still have to arrive at this block's barriers, so it may not leave.
    for (int stage = 0; Sharing && stage < shared.stages; ++stage, ring.advance()) ring.emptied().wait(ring.lap() ^ 1);
  }

  /// Multiplies one tile and stages it.
  template <class Epilogue, int... Widths>
  HALF_KERNEL_FUNC void consume(WidthList<Widths...>, Ring& ring, Index unit) const {
    const int width = widthOf(unit);
    const int blocks =
        schedules[0].longerSlices == 0 ? static_cast<int>(schedules[0].blocksPerSlice) : work(unit).blocks;
    static_cast<void>(((width == Widths && (consumeTile<Widths, Epilogue>(ring, blocks), true)) || ...));
  }

  /// One warp has the copy engine store a tile, the borrowed columns first.
  HALF_KERNEL_FUNC void storeBoxes(const Ring& ring, const Schedule::Work& work, int width) const {
    auto batch = static_cast<int>(work.batch);
    const Corner corner = {static_cast<int>(work.row),
                           static_cast<int>(work.column),
                           {resultBatches[0].takeDigit(batch), resultBatches[1].takeDigit(batch), batch}};
    const bool twoBoxes = work.row + 64 < problem.a.width && !isLow();
    HALF_NO_UNROLL
    for (int column = 0; column < width; column += kColumnGroup) {
      const std::uint32_t from = sharedAddress(ring.tileFor(column)) + staging::bytes(column, sizeof(half));
      storeBox(resultMap, corner.moved(0, column), from);
      if (twoBoxes) storeBox(resultMap, corner.moved(64, column), from + staging::kBoxBytes);
      if (column + kColumnGroup != lesser(shared.borrowedColumns, width)) continue;
      commitStores();
      awaitStores<0>();
      __syncwarp();
      release(ring.previousEmptied(), multiplyingWarps());
    }
    commitStores();
  }

  /// The finishers have the copy engine store a tile of bands, each thread its own runs.
  HALF_KERNEL_FUNC void storeBands(const Ring& ring, const Schedule::Work& work, int width,
                                   const Access& destination) const {
    const auto height = static_cast<int>(bands.height.divisor);
    const int columnBytes = height * int{sizeof(half)}, thread = threadIndex() - kConsumerWarps * 32;
    const Index columns = lesser<Index>(problem.b.width - work.column, width), runColumns = bands.runColumns.divisor;
    Index firstRun = work.column;
    const Index skipped = bands.runColumns.takeDigit(firstRun);
    // Neighbouring runs go to different warps, because a warp starts its copies one after another.
    HALF_NO_UNROLL
    for (int piece = thread % 32 * kFinisherWarps + thread / 32;; piece += kFinisherWarps * 32) {
      int run = piece;
      const int band = bands.perTile.takeDigit(run);
      const Index row = work.row + band * height, begin = greater<Index>(run * runColumns - skipped, 0),
                  end = lesser((run + 1) * runColumns - skipped, columns);
      if (begin >= columns) break;
      if (row >= problem.a.width) continue;
      const Index at = row + problem.a.width * (work.batch * problem.b.width + work.column + begin);
      storeBytes(destination.elements<half>() + destination.strides.offsetsOf(Array<Index, 1>{{at}})[0],
                 sharedAddress(ring.tileFor(0)) + (band * width + static_cast<int>(begin)) * columnBytes,
                 static_cast<int>(end - begin) * columnBytes);
    }
    commitStores();
  }

  /// So many consumer warps are done with a stage.
  HALF_KERNEL_FUNC void release(Barrier emptied, int warps = 1) const {
    const int lane = threadIndex() % 32;
    emptied.arriveAt(tiling().sharers > 1 ? lane & (tiling().sharers - 1) : clusterRank(),
                     lane < tiling().sharers * warps);
  }

 private:
  /// How many of `Most` boxes it takes to cover these lines, without a division.
  template <int Most>
  static HALF_KERNEL_FUNC int boxesFor(int lines, int boxLines) {
    int boxes = 0;
    HALF_UNROLL
    for (int i = 0; i < Most; ++i) boxes += lines > i * boxLines ? 1 : 0;
    return boxes;
  }

  /// The box of an operand at this row or column of the result, and this block of depth.
  template <bool HasOuter>
  static HALF_KERNEL_FUNC Corner cornerOf(const Operand& operand, int side, int block, Index batch, int term) {
    const int depth = block * kBlockDepth;
    Corner corner = {operand.depthMajor ? depth : side, operand.depthMajor ? side : depth, {}};
    HALF_UNROLL
    for (int i = 0; i < kMaxOuterIndices; ++i) {
      if (HasOuter && i < operand.outerCount) corner.outer[i] = operand.outer[i].valueAt(static_cast<int>(batch), term);
    }
    return corner;
  }

  template <int Width, class Epilogue>
  HALF_KERNEL_FUNC void consumeTile(Ring& ring, int blocks) const {
    float sums[Width / 2];
    if (problem.a.depthMajor) {
      problem.b.depthMajor ? multiply<true, true>(sums, ring, blocks) : multiply<true, false>(sums, ring, blocks);
    } else {
      problem.b.depthMajor ? multiply<false, true>(sums, ring, blocks) : multiply<false, false>(sums, ring, blocks);
    }
    ring.advance();
    awaitProducts<0>();
    pin(sums);
    if (shared.borrowedColumns == 0) release(ring.previousEmptied());
    meetAtFreeTile();
    const int thread = threadIndexAnew();
    constexpr int kGroup = lesser(Width, kColumnGroup);
    char *const first = ring.tileFor(0), *const rest = ring.tileFor(shared.borrowedColumns);
    const auto tileFor = [&](int column) { return column < shared.borrowedColumns ? first : rest; };
    if (std::is_same_v<typename Epilogue::Product, half> && !shared.floats) {
      const Lines lines = linesOf(thread, Width, Epilogue::kBare && storing == Storing::Bands);
      HALF_UNROLL
      for (int column = 0; column < Width; column += kGroup)
        stageHalves<kGroup / 2>(sharedAddress(tileFor(column)) + lines.offset + column * lines.groupPitch, lines.pitch,
                                sums + column / 2);
    } else {
      HALF_UNROLL
      for (int column = 0; column < Width; column += kGroup)
        stageFloats<kGroup / 2>(tileFor(column), sums + column / 2, thread / 32 * 16, column);
    }
  }

  /// Leaves the last block running, and the ring at its stage.
  template <bool ADepthMajor, bool BDepthMajor, int Count>
  HALF_KERNEL_FUNC void multiply(float (&sums)[Count], Ring& ring, int blocks) const {
    static_assert(kBlockDepth == 64);
    // The shuffle shows the compiler that the descriptors are the same for the whole warp.
    const auto panel = wordOfLane(threadIndex() / 128, 0) * kPanelBytes;
    const auto startBlock = [&](auto adds) {
      const std::uint32_t a = descriptorOf(ring.operands() + panel), b = descriptorOf(ring.operands() + shared.aBytes);
      ring.filled().wait(ring.lap());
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
      release(previous);
    }
  }

  /// Where in a tile of halves a consumer lane points stmatrix, and the bytes for each column: within a group of
  /// columns, and from one group to the next.
  struct Lines {
    int offset, pitch, groupPitch;
  };

  HALF_KERNEL_FUNC Lines linesOf(int thread, int width, bool inBands) const {
    const int row = (thread >> 5) * 16 + (thread & 8), column = (thread & 16) / 2 + (thread & 7);
    if (!inBands) return {staging::halfOffset(row, column), kLineBytes, staging::bytes(1, sizeof(half))};
    // The rows that are dropped make a lower band at the end.
    int band = row;
    const int within = bands.height.takeDigit(band), top = row - within;
    const int pitch = lesser(static_cast<int>(bands.height.divisor), kTileRows - top) * int{sizeof(half)};
    return {(top * width + within) * int{sizeof(half)} + column * pitch, pitch, pitch};
  }

  template <int Count>
  static HALF_KERNEL_FUNC void stageHalves(std::uint32_t to, int pitch, const float* sums) {
    HALF_UNROLL
    for (int i = 0; i < Count; i += 8) {
      std::uint32_t matrices[4];
      HALF_UNROLL
      for (int j = 0; j < 4; ++j) matrices[j] = half2(sums[i + 2 * j], sums[i + 2 * j + 1]).bits();
      storeTransposed(to + 2 * i * pitch, matrices);
    }
  }
};

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_MAIN_LOOP_H
