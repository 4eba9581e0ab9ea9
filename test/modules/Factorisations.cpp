// SPDX-License-Identifier: MPL-2.0
// LU, Cholesky and QR beside double, also where their factors overflow half.

#include "Support.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>

namespace test {
namespace {

/// Symmetric and positive definite, with entries no larger than those of `a`.
Matrix definiteLike(const Matrix& a) {
  Exact square = times(exactly(a), exactly(a).transpose());
  square.diagonal().array() += 0.05 * square.diagonal().maxCoeff();
  return (square * (exactly(a).cwiseAbs().maxCoeff() / square.maxCoeff())).cast<half>();
}

template <class Decomposition>
void checkSquareSystems(bool needsDefinite) {
  forEachMatrix(1, [&](Generator& random, const Matrix& general) {
    const Matrix a = needsDefinite ? definiteLike(general) : general;
    const double size = exactly(a).cwiseAbs().maxCoeff();
    const Matrix b = uniform(random, a.rows(), 2, -size, size);
    const Exact exact = exactly(a).partialPivLu().solve(exactly(b));
    if (exact.cwiseAbs().maxCoeff() > kLargestHalf) return;
    const Decomposition decomposition(a);
    CHECK(residualOf(exactly(a), exactly(decomposition.solve(b)), exactly(b)) < 1e-3);
  });
}

TEST_CASE("square systems are solved at every size and scale") {
  checkSquareSystems<Eigen::PartialPivLU<Matrix>>(false);
  checkSquareSystems<Eigen::FullPivLU<Matrix>>(false);
  checkSquareSystems<Eigen::LLT<Matrix>>(true);
  checkSquareSystems<Eigen::LDLT<Matrix>>(true);
  checkSquareSystems<Eigen::HouseholderQR<Matrix>>(false);
  checkSquareSystems<Eigen::ColPivHouseholderQR<Matrix>>(false);
  checkSquareSystems<Eigen::FullPivHouseholderQR<Matrix>>(false);
  checkSquareSystems<Eigen::CompleteOrthogonalDecomposition<Matrix>>(false);
}

TEST_CASE("factors that overflow are reported, and the solution is right") {
  const Matrix column = Matrix::Constant(5000, 1, half(1000)), twice = Matrix::Constant(5000, 1, half(2000));
  CHECK(column.householderQr().solve(twice).eval()(0) == 2);
  CHECK(column.completeOrthogonalDecomposition().solve(twice).eval()(0) == 2);
  CHECK(column.colPivHouseholderQr().solve(twice).eval()(0) == 2);
  CHECK(column.colPivHouseholderQr().info() == Eigen::NumericalIssue);

  Matrix a(2, 2), b(2, 1);
  a << half(4e4), half(4e4), half(-4e4), half(4e4);
  b << half(4e4), half(0);
  Eigen::PartialPivLU<Matrix> lu(a);
  CHECK(exactly(lu.solve(b)) == Eigen::Vector2d(0.5, 0.5));
  CHECK(exactly(lu.transpose().solve(b)) == Eigen::Vector2d(0.5, -0.5));
  CHECK(lu.rcond() == 0.5);
  CHECK(lu.reconstructedMatrix() == a);
  CHECK(lu.info() == Eigen::NumericalIssue);
  CHECK(lu.compute(a / 2).info() == Eigen::Success);
  CHECK(Matrix::Identity(2, 2).lu().solve(b).norm() == half(4e4));
}

TEST_CASE("rcond and the determinant do not overflow on the way") {
  Matrix a = Matrix::Identity(240, 240) * half(1024);
  a.bottomRightCorner(120, 120).diagonal().setConstant(half(0x1p-10));
  a(0, 0) = half(-3072);
  CHECK(a.determinant() == -3);
  CHECK(a.householderQr().absDeterminant() == 3);

  // The sums of its columns overflow. Eigen's estimate is never too low, and seldom three times too high.
  Generator random(4);
  const Matrix large = definiteLike(uniform(random, 40, 40, -3e4, 3e4));
  const auto normOf = [](const Exact& m) { return m.cwiseAbs().colwise().sum().maxCoeff(); };
  const double exact = 1 / (normOf(exactly(large)) * normOf(exactly(large).inverse()));
  for (const half estimate : {large.llt().rcond(), large.ldlt().rcond(), large.fullPivLu().rcond()})
    CHECK((estimate > 0.999 * exact && estimate < 3 * exact));
}

TEST_CASE("LDLT shows its factors and takes updates") {
  Generator random(2);
  const Matrix a = definiteLike(uniform(random, 30, 30, -900, 900));
  const Vector v = uniform<Vector>(random, 30, 1, -20, 20);
  Eigen::LDLT<Matrix> ldlt(a);
  const Exact l = exactly(Matrix(ldlt.matrixL())), p = ldlt.transpositionsP() * Exact::Identity(30, 30);
  const Exact product = times(l, times(exactly(ldlt.vectorD()).asDiagonal(), exactly(Matrix(ldlt.matrixU()))));
  CHECK(relativeError(product, times(p, times(exactly(a), p.transpose()))) < 1e-3);
  ldlt.rankUpdate(v);
  CHECK(worstError(exactly(ldlt.reconstructedMatrix()), exactly(a) + times(exactly(v), exactly(v).transpose())) < 1e-3);
}

TEST_CASE("a matrix that is singular only at half's precision is truncated where the right-hand side allows") {
  Generator random(3);
  const Exact left = exactly(uniform(random, 20, 4)), right = exactly(uniform(random, 4, 20));
  const Matrix a = times(left, right).cast<half>();
  const Eigen::CompleteOrthogonalDecomposition<Matrix> cod(a);
  CHECK(cod.rank() == 4);
  // A vector in the row space is the shortest solution.
  const Exact shortest = times(right.transpose(), exactly(uniform(random, 4, 1)));
  CHECK(worstError(exactly(cod.solve(Matrix(times(exactly(a), shortest).cast<half>()))), shortest) < 4e-3);
  const Matrix outside = uniform(random, 20, 1, -0.01, 0.01);
  CHECK(residualOf(exactly(a), exactly(cod.solve(outside)), exactly(outside)) < 1e-3);
  CHECK(relativeError(times(exactly(a), times(exactly(cod.pseudoInverse()), exactly(a))), exactly(a)) < 2e-3);
}

}  // namespace
}  // namespace test
