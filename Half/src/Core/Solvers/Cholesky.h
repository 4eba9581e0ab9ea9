// SPDX-License-Identifier: MPL-2.0
// LLT and LDLT.

#ifndef HALF_CORE_SOLVERS_CHOLESKY_H
#define HALF_CORE_SOLVERS_CHOLESKY_H

#include "Solver.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// `Diagonal` is UnitDiag for a factor whose diagonal is not stored, and otherwise 0.
template <class Derived, class Matrix, class Wide, unsigned Diagonal>
class Cholesky : public PackedSolver<Derived, Matrix, Wide> {
  static constexpr bool kStoresLower = int{Wide::UpLo} == int{Eigen::Lower};

 public:
  enum { UpLo = Wide::UpLo };
  using Cholesky::PackedSolver::PackedSolver;

  decltype(auto) matrixL() const { return asConstant(factor<Eigen::Lower, kStoresLower>()); }
  decltype(auto) matrixU() const { return asConstant(factor<Eigen::Upper, !kStoresLower>()); }
  HALF_ROUNDED_FROM_WIDE(rcond)
  HALF_ROUNDED_FROM_WIDE(reconstructedMatrix)
  const Derived& adjoint() const { return static_cast<const Derived&>(*this); }

  template <class Unknowns>
  bool solveInPlace(const Eigen::MatrixBase<Unknowns>& b) const {
    b.const_cast_derived() = this->solve(b);
    return true;
  }

  template <class Vector, class Factor = half>
  Derived& rankUpdate(const Eigen::MatrixBase<Vector>& vector, const Factor& sigma = half(1)) {
    this->wide_.rankUpdate(valueIn<float>(vector.derived()), static_cast<float>(sigma));
    this->overflows_ = false;
    keepFactors();
    return this->self();
  }

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->wide_.compute(matrix);
    keepFactors();
  }

 private:
  void keepFactors() {
    if constexpr (Diagonal == 0) {
      this->keep(this->factors_, this->wide_.matrixLLT());
    } else {
      this->keep(this->factors_, this->wide_.matrixLDLT());
    }
  }

  template <unsigned Side, bool IsStored>
  auto factor() const {
    if constexpr (IsStored) {
      return this->factors_.template triangularView<Side | Diagonal>();
    } else {
      return Eigen::TriangularView < const typename Matrix::AdjointReturnType,
             Side | Diagonal > (this->factors_.adjoint());
    }
  }
};

template <class Derived, class Matrix, class Wide>
class Llt : public Cholesky<Derived, Matrix, Wide, 0> {
 public:
  using Llt::Cholesky::Cholesky;
  const Matrix& matrixLLT() const { return this->factors_; }
};

template <class Derived, class Matrix, class Wide>
class Ldlt : public Cholesky<Derived, Matrix, Wide, Eigen::UnitDiag> {
 public:
  using TranspositionType = typename Wide::TranspositionType;
  using PermutationType = typename Wide::PermutationType;
  using Ldlt::Cholesky::Cholesky;

  const Matrix& matrixLDLT() const { return this->factors_; }
  auto vectorD() const { return this->factors_.diagonal(); }
  HALF_SAME_AS_WIDE(transpositionsP)
  HALF_SAME_AS_WIDE(isPositive)
  HALF_SAME_AS_WIDE(isNegative)
  void setZero() { this->wide_.setZero(); }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

HALF_DECOMPOSITION(LLT, Llt, (, int Triangle), (, Triangle))
HALF_DECOMPOSITION(LDLT, Ldlt, (, int Triangle), (, Triangle))

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_CHOLESKY_H
