// SPDX-License-Identifier: MPL-2.0
// The sparse Cholesky, LU and QR solvers.

#ifndef HALF_CORE_SPARSE_DIRECT_H
#define HALF_CORE_SPARSE_DIRECT_H

#include <utility>

#include "Solver.h"

namespace Half::HALF_ISA::internal::sparse {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

template <class Derived, class Matrix, class Wide>
class Direct : public Solver<Derived, Matrix, Wide> {
 public:
  using OrderingType = typename Wide::OrderingType;
  using Eigen::SparseSolverBase<Derived>::_solve_impl;

  HALF_SAME_AS_WIDE(info)
  HALF_SAME_AS_WIDE(lastErrorMessage)

  template <class Rhs, class Destination>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Destination>& x) const {
    if (info() == Eigen::Success) {
      x = rounded(Unknowns(this->wide_.solve(Unknowns(valueIn<double>(b.derived())))));
    } else {
      x.setConstant(std::numeric_limits<half>::quiet_NaN());
    }
  }

 protected:
  using Unknowns = Eigen::Matrix<typename Wide::Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Factor = Eigen::SparseMatrix<typename Matrix::Scalar, Eigen::ColMajor, typename Matrix::StorageIndex>;

  template <class Step>
  void prepare(const typename Wide::MatrixType& matrix, bool /*factorises*/, const Step& step) {
    step(this->wide_, matrix);
  }
};

template <class Derived, class Matrix, class Wide>
class Simplicial : public Direct<Derived, Matrix, Wide> {
 public:
  HALF_SAME_AS_WIDE(permutationP)
  HALF_SAME_AS_WIDE(permutationPinv)
  HALF_ROUNDED_FROM_WIDE(vectorD)
  HALF_ROUNDED_FROM_WIDE(determinant)
  HALF_SETTING(setShift)
  HALF_SETTING(setMode)
  auto rawMatrix() const { return matrixIn<half>(this->wide_.rawMatrix()); }
};

/// One that shows its triangles, which need a matrix of halves to refer to.
template <class Derived, class Matrix, class Wide>
class SimplicialWithFactor : public Simplicial<Derived, Matrix, Wide> {
 public:
  decltype(auto) matrixL() const { return asConstant(factor_.template triangularView<Wide::MatrixL::Mode>()); }
  decltype(auto) matrixU() const {
    return asConstant(factor_.adjoint().template triangularView<Wide::MatrixU::Mode>());
  }

 protected:
  template <class Step>
  void prepare(const typename Wide::MatrixType& matrix, bool factorises, const Step& step) {
    step(this->wide_, matrix);
    if (factorises && this->info() == Eigen::Success)
      factor_ = matrixIn<half>(this->wide_.matrixL().nestedExpression());
  }

 private:
  typename SimplicialWithFactor::Factor factor_;
};

/// One of the objects that SparseLU and SparseQR hand out to apply a factor, for operands of half.
template <class Wide>
class Applied {
 public:
  explicit Applied(const Wide& wide) : wide_(wide) {}

  HALF_SAME_AS_WIDE(rows)
  HALF_SAME_AS_WIDE(cols)
  auto transpose() const { return around(wide_.transpose()); }
  auto adjoint() const { return around(wide_.adjoint()); }
  auto toSparse() const { return matrixIn<half>(wide_.toSparse()); }

  template <class Rhs>
  auto solve(const Eigen::MatrixBase<Rhs>& b) const {
    return rounded(wide_.solve(valueIn<double>(b.derived())));
  }

  template <class Unknowns>
  void solveInPlace(Eigen::MatrixBase<Unknowns>& x) const {
    auto wide = valueIn<double>(x.derived());
    wide_.solveInPlace(wide);
    x = rounded(wide);
  }

  template <class Rhs>
  auto operator*(const Eigen::MatrixBase<Rhs>& b) const {
    // Eigen's operator* is not const.
    Wide factor = wide_;
    return rounded(PlainIn<double, Rhs>(factor * valueIn<double>(b.derived())));
  }

  template <class T, int Options, class Position>
  operator Eigen::SparseMatrix<T, Options, Position>() const {
    return toDense<T>().sparseView();
  }

  template <class T, int Options>
  operator Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Options>() const {
    return toDense<T>();
  }

 private:
  template <class Other>
  static Applied<Other> around(const Other& other) {
    return Applied<Other>(other);
  }

  template <class T>
  auto toDense() const {
    return *this * Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>::Identity(rows(), rows());
  }

  Wide wide_;
};

template <class Derived, class Matrix, class Wide>
class Lu : public Direct<Derived, Matrix, Wide> {
 public:
  using PermutationType = typename Wide::PermutationType;

  HALF_SAME_AS_WIDE(rowsPermutation)
  HALF_SAME_AS_WIDE(colsPermutation)
  HALF_SAME_AS_WIDE(nnzL)
  HALF_SAME_AS_WIDE(nnzU)
  HALF_SETTING(isSymmetric)
  HALF_SETTING(setPivotThreshold)

  auto matrixL() const { return Applied(this->wide_.matrixL()); }
  auto matrixU() const { return Applied(this->wide_.matrixU()); }
  auto transpose() { return Applied(this->wide_.transpose()); }
  auto adjoint() { return Applied(this->wide_.adjoint()); }

  auto determinant() { return rounded(this->wide_.determinant()); }
  auto absDeterminant() { return rounded(this->wide_.absDeterminant()); }
  auto signDeterminant() { return rounded(this->wide_.signDeterminant()); }
  HALF_ROUNDED_FROM_WIDE(logAbsDeterminant)
};

template <class Derived, class Matrix, class Wide>
class Qr : public Direct<Derived, Matrix, Wide> {
 public:
  using PermutationType = typename Wide::PermutationType;
  using QRMatrixType = typename Qr::Factor;

  HALF_SAME_AS_WIDE(rank)
  HALF_SAME_AS_WIDE(colsPermutation)
  HALF_SETTING(setPivotThreshold)
  const QRMatrixType& matrixR() const { return r_; }
  auto matrixQ() const { return Applied(this->wide_.matrixQ()); }

 protected:
  template <class Step>
  void prepare(const typename Wide::MatrixType& matrix, bool factorises, const Step& step) {
    step(this->wide_, matrix);
    if (!factorises || this->info() != Eigen::Success) return;
    // Eigen leaves the entries of each column unsorted, and a change of storage order sorts them.
    r_ = Eigen::SparseMatrix<typename Wide::Scalar, Eigen::RowMajor, typename Matrix::StorageIndex>(
             this->wide_.matrixR())
             .template cast<typename Matrix::Scalar>();
  }

 private:
  QRMatrixType r_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen {

template <class Derived>
class SimplicialCholeskyBase;
/// For the two to which Eigen gives no base of their own.
template <class Derived>
class HalfSparseFactors;

#define HALF_SIMPLICIAL(Name, Body) \
  HALF_SPARSE_SOLVER(Name, SimplicialCholeskyBase, Body, (int Side, class Order), (Side, Order), (Side, Order))
HALF_SIMPLICIAL(SimplicialLLT, SimplicialWithFactor)
HALF_SIMPLICIAL(SimplicialLDLT, SimplicialWithFactor)
HALF_SIMPLICIAL(SimplicialCholesky, Simplicial)
HALF_SIMPLICIAL(SimplicialNonHermitianLLT, Simplicial)
HALF_SIMPLICIAL(SimplicialNonHermitianLDLT, Simplicial)
#undef HALF_SIMPLICIAL
HALF_SPARSE_SOLVER(SparseLU, HalfSparseFactors, Lu, (class Order), (Order), (Order))
HALF_SPARSE_SOLVER(SparseQR, HalfSparseFactors, Qr, (class Order), (Order), (Order))

}  // namespace Eigen

#endif  // HALF_CORE_SPARSE_DIRECT_H
