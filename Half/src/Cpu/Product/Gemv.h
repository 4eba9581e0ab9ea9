// SPDX-License-Identifier: MPL-2.0
// A block of a half matrix times a vector, read in place in one pass.

#ifndef HALF_CPU_PRODUCT_GEMV_H
#define HALF_CPU_PRODUCT_GEMV_H

#include "../Buffer.h"
#include "Block.h"

namespace Half::HALF_ISA::internal::cpu {

class Gemv {
 public:
  /// Columns are read in pieces long enough for the prefetcher, whose sums still fit the second-level cache.
  static constexpr Index kMaxRows = 16384, kMaxColumns = 1;

  /// The length of the runs in which a group lies in A.
  static Index runInA(const AxisGroup& group) { return !group.empty() && group[0].a == 1 ? group[0].extent : 0; }

  /// Whether A, with both groups folded by its strides, has runs that are worth a vector.
  static bool suits(const Contraction& shape) { return greater(runInA(shape.m), runInA(shape.k)) >= 4; }

  /// Whether it goes down A's columns, and so adds the terms in the same order as Gemm.
  static bool addsColumns(const Contraction& shape) { return runInA(shape.m) >= runInA(shape.k); }

  Gemv(Carver& memory, Index rows, Index /*columns*/, Index depth) {
    const Index piece = lesser(depth, kDotDepth);
    x_ = memory.take<float>(piece);
    depthOffsets_ = memory.take<Index>(piece);
    totals_ = memory.take<float>(roundUp(rows, kDotRows));
    stretchSums_ = memory.take<float>(rows);
    rowOffsets_ = memory.take<Index>(roundUp(rows, kDotRows) + kDotRows);
  }

  HALF_LAZY void compute(const Block& block) {
    const Index rows = block.rows.count;
    for (Index i = 0; i < roundUp(rows, kDotRows); ++i) totals_[i] = 0;
    addsColumns(block.shape) ? addColumns(block) : addDots(block);
    listOffsets(block.shape.m, &ContractionAxis::c, block.rows, 0, rowOffsets_);
    storeSums(totals_, rowOffsets_, rows, consecutive(rowOffsets_, rows), block.update, block.c);
  }

 private:
  /// Rows are read in pieces long enough for the prefetcher; each lane of a vector takes a fraction of the terms.
  static constexpr Index kDotDepth = 16384;
  /// How many columns are streamed side by side.
  static constexpr Index kStreams = 8;

  HALF_LAZY void loadVector(const Block& block, Range piece) {
    const AxisGroup& k = block.shape.k;
    if (block.b.halves != nullptr && k.size() == 1 && k[0].b == 1) {
      return convertRun(block.b.halves + piece.first, piece.count, x_);
    }
    listOffsets(k, &ContractionAxis::b, piece, 0, depthOffsets_);
    for (Index i = 0; i < piece.count; ++i) {
      const Index at = depthOffsets_[i];
      x_[i] = block.b.halves != nullptr ? static_cast<float>(block.b.halves[at]) : block.b.floats[at];
    }
  }

  HALF_LAZY void addColumns(const Block& block) {
    const AxisGroup& m = block.shape.m;
    const Index rows = block.rows.count;
    for (Index done = 0; done < block.depth.count; done += kStretch) {
      const Range stretch{block.depth.first + done, lesser(kStretch, block.depth.count - done)};
      loadVector(block, stretch);
      listOffsets(block.shape.k, &ContractionAxis::a, stretch, 0, depthOffsets_);
      float* sums = done == 0 ? totals_ : stretchSums_;
      for (Index i = 0; i < rows; ++i) sums[i] = 0;
      for (Index row = 0, run = 0; row < rows; row += run) {
        run = lesser(rows - row, m[0].extent - (block.rows.first + row) % m[0].extent);
        const half* a = block.a.halves + offsetOf(m, &ContractionAxis::a, block.rows.first + row);
        const Index streams = run > 2 * kCacheLineHalves ? kStreams : kStretch;
        for (Index j = 0; j < stretch.count; j += streams) {
          const Index columns = lesser(streams, stretch.count - j);
          dispatch([&](auto target) { target.addColumns(a, depthOffsets_ + j, x_ + j, columns, run, sums + row); });
        }
      }
      if (done > 0) dispatch([&](auto target) { target.updateRun(sums, rows, {1, true}, totals_); });
    }
  }

  HALF_LAZY void addDots(const Block& block) {
    const AxisGroup& k = block.shape.k;
    const Index rows = roundUp(block.rows.count, kDotRows), end = block.depth.first + block.depth.count;
    listOffsets(block.shape.m, &ContractionAxis::a, block.rows, rows + kDotRows, rowOffsets_);
    for (Index first = block.depth.first, piece = 0; first < end; first += piece) {
      piece = lesser(kDotDepth, end - first);
      loadVector(block, {first, piece});
      for (Index row = 0; row < rows; row += kDotRows) {
        float pieceSums[kDotRows] = {};
        for (Index at = 0, run = 0; at < piece; at += run) {
          run = k.size() == 1 ? piece : lesser(piece - at, k[0].extent - (first + at) % k[0].extent);
          const half* a = block.a.halves + (k.size() == 1 ? first : offsetOf(k, &ContractionAxis::a, first + at));
          float sums[kDotRows] = {};
          dispatch([&](auto target) { target.dotRows(a, rowOffsets_ + row, x_ + at, run, sums); });
          for (int r = 0; r < kDotRows; ++r) pieceSums[r] += sums[r];
        }
        for (int r = 0; r < kDotRows; ++r) totals_[row + r] += pieceSums[r];
      }
    }
  }

  float *x_, *totals_, *stretchSums_;
  Index *depthOffsets_, *rowOffsets_;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_GEMV_H
