// SPDX-License-Identifier: MPL-2.0
// The kernel for a transposed destination. It evaluates a tile along the operands' fast axis, turns it in shared
// memory, and stores it along the destination's.

#ifndef HALF_GPU_PERMUTE_H
#define HALF_GPU_PERMUTE_H

#include "Transposition.h"
#include "View.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Tree>
struct PermuteTiles {
  using Scalar = typename Tree::Scalar;
  /// The packs of each thread, and the threads for each square of 8 x 8 elements.
  static constexpr int kEach = sizeof(Scalar) <= 2 ? 8 : sizeof(Scalar) <= 4 ? 4 : sizeof(Scalar) <= 8 ? 2 : 1;
  static constexpr int kThreadsPerSquare = kPackSize / kEach;
  /// This many threads have a tile of 40 KiB.
  static constexpr int kMaxThreads = 320;

  Program<Tree> program;
  Scalar* destination;
  Strides<> xInDestination, yInSource, restInSource, restInDestination;
  Index xSize, ySize, size;
  Divider xTiles, yTiles;
  /// The sides of a tile, in packs.
  Divider xPacks, yPacks;
  /// So that stores fill whole 32-byte sectors of memory, each line of the destination is stored in packs that start at
  /// a multiple of `alignment` elements. These reach up to `halo` elements into the next tile, which this one reads
  /// too.
  int alignment, halo;
  /// Whether a tile has whole lines, and those follow each other in memory; a line's last pack then ends in the next.
  bool joined;
  /// A dense source whose lines are not aligned is read in aligned packs all the same, each line from up to a pack
  /// early. A tile then keeps that much less of its width.
  int slack;
};

template <class Tree, bool Dense>
struct PermuteKernel : PermuteTiles<Tree> {
  using Scalar = typename Tree::Scalar;
  using PermuteTiles<Tree>::kEach, PermuteTiles<Tree>::kThreadsPerSquare;
  /// The registers of three or four real blocks.
  static constexpr int kThreadsAtOnce = Dense ? 512 : 384, kBlocksAtOnce = Tree::kBytes <= 4 ? 2 : 0;
  static constexpr int kDepth = Tree::kBytes <= 2 && Dense ? kEach : lesser(kEach, Program<Tree>::kDepth);

  /// A tile's corner, and the part of it that is inside the tensor.
  struct Tile {
    Index x, y;
    int width, height;
  };

  /// Shared memory holds the tile already turned, as the destination's lines. A spare pack before every eight of them
  /// spreads the writes over the banks, and leaves room for reads that overshoot.
  HALF_KERNEL_FUNC int lineStart(int column) const { return column * pitch() + ((column >> 3) + 2) * kPackSize; }
  HALF_KERNEL_FUNC int pitch() const { return static_cast<int>(this->yPacks.divisor) * kPackSize; }

  HALF_KERNEL_FUNC void operator()() const {
    Scalar* const held = reinterpret_cast<Scalar*>(launchSharedMemory());
    auto rest = static_cast<int>(blockIndex());
    const int width = static_cast<int>(this->xPacks.divisor) * kPackSize - this->slack, height = pitch();
    const Index x = Index{this->xTiles.takeDigit(rest)} * width,
                y = Index{this->yTiles.takeDigit(rest)} * (height - this->halo);
    const Tile tile = {x, y, static_cast<int>(lesser<Index>(this->xSize - x, width)),
                       static_cast<int>(lesser<Index>(this->ySize - y, height))};
    const Array<Index, 1> which = {{rest}};
    read(held, tile, this->restInSource.offsetsOf(which)[0]);
    Scalar* const origin = this->destination + this->restInDestination.offsetsOf(which)[0] + y;
    syncBlock();
    this->alignment == 1 ? write<false>(held, tile, origin) : write<true>(held, tile, origin);
  }

  HALF_KERNEL_FUNC void read(Scalar* held, const Tile& tile, Index origin) const {
    int top = threadIndex();
    const int column = this->xPacks.takeDigit(top) * kPackSize,
              step = static_cast<int>(this->yPacks.divisor) * kThreadsPerSquare;
    if (top >= step || column >= tile.width + this->slack) return;
    Scalar* const lines = held + lineStart(column);
    HALF_NO_UNROLL
    for (int row = top; row < tile.height; row += kDepth * step) {
      Places<kDepth, Dense> places;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) places.at[u] = tile.y + lesser(row + u * step, tile.height - 1);
      places.at = this->yInSource.offsetsOf(places.at);
      Array<int, kDepth> early = {};
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        places.at[u] += origin + tile.x + column;
        places.count[u] = lesser(tile.width - column, kPackSize);
        if constexpr (Dense) {
          early[u] = static_cast<int>(places.at[u]) & (kPackSize - 1);
          places.at[u] = lesser(places.at[u], this->size - 1) & -kPackSize;
        }
      }
      const auto fetched = this->program.fetch(places);
      if (Dense && this->slack != 0) {
        turn<true>(lines + row, fetched, step, early, column);
      } else {
        turn<false>(lines + row, fetched, step, early, column);
      }
    }
  }

  /// Writes each lane to its own line of the destination.
  template <bool Early, class Fetched>
  HALF_KERNEL_FUNC void turn(Scalar* to, const Fetched& fetched, int step, const Array<int, kDepth>& early,
                             int column) const {
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const Lanes<Scalar> lanes = unpack(this->program.evaluate(fetched, u));
      const int shift = Early ? early[u] : 0;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        if (j >= shift || column > 0) to[u * step + (j - shift) * pitch() - (j < shift ? kPackSize : 0)] = lanes[j];
      }
    }
  }

  template <bool Shifted>
  HALF_KERNEL_FUNC void write(const Scalar* held, const Tile& tile, Scalar* origin) const {
    constexpr int kAtOnce = lesser(kEach, 4);
    int left = threadIndex();
    const int row = this->yPacks.takeDigit(left) * kPackSize,
              step = static_cast<int>(this->xPacks.divisor) * kThreadsPerSquare;
    if (left >= step || row >= tile.height || row >= pitch() - this->halo) return;
    HALF_NO_UNROLL
    for (int first = left; first < tile.width; first += kAtOnce * step) {
      Array<Index, kAtOnce> lines;
      Array<int, kAtOnce> runs;
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) lines[u] = tile.x + lesser(first + u * step, tile.width - 1);
      this->xInDestination.template locate<2>(lines, lines, runs);
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) {
        const int column = first + u * step;
        if (column >= tile.width) break;
        if constexpr (Shifted) {
          writeShifted(held, tile, origin + lines[u], column, row, runs[u]);
        } else {
          storeRun(origin + lines[u] + row, loadAligned(held + lineStart(column) + row), {0, tile.height - row});
        }
      }
    }
  }

  /// `run` is how many lines from this one on lie equally far apart.
  HALF_KERNEL_FUNC void writeShifted(const Scalar* held, const Tile& tile, Scalar* line, int column, int row,
                                     int run) const {
    const Scalar* const from = held + lineStart(column);
    const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(line));
    const auto skipped =
        static_cast<int>((0 - address) / static_cast<std::uint32_t>(sizeof(Scalar)) & (this->alignment - 1));
    if (tile.y == 0 && !(this->joined && column > 0 && run < this->xInDestination.extent[0].divisor) && row < skipped) {
      storeRun(line + row, loadAligned(from + row), {0, lesser(skipped, tile.height) - row});
    }
    const int start = row + skipped, count = tile.height - start;
    if (count <= 0) return;
    Pack<Scalar> values = loadRun(from + start);
    const bool completed = count < kPackSize && this->joined && column + 1 < tile.width && run > 1;
    if (completed) values = blended(values, {0, count}, loadRun(held + lineStart(column + 1) - count));
    storeAligned(line + start, values, {0, completed ? kPackSize : count});
  }
};

template <class Tree>
void launchPermute(Context& context, const View& destination, const Program<Tree>& program) {
  using Scalar = typename Tree::Scalar;
  constexpr int kSector = greater<int>(kSectorBytes / sizeof(Scalar), kPackSize);
  const Layout& layout = destination.layout;
  const Transposition parts(layout);
  const Index xSize = parts.xInDestination.size(), ySize = parts.yInSource.size();
  const bool shifted = ySize >= kPackSize && (sizeof(Scalar) == 2 || sizeof(Scalar) == 4);
  using Tiles = PermuteTiles<Tree>;
  const bool dense = program.isDense();
  const int slack = dense && xSize % kPackSize != 0 ? kPackSize : 0;
  const TileShape shape = bestTileShape(xSize, ySize, Tiles::kMaxThreads / Tiles::kThreadsPerSquare,
                                        shifted && !destination.runsAreAligned(kSector) ? kSector : 0, slack);
  const bool wholeLines = shifted && !destination.runsAreAligned() && shape.yTiles == 1;
  // The kernel counts joined lines in an int.
  constexpr Index kSpanLimit = Index{1} << 30;
  const bool joined =
      wholeLines && parts.xInDestination.modes[0].stride == ySize && layout.highest() - layout.lowest() < kSpanLimit;
  const Tiles tiles = {program,
                       reinterpret_cast<Scalar*>(destination.data()),
                       Strides<>::of(parts.xInDestination),
                       Strides<>::of(parts.yInSource),
                       Strides<>::of(parts.restInSource),
                       Strides<>::of(parts.restInDestination),
                       xSize,
                       ySize,
                       layout.size(),
                       Divider::by(shape.xTiles),
                       Divider::by(shape.yTiles),
                       Divider::by(shape.xPacks),
                       Divider::by(shape.yPacks),
                       wholeLines ? kPackSize : greater(shape.halo, 1),
                       shape.halo,
                       joined,
                       slack};
  const int squares = shape.xPacks * shape.yPacks;
  const Grid grid = {shape.xTiles * shape.yTiles * parts.restInSource.size(),
                     static_cast<int>(roundUp(squares * Tiles::kThreadsPerSquare, context.warpWidth())),
                     (squares * kPackSize + shape.xPacks + 4) * sizeof(Pack<Scalar>)};
  withDensity(dense, [&](auto isDense) { launch(PermuteKernel<Tree, isDense>{tiles}, grid, context.stream()); });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PERMUTE_H
