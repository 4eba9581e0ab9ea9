// SPDX-License-Identifier: MPL-2.0
// The eigenvalue solvers.

#ifndef HALF_CORE_SOLVERS_EIGENVALUES_H
#define HALF_CORE_SOLVERS_EIGENVALUES_H

#include "Similarity.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// Adds eigenvalues and eigenvectors to `Below`.
template <class Below, class Wide>
class Spectrum : public Below {
 public:
  using EigenvalueType = PlainIn<half, Bare<decltype(std::declval<Wide>().eigenvalues())>>;
  using EigenvectorsType = PlainIn<half, Bare<decltype(std::declval<Wide>().eigenvectors())>>;
  using EigenvectorType = EigenvectorsType;
  using Below::Below;

  const EigenvalueType& eigenvalues() const { return values_; }
  const EigenvectorsType& eigenvectors() const {
    eigen_assert(hasVectors_ && "the eigenvectors were not asked for");
    return vectors_;
  }

 protected:
  void keepSpectrum(Index size, bool hasVectors) {
    hasVectors_ = hasVectors;
    this->overflows_ = false;
    if (this->wide_.info() == Eigen::Success) {
      this->keep(values_, this->wide_.eigenvalues());
      if (hasVectors) this->keep(vectors_, this->wide_.eigenvectors());
    } else {
      constexpr half kNaN = std::numeric_limits<half>::quiet_NaN();
      values_.setConstant(size, kNaN);
      if (hasVectors) vectors_.setConstant(size, size, kNaN);
    }
  }

 private:
  EigenvalueType values_;
  EigenvectorsType vectors_;
  bool hasVectors_ = false;
};

template <class Derived, class Matrix, class Wide>
class SelfAdjointSpectrum : public Spectrum<InFloat<Matrix, Wide>, Wide> {
  using WideMatrix = typename Wide::MatrixType;

 public:
  using RealVectorType = PlainIn<half, typename Wide::RealVectorType>;
  using SubDiagonalType = PlainIn<half, typename Wide::SubDiagonalType>;
  using SelfAdjointSpectrum::Spectrum::Spectrum;

  HALF_ROUNDED_FROM_WIDE(operatorSqrt)
  HALF_ROUNDED_FROM_WIDE(operatorInverseSqrt)

  Derived& computeDirect(const Matrix& matrix, int options = Eigen::ComputeEigenvectors) {
    this->wide_.computeDirect(valueIn<float>(matrix), options);
    this->keepSpectrum(matrix.rows(), asksForVectors(options));
    return static_cast<Derived&>(*this);
  }

  Derived& computeFromTridiagonal(const RealVectorType& diagonal, const SubDiagonalType& subdiagonal,
                                  int options = Eigen::ComputeEigenvectors) {
    this->wide_.computeFromTridiagonal(valueIn<float>(diagonal), valueIn<float>(subdiagonal), options);
    this->keepSpectrum(diagonal.size(), asksForVectors(options));
    return static_cast<Derived&>(*this);
  }

 protected:
  void run(const WideMatrix& matrix, int options = Eigen::ComputeEigenvectors) {
    this->wide_.compute(matrix, options);
    this->keepSpectrum(matrix.rows(), asksForVectors(options));
  }

  /// The generalised problem, which has eigenvectors unless it is told otherwise.
  void run(const WideMatrix& a, const WideMatrix& b, int options = Eigen::ComputeEigenvectors | Eigen::Ax_lBx) {
    this->wide_.compute(a, b, options);
    this->keepSpectrum(a.rows(), (options & Eigen::EigenvaluesOnly) == 0);
  }

 private:
  static bool asksForVectors(int options) { return (options & Eigen::ComputeEigenvectors) != 0; }
};

/// Of a real or a complex matrix.
template <class Derived, class Matrix, class Wide>
class GeneralSpectrum : public Spectrum<Iterating<Derived, Matrix, Wide>, Wide> {
 public:
  using GeneralSpectrum::Spectrum::Spectrum;

  HALF_ROUNDED_FROM_WIDE(pseudoEigenvectors)
  HALF_ROUNDED_FROM_WIDE(pseudoEigenvalueMatrix)

 protected:
  void run(const typename Wide::MatrixType& matrix, bool computeVectors = true) {
    this->wide_.compute(matrix, computeVectors);
    this->keepSpectrum(matrix.rows(), computeVectors);
  }
};

/// Of a pair of matrices.
template <class Derived, class Matrix, class Wide>
class PencilSpectrum : public Spectrum<Iterating<Derived, Matrix, Wide>, Wide> {
 public:
  using VectorType = PlainIn<half, typename Wide::VectorType>;
  using ComplexVectorType = PlainIn<half, typename Wide::ComplexVectorType>;
  using PencilSpectrum::Spectrum::Spectrum;

  const ComplexVectorType& alphas() const { return alphas_; }
  const VectorType& betas() const { return betas_; }

 protected:
  void run(const typename Wide::MatrixType& a, const typename Wide::MatrixType& b, bool computeVectors = true) {
    this->wide_.compute(a, b, computeVectors);
    this->keepSpectrum(a.rows(), computeVectors);
    if (this->wide_.info() != Eigen::Success) return;
    this->keep(alphas_, this->wide_.alphas());
    this->keep(betas_, this->wide_.betas());
  }

 private:
  ComplexVectorType alphas_;
  VectorType betas_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

HALF_SPECTRAL_DECOMPOSITION(SelfAdjointEigenSolver, SelfAdjointSpectrum)
HALF_SPECTRAL_DECOMPOSITION(GeneralizedSelfAdjointEigenSolver, SelfAdjointSpectrum)
HALF_SPECTRAL_DECOMPOSITION(EigenSolver, GeneralSpectrum)
HALF_SPECTRAL_DECOMPOSITION(ComplexEigenSolver, GeneralSpectrum)
HALF_SPECTRAL_DECOMPOSITION(GeneralizedEigenSolver, PencilSpectrum)

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_EIGENVALUES_H
