// SPDX-License-Identifier: MPL-2.0
// Products that are too small or too thin to repay planning and packing. All scratch is on the stack.

#ifndef HALF_CPU_PRODUCT_DIRECT_H
#define HALF_CPU_PRODUCT_DIRECT_H

#include "../Convert.h"

namespace Half::HALF_ISA::internal::cpu {

/// The most values of each matrix that are in float at once, and the room that a last vector needs beyond them.
inline constexpr Index kDirectSize = 2048, kDirectSlack = 64;

/// Widens a matrix into dense columns.
template <class T>
void widenColumns(const MatrixView<const T>& from, float* to) {
  if (from.rowStride == 1 && (from.columnStride == from.rows || from.columns == 1)) {
    return convertRun(from.data, from.rows * from.columns, to);
  }
  for (Index j = 0; j < from.columns; ++j, to += from.rows) {
    if (from.rowStride == 1 && from.rows >= kWidestVector / 2) {
      convertRun(&from(0, j), from.rows, to);
    } else {
      for (Index i = 0; i < from.rows; ++i) to[i] = static_cast<float>(from(i, j));
    }
  }
}

/// Stores dense columns of sums.
template <class C>
void updateColumns(const float* sums, const MatrixView<C>& c, Update update) {
  const bool dense = c.rowStride == 1 && c.columnStride == c.rows;
  const Index length = dense ? c.rows * c.columns : c.rows;
  for (Index j = 0; j < (dense ? 1 : c.columns) && length > 0; ++j, sums += length) {
    if (c.rowStride == 1) {
      dispatch([&](auto target) { target.updateRun(sums, length, update, &c(0, j)); });
    } else {
      for (Index i = 0; i < length; ++i) update.apply(sums[i], c(i, j));
    }
  }
}

inline bool suitsDirect(Index rows, Index columns, Index depth) {
  // A product with two short sides suits however long its third is.
  constexpr Index kLongestSide = 64, kMostTerms = 32768, kShortSide = 8;
  const bool small = rows <= kLongestSide && columns <= kLongestSide && rows * columns * depth <= kMostTerms;
  return depth > 0 && depth <= kLongestSide && (small || (depth <= kShortSide && lesser(rows, columns) <= kShortSide));
}

/// The terms are added in the same order as in Gemm.
template <class A, class B, class C>
void multiplyDirectly(const MatrixView<const A>& a, const MatrixView<const B>& b, const MatrixView<C>& c,
                      Update update) {
  const Index depth = a.columns;
  constexpr Index kMostRows = 256;
  const Index band = c.rows * depth <= kDirectSize && c.rows <= kMostRows
                         ? c.rows
                         : lesser(kMostRows, kDirectSize / depth / kWidestVector * kWidestVector);
  const Index widest = greater(band, depth),
              group = widest * c.columns <= kDirectSize ? c.columns : kDirectSize / widest;
  const bool byRows = b.rowStride != 1 && b.columnStride == 1;
  alignas(kCacheLineBytes) float wideA[kDirectSize + kDirectSlack], wideB[kDirectSize],
      sums[kDirectSize + kDirectSlack];
  for (Index row = 0; row < c.rows; row += band) {
    const Index rows = lesser(band, c.rows - row);
    widenColumns(a.block(row, 0, rows, depth), wideA);
    for (Index i = 0; i < kWidestVector; ++i) wideA[rows * depth + i] = 0;
    for (Index column = 0; column < c.columns; column += group) {
      const Index columns = lesser(group, c.columns - column);
      const MatrixView<const B> part = b.block(0, column, depth, columns);
      widenColumns(byRows ? part.transposed() : part, wideB);
      const MatrixView<const float> factors{wideB, depth, columns, byRows ? columns : 1, byRows ? 1 : depth};
      dispatch([&](auto target) { target.multiplyDense(wideA, rows, factors, sums); });
      updateColumns(sums, c.block(row, column, rows, columns), update);
    }
  }
}

inline constexpr Index kDirectVectorSize = kStretch;

/// Whether this is a matrix of moderate size, with runs that are worth a vector, times a single column.
inline bool suitsDirectVector(const MatrixView<const half>& a, Index columns) {
  return columns == 1 && greater(a.rows, a.columns) <= kDirectVectorSize &&
         (a.rowStride == 1 ? a.rows >= kWidestVector : a.columnStride == 1 && a.columns >= kWidestVector);
}

template <class B, class C>
void multiplyVectorDirectly(const MatrixView<const half>& a, const MatrixView<const B>& x, const MatrixView<C>& y,
                            Update update) {
  alignas(kCacheLineBytes) float wide[kDirectVectorSize], sums[kDirectVectorSize];
  Index offsets[kDirectVectorSize + kDotRows];
  widenColumns(x, wide);
  if (a.rowStride == 1) {
    for (Index j = 0; j < a.columns; ++j) offsets[j] = j * a.columnStride;
    for (Index i = 0; i < a.rows; ++i) sums[i] = 0;
    dispatch([&](auto target) { target.addColumns(a.data, offsets, wide, a.columns, a.rows, sums); });
  } else {
    for (Index i = 0; i < roundUp(a.rows, kDotRows) + kDotRows; ++i) offsets[i] = lesser(i, a.rows - 1) * a.rowStride;
    for (Index i = 0; i < a.rows; i += kDotRows) {
      dispatch([&](auto target) { target.dotRows(a.data, offsets + i, wide, a.columns, sums + i); });
    }
  }
  updateColumns(sums, y, update);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_DIRECT_H
