// SPDX-License-Identifier: MPL-2.0
// A contraction as the engines take it: matrices with one contiguous side, repeated over a few outer indices.

#ifndef HALF_GPU_GEMM_PROBLEM_H
#define HALF_GPU_GEMM_PROBLEM_H

#include "../../../Scalar"
#include "../Windows.h"

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu {

/// Every engine works on tiles of 128 rows, and goes down the depth in blocks of 64.
inline constexpr int kTileRows = 128, kBlockDepth = 64;

/// Matrix cores truncate when they accumulate, so no accumulator takes more than 16,384 terms.
inline constexpr int kMaxBlocksPerSum = 16384 / kBlockDepth;

/// An index that selects one of an operand's matrices. It is a digit of the batch's number or, if it is summed, of the
/// term's.
struct OuterIndex {
  Divider weight, extent;
  Index stride;
  bool summed;

  template <class Number>
  HALF_KERNEL_FUNC Number valueAt(Number batch, Number term) const {
    Number number = summed ? term : batch;
    weight.takeDigit(number);
    return extent.takeDigit(number);
  }
};

/// With the two sides of the matrix, this makes the five dimensions that a tensor map may have.
inline constexpr int kMaxOuterIndices = 3;

/// Matrices of `width` by the problem's depth.
struct Operand {
  const half* data;
  /// The memory that may be read.
  const half *begin, *end;
  Index width;
  /// Whether the depth is the contiguous side.
  bool depthMajor;
  /// The stride of the other side.
  Index pitch;
  int outerCount;
  OuterIndex outer[kMaxOuterIndices];
  /// Whether every line starts at a multiple of 16 bytes.
  bool aligned;

  /// For a problem with a single term.
  HALF_LAZY HALF_KERNEL_FUNC const half* matrixOf(Index batch) const {
    const half* matrix = data;
    HALF_NO_UNROLL
    for (int i = 0; i < outerCount; ++i) matrix += outer[i].valueAt<Index>(batch, 0) * outer[i].stride;
    return matrix;
  }
};

/// result(row, column, batch) = the sum over `terms` and over `depth` of a(row, k) * b(column, k).
struct Problem {
  Operand a, b;
  Index depth, terms, batches;
  /// If set, b's lines are the pixels of these and the terms their taps. It points into the host's memory.
  const Windows* windows = nullptr;

  HALF_FUNC bool hasOuter() const { return a.outerCount > 0 || b.outerCount > 0; }
  Index blocks() const { return divideUp(depth, kBlockDepth) * terms; }
};

/// How a problem is cut up.
struct Tiling {
  int tileColumns;
  /// A cluster's shape, of which one side is 1. Along M its blocks take tiles below each other, and B is multicast to
  /// them. Along K they split one tile's depth, and add in each other's shared memory.
  int clusterM, clusterK;
  /// A division of the depth whose results meet in scratch memory.
  Index splits;
  /// If not 0, the columns from `tailStart` on have narrower tiles, which come last and fill the last wave.
  int tailColumns = 0;
  Index tailStart = 0;
  /// From one tile to the one below it. If that is less than kTileRows, the last rows of each are dropped.
  int tileRows = kTileRows;
};

/// Numbers the units of work. A unit is one cluster's job; a thread block alone is a cluster of one.
struct Schedule {
  /// The tiles are rasterised in groups of this many rows, so that what runs at once is about square, and shares
  /// both operands in the L2 cache.
  static constexpr int kGroupTiles = 16;

  Tiling tiling;
  Index units, fullGroups, blocksPerSlice, longerSlices;
  Divider matrixUnits, splits, groupUnits, groupHeight, lastGroupHeight, termBlocks;

  HALF_NOINLINE static Schedule of(const Problem& problem, const Tiling& tiling) {
    const Index down = divideUp(problem.a.width, Index{tiling.tileRows} * tiling.clusterM);
    const Index across = divideUp(problem.b.width, tiling.tileColumns);
    const Index group = kGroupTiles / tiling.clusterM, slices = tiling.splits * tiling.clusterK;
    return {tiling,
            down * across * tiling.splits * problem.batches,
            down / group,
            problem.blocks() / slices,
            problem.blocks() % slices,
            Divider::by(down * across),
            Divider::by(tiling.splits),
            Divider::by(group * across),
            Divider::by(group),
            Divider::by(greater<Index>(down % group, 1)),
            Divider::by(divideUp(problem.depth, kBlockDepth))};
  }

  struct Work {
    Index row, column, batch, split;
    Index firstBlock;
    int blocks;
  };

  /// The work of the thread block with this `rank` in its cluster.
  HALF_LAZY HALF_KERNEL_FUNC Work work(Index unit, int rank) const {
    // Below this every divisor fits an int, though a group's can be kGroupTiles times the number of units.
    constexpr Index kFewUnits = (Index{1} << 31) / kGroupTiles;
    return units < kFewUnits ? workOf(static_cast<int>(unit), rank) : workOf(unit, rank);
  }

  template <class Number>
  HALF_KERNEL_FUNC Work workOf(Number unit, int rank) const {
    Number group = matrixUnits.takeDigit(unit);
    const Number split = splits.takeDigit(unit);
    Number across = groupUnits.takeDigit(group);
    const Index down =
        group * groupHeight.divisor + (group < fullGroups ? groupHeight : lastGroupHeight).takeDigit(across);
    const Index slice = Index{split} * tiling.clusterK + (tiling.clusterK > 1 ? rank : 0);
    return {(down * tiling.clusterM + (tiling.clusterM > 1 ? rank : 0)) * tiling.tileRows,
            Index{across} * tiling.tileColumns,
            unit,
            split,
            slice * blocksPerSlice + lesser(slice, longerSlices),
            static_cast<int>(blocksPerSlice) + (slice < longerSlices ? 1 : 0)};
  }
};

/// A place along the summed indices.
struct DepthCursor {
  Index term, block;

  HALF_KERNEL_FUNC DepthCursor(const Schedule& schedule, Index start)
      : term(start), block(schedule.termBlocks.takeDigit(term)) {}

  /// Returns whether a new term begins.
  HALF_KERNEL_FUNC bool advance(const Schedule& schedule) {
    if (++block < schedule.termBlocks.divisor) return false;
    block = 0;
    ++term;
    return true;
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_PROBLEM_H
