// SPDX-License-Identifier: MPL-2.0
// Cuts a transposition of any rank into two-dimensional tiles.

#ifndef HALF_GPU_TRANSPOSITION_H
#define HALF_GPU_TRANSPOSITION_H

#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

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

/// One way of cutting a transposition into tiles, whose sides are counted in packs.
struct TileShape {
  int xPacks, yPacks, halo;
  Index xTiles, yTiles;
};

/// The cheapest shape of at most `area` packs squared. A tile reads `slack` more elements along x than it keeps and, if
/// the lines of the destination are cut, `halo` more along y.
inline TileShape bestTileShape(Index xSize, Index ySize, int area, int halo, int slack) {
  const auto sideOf = [](Index size, Index tiles, int extra, int unit) {
    return static_cast<int>((roundUp(divideUp(size, tiles), tiles > 1 ? unit : 1) + extra + kPackSize - 1) / kPackSize);
  };
  constexpr int kHeights[] = {16, 32, 64, 128, 192, 256, 512, 2048};
  // Short lines use memory badly, and small tiles spend their time on finding their place. In packs along a line that
  // is read and one that is written, and in squares of packs.
  constexpr double kPerSourceLine = 1, kPerDestinationLine = 1.2, kPerTile = 32;
  TileShape best = {};
  double least = 0;
  for (const int kept : kHeights) {
    const Index yTiles = divideUp(ySize, kept);
    const int used = yTiles > 1 ? halo : 0, yPacks = sideOf(ySize, yTiles, used, 2 * kPackSize);
    const int room = area / yPacks * kPackSize - slack;
    if (room <= 0) break;
    // Lines that are cut are cut at whole cache lines where they can be.
    const int unit = room >= kCacheLineHalves ? kCacheLineHalves : kPackSize;
    const Index xTiles = xSize <= room ? 1 : divideUp(xSize, room / unit * unit);
    const int xPacks = sideOf(xSize, xTiles, slack, unit), packs = xPacks * yPacks;
    const double cost = static_cast<double>(xTiles * yTiles) *
                        (packs * (1 + kPerSourceLine / xPacks + kPerDestinationLine / yPacks) + kPerTile);
    if (least == 0 || cost < least) least = cost, best = {xPacks, yPacks, used, xTiles, yTiles};
    if (yTiles == 1) break;
  }
  return best;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_TRANSPOSITION_H
