// SPDX-License-Identifier: MPL-2.0
// Cuts a transposition of any rank into two-dimensional tiles.

#ifndef HALF_GPU_TRANSPOSITION_H
#define HALF_GPU_TRANSPOSITION_H

#include "Pack.h"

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

/// One way of cutting a transposition into tiles.
struct TileShape {
  int xBits, yBits, halo, slack;
  Index xTiles, yTiles;
  double cost;
};

/// The shape, with xBits + yBits = bits, that needs the fewest tiles, counting against those whose lines are short.
/// Where a line of the destination is cut, `halo` is what it takes to store it well.
inline TileShape bestTileShape(Index xSize, Index ySize, int bits, int halo, int slack) {
  TileShape best = {};
  for (int xBits = slack > 0 ? 1 : 0; xBits <= lesser(bits, log2Up(kBlockThreads)); ++xBits) {
    const int width = kPackSize << xBits, height = kPackSize << (bits - xBits);
    const bool cut = ySize > height, ragged = cut && height <= halo;
    const int used = cut && !ragged ? halo : 0;
    const Index xTiles = divideUp(xSize, width - slack), yTiles = divideUp(ySize, height - used);
    const double cost = xTiles * yTiles * ((ragged ? 4 : 1) + 8.0 / width + 9.6 / height);
    if (best.cost == 0 || cost < best.cost) best = {xBits, bits - xBits, used, slack, xTiles, yTiles, cost};
  }
  return best;
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_TRANSPOSITION_H
