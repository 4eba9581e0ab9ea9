// SPDX-License-Identifier: MPL-2.0
// Calls that Half cannot correct, beside some that it can. A warning comes once for each type.

#include <Eigen/Sparse>
#include <Half/Core>

using Half::half;
using Vector = Eigen::Matrix<half, Eigen::Dynamic, 1>;
using Complexes = Eigen::Matrix<std::complex<half>, 5, 1>;
using Wide = Eigen::Matrix<half, 3, 7>;
using Sparse = Eigen::SparseMatrix<half>;

half reductions(const Eigen::MatrixBase<Vector>& x, const Eigen::MatrixBase<Complexes>& z,
                const Eigen::MatrixBase<Wide>& a, const Eigen::SparseMatrixBase<Sparse>& s) {
  half total = x.sum() + x.dot(x) + x.derived().mean() + x.derived().norm() + a.derived().cwiseAbs2().sum() +
               a.colwise().sum()(0) + z.sum().real();
  total += x.mean();               // warns
  total += x.norm();               // warns
  total += z.mean().real();        // warns
  total += z.norm();               // warns
  total += a.colwise().mean()(0);  // warns
  total += a.rowwise().norm()(0);  // warns
  total += s.norm();               // warns
  return total;
}

struct Operator;
template <>
struct Eigen::internal::traits<Operator> : traits<::Sparse> {};

struct Operator : Eigen::EigenBase<Operator> {
  using Scalar = half;
  using RealScalar = half;
  using StorageIndex = int;
  enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic, IsRowMajor = 0 };
  Eigen::Index rows() const;
  Eigen::Index cols() const;
};

Eigen::Index solvers(const Eigen::BiCGSTAB<Operator, Eigen::IdentityPreconditioner>& matrixFree,
                     const Eigen::BiCGSTAB<Sparse>& stored, const Vector& b) {
  return stored.solve(b).rows() + matrixFree.solve(b).rows();  // warns
}
