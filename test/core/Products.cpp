// SPDX-License-Identifier: MPL-2.0
// Matrix products of every kind.

#include <array>

#include "Support.h"

namespace test {
namespace {

TEST_CASE("a product of ones does not stall, and one of depth 0 is zeros") {
  const Matrix a = Matrix::Ones(20, 4096);
  const Exact expected = Exact::Constant(20, 20, 4096);
  CHECK(countWrong(a * a.transpose(), expected) == 0);
  CHECK(countWrong(a.lazyProduct(a.transpose()), expected) == 0);
  CHECK(countWrong(a.lazyProduct(a.transpose()).cwiseAbs(), expected) == 0);
  CHECK(countWrong((a * a.transpose()).diagonal(), expected.col(0)) == 0);
  const half inner = a.row(0) * a.row(1).transpose();
  CHECK(inner.bits() == 0x6C00);

  for (const Index size : {3, 40}) {
    Matrix c = Matrix::Ones(size, size);
    c.noalias() += Matrix(size, 0) * Matrix(0, size);
    CHECK(countWrong(c, Exact::Ones(size, size)) == 0);
    c.noalias() = Matrix(size, 0) * Matrix(0, size);
    CHECK(countWrong(c, Exact::Zero(size, size)) == 0);
  }
}

template <class A, class B>
void checkOrders(Generator& random, Index rows, Index columns, Index depth) {
  const A a = integers<A>(random, rows, depth);
  const B b = integers<B>(random, depth, columns);
  const Exact exact = times(exactly(a), exactly(b));
  forEachTarget([&] {
    CHECK(countWrong(Matrix(a * b), exact) == 0);
    CHECK(countWrong(RowMatrix(a * b), exact) == 0);
  });
}

TEST_CASE("products of any shape and storage order equal the integer product") {
  Generator random(1);
  for (int trial = 0; trial < 70; ++trial) {
    const Index rows = trial == 0 ? 2 : random.size(trial < 30 ? 220 : 40);
    const Index columns = trial == 0 ? 4 : random.size(trial < 30 ? 100 : 40);
    const Index depth = trial == 0 ? 3 : random.size(trial < 30 ? 300 : 40);
    CAPTURE(trial);
    checkOrders<Matrix, Matrix>(random, rows, columns, depth);
    checkOrders<Matrix, RowMatrix>(random, rows, columns, depth);
    checkOrders<RowMatrix, Matrix>(random, rows, columns, depth);
    checkOrders<RowMatrix, RowMatrix>(random, rows, columns, depth);
  }
  for (const auto& [rows, columns, depth] : {std::array<Index, 3>{4100, 1, 300},
                                             {1, 7, 4100},
                                             {70, 50, 1},
                                             {3, 1500, 3},
                                             {1500, 3, 7},
                                             {1, 900, 5},
                                             {64, 8, 64},
                                             {1, 200, 17},
                                             {201, 1, 255},
                                             {1, 1, 999}}) {
    checkOrders<Matrix, Matrix>(random, rows, columns, depth);
    checkOrders<RowMatrix, RowMatrix>(random, rows, columns, depth);
  }
  checkOrders<Eigen::Matrix<half, 2, 3>, Eigen::Matrix<half, 3, 4, Eigen::RowMajor>>(random, 2, 4, 3);
  checkOrders<Eigen::Matrix<half, 4, 4>, Eigen::Matrix<half, 4, 1>>(random, 4, 1, 4);
  checkOrders<Eigen::Matrix<half, 12, 12>, Eigen::Matrix<half, 12, 12>>(random, 12, 12, 12);
}

TEST_CASE("operands and destinations may be strided, reversed or unevaluated") {
  Generator random(2);
  using Stride = Eigen::Stride<Dynamic, Dynamic>;
  for (int trial = 0; trial < 20; ++trial) {
    const Index rows = random.size(50), columns = random.size(50), depth = random.size(50), step = random.between(1, 3);
    const Matrix a = integers(random, step * rows, depth), b = integers(random, depth + 2, columns + 1, 9);
    const Eigen::Map<const Matrix, 0, Stride> strided(a.data(), rows, depth, Stride(step * rows, step));
    const auto block = b.bottomRightCorner(depth, columns);
    const Exact exact = times(exactly(strided), exactly(block));

    Matrix c = Matrix::Zero(2 * rows, columns);
    Eigen::Map<Matrix, 0, Stride>(c.data(), rows, columns, Stride(2 * rows, 2)).noalias() = strided * block;
    CHECK(countWrong(c(Eigen::seqN(0, rows, 2), Eigen::seqN(0, columns)), exact) == 0);
    CHECK(c(Eigen::seqN(1, rows, 2), Eigen::seqN(0, columns)).isZero(half(0)));
    c.setZero(rows, columns);
    c.reverse().noalias() -= strided * (block + block);
    CHECK(countWrong(c, -2 * exact.reverse()) == 0);
  }
  Matrix square = integers(random, 40, 40, 3);
  const Exact exact = exactly(square);
  square = square * square * square;
  CHECK(countWrong(square, times(times(exact, exact), exact)) == 0);
}

TEST_CASE("products meet the product bound") {
  Generator random(3);
  const Matrix a = uniform(random, 127, 131), b = uniform(random, 131, 129);
  CHECK(relativeError(exactly(a * b), times(exactly(a), exactly(b))) < 2.5e-4);

  // Repeating 500 terms makes their rounding errors add up, and keeps the oracle cheap.
  const Matrix left = uniform(random, 64, 500, 0, 0.5), right = uniform(random, 500, 64, 0, 0.5);
  const Exact exact = 1000 * times(exactly(left), exactly(right));
  CHECK(relativeError(exactly(left.replicate(1, 1000) * right.replicate(1000, 1)), exact) < 5e-4);
  CHECK(relativeError(exactly(left.replicate(1, 1000) * right.col(0).replicate(1000, 1)), exact.col(0)) < 5e-4);
}

TEST_CASE("subnormal operands are kept") {
  const Matrix a = Matrix::Constant(20, 16, half::fromBits(0x0010)), b = Matrix::Constant(16, 20, half(1024));
  forEachTarget([&] { CHECK(countWrong(a * b, Exact::Constant(20, 20, 0x1p-6)) == 0); });
}

TEST_CASE_TEMPLATE("scalar factors and noalias() updates are applied in float", Plain, Matrix,
                   Eigen::Matrix<half, 3, 3>) {
  Generator random(4);
  const Index size = Plain::RowsAtCompileTime == 3 ? 3 : 37;
  // The product alone overflows half, and so does 256 * a.
  const Plain a = integers<Plain>(random, size, size, 600), b = integers<Plain>(random, size, size, 600);
  const Plain start = integers<Plain>(random, size, size);
  const Exact exact = times(exactly(a), exactly(b)) / 256;
  const half factor(0x1p-8);
  CHECK(countWrong(factor * a * b, exact) == 0);
  CHECK(countWrong(factor * (a * b), exact) == 0);
  CHECK(countWrong(a * b * factor, exact) == 0);
  CHECK(countWrong(-(a * b * factor), -exact) == 0);
  CHECK(countWrong(half(2) * (a * b) * half(0x1p-9), exact) == 0);
  CHECK(countWrong((half(256) * a) * (-b * half(0x1p-16)), -exact) == 0);
  CHECK(countWrong((256 * a) * b * 2 * half(0x1p-17), exact) == 0);
  CHECK(countWrong(-3 * (factor * a * b), -3 * exact) == 0);
  CHECK(countWrong(b.transpose() * (factor * a).transpose(), exact.transpose()) == 0);

  Plain c = start;
  c.noalias() += a * b * factor;
  CHECK(countWrong(c, exactly(start) + exact, 1e-7) == 0);
  c = start;
  c.noalias() -= factor * a * b;
  CHECK(countWrong(c, exactly(start) - exact, 1e-7) == 0);

  // Anywhere else the product is a node, and rounds.
  const Plain rounded = factor * a * b;
  c.noalias() = start + factor * a * b;
  CHECK(countWrong(c, exactly(start) + exactly(rounded)) == 0);
  c = start;
  c += factor * a * b;
  CHECK(countWrong(c, exactly(start) + exactly(rounded)) == 0);
}

TEST_CASE("a divisor is applied in float") {
  const Matrix c = Matrix::Constant(2000, 3, half(10));
  const Exact quotient = Exact::Constant(3, 3, 200000.0 / 1999);
  CHECK(countWrong(c.transpose() * c / 1999, quotient) == 0);
  CHECK(countWrong(c.transpose() / 1999 * c, quotient) == 0);
  CHECK((c.transpose() * c / 1999).maxCoeff() == 100.0625);
  Matrix sum = Matrix::Constant(3, 3, half(100));
  sum.noalias() -= 2 * (c.transpose() * c / half(4000));
  CHECK(sum.isZero(half(0)));

  // Every other quotient lies midway between two halves.
  const Matrix ones = Matrix::Ones(41, 2);
  Matrix terms = Matrix::Constant(41, 41, half(0));
  Exact exact(41, 2);
  for (Index i = 0; i < 41; ++i) {
    terms.row(i).head(2) << half(2048), half(i);
    exact.row(i).setConstant(static_cast<double>(2048 + i));
  }
  CHECK(countWrong(terms * Matrix(ones * 41) / 41, exact) == 0);
}

TEST_CASE("an infinity does not meet the zeros of a triangle") {
  for (const Index size : {3, 150}) {
    Matrix x = Matrix::Ones(size, 1);
    x(size - 1) = kInfinity;
    const Matrix ones = Matrix::Ones(size, size), left = ones.triangularView<Eigen::Lower>() * x;
    const Matrix right = x.transpose() * ones.triangularView<Eigen::UnitUpper>();
    for (Index i = 0; i + 1 < size; ++i) CHECK((left(i) == i + 1 && right(i) == i + 1));
    CHECK((left(size - 1) == kInfinity && right(size - 1) == kInfinity));
  }
  using Vector3 = Eigen::Matrix<half, 3, 1>;
  const Eigen::Matrix<half, 3, 3> ones = Eigen::Matrix<half, 3, 3>::Ones();
  CHECK(ones.triangularView<Eigen::Lower>() * Vector3(half(1), half(1), kInfinity) ==
        Vector3(half(1), half(2), kInfinity));
}

TEST_CASE("half operands give a float product") {
  Generator random(5);
  const Matrix a = integers(random, 70, 300, 200), b = integers(random, 300, 50, 200);
  const Exact exact = times(exactly(a), exactly(b));
  // No half holds these.
  const Eigen::MatrixXf fine = (exactly(integers(random, 300, 9)) * 0x1p-40).cast<float>();
  const Exact mixed = times(exactly(a), exactly(fine));
  const Eigen::VectorXf x = fine.col(0), ones = Eigen::VectorXf::Constant(70, 0x1p-30F);
  forEachTarget([&] {
    CHECK(exactly(a.cast<float>() * b.cast<float>()) == exact);
    CHECK(exactly(a.cast<float>() * fine) == mixed);
    CHECK(exactly(fine.transpose() * a.cast<float>().transpose()) == mixed.transpose());
    CHECK(exactly(ones - a.cast<float>() * x) == exactly(ones) - mixed.col(0));
    CHECK(exactly(2.0F * RowMatrix(a).cast<float>() * x) == 2 * mixed.col(0));
  });
}

template <int Mode>
void checkTriangular(Generator& random) {
  for (int trial = 0; trial < 6; ++trial) {
    const Index rows = random.size(270), depth = trial % 2 == 0 ? rows : random.size(270),
                other = trial < 2 ? 1 : random.size(40);
    Matrix a = integers(random, rows, depth);
    const Exact exact = exactly(a).triangularView<Mode>();
    // What the view leaves out must not be read.
    a.triangularView<(Mode & Eigen::Lower) != 0 ? Eigen::StrictlyUpper : Eigen::StrictlyLower>().setConstant(kNaN);
    const Matrix right = integers(random, depth, other), left = integers(random, other, rows);
    CHECK(countWrong(a.triangularView<Mode>() * right, times(exact, exactly(right))) == 0);
    CHECK(countWrong(left * a.triangularView<Mode>(), times(exactly(left), exact)) == 0);
  }
}

TEST_CASE("triangular products equal the integer product") {
  Generator random(6);
  checkTriangular<Eigen::Lower>(random);
  checkTriangular<Eigen::UnitUpper>(random);
  checkTriangular<Eigen::StrictlyLower>(random);
  const auto small = integers<Eigen::Matrix<half, 3, 3>>(random, 3, 3, 99);
  CHECK(countWrong(small.triangularView<Eigen::Upper>() * small,
                   times(exactly(small).triangularView<Eigen::Upper>(), exactly(small))) == 0);
}

TEST_CASE("self-adjoint products and updates of a triangle equal the integer product") {
  Generator random(7);
  for (const Index size : {1, 9, 270}) {
    const Matrix a = integers(random, size, size), b = integers(random, size, 70);
    const Exact symmetric = exactly(a).selfadjointView<Eigen::Upper>(), exactB = exactly(b);
    CHECK(countWrong(a.selfadjointView<Eigen::Upper>() * b, times(symmetric, exactB)) == 0);
    Vector y = b.col(1);
    y.noalias() -= a.selfadjointView<Eigen::Upper>() * (half(2) * b.col(0));
    CHECK(countWrong(y, exactB.col(1) - 2 * times(symmetric, exactB.col(0))) == 0);

    const Exact gram = times(exactB, exactB.transpose()), outer = times(exactB.col(0), exactB.col(0).transpose());
    Matrix c = a;
    c.selfadjointView<Eigen::Lower>().rankUpdate(b, half(0.5));
    CHECK(countWrong(c, exactly(a) + Exact(gram.triangularView<Eigen::Lower>()) / 2) == 0);
    c = a;
    c.selfadjointView<Eigen::Upper>().rankUpdate(b.col(0));
    CHECK(countWrong(c, exactly(a) + Exact(outer.triangularView<Eigen::Upper>())) == 0);
    c = a;
    c.triangularView<Eigen::StrictlyUpper>() -= b * b.transpose();
    CHECK(countWrong(c, exactly(a) - Exact(gram.triangularView<Eigen::StrictlyUpper>())) == 0);
  }
}

}  // namespace
}  // namespace test
