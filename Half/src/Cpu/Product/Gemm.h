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
  HALF_LAZY Gemm(Carver& memory, Index rows, Index columns, Index depth) : tile_(TileShape::active()) {
    const Index stretch = lesser(depth, kStretch);
    rows = roundUp(rows, tile_.rows);
    columns = roundUp(columns, kTileColumns);
    bandRows_ = lesser(rows, kPackRows);
    packedA_ = memory.take<float>(bandRows_ * stretch);
    packedB_ = memory.take<float>(columns * oddLines(stretch));
    sums_ = memory.take<float>(depth > kStretch ? roundUp(rows, bandRows_) * columns : bandRows_ * kTileColumns);
    staging_ = memory.take<half>(lesser(greater(rows, columns), kPackRows) * stretch);
    for (Index** table : {&rowsInA_, &rowsInC_}) *table = memory.take<Index>(rows);
    for (Index** table : {&columnsInB_, &columnsInC_}) *table = memory.take<Index>(columns + kRunsAhead);
    for (Index** table : {&depthInA_, &depthInB_}) *table = memory.take<Index>(stretch + kRunsAhead);
  }

  HALF_LAZY void compute(const Block& block) {
    const Contraction& shape = block.shape;
    const Index rows = roundUp(block.rows.count, greater(tile_.lanes, kCell));
    const Index columns = roundUp(block.columns.count, kTileColumns);
    listOffsets(shape.m, &ContractionAxis::a, block.rows, rows, rowsInA_);
    listOffsets(shape.m, &ContractionAxis::c, block.rows, 0, rowsInC_);
    listOffsets(shape.n, &ContractionAxis::b, block.columns, columns + kRunsAhead, columnsInB_);
    listOffsets(shape.n, &ContractionAxis::c, block.columns, columns, columnsInC_);

    for (Index done = 0; done < block.depth.count; done += kStretch) {
      const Range stretch{block.depth.first + done, lesser(kStretch, block.depth.count - done)};
      listOffsets(shape.k, &ContractionAxis::a, stretch, stretch.count + kRunsAhead, depthInA_);
      listOffsets(shape.k, &ContractionAxis::b, stretch, 0, depthInB_);
      packColumns(block, columns, stretch.count);
      for (Index row = 0; row < block.rows.count; row += bandRows_) {
        packBand(block, row, lesser(bandRows_, rows - row), stretch.count);
        multiplyBand(block, row, {done, stretch.count});
      }
    }
  }

 private:
  /// Columns of halves that are contiguous need only be widened, which the first band does as it goes. Others are
  /// interleaved into panels.
  HALF_LAZY void packColumns(const Block& block, Index columns, Index depth) {
    if (block.b.halves != nullptr && depth >= kWidestVector &&
        consecutive(block.shape.k, &ContractionAxis::b, depthInB_, depth) == depth) {
      panel_ = {packedB_, depth, kTileColumns, 1, oddLines(depth)};
      return;
    }
    panel_ = {packedB_, depth, kTileColumns, kTileColumns, 1};
    packPanels<kTileColumns>(block.b, {columnsInB_, columns, depthInB_, depth}, kTileColumns, staging_, packedB_);
  }

  /// The panel of B that starts at `column`, for the band that starts at `row`. Widening one panel at a time overlaps
  /// the end of the previous one's arithmetic, and a block of one band needs room for no more.
  HALF_LAZY MatrixView<const float> panelAt(const Block& block, Index row, Index column) const {
    MatrixView<const float> panel = panel_;
    panel.columns = lesser(kTileColumns, block.columns.count - column);
    if (panel.rowStride != 1) {
      panel.data += column * panel.rows;
      return panel;
    }
    float* const wide = packedB_ + (block.rows.count > bandRows_ ? column * panel.columnStride : 0);
    panel.data = wide;
    if (row > 0) return panel;
    dispatch([&](auto target) {
      target.widenRuns(block.b.halves + depthInB_[0], columnsInB_ + column, kTileColumns, panel.rows, wide,
                       panel.columnStride);
    });
    return panel;
  }

  HALF_LAZY void packBand(const Block& block, Index row, Index padded, Index depth) {
    const Index rows = lesser(padded, block.rows.count - row);
    if (block.a.halves == nullptr || consecutive(block.shape.m, &ContractionAxis::a, rowsInA_ + row, rows) != rows) {
      return packPanels<kCell>(block.a, {rowsInA_ + row, padded, depthInA_, depth}, tile_.rows, staging_, packedA_);
    }
    // A few columns at a time go to all the panels, so that each page of A is visited once.
    constexpr Index kGroup = 16;
    for (Index k = 0; k < depth; k += kGroup) {
      for (Index i = 0; i < rows; i += tile_.rows) {
        dispatch([&](auto target) {
          target.widenRuns(block.a.halves + rowsInA_[row + i], depthInA_ + k, lesser(kGroup, depth - k),
                           lesser(tile_.rows, rows - i), packedA_ + i * depth + k * tile_.rows, tile_.rows);
        });
      }
    }
  }

  /// The packed rows of A, which stay in the second-level cache, times every panel of B.
  HALF_LAZY void multiplyBand(const Block& block, Index row, Range stretch) {
    const Index rows = lesser(bandRows_, block.rows.count - row), columns = block.columns.count;
    const bool first = stretch.first == 0, last = stretch.first + stretch.count == block.depth.count;
    const Index firstRun = last ? consecutive(block.shape.m, &ContractionAxis::c, rowsInC_ + row, rows) : 0;
    // The commonest case: contiguous halves that are only set.
    const bool plain =
        firstRun == rows && block.c.halves != nullptr && block.update.factor == 1 && !block.update.accumulate;
    half* const rounded = plain ? block.c.halves + rowsInC_[row] : nullptr;
    for (Index column = 0; column < columns; column += kTileColumns) {
      float* sums = first && last ? sums_ : sums_ + row * roundUp(columns, kTileColumns) + column * bandRows_;
      const MatrixView<const float> panel = panelAt(block, row, column);
      const PanelSums c = {sums, rows, bandRows_, !first, rounded, columnsInC_ + column};
      dispatch([&](auto target) {
        if constexpr (kHasGuards<decltype(target)>) {
          if (block.asHopper) return target.multiplyPanelsAsHopper(packedA_, panel, c);
        }
        target.multiplyPanels(packedA_, panel, c);
      });
      for (Index j = 0; last && !plain && j < panel.columns; ++j) {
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
