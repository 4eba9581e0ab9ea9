// SPDX-License-Identifier: MPL-2.0
// Products and solutions with triangular and symmetric matrices, cut into rectangles for the dense kernel.

#ifndef HALF_CPU_TRIANGLES_H
#define HALF_CPU_TRIANGLES_H

#include "Buffer.h"
#include "Multiply.h"

namespace Half::HALF_ISA::internal::cpu {

/// The part of a matrix that is stored, and what the rest stands for.
struct Triangle {
  enum class Diagonal { Stored, Ones, Zeros };

  bool lower;
  Diagonal diagonal;
  /// Whether the other triangle mirrors this one; if not, it is zero.
  bool symmetric;

  HALF_FUNC Triangle transposed() const { return {!lower, diagonal, symmetric}; }

  HALF_FUNC bool stores(Index row, Index column) const {
    return row == column ? diagonal == Diagonal::Stored : (row > column) == lower;
  }

  /// Whether a coefficient is anything but one of the zeros that the shape implies.
  HALF_FUNC bool hasTerm(Index row, Index column) const {
    return symmetric || stores(row, column) || (row == column && diagonal == Diagonal::Ones);
  }

  template <class T>
  HALF_FUNC T at(const MatrixView<const T>& matrix, Index row, Index column) const {
    if (stores(row, column)) return matrix(row, column);
    return symmetric ? matrix(column, row) : T(row == column && diagonal == Diagonal::Ones ? 1 : 0);
  }
};

struct Rectangle {
  Index row, column, rows, columns;

  bool meetsDiagonal() const { return row < column + columns && column < row + rows; }
};

/// Covers `area` with rectangles that either keep off the diagonal or are at most `leaf` square.
HALF_LAZY inline void splitAtDiagonal(const Rectangle& area, Index leaf, Callback<Rectangle> visit) {
  if (area.rows == 0 || area.columns == 0) return;
  if (!area.meetsDiagonal() || greater(area.rows, area.columns) <= leaf) return visit(area);
  const Index cut = roundUp(greater(area.rows, area.columns) / 2, leaf);
  const Index top = lesser(cut, area.rows), left = lesser(cut, area.columns);
  splitAtDiagonal({area.row, area.column, top, left}, leaf, visit);
  splitAtDiagonal({area.row + top, area.column, area.rows - top, left}, leaf, visit);
  splitAtDiagonal({area.row, area.column + left, top, area.columns - left}, leaf, visit);
  splitAtDiagonal({area.row + top, area.column + left, area.rows - top, area.columns - left}, leaf, visit);
}

/// c = a * b by plain loops, where `shape` says how to read a.
/// The zeros outside a triangle are not multiplied, since an infinity in b would turn them into NaN.
template <class A, class B, class C>
HALF_FUNC void multiplyTrianglePlainly(const MatrixView<const A>& a, Triangle shape, const MatrixView<const B>& b,
                                       const MatrixView<C>& c, Update update) {
  for (Index j = 0; j < c.columns; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      float sum = 0;
      for (Index k = 0; k < a.columns; ++k) {
        if (shape.hasTerm(i, k)) sum += static_cast<float>(shape.at(a, i, k)) * static_cast<float>(b(k, j));
      }
      update.apply(sum, c(i, j));
    }
  }
}

template <class T>
bool isAllFinite(const MatrixView<const T>& matrix) {
  bool finite = true;
  for (Index j = 0; j < matrix.columns; ++j) {
    for (Index i = 0; i < matrix.rows; ++i) finite &= (isfinite)(matrix(i, j));
  }
  return finite;
}

/// Writes what a piece of a triangle stands for as a full matrix.
template <class T>
MatrixView<const T> writeOut(const MatrixView<const T>& a, Triangle shape, const Rectangle& piece, T* to) {
  const MatrixView<T> full{to, piece.rows, piece.columns, 1, piece.rows};
  for (Index j = 0; j < piece.columns; ++j) {
    for (Index i = 0; i < piece.rows; ++i) full(i, j) = shape.at(a, piece.row + i, piece.column + j);
  }
  return full.readOnly();
}

/// As `multiplyTrianglePlainly`, with most of the work in dense products.
template <class A, class B, class C>
void multiplyTriangle(const MatrixView<const A>& a, Triangle shape, const MatrixView<const B>& b,
                      const MatrixView<C>& c, const Workers& workers, Update update) {
  if (reproducible()) {
    if (!shape.symmetric && !isAllFinite(b))
      refuseGuard("a triangular view is multiplied as a full matrix, whose zeros would spread an infinity or a NaN");
    const Buffer<A> values(a.rows * a.columns);
    return multiply(writeOut(a, shape, {0, 0, a.rows, a.columns}, values.data()), b, c, workers, update);
  }
  // A leaf is multiplied whole, zeros and all, and writing it out costs more the fewer columns share that.
  constexpr Index kFewColumns = 16, kSmallLeaf = 32, kLargeLeaf = 128;
  const Index leaf = c.columns < kFewColumns ? kSmallLeaf : kLargeLeaf;
  const Buffer<A> leafValues(lesser(leaf, a.rows) * lesser(leaf, a.columns));
  const Buffer<float> buffer(c.rows * c.columns);
  const bool byRows = c.rowStride != 1 && c.columnStride == 1;
  const MatrixView<float> sums{buffer.data(), c.rows, c.columns, byRows ? c.columns : 1, byRows ? 1 : c.rows};
  for (Index i = 0; i < c.rows * c.columns; ++i) sums.data[i] = 0;

  splitAtDiagonal({0, 0, a.rows, a.columns}, leaf, [&](Rectangle piece) {
    MatrixView<const A> factor = a.block(piece.row, piece.column, piece.rows, piece.columns);
    const auto right = b.block(piece.column, 0, piece.columns, b.columns);
    const auto out = sums.block(piece.row, 0, piece.rows, c.columns);
    if (piece.meetsDiagonal()) {
      // Cuts fall on multiples of the leaf, so the diagonal starts at this piece's corner.
      if (!shape.symmetric && !isAllFinite(right)) return multiplyTrianglePlainly(factor, shape, right, out, {1, true});
      factor = writeOut(a, shape, piece, leafValues.data());
    } else if (!shape.stores(piece.row, piece.column)) {
      if (!shape.symmetric) return;
      factor = a.transposed().block(piece.row, piece.column, piece.rows, piece.columns);
    }
    multiply(factor, right, out, workers, {1, true});
  });

  updateColumns(sums.data, byRows ? c.transposed() : c, update);
}

/// Computes the part of c = a * b that `shape` stores, and leaves the rest of c alone.
template <class A, class B, class C>
void multiplyIntoTriangle(const MatrixView<const A>& a, const MatrixView<const B>& b, const MatrixView<C>& c,
                          Triangle shape, const Workers& workers, Update update) {
  constexpr Index kLeaf = 96;
  const Buffer<float> buffer(lesser(kLeaf, c.rows) * lesser(kLeaf, c.columns));
  splitAtDiagonal({0, 0, c.rows, c.columns}, kLeaf, [&](Rectangle piece) {
    const auto left = a.block(piece.row, 0, piece.rows, a.columns);
    const auto right = b.block(0, piece.column, b.rows, piece.columns);
    const auto out = c.block(piece.row, piece.column, piece.rows, piece.columns);
    if (piece.meetsDiagonal()) {
      const MatrixView<float> sums{buffer.data(), piece.rows, piece.columns, 1, piece.rows};
      multiply(left, right, sums, workers, {});
      for (Index j = 0; j < piece.columns; ++j) {
        for (Index i = 0; i < piece.rows; ++i) {
          if (shape.stores(piece.row + i, piece.column + j)) update.apply(sums(i, j), out(i, j));
        }
      }
    } else if (shape.stores(piece.row, piece.column)) {
      multiply(left, right, out, workers, update);
    }
  });
}

/// Overwrites x with the solution of t * solution = x.
HALF_FUNC void substitute(const MatrixView<const half>& t, Triangle shape, const MatrixView<float>& x) {
  for (Index step = 0; step < t.rows; ++step) {
    const Index k = shape.lower ? step : t.rows - 1 - step;
    if (shape.diagonal == Triangle::Diagonal::Stored) {
      const float pivot = t(k, k);
      // As in Eigen, a zero on the right is a zero in the solution even where the pivot is zero.
      for (Index j = 0; j < x.columns; ++j) x(k, j) = x(k, j) == 0 ? x(k, j) : x(k, j) / pivot;
    }
    for (Index i = shape.lower ? k + 1 : 0; i < (shape.lower ? t.rows : k); ++i) {
      const float factor = t(i, k);
      for (Index j = 0; j < x.columns; ++j) x(i, j) -= factor * x(k, j);
    }
  }
}

/// The same, with most of the work in products.
HALF_LAZY inline void solveTriangle(const MatrixView<const half>& t, Triangle shape, const MatrixView<float>& x,
                                    const Workers& workers) {
  // The more columns there are, the smaller a product that repays its start.
  constexpr Index kFewColumns = 8, kSmallLeaf = 8, kLargeLeaf = 16;
  const Index leaf = x.columns < kFewColumns ? kLargeLeaf : kSmallLeaf;
  if (t.rows <= leaf || x.columns == 0) return substitute(t, shape, x);
  const Index cut = roundUp(t.rows / 2, leaf);
  const Range top{0, cut}, bottom{cut, t.rows - cut};
  const Range early = shape.lower ? top : bottom, late = shape.lower ? bottom : top;
  const auto part = [&](Range rows, Range columns) {
    return t.block(rows.first, columns.first, rows.count, columns.count);
  };
  const auto unknowns = [&](Range rows) { return x.block(rows.first, 0, rows.count, x.columns); };
  solveTriangle(part(early, early), shape, unknowns(early), workers);
  multiply(part(late, early), unknowns(early).readOnly(), unknowns(late), workers, {-1, true});
  solveTriangle(part(late, late), shape, unknowns(late), workers);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_TRIANGLES_H
