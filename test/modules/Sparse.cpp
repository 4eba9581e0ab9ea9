// SPDX-License-Identifier: MPL-2.0
// Sparse products, reductions and solvers beside double.

#include "SparseSystems.h"

namespace test {
namespace {

using RowSparse = Eigen::SparseMatrix<half, Eigen::RowMajor>;

/// Keeps about one entry in `rarity`, and leaves the matrix uncompressed.
template <class Result>
Result thinned(Generator& random, Matrix& dense, std::uint64_t rarity) {
  Result result(dense.rows(), dense.cols());
  result.reserve(Eigen::VectorXi::Constant(result.outerSize(), static_cast<int>(result.innerSize())));
  for (Index j = 0; j < dense.cols(); ++j) {
    for (Index i = 0; i < dense.rows(); ++i) {
      if (random.next() % rarity == 0) {
        result.insert(i, j) = dense(i, j);
      } else {
        dense(i, j) = half(0);
      }
    }
  }
  return result;
}

TEST_CASE_TEMPLATE("long sparse rows neither stall nor drift", Kind, Sparse, RowSparse) {
  const Kind ones = Matrix(Matrix::Ones(1, 5000)).sparseView();
  CHECK(Vector(ones * Vector::Ones(5000))(0) == 5000);
  CHECK(Matrix(ones * Kind(ones.transpose()))(0) == 5000);
  CHECK(Kind((ones * Kind(ones.transpose())).pruned()).coeff(0, 0) == 5000);
  CHECK(ones.row(0).dot(Vector::Ones(5000)) == 5000);
  CHECK(ones.row(0).sum() == 5000);
  CHECK(ones.norm() == 70.6875);

  constexpr Index kLength = 400000;
  const Vector tenths = Vector::Constant(kLength, half(0.1));
  const Kind row = Matrix(tenths.transpose()).sparseView();
  CHECK(roundsFrom(Vector(row * tenths)(0), kLength * valueOf(half(0.1)) * valueOf(half(0.1)), 2e-5));
}

TEST_CASE_TEMPLATE("sparse times dense equals the integer product", Kind, Sparse, RowSparse) {
  Generator random(1);
  for (const Index size : {1, 7, 60, 1500}) {
    for (const Index columns : {1, 3, 11}) {
      Matrix dense = integers(random, 20, size);
      Kind a = thinned<Kind>(random, dense, columns == 1 ? 1 : 3);
      if (columns != 3) a.makeCompressed();
      const Matrix x = integers(random, size, columns), y = integers(random, columns, 20);
      const Exact product = times(exactly(dense), exactly(x));
      forEachTarget([&] { CHECK(countWrong(a * x, product) == 0); });
      CHECK(countWrong(y * a, times(exactly(y), exactly(dense))) == 0);
      CHECK(countWrong(a.middleRows(2, 9) * x, product.middleRows(2, 9)) == 0);
      Matrix sum = Matrix::Ones(20, columns);
      sum.noalias() -= 4096 * a * x / 8192;
      CHECK(countWrong(sum, 1 - product.array() / 2) == 0);
    }
  }
}

TEST_CASE("sparse views multiply and solve") {
  Generator random(2);
  Matrix dense = integers(random, 50, 50);
  const Sparse a = thinned<Sparse>(random, dense, 4);
  const Matrix x = integers(random, 50, 2);
  CHECK(countWrong(a.selfadjointView<Eigen::Lower>() * x,
                   times(exactly(dense).selfadjointView<Eigen::Lower>(), exactly(x))) == 0);
  CHECK(countWrong(a.triangularView<Eigen::Upper>() * x,
                   times(exactly(dense).triangularView<Eigen::Upper>(), exactly(x))) == 0);

  // The last unknown is 1 less the sum of the 4,999 others.
  Sparse arrow(5000, 5000);
  arrow.setIdentity();
  arrow.reserve(Eigen::VectorXi::Constant(5000, 1));
  for (Index j = 0; j < 4999; ++j) arrow.insert(4999, j) = half(1);
  CHECK(Vector(arrow.triangularView<Eigen::Lower>().solve(Vector::Ones(5000)))(4999) == half(-4998));
}

TEST_CASE("sparse norms neither overflow nor vanish") {
  for (const double scale : {0x1p-20, 100.0}) {
    Sparse a(3, 3);
    a.insert(1, 0) = half(3 * scale);
    a.insert(1, 2) = half(4 * scale);
    Eigen::SparseVector<half> vector(3);
    for (const Index j : {0, 2}) vector.coeffRef(j) = a.coeff(1, j);
    for (const half norm : {a.norm(), a.transpose().norm(), a.row(1).norm(), a.block(1, 0, 2, 3).norm(),
                            a.leftCols(3).norm(), (-a).norm(), (a + a - a).norm(), vector.norm(),
                            Matrix(a).sparseView().norm(), Eigen::Ref<const Sparse>(a).norm()})
      CHECK(norm == 5 * scale);
    CHECK(!a.isApprox(Sparse(2 * a)));
    Sparse::ReverseInnerIterator last(a, 2);
    CHECK((last.row() == 1 && last.value() == 4 * scale));
    CHECK(!--last);
  }
}

/// The second difference, times `scale`. Its condition is about the square of its size.
Sparse laplacian(Index size, double scale) {
  Matrix dense = Matrix::Zero(size, size);
  dense.diagonal().setConstant(half(2 * scale));
  dense.diagonal(1).setConstant(half(-scale));
  dense.diagonal(-1).setConstant(half(-scale));
  return dense.sparseView(half(0), half(0));
}

TEST_CASE_TEMPLATE("sparse solvers give the exact solution, rounded", Solver, Eigen::SimplicialLDLT<Sparse>,
                   Eigen::SparseLU<Sparse>, Eigen::SparseQR<Sparse, Eigen::COLAMDOrdering<int>>,
                   Eigen::ConjugateGradient<Sparse>, Eigen::BiCGSTAB<Sparse, Eigen::IncompleteLUT<half>>) {
  for (const double scale : {0x1p-10, 1.0, 15000.0}) {
    for (const Index size : {2, 17, 200}) {
      // A load at one end gives a straight line.
      const Vector b = Vector::Unit(size, 0) * half(scale);
      const auto steps = static_cast<double>(size + 1);
      const Solver solver(laplacian(size, scale));
      CHECK(countWrong(solver.solve(b), Eigen::VectorXd::LinSpaced(size, steps - 1, 1) / steps, 1e-5) == 0);
      CHECK(solver.info() == Eigen::Success);
    }
  }
}

TEST_CASE("seeded sparse systems are solved at every size and scale") {
  checkSparseSystems<Eigen::SimplicialLDLT<Sparse>>();
  checkSparseSystems<Eigen::SparseLU<Sparse>>();
  checkSparseSystems<Eigen::SparseQR<Sparse, Eigen::COLAMDOrdering<int>>>();
  checkSparseSystems<Eigen::ConjugateGradient<Sparse>>();
  checkSparseSystems<Eigen::BiCGSTAB<Sparse, Eigen::IncompleteLUT<half>>>();
}

TEST_CASE("sparse solvers report failure") {
  const Sparse a = laplacian(200, 0x1p-10);
  const Vector ones = Vector::Ones(200);
  Eigen::ConjugateGradient<Sparse> iterative(a);
  CHECK(!iterative.solve(ones).eval().allFinite());
  CHECK(iterative.info() == Eigen::NumericalIssue);
  static_cast<Eigen::IterativeSolverBase<decltype(iterative)>&>(iterative).setMaxIterations(3);
  CHECK(iterative.solveWithGuess(ones / 4096, ones).eval().allFinite());
  CHECK(iterative.info() == Eigen::NoConvergence);

  const Eigen::SimplicialLDLT<Sparse> singular(Sparse(0 * a));
  CHECK(singular.info() == Eigen::NumericalIssue);
  CHECK(isNaN(singular.solve(ones).eval()(0)));
}

}  // namespace
}  // namespace test
