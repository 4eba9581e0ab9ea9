// SPDX-License-Identifier: MPL-2.0
// The sizes of the Hopper engine: its warps, tiles and clusters, and what a GPU offers it.

#ifndef HALF_GPU_CUDA_HOPPER_GEOMETRY_H
#define HALF_GPU_CUDA_HOPPER_GEOMETRY_H

#include "../../Gemm/Blocked.h"
#include "../Warp.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// With more than twelve warps a thread would start with too few registers for the widest wgmma, which ptxas requires
/// whatever setmaxnreg grants later.
inline constexpr int kConsumerWarps = 8, kFinisherWarps = 3;
inline constexpr int kConsumerThreads = kConsumerWarps * kWarpThreads, kFinisherThreads = kFinisherWarps * kWarpThreads;
inline constexpr int kThreads = kConsumerThreads + kFinisherThreads + kWarpThreads;

inline constexpr int kLargestCluster = 8, kLargestClusterM = 4;

/// A wgmma has 64 rows, and a warpgroup of four warps runs it. A low tile is one warpgroup's.
inline constexpr int kWarpgroupRows = 64, kWarpgroupThreads = 4 * kWarpThreads, kLowRows = kWarpgroupRows;

/// The widths of tile that the kernel has code for.
template <int... Widths>
struct WidthList {
  static constexpr int kValues[sizeof...(Widths)] = {Widths...};
  static constexpr bool has(int width) { return ((width == Widths) || ...); }
};
inline constexpr int kWidest = 256;
using TileWidths = WidthList<32, 64, 96, 128, 160, 192, 224, kWidest>;
/// Each expression compiles a kernel of its own, so it does without those that gain under 1% on random shapes.
using FusedTileWidths = WidthList<32, 64, 96, 128, 192, kWidest>;

/// Neither kind of tile can borrow a stage, which wider ones would have to.
inline constexpr int kWidestSplitInCluster = 128, kWidestLow = 128;

/// An operand's stage is made of panels, each 64 lines of 128 bytes, laid out as the blocked engine's are.
inline constexpr int kPanelLines = blocked::kPanelLines, kLineBytes = blocked::kLineBytes,
                     kPanelBytes = kPanelLines * kLineBytes;

/// The 128-byte swizzle repeats after so many lines, so no copy into a stage starts between.
inline constexpr int kSwizzleLines = 8;

/// A finished tile is staged in groups of this many columns.
inline constexpr int kColumnGroup = staging::kBoxColumns;

/// All that the planning knows of a GPU.
struct Capacity {
  int sharedBytes;
  Index l2Bytes;
  /// How many clusters of each size run at once. The multiprocessors come in groups, and a cluster stays within one.
  int clusters[kLargestCluster + 1];
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_GEOMETRY_H
