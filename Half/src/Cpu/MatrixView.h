// SPDX-License-Identifier: MPL-2.0
// A matrix as a pointer and two strides, and the products that need no SIMD, which also run in device code.

#ifndef HALF_CPU_MATRIX_VIEW_H
#define HALF_CPU_MATRIX_VIEW_H

#include "Kernels/Common.h"

namespace Half::internal::cpu {

template <class T>
struct MatrixView {
  T* data;
  Index rows, columns, rowStride, columnStride;

  HALF_FUNC T& operator()(Index row, Index column) const { return data[row * rowStride + column * columnStride]; }
  HALF_FUNC MatrixView transposed() const { return {data, columns, rows, columnStride, rowStride}; }
  HALF_FUNC MatrixView<const T> readOnly() const { return {data, rows, columns, rowStride, columnStride}; }

  HALF_FUNC MatrixView block(Index row, Index column, Index height, Index width) const {
    return {data + row * rowStride + column * columnStride, height, width, rowStride, columnStride};
  }
};

/// One coefficient of a * b, summed in stretches as the SIMD kernels do.
template <class A, class B>
HALF_FUNC float productAt(const MatrixView<A>& a, const MatrixView<B>& b, Index row, Index column) {
  double total = 0;
  for (Index first = 0; first < a.columns; first += kStretch) {
    float sum = 0;
    for (Index k = first; k < lesser(a.columns, first + kStretch); ++k) {
      sum += static_cast<float>(a(row, k)) * static_cast<float>(b(k, column));
    }
    if (a.columns <= kStretch) return sum;
    total += sum;
  }
  return static_cast<float>(total);
}

template <class A, class B, class C>
HALF_FUNC void multiplyPlainly(const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c, Update update) {
  for (Index j = 0; j < c.columns; ++j) {
    for (Index i = 0; i < c.rows; ++i) update.apply(productAt(a, b, i, j), c(i, j));
  }
}

/// For small sizes that the compiler knows; each value is widened once.
template <int Rows, int Columns, int Depth, class A, class B, class C>
HALF_FUNC void multiplyFixed(const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c, Update update) {
  float wide[Depth][Rows];
  for (int k = 0; k < Depth; ++k) {
    for (int i = 0; i < Rows; ++i) wide[k][i] = static_cast<float>(a(i, k));
  }
  for (int j = 0; j < Columns; ++j) {
    float sums[Rows] = {};
    for (int k = 0; k < Depth; ++k) {
      const auto factor = static_cast<float>(b(k, j));
      for (int i = 0; i < Rows; ++i) sums[i] += wide[k][i] * factor;
    }
    for (int i = 0; i < Rows; ++i) update.apply(sums[i], c(i, j));
  }
}

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_MATRIX_VIEW_H
