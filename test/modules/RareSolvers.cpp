// SPDX-License-Identifier: MPL-2.0
// The decompositions and solvers that share all of Half's code with one in the other files, and are slow to compile.

#include "SparseSystems.h"

#include <Eigen/Dense>
#include <unsupported/Eigen/IterativeSolvers>

namespace test {
namespace {

using ComplexMatrix = Eigen::Matrix<Complex, Dynamic, Dynamic>;

TEST_CASE("the other sparse solvers solve seeded systems") {
  checkSparseSystems<Eigen::SimplicialLLT<Sparse>>();
  checkSparseSystems<Eigen::SimplicialCholesky<Sparse>>();
  checkSparseSystems<Eigen::LeastSquaresConjugateGradient<Sparse>>();
  checkSparseSystems<Eigen::MINRES<Sparse>>();
  checkSparseSystems<Eigen::GMRES<Sparse>>();
  checkSparseSystems<Eigen::DGMRES<Sparse>>();
  checkSparseSystems<Eigen::IDRS<Sparse>>();
}

Eigen::MatrixXcd widened(const ComplexMatrix& a) {
  return a.unaryExpr([](const Complex& z) { return exactly(z); });
}

ComplexMatrix withImaginaryPart(const Matrix& a) {
  return a.binaryExpr(a.reverse(), [](half x, half y) { return Complex(x, y); });
}

/// The farthest that an exact value is from one that was found, relative to the largest.
double mismatch(const Eigen::VectorXcd& found, const Eigen::VectorXcd& exact) {
  double worst = 0;
  for (const auto& value : exact) worst = std::fmax(worst, (found.array() - value).abs().minCoeff());
  return found.allFinite() ? worst / exact.cwiseAbs().maxCoeff() : INFINITY;
}

TEST_CASE_TEMPLATE("complex systems are solved at every size and scale", Solver, Eigen::PartialPivLU<ComplexMatrix>,
                   Eigen::ColPivHouseholderQR<ComplexMatrix>, Eigen::SparseLU<Eigen::SparseMatrix<Complex>>) {
  forEachMatrix(8, [](Generator&, const Matrix& real) {
    const ComplexMatrix a = withImaginaryPart(real), b = a.row(0).transpose();
    const Solver solver(typename Solver::MatrixType(a.sparseView(Complex(0), half(0))));
    const Eigen::MatrixXcd x = widened(solver.solve(b));
    CHECK((widened(a).lazyProduct(x) - widened(b)).norm() < 1e-3 * (widened(a).norm() * x.norm() + widened(b).norm()));
  });
}

TEST_CASE("eigenvalues and singular values of a complex matrix are within 1e-3 of the largest") {
  forEachMatrix(9, [](Generator&, const Matrix& real) {
    const ComplexMatrix a = withImaginaryPart(real);
    const Eigen::VectorXd singular = Eigen::JacobiSVD<Eigen::MatrixXcd>(widened(a)).singularValues();
    const Eigen::JacobiSVD<ComplexMatrix> svd(a);
    CHECK((svd.info() == Eigen::Success) == (singular(0) < kLargestHalf));
    if (singular(0) >= kLargestHalf) return;
    CHECK(worstError(exactly(svd.singularValues()), singular) < 1e-3);
    const Eigen::VectorXcd exact = Eigen::ComplexEigenSolver<Eigen::MatrixXcd>(widened(a), false).eigenvalues();
    CHECK(mismatch(widened(Eigen::ComplexEigenSolver<ComplexMatrix>(a, false).eigenvalues()), exact) < 1e-3);
    CHECK(mismatch(widened(Eigen::ComplexSchur<ComplexMatrix>(a, false).matrixT().diagonal()), exact) < 1e-3);
  });
}

TEST_CASE("a pencil has the eigenvalues of the quotient, and QZ reproduces it") {
  forEachMatrix(10, [](Generator&, const Matrix& a) {
    const Matrix b = bandedLike(a);
    const Eigen::RealQZ<Matrix> qz(a, b);
    CHECK((qz.info() == Eigen::Success || exactly(a).norm() > kLargestHalf));
    if (qz.info() != Eigen::Success) return;
    const Exact q = exactly(qz.matrixQ()), z = exactly(qz.matrixZ());
    CHECK(relativeError(times(q, times(exactly(qz.matrixS()), z)), exactly(a)) < 1e-3);
    CHECK(relativeError(times(q, times(exactly(qz.matrixT()), z)), exactly(b)) < 1e-3);
    const Eigen::VectorXcd exact = Exact(exactly(b).llt().solve(exactly(a))).eigenvalues();
    CHECK(mismatch(widened(Eigen::GeneralizedEigenSolver<Matrix>(a, b, false).eigenvalues()), exact) < 1e-3);
  });
}

}  // namespace
}  // namespace test
