// SPDX-License-Identifier: MPL-2.0
// Hands a product of a sparse and a dense expression of halves to our kernel.

#ifndef HALF_CORE_SPARSE_DENSE_PRODUCT_H
#define HALF_CORE_SPARSE_DENSE_PRODUCT_H

#include <Eigen/Core>

#include "../../Cpu/Sparse.h"
#include "../Products/Operand.h"
#include "Traits.h"

namespace Half::HALF_ISA::internal::sparse {

/// Computes `sparse * b` or, if `transposed`, `sparse.transpose() * b`. Scalar factors are peeled off, and a sparse
/// expression that does not lie in memory is evaluated first.
template <class Xpr, class Out>
void multiplyByDense(const Xpr& xpr, bool transposed, const cpu::MatrixView<const half>& b,
                     const cpu::MatrixView<Out>& out, const cpu::Workers& workers, cpu::Update update) {
  if constexpr (dense::Scaling<Xpr>::value) {
    update.factor *= dense::Scaling<Xpr>::factor(xpr);
    multiplyByDense(dense::Scaling<Xpr>::inner(xpr), transposed, b, out, workers, update);
  } else if constexpr (std::is_base_of_v<Eigen::SparseCompressedBase<Xpr>, Xpr>) {
    refuseIfReproducible(kSparseHasNoOrder);
    using Position = typename Xpr::StorageIndex;
    // A SparseVector has no table of starts.
    const bool hasStarts = xpr.outerIndexPtr() != nullptr;
    const Position oneLine[] = {0, static_cast<Position>(hasStarts ? 0 : xpr.nonZeros())};
    const cpu::SparseLines<Position> lines{
        xpr.valuePtr(),        xpr.innerIndexPtr(), hasStarts ? xpr.outerIndexPtr() : oneLine,
        xpr.innerNonZeroPtr(), xpr.outerSize(),     xpr.innerSize()};
    cpu::multiplySparse(lines, (Xpr::IsRowMajor != 0) != transposed, b, out, workers, update);
  } else {
    MatrixIn<half, Xpr> value;
    value = xpr;
    multiplyByDense(value, transposed, b, out, workers, update);
  }
}

}  // namespace Half::HALF_ISA::internal::sparse

#endif  // HALF_CORE_SPARSE_DENSE_PRODUCT_H
