// SPDX-License-Identifier: MPL-2.0
// The product of two sparse expressions: Eigen's own, in double, rounded once.

#ifndef HALF_CORE_SPARSE_SPARSE_PRODUCT_H
#define HALF_CORE_SPARSE_SPARSE_PRODUCT_H

#include <Eigen/Core>

#include "Traits.h"

namespace Half::HALF_ISA::internal::sparse {

struct SparseProduct {
  template <class Destination, class Lhs, class Rhs>
  static void evalTo(Destination& destination, const Lhs& lhs, const Rhs& rhs) {
    destination = productOf(lhs, rhs).template cast<ScalarOf<Destination>>();
  }

  template <class Destination, class Lhs, class Rhs>
  static void addTo(Destination& dense, const Lhs& lhs, const Rhs& rhs) {
    update(dense, productOf(lhs, rhs), 1);
  }

  template <class Destination, class Lhs, class Rhs>
  static void subTo(Destination& dense, const Lhs& lhs, const Rhs& rhs) {
    update(dense, productOf(lhs, rhs), -1);
  }

 private:
  template <class Lhs, class Rhs>
  static auto productOf(const Lhs& lhs, const Rhs& rhs) {
    refuseIfReproducible(kSparseHasNoOrder);
    using Wide = WithParts<double, ScalarOf<Eigen::Product<Lhs, Rhs, Eigen::AliasFreeProduct>>>;
    using Matrix = Eigen::SparseMatrix<Wide, kOrderOf<Lhs>, typename Lhs::StorageIndex>;
    return Matrix(Matrix(lhs.template cast<Wide>()) * Matrix(rhs.template cast<Wide>()));
  }

  template <class Destination, class Matrix>
  static void update(Destination& dense, const Matrix& product, double sign) {
    for (Index line = 0; line < product.outerSize(); ++line) {
      for (typename Matrix::InnerIterator it(product, line); it; ++it) {
        auto& out = dense.coeffRef(it.row(), it.col());
        out = rounded(scalarIn<double>(out) + sign * it.value());
      }
    }
  }
};

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen::internal {

// Naming each kind of product makes these more specific than Eigen's.
#define HALF_SPARSE_PRODUCT(Kind)                                                                          \
  template <class Lhs, class Rhs>                                                                          \
  struct generic_product_impl<Lhs, Rhs, Half::internal::First<SparseShape, Half::internal::IfNarrow<Lhs>>, \
                              SparseShape, Kind> : Half::internal::sparse::SparseProduct {};
HALF_SPARSE_PRODUCT(GemmProduct)
HALF_SPARSE_PRODUCT(GemvProduct)
HALF_SPARSE_PRODUCT(InnerProduct)
HALF_SPARSE_PRODUCT(CoeffBasedProductMode)
#undef HALF_SPARSE_PRODUCT

}  // namespace Eigen::internal

#endif  // HALF_CORE_SPARSE_SPARSE_PRODUCT_H
