// SPDX-License-Identifier: MPL-2.0
// Products by plain loops, which also run in device code.

#ifndef HALF_CPU_PRODUCT_PLAIN_H
#define HALF_CPU_PRODUCT_PLAIN_H

#include "../Dispatch.h"
#include "../Quad.h"

namespace Half::HALF_ISA::internal::cpu {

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

/// Converts with the vectors that the compiler's flags promise, since choosing at run time would cost more than it
/// saves.
template <int Count, class From, class To>
HALF_FUNC void convertFixed(const From* from, To* to) {
  int i = 0;
#if !defined(HALF_DEVICE_PASS)
  for (; i + AssuredTarget::kLanes <= Count; i += AssuredTarget::kLanes) {
    AssuredTarget::write(AssuredTarget::read(from + i), to + i);
  }
#endif
  for (; i < Count; ++i) to[i] = static_cast<To>(from[i]);
}

template <int Rows, int Columns, class T>
HALF_FUNC bool hasDenseColumns(const MatrixView<T>& matrix) {
  return (Rows == 1 || matrix.rowStride == 1) && (Columns == 1 || matrix.columnStride == Rows);
}

template <int Rows, int Columns, class T>
HALF_FUNC void widenFixed(const MatrixView<T>& from, float* to) {
  if (hasDenseColumns<Rows, Columns>(from)) return convertFixed<Rows * Columns>(from.data, to);
  for (int j = 0; j < Columns; ++j) {
    for (int i = 0; i < Rows; ++i) to[j * Rows + i] = static_cast<float>(from(i, j));
  }
}

#if defined(HALF_QUADS)
/// One column of a product of at most four rows.
template <int... K>
HALF_ALWAYS_INLINE Quad combineColumns(const Quad* columns, Quad factors, std::integer_sequence<int, K...>) {
  return (Quad{} + ... + (columns[K] * factors[K]));
}

template <int Rows, int Depth, int... K, int... J>
HALF_ALWAYS_INLINE void multiplyQuads(const MatrixView<const half>& a, const MatrixView<const half>& b,
                                      const MatrixView<half>& c, Update update, std::integer_sequence<int, K...> depth,
                                      std::integer_sequence<int, J...>) {
  const Quad columns[] = {loadQuad<Rows>(&a(0, K), a.rowStride)...};
  Quad sums[] = {combineColumns(columns, loadQuad<Depth>(&b(0, J), b.rowStride), depth)...};
  if (update.factor != 1) ((sums[J] *= update.factor), ...);
  if (update.accumulate) ((sums[J] = opaque(sums[J]) + loadQuad<Rows>(&c(0, J), c.rowStride)), ...);
  (storeQuad<Rows>(sums[J], &c(0, J), c.rowStride), ...);
}

/// For sides of at most four, each column, or each row if those are contiguous, is one vector. So is a whole 2 x 2.
template <int Rows, int Columns, int Depth>
HALF_ALWAYS_INLINE void multiplyQuads(const MatrixView<const half>& a, const MatrixView<const half>& b,
                                      const MatrixView<half>& c, Update update) {
  if constexpr (Rows == 2 && Columns == 2 && Depth == 2) {
    if (hasDenseColumns<2, 2>(a) && hasDenseColumns<2, 2>(b) && hasDenseColumns<2, 2>(c) && update.factor == 1 &&
        !update.accumulate) {
      const Quad x = loadQuad<4>(a.data), y = loadQuad<4>(b.data);
      const Quad first = Quad{} + Quad{x[0], x[1], x[0], x[1]} * Quad{y[0], y[0], y[2], y[2]};
      return storeQuad<4>(first + Quad{x[2], x[3], x[2], x[3]} * Quad{y[1], y[1], y[3], y[3]}, c.data);
    }
  }
  if (Columns > 1 && (Rows == 1 || c.rowStride != 1)) {
    multiplyQuads<Columns, Depth>(b.transposed(), a.transposed(), c.transposed(), update, Unrolled<Depth>(),
                                  Unrolled<Rows>());
  } else {
    multiplyQuads<Rows, Depth>(a, b, c, update, Unrolled<Depth>(), Unrolled<Columns>());
  }
}
#endif

/// For small sizes that the compiler knows; each value is widened once.
template <int Rows, int Columns, int Depth, class A, class B, class C>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE void multiplyFixed(const MatrixView<A>& a, const MatrixView<B>& b,
                                                       const MatrixView<C>& c, Update update) {
#if defined(HALF_QUADS)
  if constexpr (Rows <= 4 && Columns <= 4 && Depth <= 4 && std::is_same_v<A, const half> &&
                std::is_same_v<B, const half> && std::is_same_v<C, half>) {
    return multiplyQuads<Rows, Columns, Depth>(a, b, c, update);
  }
#endif
  float wideA[Rows * Depth], wideB[Depth * Columns], sums[Rows * Columns];
  widenFixed<Rows, Depth>(a, wideA);
  widenFixed<Depth, Columns>(b, wideB);
  for (int j = 0; j < Columns; ++j) {
    float column[Rows] = {};
    for (int k = 0; k < Depth; ++k) {
      for (int i = 0; i < Rows; ++i) column[i] += wideA[k * Rows + i] * wideB[j * Depth + k];
    }
    for (int i = 0; i < Rows; ++i) sums[j * Rows + i] = column[i];
  }
  if (update.factor == 1 && !update.accumulate && hasDenseColumns<Rows, Columns>(c)) {
    return convertFixed<Rows * Columns>(sums, c.data);
  }
  for (int j = 0; j < Columns; ++j) {
    for (int i = 0; i < Rows; ++i) update.apply(sums[j * Rows + i], c(i, j));
  }
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_PLAIN_H
