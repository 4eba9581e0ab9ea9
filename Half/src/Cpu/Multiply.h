// SPDX-License-Identifier: MPL-2.0
// The product of two matrices.

#ifndef HALF_CPU_MULTIPLY_H
#define HALF_CPU_MULTIPLY_H

#include "Contract.h"
#include "Product/Direct.h"
#include "Product/Plain.h"
#include "Reduce/Sums.h"

namespace Half::HALF_ISA::internal::cpu {

template <class A, class B, class C>
void multiplyAsContraction(const MatrixView<const A>& a, const MatrixView<const B>& b, const MatrixView<C>& c,
                           const Workers& workers, Update update) {
  contract({{},
            {{c.rows, a.rowStride, 0, c.rowStride}},
            {{c.columns, 0, b.columnStride, c.columnStride}},
            {{a.columns, a.columnStride, b.rowStride, 0}}},
           a.data, b.data, c.data, workers, update);
}

/// Each matrix is of half or of float, and c overlaps neither operand.
template <class A, class B, class C>
void multiply(const MatrixView<const A>& a, const MatrixView<const B>& b, const MatrixView<C>& c,
              const Workers& workers, Update update) {
  const Index outputs = c.rows * c.columns;
  if (outputs == 0) return;
  if (reproducible()) return multiplyAsContraction(a, b, c, workers, update);
  constexpr Index kMostPlainTerms = 16;
  if (outputs * a.columns <= kMostPlainTerms) return multiplyPlainly(a, b, c, update);
  if constexpr (std::is_same_v<A, half> && std::is_same_v<B, half>) {
    if (outputs == 1 && a.columnStride == 1 && b.rowStride == 1) {
      ProductSum sum{};
      sum.addRun(a.data, b.data, a.columns);
      return update.apply(static_cast<float>(sum.total), *c.data);
    }
  }
  if constexpr (std::is_same_v<A, half>) {
    if (suitsDirectVector(a, c.columns)) return multiplyVectorDirectly(a, b, c, update);
  }
  if constexpr (std::is_same_v<B, half>) {
    if (suitsDirectVector(b.transposed(), c.rows))
      return multiplyVectorDirectly(b.transposed(), a.transposed(), c.transposed(), update);
  }
  if (suitsDirect(c.rows, c.columns, a.columns)) {
    const bool byRows = c.rows == 1 || (c.rowStride != 1 && c.columnStride == 1 && c.columns > 1);
    return byRows ? multiplyDirectly(b.transposed(), a.transposed(), c.transposed(), update)
                  : multiplyDirectly(a, b, c, update);
  }
  multiplyAsContraction(a, b, c, workers, update);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_MULTIPLY_H
