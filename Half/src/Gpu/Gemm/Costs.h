// SPDX-License-Identifier: MPL-2.0
// What the planner assumes of any GPU, and what it asks of each vendor's engines. Times are a multiprocessor's clocks,
// as found on Hopper GPUs; `scripts/bench gpu` shows the effect of a change.

#ifndef HALF_GPU_GEMM_COSTS_H
#define HALF_GPU_GEMM_COSTS_H

#include "Problem.h"

#include <optional>

namespace Half::HALF_ISA::internal::gpu {

/// A multiprocessor's share of the memory's bandwidth in bytes a clock, and the clocks that another launch costs. Both
/// vary little between GPUs.
inline constexpr double kMemoryBytesPerClock = 13, kLaunchClocks = 4000;

/// A side up to this wide counts as a few vectors, which have an engine of their own.
inline constexpr int kMostVectors = 4;

/// The clocks of an engine that are not spent on multiplying.
struct Overhead {
  int tileColumns;
  /// To start and finish a tile.
  double perTile, perColumn;
  /// Once in a launch, for each block of depth: a part that grows quickly and one that grows slowly, each to a limit.
  double perEarlyBlock = 0, perBlock = 0, limit = 0;

  double ofRowOfTiles(Index columns) const { return perTile * divideUp(columns, tileColumns) + perColumn * columns; }
  double ofDepth(double blocks) const {
    return lesser(perEarlyBlock * blocks, limit) + lesser(perBlock * blocks, limit);
  }
};
inline constexpr Overhead kUsualOverhead = {256, 700, 2};

struct Throughput {
  /// Multiply-adds a clock on one multiprocessor.
  double aligned, misaligned;
  /// Whether aligned operands get an engine that overlaps its tiles, and splits the depth within one launch.
  bool persistent = false;
  /// Set if that engine may take a problem with `windows`, and says whether it takes these.
  bool (*loadsWindows)(const Windows&) = nullptr;
  /// Set if misaligned operands have an engine of their own, and estimates it for a problem of these extents.
  std::optional<double> (*unalignedClocks)(const Problem&, int multiprocessors) = nullptr;
  /// For the misaligned operands that it leaves.
  Overhead misalignedOverhead = kUsualOverhead;
};

/// Tiles are at least so wide, and so the work of a narrower product is that of one.
inline constexpr int kLeastTileColumns = 32;

/// Misaligned lines go through registers, with fewer bytes in flight, and count this many times.
inline constexpr double kMisalignedLoadFactor = 2;

/// A result counts this many times if its rows or columns have several strides. Each run of any result counts as so
/// many bytes longer, because it leaves sectors of the cache half written.
inline constexpr double kUnevenStoreFactor = 1.6, kBytesLostPerRun = 48;

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_COSTS_H
