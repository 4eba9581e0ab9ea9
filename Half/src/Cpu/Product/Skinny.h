// SPDX-License-Identifier: MPL-2.0
// A block of a large half matrix times a few columns. The matrix is read in place, once, and never packed.

#ifndef HALF_CPU_PRODUCT_SKINNY_H
#define HALF_CPU_PRODUCT_SKINNY_H

#include <cstring>

#include "../Buffer.h"
#include "Block.h"

namespace Half::HALF_ISA::internal::cpu {

class Skinny {
 public:
  /// Columns are read in pieces long enough for the prefetcher.
  static constexpr Index kMaxRows = 4096, kMaxColumns = 64;

  /// Whether a matrix of these extents and strides is best streamed past so many columns.
  static bool suits(Index rows, Index rowStride, Index depth, Index depthStride, Index columns) {
    if (rows < kFewestRows) return false;
    return rowStride == 1 ? depth >= kStreams && columns <= kMostWithoutDots
                          : depthStride == 1 && depth >= kShortestDot + kDotPerColumn * columns;
  }

  Skinny(Carver& memory, Index rows, Index columns, Index depth)
      : bStride_(oddLines(lesser(depth, kDotDepth))), sumStride_(oddLines(rows + kFewestRows)) {
    b_ = memory.take<float>(bStride_ * (columns + 1));
    totals_ = memory.take<float>(sumStride_ * (columns + 1));
    stretchSums_ = memory.take<float>(sumStride_ * (columns + 1));
    offsets_ = memory.take<Index>(rows);
  }

  HALF_LAZY void compute(const Block& block) {
    const Index rows = block.rows.count;
    const bool dots = block.shape.m[0].a != 1;
    const Index height = dots ? 4 : 4 * TileShape::active().lanes;
    clear(totals_, block);
    dots ? addDots(block) : addColumns(block, height);

    listOffsets(block.shape.m, &ContractionAxis::c, block.rows, 0, offsets_);
    const Index firstRun = consecutive(offsets_, rows), last = (rows - 1) / height * height;
    const Index repeated = block.rows.first + last - firstRowOf(block, last, height);
    for (Index j = 0; j < block.columns.count; ++j) {
      float* const sums = totals_ + j * sumStride_;
      std::memmove(sums + last, sums + last + repeated, (rows - last) * sizeof(float));
      storeSums(sums, offsets_, rows, firstRun, block.update,
                block.c + offsetOf(block.shape.n, &ContractionAxis::c, block.columns.first + j));
    }
  }

 private:
  /// The highest tile of any target.
  static constexpr Index kFewestRows = 4 * kWidestVector;
  /// How many columns of the matrix are streamed side by side, and how many rows ahead they are fetched.
  static constexpr Index kStreams = 16, kRowsAhead = 256;
  /// Dot products are formed in pieces of this depth, so that a tile's operands stay in the first-level cache.
  static constexpr Index kDotDepth = 1024;
  /// Where the rows are contiguous, packing them is cheap, and repays itself with more columns than this.
  static constexpr Index kMostWithoutDots = 40;
  /// The least depth at which adding up a vector's lanes costs less than transposing the matrix would.
  static constexpr Index kShortestDot = 32, kDotPerColumn = 8;

  /// A tile that would reach past the matrix is moved back, and repeats some rows.
  static Index firstRowOf(const Block& block, Index row, Index height) {
    return lesser(block.rows.first + row, block.shape.m[0].extent - height);
  }

  void clear(float* sums, const Block& block) const {
    std::memset(sums, 0, sumStride_ * (block.columns.count + 1) * sizeof(float));
  }

  /// Widens a piece of each column of B, and pads it with zeros to whole vectors and one column more.
  HALF_LAZY HALF_NOINLINE void loadColumns(const Block& block, Range piece) const {
    const Index stride = block.shape.k[0].b;
    for (Index j = 0; j < block.columns.count; ++j) {
      const Operand from =
          block.b + (offsetOf(block.shape.n, &ContractionAxis::b, block.columns.first + j) + piece.first * stride);
      float* const to = b_ + j * bStride_;
      if (from.halves != nullptr && stride == 1) {
        convertRun(from.halves, piece.count, to);
      } else {
        for (Index k = 0; k < piece.count; ++k) {
          to[k] = from.halves != nullptr ? static_cast<float>(from.halves[k * stride]) : from.floats[k * stride];
        }
      }
      std::memset(to + piece.count, 0, (roundUp(piece.count, kWidestVector) - piece.count) * sizeof(float));
    }
    std::memset(b_ + block.columns.count * bStride_, 0, roundUp(piece.count, kWidestVector) * sizeof(float));
  }

  template <bool Dots>
  void multiply(const Block& block, const StreamedTile& tile, Index step, float* sums) const {
    dispatch([&](auto target) {
      target.template streamTile<Dots>(tile, b_ + step, bStride_, block.columns.count, sums, sumStride_);
    });
  }

  /// The terms are added in the same order as in Gemm.
  HALF_LAZY void addColumns(const Block& block, Index height) const {
    const Index rows = block.rows.count, stride = block.shape.k[0].a, padded = roundUp(rows, height);
    const Index lead = lesser(kRowsAhead, padded);
    for (Index done = 0; done < block.depth.count; done += kStretch) {
      const Range stretch{block.depth.first + done, lesser(kStretch, block.depth.count - done)};
      loadColumns(block, stretch);
      float* const sums = done == 0 ? totals_ : stretchSums_;
      if (done > 0) clear(sums, block);
      for (Index k = 0; k < stretch.count; k += kStreams) {
        for (Index row = 0; row < rows; row += height) {
          const half* const a = block.a.halves + (stretch.first + k) * stride + firstRowOf(block, row, height);
          const Index ahead = row + lead < padded ? lead : lead - padded + kStreams * stride;
          multiply<false>(block, {a, stride, ahead, lesser(kStreams, stretch.count - k)}, k, sums + row);
        }
      }
      if (done == 0) continue;
      dispatch([&](auto target) { target.updateRun(sums, sumStride_ * block.columns.count, {1, true}, totals_); });
    }
  }

  HALF_LAZY void addDots(const Block& block) const {
    const Index stride = block.shape.m[0].a;
    for (Index done = 0; done < block.depth.count; done += kDotDepth) {
      const Range piece{block.depth.first + done, lesser(kDotDepth, block.depth.count - done)};
      loadColumns(block, piece);
      const Index rest = piece.count % kWidestVector, whole = piece.count - rest;
      half ends[4 * kWidestVector] = {};
      for (Index row = 0; row < block.rows.count; row += 4) {
        const half* const a = block.a.halves + firstRowOf(block, row, 4) * stride + piece.first;
        multiply<true>(block, {a, stride, 4 * stride, whole / kWidestVector}, 0, totals_ + row);
        if (rest == 0) continue;
        for (Index r = 0; r < 4; ++r)
          std::memcpy(static_cast<void*>(ends + r * kWidestVector), a + r * stride + whole, rest * sizeof(half));
        multiply<true>(block, {ends, kWidestVector, 0, 1}, whole, totals_ + row);
      }
    }
  }

  Index bStride_, sumStride_;
  float *b_, *totals_, *stretchSums_;
  Index* offsets_;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_SKINNY_H
