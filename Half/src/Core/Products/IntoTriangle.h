// SPDX-License-Identifier: MPL-2.0
// Products assigned to a triangular view, and rank updates of a self-adjoint one.

#ifndef HALF_CORE_PRODUCTS_INTO_TRIANGLE_H
#define HALF_CORE_PRODUCTS_INTO_TRIANGLE_H

#include <Eigen/Core>

#include "Multiply.h"

namespace Half::HALF_ISA::internal::dense {

template <int Mode>
struct TriangleAssignment {
  template <class Matrix, class Product>
  static void run(Matrix& matrix, const Product& product, const ScalarOf<Matrix>& factor, bool accumulate) {
    if constexpr (kIsHalf<Matrix>) {
      multiplyIntoTriangle(matrix, Mode, product.lhs(), product.rhs(), {factor, accumulate});
    } else {
      multiplyComplexIntoTriangle<Mode>(matrix, product.lhs(), product.rhs(), factor, accumulate);
    }
  }
};

template <int Mode>
struct RankUpdate {
  template <class Matrix, class Other>
  static void run(Matrix& matrix, const Other& other, const ComplexHalf& factor) {
    Eigen::Matrix<ScalarOf<Other>, Eigen::Dynamic, Eigen::Dynamic> u = other;
    if (u.rows() != matrix.rows()) u.transposeInPlace();
    multiplyComplexIntoTriangle<Mode>(matrix, u, u.adjoint(), factor, true);
  }

  template <class Matrix, class Other>
  static void run(Matrix& matrix, const Other& other, half factor) {
    const Operand<Other> operand(other);
    // Eigen takes a vector as a column, whichever way it lies.
    const auto u =
        Other::IsVectorAtCompileTime && other.rows() != matrix.rows() ? operand.view().transposed() : operand.view();
    cpu::multiplyIntoTriangle(u, u.transposed(), viewOf(matrix), triangleOf(Mode), workers(),
                              {factor * operand.factor * operand.factor, true});
  }
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

#define HALF_SPECIALISE(IsVector)                                                                               \
  template <class Matrix, class Lhs, class Rhs, int Mode>                                                       \
  struct general_product_to_triangular_selector<                                                                \
      Matrix,                                                                                                   \
      Product<Lhs, Rhs,                                                                                         \
              HALF_VALUE_IF(int, DefaultProduct, Half::internal::kIsNarrow<Half::internal::ScalarOf<Matrix>>)>, \
      Mode, IsVector> : Half::internal::dense::TriangleAssignment<Mode> {};
HALF_SPECIALISE(true)
HALF_SPECIALISE(false)
#undef HALF_SPECIALISE

#define HALF_WITH_VECTOR(Other, mode) selfadjoint_product_selector<Result, HALF_UNPACK Other, mode, true>
#define HALF_WITH_MATRIX(Other, mode) selfadjoint_product_selector<Result, HALF_UNPACK Other, mode, false>
#define HALF_IS_OURS(Other) Half::internal::kIsNarrow<Half::internal::ScalarOf<Result>>
#define HALF_RANK_UPDATE(Spell, mode)                                             \
  HALF_SPECIALISE_WHERE(HALF_IS_OURS, struct, Spell, (class Result, ), int, mode, \
                        Half::internal::dense::RankUpdate<mode>)
HALF_RANK_UPDATE(HALF_WITH_VECTOR, Lower)
HALF_RANK_UPDATE(HALF_WITH_VECTOR, Upper)
HALF_RANK_UPDATE(HALF_WITH_MATRIX, Lower)
HALF_RANK_UPDATE(HALF_WITH_MATRIX, Upper)
#undef HALF_RANK_UPDATE
#undef HALF_IS_OURS
#undef HALF_WITH_MATRIX
#undef HALF_WITH_VECTOR

}  // namespace Eigen

#endif  // HALF_CORE_PRODUCTS_INTO_TRIANGLE_H
