// SPDX-License-Identifier: MPL-2.0
// The product of two matrices.

#ifndef HALF_CPU_MULTIPLY_H
#define HALF_CPU_MULTIPLY_H

#include "Contract.h"
#include "MatrixView.h"
#include "Reduce/Sums.h"

namespace Half::internal::cpu {

/// Each matrix is of half or of float, and c overlaps neither operand.
template <class A, class B, class C>
void multiply(const MatrixView<const A>& a, const MatrixView<const B>& b, const MatrixView<C>& c,
              const Workers& workers, Update update) {
  const Index outputs = c.rows * c.columns;
  // Planning takes as long as about this many terms.
  if (outputs <= 128 && outputs * a.columns <= 128) return multiplyPlainly(a, b, c, update);
  if constexpr (std::is_same_v<A, half> && std::is_same_v<B, half>) {
    if (outputs == 1 && a.columnStride == 1 && b.rowStride == 1) {
      ProductSum sum{};
      sum.addRun(a.data, b.data, a.columns);
      return update.apply(static_cast<float>(sum.total), *c.data);
    }
  }
  contract({{},
            {{c.rows, a.rowStride, 0, c.rowStride}},
            {{c.columns, 0, b.columnStride, c.columnStride}},
            {{a.columns, a.columnStride, b.rowStride, 0}}},
           a.data, b.data, c.data, workers, update);
}

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_MULTIPLY_H
