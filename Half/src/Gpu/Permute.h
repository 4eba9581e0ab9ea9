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
struct PermuteKernel {
  using Scalar = typename Tree::Scalar;
  static constexpr int kMaxThreads = kBlockThreads;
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
  int halo;

  /// One spare pack after every eight lines spreads a column over the banks.
  HALF_KERNEL_FUNC int packsBefore(int line) const { return (line << xBits) + line / kPackSize; }

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED Pack<Scalar> tile[kTilePacks + kTilePacks / kPackSize];
    Index rest = blockIndex();
    const Index x0 = xTiles.takeDigit(rest) * (kPackSize << xBits);
    const Index y0 = yTiles.takeDigit(rest) * ((kPackSize << yBits) - halo) - halo;
    read(tile, x0, y0, restInSource.locate(rest).offset);
    syncBlock();
    write(reinterpret_cast<const Scalar*>(tile), x0, y0, destination + restInDestination.locate(rest).offset);
  }

  HALF_KERNEL_FUNC void read(Pack<Scalar>* tile, Index x0, Index y0, Index origin) const {
    const int column = threadIndex() & ((1 << xBits) - 1);
    const Index x = x0 + column * kPackSize;
    const auto lineOf = [&](int u) { return (threadIndex() + u * kBlockThreads) >> xBits; };
    if (x >= xSize || y0 + lineOf(0) >= ySize) return;
    Array<Index, kDepth> at;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      at[u] = origin + x + yInSource.locate(lesser(greater<Index>(y0 + lineOf(u), 0), ySize - 1)).offset;
    }
    const auto fetched = program.fetch(at);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) tile[packsBefore(lineOf(u)) + column] = program.evaluate(fetched, u);
  }

  HALF_KERNEL_FUNC void write(const Scalar* tile, Index x0, Index y0, Scalar* origin) const {
    const int row = (threadIndex() & ((1 << yBits) - 1)) * kPackSize;
    if (row < halo) return;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const int column = (threadIndex() + u * kBlockThreads) >> yBits;
      if (x0 + column >= xSize) break;
      Scalar* const line = origin + xInDestination.locate(x0 + column).offset;
      const int first = halo == 0 ? row : row - misalignment(line) / static_cast<int>(sizeof(Scalar));
      const LaneRange range = LaneRange::between(y0 + first, 0, ySize);
      if (!range.any()) continue;
      Lanes<Scalar> lanes;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) lanes[j] = tile[packsBefore(first + j) * kPackSize + column];
      storeRun(line + y0 + first, pack(lanes), range);
    }
  }
};

template <class Tree>
void launchPermute(Context& context, const View& destination, const Program<Tree>& program) {
  using Kernel = PermuteKernel<Tree>;
  using Scalar = typename Tree::Scalar;
  const Transposition parts(destination.layout);
  const Index xSize = parts.xInDestination.size(), ySize = parts.yInSource.size();
  auto* const data = reinterpret_cast<Scalar*>(destination.data());

  const int halo = destination.runsAreAligned<Scalar>() || ySize < 4 * kPackSize ? 0 : kPackSize;
  const Index yReach = ySize + greater(halo - 1, 0);

  // 64 elements wide, unless one side is short and the other can use the room.
  const int bits = log2Up(Kernel::kTilePacks / kPackSize);
  const int xBits = lesser(log2Up(divideUp(xSize, kPackSize)),
                           greater(bits > 5 ? 3 : 2, bits - log2Up(divideUp(yReach + halo, kPackSize))));
  const int yBits = bits - xBits;
  const Index xTiles = divideUp(xSize, kPackSize << xBits), yTiles = divideUp(yReach, (kPackSize << yBits) - halo);
  launch(Kernel{program, data, Strides<>::of(parts.xInDestination), Strides<>::of(parts.yInSource),
                Strides<>::of(parts.restInSource), Strides<>::of(parts.restInDestination), xSize, ySize,
                Divider::by(xTiles), Divider::by(yTiles), xBits, yBits, halo},
         {xTiles * yTiles * parts.restInSource.size(), kBlockThreads}, context.stream());
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_PERMUTE_H
