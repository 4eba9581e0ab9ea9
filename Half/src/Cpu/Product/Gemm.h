// SPDX-License-Identifier: MPL-2.0
// A block of a matrix product, with all of its sums kept in float until they are complete.

#ifndef HALF_CPU_PRODUCT_GEMM_H
#define HALF_CPU_PRODUCT_GEMM_H

#include "../Buffer.h"
#include "Block.h"
#include "Pack.h"

namespace Half::internal::cpu {

class Gemm {
 public:
  /// Large enough that packing costs a few percent, small enough that a block's sums stay in the last-level cache.
  static constexpr Index kMaxRows = 6 * kPackRows, kMaxColumns = 3 * kPackRows;

  /// Takes the scratch for blocks of up to this size.
  Gemm(Carver& memory, Index rows, Index columns, Index depth) : tile_(TileShape::active()) {
    const Index stretch = lesser(depth, kStretch);
    rows = roundUp(rows, tile_.rows);
    columns = roundUp(columns, kTileColumns);
    bandRows_ = lesser(rows, kPackRows);
    packedA_ = memory.take<float>(bandRows_ * stretch);
    packedB_ = memory.take<float>(columns * stretch);
    sums_ = memory.take<float>(depth > kStretch ? roundUp(rows, bandRows_) * columns : bandRows_ * kTileColumns);
    staging_ = memory.take<half>(lesser(greater(rows, columns), kPackRows) * stretch);
    for (Index** table : {&rowsInA_, &rowsInC_}) *table = memory.take<Index>(rows);
    for (Index** table : {&columnsInB_, &columnsInC_}) *table = memory.take<Index>(columns);
    for (Index** table : {&depthInA_, &depthInB_}) *table = memory.take<Index>(stretch);
  }

  void compute(const Block& block) {
    const Contraction& shape = block.shape;
    const Index rows = roundUp(block.rows.count, greater(tile_.lanes, kCell));
    const Index columns = roundUp(block.columns.count, kTileColumns);
    listOffsets(shape.m, &ContractionAxis::a, block.rows, rows, rowsInA_);
    listOffsets(shape.m, &ContractionAxis::c, block.rows, 0, rowsInC_);
    listOffsets(shape.n, &ContractionAxis::b, block.columns, columns, columnsInB_);
    listOffsets(shape.n, &ContractionAxis::c, block.columns, 0, columnsInC_);

    for (Index done = 0; done < block.depth.count; done += kStretch) {
      const Range stretch{block.depth.first + done, lesser(kStretch, block.depth.count - done)};
      listOffsets(shape.k, &ContractionAxis::a, stretch, 0, depthInA_);
      listOffsets(shape.k, &ContractionAxis::b, stretch, 0, depthInB_);
      packPanels<kTileColumns>(block.b, {columnsInB_, columns, depthInB_, stretch.count}, kTileColumns, staging_,
                               packedB_);
      for (Index row = 0; row < block.rows.count; row += bandRows_) {
        packPanels<kCell>(block.a, {rowsInA_ + row, lesser(bandRows_, rows - row), depthInA_, stretch.count},
                          tile_.rows, staging_, packedA_);
        multiplyBand(block, row, {done, stretch.count});
      }
    }
  }

 private:
  /// The packed rows of A, which stay in the second-level cache, times every panel of B.
  void multiplyBand(const Block& block, Index row, Range stretch) {
    const Index rows = lesser(bandRows_, block.rows.count - row), columns = block.columns.count;
    const bool first = stretch.first == 0, last = stretch.first + stretch.count == block.depth.count;
    const Index firstRun = last ? consecutive(rowsInC_ + row, rows) : 0;
    for (Index column = 0; column < columns; column += kTileColumns) {
      float* sums = first && last ? sums_ : sums_ + row * roundUp(columns, kTileColumns) + column * bandRows_;
      dispatch([&](auto target) {
        target.multiplyPanels(packedA_, packedB_ + column * stretch.count, rows, stretch.count, sums, bandRows_,
                              !first);
      });
      for (Index j = 0; last && j < lesser(kTileColumns, columns - column); ++j) {
        storeSums(sums + j * bandRows_, rowsInC_ + row, rows, firstRun, block.update,
                  block.c + columnsInC_[column + j]);
      }
    }
  }

  TileShape tile_;
  Index bandRows_;
  float *packedA_, *packedB_, *sums_;
  half* staging_;
  Index *rowsInA_, *rowsInC_, *columnsInB_, *columnsInC_, *depthInA_, *depthInB_;
};

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_PRODUCT_GEMM_H
