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
  /// Where the destination's lines are not aligned, each starts its stores up to a pack early, at its own alignment.
  /// The tile then also holds the last pack of the tile before it, and this is that pack's size; else it is 0.
  int haloSize;
};

/// With `Dense`, the lines of both sides are aligned.
template <class Tree, bool Dense>
struct PermuteKernel : PermuteTiles<Tree> {
  using Scalar = typename Tree::Scalar;
  using PermuteTiles<Tree>::kDepth, PermuteTiles<Tree>::kTilePacks, PermuteTiles<Tree>::xBits,
      PermuteTiles<Tree>::yBits;
  static constexpr int kMaxThreads = kBlockThreads;

  /// A tile's corner, and the part of it that is inside the tensor.
  struct Tile {
    Index x, y;
    int width, top, bottom;
  };

  /// One spare pack after every eight lines spreads a column over the banks.
  HALF_KERNEL_FUNC int packsBefore(int line) const { return (line << xBits) + (line >> 3); }

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED Pack<Scalar> held[kTilePacks + kTilePacks / kPackSize];
    auto rest = static_cast<int>(blockIndex());
    const int halo = Dense ? 0 : this->haloSize, width = kPackSize << xBits, height = kPackSize << yBits;
    const Index x = Index{this->xTiles.takeDigit(rest)} * width,
                y = Index{this->yTiles.takeDigit(rest)} * (height - halo) - halo;
    const Tile tile = {x, y, static_cast<int>(lesser<Index>(this->xSize - x, width)), y < 0 ? halo : 0,
                       static_cast<int>(lesser<Index>(this->ySize - y, height))};
    const Array<Index, 1> which = {{rest}};
    read(held, tile, this->restInSource.offsetsOf(which)[0]);
    Scalar* const origin = this->destination + this->restInDestination.offsetsOf(which)[0] + y;
    syncBlock();
    write(reinterpret_cast<const Scalar*>(held), tile, origin, halo);
  }

  HALF_KERNEL_FUNC void read(Pack<Scalar>* held, const Tile& tile, Index origin) const {
    const int column = threadIndex() & ((1 << xBits) - 1);
    const auto lineOf = [&](int u) { return (threadIndex() + u * kBlockThreads) >> xBits; };
    if (column * kPackSize >= tile.width || lineOf(0) >= tile.bottom) return;
    Places<kDepth, Dense> places;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) places.at[u] = tile.y + lesser(greater(lineOf(u), tile.top), tile.bottom - 1);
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

  HALF_KERNEL_FUNC void write(const Scalar* held, const Tile& tile, Scalar* origin, int halo) const {
    const int row = (threadIndex() & ((1 << yBits) - 1)) * kPackSize;
    const auto columnOf = [&](int u) { return (threadIndex() + u * kBlockThreads) >> yBits; };
    if (row < halo || row - halo >= tile.bottom) return;
    Array<Index, kDepth> lines;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) lines[u] = tile.x + lesser(columnOf(u), tile.width - 1);
    lines = this->xInDestination.offsetsOf(lines);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      if (columnOf(u) >= tile.width) break;
      const int early = halo == 0 ? 0 : misalignment(origin + lines[u]) / int{sizeof(Scalar)};
      const int start = packsBefore(row) * kPackSize + columnOf(u) - early * (kPackSize << xBits);
      Lanes<Scalar> lanes;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j)
        lanes[j] = held[start + j * (kPackSize << xBits) - (j < early ? kPackSize : 0)];
      storeRun<Dense>(origin + lines[u] + (row - early), pack(lanes),
                      LaneRange::between(row - early, tile.top, tile.bottom));
    }
  }
};

template <class Tree>
void launchPermute(Context& context, const View& destination, const Program<Tree>& program) {
  using Scalar = typename Tree::Scalar;
  const Transposition parts(destination.layout);
  const Index xSize = parts.xInDestination.size(), ySize = parts.yInSource.size();
  const bool aligned = destination.runsAreAligned<Scalar>();
  const int halo = aligned || ySize < 4 * kPackSize ? 0 : kPackSize;

  // The shape that needs the fewest tiles, counting against those whose lines are short on either side.
  const int bits = log2Up(PermuteTiles<Tree>::kTilePacks / kPackSize);
  const auto xTiles = [&](int xBits) { return divideUp(xSize, kPackSize << xBits); };
  const auto yTiles = [&](int xBits) {
    return divideUp(ySize + greater(halo - 1, 0), (kPackSize << (bits - xBits)) - halo);
  };
  const auto cost = [&](int xBits) {
    return xTiles(xBits) * yTiles(xBits) * (1 + 1.0 / (1 << xBits) + 1.2 / (1 << (bits - xBits)));
  };
  int xBits = 0;
  for (int other = 1; other <= bits - (halo == 0 ? 0 : 1); ++other) xBits = cost(other) < cost(xBits) ? other : xBits;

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
                                    halo};
  withDensity(program.isDense() && aligned && xSize % kPackSize == 0, [&](auto dense) {
    launch(PermuteKernel<Tree, dense>{tiles},
           {xTiles(xBits) * yTiles(xBits) * parts.restInSource.size(), kBlockThreads}, context.stream());
  });
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_PERMUTE_H
