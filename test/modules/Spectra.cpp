// SPDX-License-Identifier: MPL-2.0
// Singular values, eigenvalues and the reductions that lead to them, beside double.

// One module before Half's header and the other after: both orders must work.
#include <Eigen/SVD>

#include "Support.h"

#include <Eigen/Eigenvalues>

namespace test {
namespace {

/// In rising order.
Exact eigenvaluesOfSymmetric(const Exact& a) {
  return Eigen::SelfAdjointEigenSolver<Exact>(a, Eigen::EigenvaluesOnly).eigenvalues();
}

Matrix symmetric(const Matrix& a) { return a.selfadjointView<Eigen::Lower>(); }

/// Whether the values are to be compared; if they overflow half, that must have been reported.
bool fits(double largest, Eigen::ComputationInfo info) {
  CHECK(info == (largest < kLargestHalf ? Eigen::Success : Eigen::NumericalIssue));
  return largest < kLargestHalf;
}

// Eigen 3.4 takes these options only at run time, which Eigen 5 deprecates.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

TEST_CASE_TEMPLATE("singular values are within 1e-3 of the largest", Svd, Eigen::JacobiSVD<Matrix>,
                   Eigen::BDCSVD<Matrix>) {
  forEachMatrix(1, [](Generator& random, const Matrix& a) {
    const Exact squares = eigenvaluesOfSymmetric(times(exactly(a).transpose(), exactly(a)));
    const Exact exact = squares.cwiseAbs().cwiseSqrt().reverse();
    const Svd svd(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
    const double smallest = exact(a.rows() - 1);
    const Matrix b = uniform(random, a.rows(), 1) * half(std::fmin(100 * smallest, 1e4));
    CHECK(residualOf(exactly(a), exactly(svd.solve(b)), exactly(b)) < 2e-3);
    if (!fits(exact(0), svd.info())) return;
    CHECK(worstError(exactly(svd.singularValues()), exact) < 1e-3);
    const Exact scaled = times(exactly(svd.matrixU()), exactly(svd.singularValues()).asDiagonal());
    CHECK(relativeError(times(scaled, exactly(svd.matrixV()).transpose()), exactly(a)) < 1e-3);
  });
}

TEST_CASE("an SVD finds the rank, and fits by least squares") {
  Generator random(2);
  const Matrix low = times(exactly(uniform(random, 40, 5)), exactly(uniform(random, 5, 30))).cast<half>();
  CHECK(Eigen::JacobiSVD<Matrix>(low).rank() == 5);
  const Eigen::JacobiSVD<Matrix> tall(Matrix::Constant(5000, 1, half(1000)), Eigen::ComputeThinU | Eigen::ComputeThinV);
  CHECK(tall.solve(Matrix::Constant(5000, 1, half(2000))).eval()(0) == 2);
  CHECK(Matrix(Matrix::Constant(4, 9, half(1000))).operatorNorm() == 6000);
}

TEST_CASE("eigenvalues of a symmetric matrix are within 1e-3 of the largest") {
  forEachMatrix(3, [](Generator&, const Matrix& general) {
    const Matrix a = symmetric(general);
    const Exact exact = eigenvaluesOfSymmetric(exactly(a));
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(a);
    if (!fits(exact.cwiseAbs().maxCoeff(), solver.info())) return;
    CHECK(worstError(exactly(solver.eigenvalues()), exact) < 1e-3);
    const Exact vectors = exactly(solver.eigenvectors());
    CHECK(relativeError(times(exactly(a), vectors), times(vectors, exact.asDiagonal())) < 1e-3);
    const Eigen::Tridiagonalization<Matrix> reduced(a);
    CHECK(worstError(eigenvaluesOfSymmetric(exactly(reduced.matrixT())), exact) < 1e-3);
  });
}

TEST_CASE("eigenvalues of a general matrix are within 1e-3 of the largest") {
  forEachMatrix(4, [](Generator&, const Matrix& a) {
    const Eigen::VectorXcd exact = Eigen::EigenSolver<Exact>(exactly(a), false).eigenvalues();
    const Eigen::EigenSolver<Matrix> solver(a, false);
    if (!fits(std::fmax(exact.real().cwiseAbs().maxCoeff(), exact.imag().cwiseAbs().maxCoeff()), solver.info())) return;
    double worst = 0;
    for (const std::complex<double> value : exact) {
      double nearest = INFINITY;
      for (const Complex& found : solver.eigenvalues()) nearest = std::fmin(nearest, std::abs(exactly(found) - value));
      worst = std::fmax(worst, nearest);
    }
    CHECK(worst < 1e-3 * exact.cwiseAbs().maxCoeff());
  });
}

TEST_CASE("Hessenberg and Schur forms reproduce the matrix") {
  Generator random(5);
  const auto similar = [](const Matrix& q, const Matrix& t) {
    return times(exactly(q), times(exactly(t), exactly(q).transpose()));
  };
  for (const double scale : {1e-3, 3e3}) {
    for (const Index size : {2, 9, 40}) {
      const Matrix a = uniform(random, size, size, -scale, scale);
      const Eigen::HessenbergDecomposition<Matrix> hessenberg(a);
      CHECK(relativeError(similar(hessenberg.matrixQ(), hessenberg.matrixH()), exactly(a)) < 3e-3);
      const Eigen::RealSchur<Matrix> schur(a);
      CHECK(relativeError(similar(schur.matrixU(), schur.matrixT()), exactly(a)) < 1e-3);
    }
  }
}

TEST_CASE("a symmetric pencil has the eigenvalues of the quotient") {
  Generator random(6);
  const Matrix a = symmetric(uniform(random, 12, 12, -3e4, 3e4)), b = Matrix::Identity(12, 12) * half(1024);
  const Eigen::GeneralizedSelfAdjointEigenSolver<Matrix> solver(a, b);
  CHECK(worstError(exactly(solver.eigenvalues()), eigenvaluesOfSymmetric(exactly(a)) / 1024) < 1e-3);
}

}  // namespace
}  // namespace test
