// SPDX-License-Identifier: MPL-2.0
// The reductions that keep eigenvalues: Hessenberg, tridiagonal, Schur and QZ.

#ifndef HALF_CORE_SOLVERS_SIMILARITY_H
#define HALF_CORE_SOLVERS_SIMILARITY_H

#include "Qr.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// A reduction by reflections, whose vectors are packed below the subdiagonal.
template <class Matrix, class Wide>
class Reflected : public InFloat<Matrix, Wide> {
  using Plain = typename Matrix::PlainObject;

 public:
  using CoeffVectorType = PlainIn<half, typename Wide::CoeffVectorType>;
  using HouseholderSequenceType = Reflections<Plain, CoeffVectorType>;
  using Reflected::InFloat::InFloat;

  const Plain& packedMatrix() const { return packed_; }
  const CoeffVectorType& householderCoefficients() const { return coefficients_; }
  HouseholderSequenceType matrixQ() const {
    return HouseholderSequenceType(packed_, coefficients_.conjugate()).setLength(packed_.rows() - 1).setShift(1);
  }

 protected:
  void run(const typename Wide::MatrixType& matrix) {
    this->keep(packed_, this->wide_.compute(matrix).packedMatrix());
    if (matrix.rows() > 1) this->keep(coefficients_, this->wide_.householderCoefficients());
  }

 private:
  Plain packed_;
  CoeffVectorType coefficients_;
};

template <class Derived, class Matrix, class Wide>
class Hessenberg : public Reflected<Matrix, Wide> {
 public:
  using Hessenberg::Reflected::Reflected;
  auto matrixH() const { return rounded(typename Wide::MatrixType(this->wide_.matrixH())); }
};

template <class Derived, class Matrix, class Wide>
class Tridiagonal : public Reflected<Matrix, Wide> {
 public:
  using DiagonalType = PlainIn<half, typename Wide::DiagonalType>;
  using SubDiagonalType = PlainIn<half, typename Wide::SubDiagonalType>;
  using Tridiagonal::Reflected::Reflected;

  HALF_ROUNDED_FROM_WIDE(diagonal)
  HALF_ROUNDED_FROM_WIDE(subDiagonal)
  auto matrixT() const { return rounded(this->wide_.matrixT().eval()); }
};

/// An algorithm whose iterations the user can limit.
template <class Derived, class Matrix, class Wide>
class Iterating : public InFloat<Matrix, Wide> {
 public:
  using Iterating::InFloat::InFloat;

  Index getMaxIterations() { return this->wide_.getMaxIterations(); }
  Derived& setMaxIterations(Index limit) {
    this->wide_.setMaxIterations(limit);
    return static_cast<Derived&>(*this);
  }
};

/// Real or complex.
template <class Derived, class Matrix, class Wide>
class Schur : public Iterating<Derived, Matrix, Wide> {
  using Factor = PlainIn<half, Bare<decltype(std::declval<Wide>().matrixT())>>;

 public:
  using ComplexMatrixType = typename Rebinding<ComplexHalf, Factor>::Type;
  using Schur::Iterating::Iterating;

  const Factor& matrixT() const { return t_; }
  const Factor& matrixU() const {
    eigen_assert(hasU_ && "U was not asked for");
    return u_;
  }

  template <class Reduced, class Orthogonal>
  Derived& computeFromHessenberg(const Reduced& h, const Orthogonal& q, bool computeU = true) {
    const auto wideQ = computeU ? widenArgument<Factor>(q) : PlainIn<float, Factor>();
    this->wide_.computeFromHessenberg(widenArgument<Factor>(h), wideQ, computeU);
    this->overflows_ = false;
    keepFactors(computeU);
    return static_cast<Derived&>(*this);
  }

 protected:
  void run(const typename Wide::MatrixType& matrix, bool computeU = true) {
    this->wide_.compute(matrix, computeU);
    keepFactors(computeU);
  }

 private:
  void keepFactors(bool computeU) {
    hasU_ = computeU;
    this->keep(t_, this->wide_.matrixT());
    if (hasU_) this->keep(u_, this->wide_.matrixU());
  }

  Factor t_, u_;
  bool hasU_ = false;
};

template <class Derived, class Matrix, class Wide>
class Qz : public Iterating<Derived, Matrix, Wide> {
  using Plain = typename Matrix::PlainObject;

 public:
  using Qz::Iterating::Iterating;

  const Plain& matrixS() const { return s_; }
  const Plain& matrixT() const { return t_; }
  const Plain& matrixQ() const { return q_; }
  const Plain& matrixZ() const { return z_; }
  HALF_SAME_AS_WIDE(iterations)

 protected:
  void run(const typename Wide::MatrixType& a, const typename Wide::MatrixType& b, bool computeQz = true) {
    this->wide_.compute(a, b, computeQz);
    this->keep(s_, this->wide_.matrixS());
    this->keep(t_, this->wide_.matrixT());
    if (!computeQz) return;
    this->keep(q_, this->wide_.matrixQ());
    this->keep(z_, this->wide_.matrixZ());
  }

 private:
  Plain s_, t_, q_, z_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
/// The same as HALF_DECOMPOSITION, for a class that <Eigen/Core> does not declare.
#define HALF_SPECTRAL_DECOMPOSITION(Name, Body) \
  template <class MatrixType>                   \
  class Name;                                   \
  HALF_DECOMPOSITION(Name, Body, (), ())
// NOLINTEND(bugprone-macro-parentheses)

namespace Eigen {

HALF_SPECTRAL_DECOMPOSITION(HessenbergDecomposition, Hessenberg)
HALF_SPECTRAL_DECOMPOSITION(Tridiagonalization, Tridiagonal)
HALF_SPECTRAL_DECOMPOSITION(RealSchur, Schur)
HALF_SPECTRAL_DECOMPOSITION(ComplexSchur, Schur)
HALF_SPECTRAL_DECOMPOSITION(RealQZ, Qz)

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_SIMILARITY_H
