// SPDX-License-Identifier: MPL-2.0
// The kernel for a transposed destination. It evaluates a tile along the operands' fast axis, turns it in shared
// memory, and stores it along the destination's.

#ifndef HALF_GPU_PERMUTE_H
#define HALF_GPU_PERMUTE_H

#include "View.h"

namespace Half::internal::gpu {

/// Divides the modes of a transposed destination into x, along which the source is contiguous, y, along which the
/// destination is, and the rest. Both x and y take several modes where they can, so that short axes fill a tile.
struct Transposition {
  Layout xInDestination, yInSource, restInSource, restInDestination;

  explicit Transposition(const Layout& destination) {
    const ShortList<Mode>& modes = destination.modes;
    Extents sourceStride = {1};
    for (const Mode& mode : modes) sourceStride.push(sourceStride.back() * mode.extent);

    int xModes = 1;
    AxisList y = {destination.unitMode()};
    for (Index ySize = modes[y[0]].extent;;) {
      int nextY = xModes;
      while (nextY < modes.size() && modes[nextY].stride != ySize) ++nextY;
      const bool xCanGrow = xModes < modes.size() && !y.contains(xModes);
      if (xCanGrow && (nextY == modes.size() || sourceStride[xModes] <= ySize)) {
        ++xModes;
      } else if (nextY < modes.size()) {
        y.push(nextY);
        ySize *= modes[nextY].extent;
      } else {
        break;
      }
    }
    for (const int i : y) yInSource.append({modes[i].extent, sourceStride[i]});
    for (int i = 0; i < modes.size(); ++i) {
      if (i < xModes) {
        xInDestination.append(modes[i]);
      } else if (!y.contains(i)) {
        restInSource.append({modes[i].extent, sourceStride[i]});
        restInDestination.append(modes[i]);
      }
    }
  }
};

template <class Tree>
struct PermuteTiles {
  using Scalar = typename Tree::Scalar;
  static constexpr int kDepth = lesser(Program<Tree>::kDepth, sizeof(Scalar) <= 2 ? 4 : sizeof(Scalar) <= 4 ? 2 : 1);
  static constexpr int kTilePacks = kDepth * kBlockThreads;

  Program<Tree> program;
  Scalar* destination;
  Strides<> xInDestination, yInSource, restInSource, restInDestination;
  Index xSize, ySize;
  Divider xTiles, yTiles;
  /// The tile is 2^xBits packs wide and 2^yBits packs high.
  int xBits, yBits;
  /// Storing part of a 32-byte sector is several times slower than storing all of it, so each line of the destination
  /// is stored in packs that start at a multiple of `alignment` elements in memory. These reach up to `halo` elements
  /// into the next tile, which this one reads too.
  int alignment, halo;
  /// Whether a tile has whole lines, and those follow each other in memory; a line's last pack then ends in the next.
  bool joined;
};

/// With `Dense`, the lines of the source are aligned.
template <class Tree, bool Dense>
struct PermuteKernel : PermuteTiles<Tree> {
  using Scalar = typename Tree::Scalar;
  using PermuteTiles<Tree>::kDepth, PermuteTiles<Tree>::kTilePacks, PermuteTiles<Tree>::xBits,
      PermuteTiles<Tree>::yBits;
  static constexpr int kMaxThreads = kBlockThreads, kBlocksAtOnce = Tree::kBytes <= 4 && !Dense ? 4 : 0;

  /// A tile's corner, and the part of it that is inside the tensor.
  struct Tile {
    Index x, y;
    int width, height;
  };

  /// One spare pack after every eight lines spreads a column over the banks.
  HALF_KERNEL_FUNC int packsBefore(int line) const { return (line << xBits) + (line >> 3); }

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED Pack<Scalar> held[kTilePacks + kTilePacks / kPackSize];
    auto rest = static_cast<int>(blockIndex());
    const int width = kPackSize << xBits, height = kPackSize << yBits;
    const Index x = Index{this->xTiles.takeDigit(rest)} * width,
                y = Index{this->yTiles.takeDigit(rest)} * (height - this->halo);
    const Tile tile = {x, y, static_cast<int>(lesser<Index>(this->xSize - x, width)),
                       static_cast<int>(lesser<Index>(this->ySize - y, height))};
    const Array<Index, 1> which = {{rest}};
    read(held, tile, this->restInSource.offsetsOf(which)[0]);
    Scalar* const origin = this->destination + this->restInDestination.offsetsOf(which)[0] + y;
    syncBlock();
    write(reinterpret_cast<const Scalar*>(held), tile, origin);
  }

  HALF_KERNEL_FUNC void read(Pack<Scalar>* held, const Tile& tile, Index origin) const {
    const int column = threadIndex() & ((1 << xBits) - 1);
    const auto lineOf = [&](int u) { return (threadIndex() + u * kBlockThreads) >> xBits; };
    if (column * kPackSize >= tile.width || lineOf(0) >= tile.height) return;
    Places<kDepth, Dense> places;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) places.at[u] = tile.y + lesser(lineOf(u), tile.height - 1);
    places.at = this->yInSource.offsetsOf(places.at);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      places.at[u] += origin + tile.x + column * kPackSize;
      places.count[u] = lesser(tile.width - column * kPackSize, kPackSize);
    }
    const auto fetched = this->program.fetch(places);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) held[packsBefore(lineOf(u)) + column] = this->program.evaluate(fetched, u);
  }

  HALF_KERNEL_FUNC void write(const Scalar* held, const Tile& tile, Scalar* origin) const {
    const int row = (threadIndex() & ((1 << yBits) - 1)) * kPackSize, pitch = kPackSize << xBits;
    const auto columnOf = [&](int u) { return (threadIndex() + u * kBlockThreads) >> yBits; };
    if (row >= tile.height || row >= (kPackSize << yBits) - this->halo) return;
    Array<Index, kDepth> lines;
    Array<int, kDepth> runs;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) lines[u] = tile.x + lesser(columnOf(u), tile.width - 1);
    this->xInDestination.template locate<2>(lines, lines, runs);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const int column = columnOf(u);
      if (column >= tile.width) break;
      Scalar* const line = origin + lines[u];
      Lanes<Scalar> lanes;
      if (this->alignment == 1) {
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) lanes[j] = held[packsBefore(row) * kPackSize + column + j * pitch];
        storeRun(line + row, pack(lanes), {0, tile.height - row});
        continue;
      }
      const auto skipped =
          static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(line)) / sizeof(Scalar) & (this->alignment - 1));
      const bool follows = this->joined && column > 0 && runs[u] < this->xInDestination.extent[0].divisor;
      const bool followed = this->joined && column + 1 < tile.width && runs[u] > 1;
      HALF_NO_UNROLL
      for (int y = row; tile.y == 0 && !follows && y < lesser(lesser(skipped, row + kPackSize), tile.height); ++y) {
        line[y] = held[packsBefore(y) * kPackSize + column];
      }
      const int first = row + skipped;
      if (first >= tile.height) continue;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        const bool past = first + j >= tile.height;
        lanes[j] = held[packsBefore(first + j - (past ? tile.height : 0)) * kPackSize + column + (past ? 1 : 0)];
      }
      storeAligned(line + first, pack(lanes), {0, followed ? kPackSize : tile.height - first});
    }
  }
};

template <class Tree>
void launchPermute(Context& context, const View& destination, const Program<Tree>& program) {
  using Scalar = typename Tree::Scalar;
  const Transposition parts(destination.layout);
  const Index xSize = parts.xInDestination.size(), ySize = parts.yInSource.size();
  constexpr int kSector = greater<int>(32 / sizeof(Scalar), kPackSize);
  const bool aligned = destination.runsAreAligned(), bySectors = destination.runsAreAligned(kSector);
  const bool shifted = ySize >= kPackSize && (sizeof(Scalar) == 2 || sizeof(Scalar) == 4);

  // The shape that needs the fewest tiles, counting against those whose lines are short on either side.
  const int bits = log2Up(PermuteTiles<Tree>::kTilePacks / kPackSize);
  const auto heightOf = [&](int xBits) { return kPackSize << (bits - xBits); };
  const auto haloOf = [&](int xBits) {
    return !shifted || bySectors || ySize <= heightOf(xBits) || heightOf(xBits) <= kSector ? 0 : kSector;
  };
  const auto xTiles = [&](int xBits) { return divideUp(xSize, kPackSize << xBits); };
  const auto yTiles = [&](int xBits) { return divideUp(ySize, heightOf(xBits) - haloOf(xBits)); };
  const auto cost = [&](int xBits) {
    return xTiles(xBits) * yTiles(xBits) * (1 + 1.0 / (1 << xBits) + 1.2 / (1 << (bits - xBits)));
  };
  int xBits = 0;
  for (int other = 1; other <= bits; ++other) xBits = cost(other) < cost(xBits) ? other : xBits;

  const bool wholeLines = shifted && !aligned && yTiles(xBits) == 1;
  const bool joined = wholeLines && parts.xInDestination.modes[0].stride == ySize &&
                      destination.layout.highest() - destination.layout.lowest() < 1 << 30;
  const PermuteTiles<Tree> tiles = {program,
                                    reinterpret_cast<Scalar*>(destination.data()),
                                    Strides<>::of(parts.xInDestination),
                                    Strides<>::of(parts.yInSource),
                                    Strides<>::of(parts.restInSource),
                                    Strides<>::of(parts.restInDestination),
                                    xSize,
                                    ySize,
                                    Divider::by(xTiles(xBits)),
                                    Divider::by(yTiles(xBits)),
                                    xBits,
                                    bits - xBits,
                                    wholeLines ? kPackSize : greater(haloOf(xBits), 1),
                                    haloOf(xBits),
                                    joined};
  withDensity(program.isDense() && xSize % kPackSize == 0, [&](auto dense) {
    launch(PermuteKernel<Tree, dense>{tiles},
           {xTiles(xBits) * yTiles(xBits) * parts.restInSource.size(), kBlockThreads}, context.stream());
  });
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_PERMUTE_H
