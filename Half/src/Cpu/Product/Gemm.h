// SPDX-License-Identifier: MPL-2.0
// A block of a matrix product, with all of its sums kept in float until they are complete.

#ifndef HALF_CPU_PRODUCT_GEMM_H
#define HALF_CPU_PRODUCT_GEMM_H

#include "../Buffer.h"
#include "Block.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::cpu {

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
    packedB_ = memory.take<float>(columns * roundUp(stretch, kWidestVector));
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
    listOffsets(shape.n, &ContractionAxis::c, block.columns, columns, columnsInC_);

    for (Index done = 0; done < block.depth.count; done += kStretch) {
      const Range stretch{block.depth.first + done, lesser(kStretch, block.depth.count - done)};
      listOffsets(shape.k, &ContractionAxis::a, stretch, 0, depthInA_);
      listOffsets(shape.k, &ContractionAxis::b, stretch, 0, depthInB_);
      packColumns(block, columns, stretch.count);
      for (Index row = 0; row < block.rows.count; row += bandRows_) {
        packBand(block, row, lesser(bandRows_, rows - row), stretch.count);
        multiplyBand(block, row, {done, stretch.count});
      }
    }
  }

 private:
  /// Columns of halves that are contiguous need only be widened. Others are interleaved into panels.
  void packColumns(const Block& block, Index columns, Index depth) {
    if (block.b.halves != nullptr && depth >= kWidestVector && consecutive(depthInB_, depth) == depth) {
      panel_ = {packedB_, depth, kTileColumns, 1, roundUp(depth, kWidestVector)};
      return dispatch([&](auto target) {
        target.widenRuns(block.b.halves + depthInB_[0], columnsInB_, columns, depth, packedB_, panel_.columnStride);
      });
    }
    panel_ = {packedB_, depth, kTileColumns, kTileColumns, 1};
    packPanels<kTileColumns>(block.b, {columnsInB_, columns, depthInB_, depth}, kTileColumns, staging_, packedB_);
  }

  void packBand(const Block& block, Index row, Index padded, Index depth) {
    const Index rows = lesser(padded, block.rows.count - row);
    if (block.a.halves == nullptr || consecutive(rowsInA_ + row, rows) != rows) {
      return packPanels<kCell>(block.a, {rowsInA_ + row, padded, depthInA_, depth}, tile_.rows, staging_, packedA_);
    }
    for (Index i = 0; i < rows; i += tile_.rows) {
      dispatch([&](auto target) {
        target.widenRuns(block.a.halves + rowsInA_[row + i], depthInA_, depth, lesser(tile_.rows, rows - i),
                         packedA_ + i * depth, tile_.rows);
      });
    }
  }

  /// The packed rows of A, which stay in the second-level cache, times every panel of B.
  void multiplyBand(const Block& block, Index row, Range stretch) {
    const Index rows = lesser(bandRows_, block.rows.count - row), columns = block.columns.count;
    const bool first = stretch.first == 0, last = stretch.first + stretch.count == block.depth.count;
    const Index firstRun = last ? consecutive(rowsInC_ + row, rows) : 0;
    // The commonest case: contiguous halves that are only set.
    const bool plain =
        firstRun == rows && block.c.halves != nullptr && block.update.factor == 1 && !block.update.accumulate;
    const Index rounded = plain && tile_.rounds ? rows - rows % tile_.rows : 0;
    for (Index column = 0; column < columns; column += kTileColumns) {
      float* sums = first && last ? sums_ : sums_ + row * roundUp(columns, kTileColumns) + column * bandRows_;
      MatrixView<const float> panel = panel_;
      panel.data += column * (panel.rowStride == 1 ? panel.columnStride : stretch.count);
      const PanelSums c = {
          sums, bandRows_, !first, rounded, plain ? block.c.halves + rowsInC_[row] : nullptr, columnsInC_ + column};
      const Index unstored = last && rounded < rows ? lesser(kTileColumns, columns - column) : 0;
      dispatch([&](auto target) {
        target.multiplyPanels(packedA_, panel, rows, c);
        for (Index j = 0; plain && j < unstored; ++j) {
          target.updateRun(sums + j * bandRows_ + rounded, rows - rounded, {},
                           c.rounded + c.roundedOffsets[j] + rounded);
        }
      });
      for (Index j = 0; !plain && j < unstored; ++j) {
        storeSums(sums + j * bandRows_, rowsInC_ + row, rows, firstRun, block.update,
                  block.c + columnsInC_[column + j]);
      }
    }
  }

  TileShape tile_;
  Index bandRows_;
  float *packedA_, *packedB_, *sums_;
  /// The first of packedB_.
  MatrixView<const float> panel_ = {};
  half* staging_;
  Index *rowsInA_, *rowsInC_, *columnsInB_, *columnsInC_, *depthInA_, *depthInB_;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_GEMM_H
