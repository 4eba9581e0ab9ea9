// SPDX-License-Identifier: MPL-2.0
// Decompositions, their solutions and their ranks.

// One module before Half's header and the others after: both orders must work.
#include <Eigen/LU>

#include "Support.h"

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace test {
namespace {

constexpr double kEpsilon = 0x1p-10;

/// The residual of a solution, relative to the sizes of the matrix and the solution: what a stable solver keeps small.
double backwardError(const Exact& a, const Exact& x, const Exact& b) {
  return (times(a, x) - b).norm() * std::sqrt(static_cast<double>(a.cols())) / (a.norm() * x.norm());
}

/// A well-conditioned, positive definite matrix whose diagonal is near `scale`.
Matrix definite(Generator& random, Index size, double scale) {
  const Exact g = exactly(uniform(random, size, 2 * size));
  return (times(g, g.transpose()) * (1.5 * scale / size)).cast<half>();
}

template <class Decomposition>
void checkSolves(bool needsDefinite, Index extraRows, double tolerance) {
  Generator random(1);
  for (const double scale : {1e-3, 1.0, 1e3}) {
    for (const Index size : {1, 5, 100}) {
      const Matrix a =
          needsDefinite ? definite(random, size, scale) : uniform(random, size + extraRows, size, -scale, scale);
      const Matrix b = times(exactly(a), exactly(uniform(random, size, 9))).cast<half>();
      CAPTURE(scale);
      CAPTURE(size);
      const Decomposition decomposition(a);
      CHECK(backwardError(exactly(a), exactly(decomposition.solve(b)), exactly(b)) < tolerance * kEpsilon);
    }
  }
}

TEST_CASE("every decomposition solves to half's accuracy at any scale") {
  checkSolves<Eigen::PartialPivLU<Matrix>>(false, 0, 4);
  checkSolves<Eigen::FullPivLU<Matrix>>(false, 0, 4);
  checkSolves<Eigen::LLT<Matrix>>(true, 0, 1);
  checkSolves<Eigen::LLT<Matrix, Eigen::Upper>>(true, 0, 1);
  checkSolves<Eigen::LDLT<Matrix>>(true, 0, 1);
  checkSolves<Eigen::HouseholderQR<Matrix>>(false, 0, 1.5);
  checkSolves<Eigen::HouseholderQR<Matrix>>(false, 150, 1.5);
  checkSolves<Eigen::ColPivHouseholderQR<Matrix>>(false, 20, 1.5);
  checkSolves<Eigen::FullPivHouseholderQR<Matrix>>(false, 20, 1.5);
  checkSolves<Eigen::CompleteOrthogonalDecomposition<Matrix>>(false, 20, 4);
}

TEST_CASE("an intermediate that would overflow does no harm") {
  // Q^T b is 100,000.
  const Matrix column = Matrix::Constant(100, 1, half(1000)), b = Matrix::Constant(100, 1, half(10000));
  CHECK(std::fabs(exactly(column.householderQr().solve(b))(0) - 10) < 0.02);
  CHECK(std::fabs(valueOf((-column.colPivHouseholderQr().solve(b)).sum()) + 10) < 0.02);

  // L^-1 b is 120,000.
  Matrix a(2, 2), right(2, 1);
  a << half(1000), half(1000), half(-1000), half(1000);
  right << half(60000), half(60000);
  CHECK(exactly(a.partialPivLu().solve(right)) == Eigen::Vector2d(0, 60));
  CHECK(exactly(a.fullPivLu().solve(right)) == Eigen::Vector2d(0, 60));
}

TEST_CASE("Q is orthogonal and reproduces the matrix") {
  Generator random(2);
  for (const double scale : {1e-3, 1e3}) {
    for (const Index size : {10, 70}) {
      const Matrix a = uniform(random, size, size, -scale, scale);
      const Eigen::HouseholderQR<Matrix> qr(a);
      const Exact q = exactly(Matrix(qr.householderQ())), r = exactly(qr.matrixQR()).triangularView<Eigen::Upper>();
      CHECK(relativeError(times(q, q.transpose()), Exact::Identity(size, size)) < 3 * kEpsilon);
      CHECK(relativeError(times(q, r), exactly(a)) < 3 * kEpsilon);
    }
  }
}

TEST_CASE("triangular systems are solved on either side") {
  Generator random(3);
  for (const Index size : {1, 13, 150}) {
    const Matrix t = definite(random, size, 1), b = uniform(random, size, size == 13 ? 1 : 20);
    const Exact upper = exactly(t).triangularView<Eigen::Upper>(), unit = exactly(t).triangularView<Eigen::UnitLower>();
    CHECK(backwardError(upper, exactly(t.triangularView<Eigen::Upper>().solve(b)), exactly(b)) < kEpsilon / 2);
    Matrix x = b.transpose();
    t.triangularView<Eigen::UnitLower>().solveInPlace<Eigen::OnTheRight>(x);
    CHECK(backwardError(unit.transpose(), exactly(x).transpose(), exactly(b)) < kEpsilon / 2);
  }
}

TEST_CASE("small inverses and determinants do not overflow on the way") {
  Eigen::Matrix<half, 3, 3> a = Eigen::Matrix<half, 3, 3>::Zero(), inverse;
  a.diagonal() << half(1024), half(512), half(0x1p-8);
  const Exact exact = Eigen::Vector3d(0x1p-10, 0x1p-9, 256).asDiagonal();
  CHECK(a.determinant() == 2048);
  CHECK(Matrix(a).determinant() == 2048);
  CHECK(countWrong(a.inverse(), exact) == 0);
  CHECK(countWrong(Matrix(a).inverse(), exact) == 0);
  bool invertible = false;
  a.computeInverseWithCheck(inverse, invertible);
  CHECK(invertible);
  CHECK(countWrong(inverse, exact) == 0);
}

TEST_CASE("LLT reports a matrix that is not definite, and takes updates") {
  CHECK(Matrix(-Matrix::Identity(40, 40)).llt().info() == Eigen::NumericalIssue);
  Eigen::LLT<Matrix> llt(Matrix::Identity(2, 2) * half(300 * 3 * 64));
  llt.rankUpdate(Vector::Unit(2, 0) * half(320), half(1));
  CHECK(llt.matrixLLT()(0, 0) == 400);
}

TEST_CASE_TEMPLATE("the default threshold finds the rank", Decomposition, Eigen::FullPivLU<Matrix>,
                   Eigen::ColPivHouseholderQR<Matrix>, Eigen::FullPivHouseholderQR<Matrix>,
                   Eigen::CompleteOrthogonalDecomposition<Matrix>) {
  // A slow build leaves out the full size. With a small pivot, 128 fails Eigen's threshold just the same.
#if defined(TEST_FULL_SIZE)
  CHECK(Decomposition(Matrix::Identity(1024, 1024)).rank() == 1024);
#endif
  Matrix graded = Matrix::Identity(128, 128);
  graded(5, 5) = half(0.05);
  Decomposition decomposition(graded);
  CHECK(decomposition.rank() == 128);
  CHECK(decomposition.setThreshold(half(0.1)).compute(graded).rank() == 127);
  decomposition.setThreshold(Eigen::Default);

  Generator random(4);
  for (const double scale : {1e-2, 1.0, 1e3}) {
    for (const Index rank : {1, 3, 30}) {
      const Exact low = times(exactly(uniform(random, 3 * rank, rank)), exactly(uniform(random, rank, 2 * rank + 1)));
      CAPTURE(scale);
      CHECK(decomposition.compute(Matrix((low * scale).cast<half>())).rank() == rank);
    }
  }
}

}  // namespace
}  // namespace test
