// SPDX-License-Identifier: MPL-2.0
// PartialPivLU and FullPivLU.

#ifndef HALF_CORE_SOLVERS_LU_H
#define HALF_CORE_SOLVERS_LU_H

#include "RankRevealing.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

template <class Derived, class Matrix, class Wide>
class Lu : public PackedSolver<Derived, Matrix, Wide> {
 public:
  using Lu::PackedSolver::PackedSolver;

  const Matrix& matrixLU() const { return this->factors_; }
  HALF_SAME_AS_WIDE(permutationP)
  HALF_ROUNDED_FROM_WIDE(reconstructedMatrix)

 protected:
  auto determinantWithSign(Index sign) const {
    eigen_assert(this->rows() == this->cols() && "only a square matrix has a determinant");
    return rounded(productOf(this->wide_.matrixLU().diagonal()) * static_cast<double>(sign));
  }
};

template <class Derived, class Matrix, class Wide>
class PartialPivLu : public Lu<Derived, Matrix, Wide> {
 public:
  using PermutationType = typename Wide::PermutationType;
  using TranspositionType = typename Wide::TranspositionType;
  using PartialPivLu::Lu::Lu;

  HALF_ROUNDED_FROM_WIDE(rcond)
  HALF_ROUNDED_FROM_WIDE(inverse)
  auto determinant() const { return this->determinantWithSign(this->permutationP().determinant()); }

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->keep(this->factors_, this->wide_.compute(matrix).matrixLU());
  }
};

template <class Derived, class Matrix, class Wide>
class FullPivLu : public RankRevealing<Derived, Lu<Derived, Matrix, Wide>, Wide, Truncates::InSolve> {
 public:
  using PermutationPType = typename Wide::PermutationPType;
  using PermutationQType = typename Wide::PermutationQType;
  using FullPivLu::RankRevealing::RankRevealing;

  HALF_SAME_AS_WIDE(permutationQ)
  auto kernel() const { return rounded(this->wide_.kernel().eval()); }
  auto image(const typename Matrix::PlainObject& matrix) const {
    return rounded(this->wide_.image(valueIn<float>(matrix)).eval());
  }

  half rcond() const { return half(this->untruncated().rcond()); }
  auto inverse() const { return rounded(this->untruncated().inverse()); }
  auto determinant() const {
    return this->determinantWithSign(this->permutationP().determinant() * permutationQ().determinant());
  }

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->revealByPivots(matrix);
    this->keep(this->factors_, this->wide_.matrixLU());
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

HALF_DECOMPOSITION(PartialPivLU, PartialPivLu, (HALF_AND_PIVOT(class)), (HALF_AND_PIVOT()))
HALF_DECOMPOSITION(FullPivLU, FullPivLu, (HALF_AND_PIVOT(class)), (HALF_AND_PIVOT()))

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_LU_H
