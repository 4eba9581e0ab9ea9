// SPDX-License-Identifier: MPL-2.0
// The three Householder QR decompositions, and CompleteOrthogonalDecomposition.

#ifndef HALF_CORE_SOLVERS_QR_H
#define HALF_CORE_SOLVERS_QR_H

#include "RankRevealing.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// Eigen's type for the reflections whose vectors lie in `Matrix`.
template <class Matrix, class Coefficients>
using Reflections = Eigen::HouseholderSequence<Matrix, Bare<typename Coefficients::ConjugateReturnType>>;

template <class Derived, class Matrix, class Wide>
class Qr : public PackedSolver<Derived, Matrix, Wide> {
 public:
  using HCoeffsType = PlainIn<half, typename Wide::HCoeffsType>;
  using HouseholderSequenceType = Reflections<Matrix, HCoeffsType>;
  using Qr::PackedSolver::PackedSolver;

  const Matrix& matrixQR() const { return this->factors_; }
  const HCoeffsType& hCoeffs() const { return coefficients_; }
  HouseholderSequenceType householderQ() const { return {this->factors_, coefficients_.conjugate()}; }

  HALF_ROUNDED_FROM_WIDE(logAbsDeterminant)
  HALF_ROUNDED_FROM_WIDE(signDeterminant)
  half absDeterminant() const { return half(sizeOfDeterminant()); }
  auto determinant() const { return rounded(scalarIn<double>(this->wide_.signDeterminant()) * sizeOfDeterminant()); }

 protected:
  void keepFactors(const typename Wide::MatrixType& packed) {
    this->keep(this->factors_, packed);
    this->keep(coefficients_, this->wide_.hCoeffs());
  }

 private:
  double sizeOfDeterminant() const { return std::exp(static_cast<double>(this->wide_.logAbsDeterminant())); }

  HCoeffsType coefficients_;
};

template <class Derived, class Matrix, class Wide>
class UnpivotedQr : public Qr<Derived, Matrix, Wide> {
 public:
  using MatrixQType = PlainIn<half, typename Wide::MatrixQType>;
  using UnpivotedQr::Qr::Qr;

 protected:
  void run(const typename Wide::MatrixType& matrix) { this->keepFactors(this->wide_.compute(matrix).matrixQR()); }
};

template <class Derived, class Matrix, class Wide, Truncates When>
class PivotedQr : public RankRevealing<Derived, Qr<Derived, Matrix, Wide>, Wide, When> {
 public:
  using PermutationType = typename Wide::PermutationType;
  using PivotedQr::RankRevealing::RankRevealing;

  HALF_SAME_AS_WIDE(colsPermutation)
  auto matrixQ() const { return this->householderQ(); }
  auto inverse() const { return rounded(this->untruncated().inverse()); }

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->revealByPivots(matrix);
    this->keepFactors(this->wide_.matrixQR());
  }
};

template <class Derived, class Matrix, class Wide>
class ColPivQr : public PivotedQr<Derived, Matrix, Wide, Truncates::Never> {
 public:
  using ColPivQr::PivotedQr::PivotedQr;
  const Matrix& matrixR() const { return this->factors_; }
};

template <class Derived, class Matrix, class Wide>
class FullPivQr : public PivotedQr<Derived, Matrix, Wide, Truncates::InSolve> {
 public:
  using IntDiagSizeVectorType = typename Wide::IntDiagSizeVectorType;
  using FullPivQr::PivotedQr::PivotedQr;

  HALF_SAME_AS_WIDE(rowsTranspositions)
  auto matrixQ() const { return rounded(this->wide_.matrixQ().eval()); }
  /// Rows are swapped between the reflections, so they are no plain sequence.
  void householderQ() const = delete;
};

template <class Derived, class Matrix, class Wide>
class CompleteOrthogonal : public PivotedQr<Derived, Matrix, Wide, Truncates::InCompute> {
  using Coefficients = PlainIn<half, typename Wide::HCoeffsType>;

 public:
  using CompleteOrthogonal::PivotedQr::PivotedQr;

  const Matrix& matrixQTZ() const { return this->factors_; }
  const Matrix& matrixT() const { return this->factors_; }
  const Coefficients& zCoeffs() const { return coefficientsOfZ_; }
  HALF_ROUNDED_FROM_WIDE(matrixZ)
  HALF_ROUNDED_FROM_WIDE(pseudoInverse)

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->revealByPivots(matrix);
    this->keepFactors(this->wide_.matrixQTZ());
    // Eigen sets one for each of the first `rank` rows, and none at full column rank.
    const Index count = this->rank() < matrix.cols() ? this->rank() : 0;
    coefficientsOfZ_.setZero(this->wide_.zCoeffs().size());
    coefficientsOfZ_.head(count) = this->wide_.zCoeffs().head(count).template cast<typename Matrix::Scalar>();
  }

 private:
  Coefficients coefficientsOfZ_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

HALF_DECOMPOSITION(HouseholderQR, UnpivotedQr, (), ())
HALF_DECOMPOSITION(ColPivHouseholderQR, ColPivQr, (HALF_AND_PIVOT(class)), (HALF_AND_PIVOT()))
HALF_DECOMPOSITION(FullPivHouseholderQR, FullPivQr, (HALF_AND_PIVOT(class)), (HALF_AND_PIVOT()))
HALF_DECOMPOSITION(CompleteOrthogonalDecomposition, CompleteOrthogonal, (HALF_AND_PIVOT(class)), (HALF_AND_PIVOT()))

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_QR_H
