// SPDX-License-Identifier: MPL-2.0
// Guards themselves, and what they do to matrices.

#include <Eigen/SparseCore>
#include <Half/Core>

#include <thread>

#include "support/Cpu.h"

namespace test::reproducible {
namespace {

using Half::Across;
using Half::Reproducible;
using Matrix = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>;
using ByRows = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::Matrix<half, Eigen::Dynamic, 1>;

/// 4096 + 3 * 2^-13 is nearer to the next float than to 4096, but Hopper truncates.
bool truncates() {
  const Matrix a{{half(4096), half(3 * 0x1p-13)}}, ones = Matrix::Ones(2, 1);
  return Eigen::MatrixXf(a.cast<float>() * ones.cast<float>())(0, 0) == 4096;
}

TEST_CASE("guards nest, the strongest holds, and other threads are not affected") {
  CHECK_FALSE(truncates());
  const Reproducible outer(Across::Batches);
  CHECK_FALSE(truncates());
  {
    const Reproducible middle(Across::Devices);
    {
      const Reproducible inner(Across::Batches);
      CHECK(truncates());
    }
    CHECK(truncates());
    std::thread([] { CHECK_FALSE(truncates()); }).join();
  }
  CHECK_FALSE(truncates());
}

TEST_CASE("every spelling of a matrix product has the same bits") {
  Generator random(1);
  for (const Across across : {Across::Batches, Across::Devices}) {
    const Reproducible guard(across);
    Matrix a(300, 300), b(300, 70);
    random.fill(a), random.fill(b);
    const ByRows byRows = a;
    const Eigen::MatrixXf whole = a.cast<float>() * b.cast<float>();
    for (const Index columns : {1, 2, 9, 70}) {
      CHECK((a.cast<float>() * b.leftCols(columns).cast<float>()).eval() == whole.leftCols(columns));
      CHECK((byRows.cast<float>() * b.leftCols(columns).cast<float>()).eval() == whole.leftCols(columns));
    }
    const Matrix rounded = whole.cast<half>();
    CHECK(Matrix(a.middleRows(7, 1) * b.middleCols(3, 1))(0, 0) == rounded(7, 3));
    CHECK(a.lazyProduct(b).block(5, 0, 3, 70).eval() == rounded.middleRows(5, 3));
    const Matrix lower = a.triangularView<Eigen::Lower>();
    CHECK(Matrix(a.triangularView<Eigen::Lower>() * b) == Matrix(lower * b));
  }
}

TEST_CASE("dot products, norms and products are exact before they are rounded") {
  const Reproducible guard(Across::Batches);
  Vector big = Vector::Constant(1001, half(65504)), signs = big;
  signs.tail(500) *= half(-1);
  big(500) = signs(500) = half(0x1p-12);
  CHECK(big.dot(signs) == half(0x1p-24));

  Generator random(2);
  for (const Index size : {3, 31, 5000}) {
    Matrix x(size, 4);
    random.fillBits(x, 16);
    const ByRows byRows = x;
    for (Index j = 0; j < x.cols(); ++j) {
      long double squares = 0;
      for (Index i = 0; i < size; ++i) squares += valueOf(x(i, j)) * valueOf(x(i, j));
      const int expected = nearestBits(std::sqrt(static_cast<double>(squares)));
      CHECK(x.col(j).norm().bits() == expected);
      CHECK(byRows.colwise().norm().eval()(j).bits() == expected);
    }
    CHECK(Half::variance(x.cast<float>()) == Half::variance(byRows.cast<float>()));
  }
  // Both lie midway between two halves.
  CHECK(Vector{{half(3), half(683)}}.prod() == 2048);
  CHECK(Vector{{half(-7), half(293)}}.prod() == -2052);
}

TEST_CASE("what cannot keep the promise throws, and says why") {
  const Matrix a = Matrix::Identity(40, 40), infinite = Matrix::Constant(40, 1, kInfinity);
  const Eigen::SparseMatrix<half> sparse = a.sparseView();
  const Eigen::Matrix<std::complex<half>, Eigen::Dynamic, 1> complex = a.col(0).cast<std::complex<half>>();
  const Reproducible guard(Across::Devices);
  CHECK_THROWS_WITH_AS(Matrix(sparse * a), doctest::Contains("sparse matrices"), std::logic_error);
  CHECK_THROWS_WITH_AS(complex.norm(), doctest::Contains("complex halves"), std::logic_error);
  CHECK_THROWS_WITH_AS(a.lpNorm<3>(), doctest::Contains("pow"), std::logic_error);
  CHECK_THROWS_WITH_AS(Matrix(a.triangularView<Eigen::Upper>() * infinite), doctest::Contains("triangular"),
                       std::logic_error);
}

}  // namespace
}  // namespace test::reproducible
