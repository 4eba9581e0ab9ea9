// SPDX-License-Identifier: MPL-2.0
// Reductions of matrices and arrays, whole and by rows and columns.

#include <sstream>

#include "Support.h"

namespace test {
namespace {

/// Doubles add these tests' values exactly: every sum stays below 2^29.
template <class Xpr>
void checkWhole(const Xpr& x) {
  const Exact exact = exactly(x);
  CHECK(x.sum().bits() == nearestBits(exact.sum() + 0.0));
  CHECK(roundsFrom(x.mean(), exact.sum() / exact.size(), 0));
  CHECK(x.template cast<float>().sum() == static_cast<float>(exact.sum()));
  CHECK(x.template cast<float>().mean() == static_cast<float>(exact.sum() / exact.size()));
  CHECK(roundsFrom(x.matrix().norm(), exact.norm()));
  CHECK(valueOf(x.maxCoeff()) == exact.maxCoeff());
}

template <class Xpr>
void checkLines(const Xpr& x) {
  const Exact exact = exactly(x), down = exact.colwise().sum(), across = exact.rowwise().sum();
  CHECK(countWrong(x.colwise().sum(), down) == 0);
  CHECK(countWrong(x.rowwise().mean(), across / exact.cols()) == 0);
  CHECK(countWrong(x.colwise().norm(), exact.colwise().norm(), 1e-6) == 0);
  CHECK(countWrong(x.rowwise().minCoeff(), exact.rowwise().minCoeff()) == 0);
}

TEST_CASE("sums neither stall nor overflow on the way") {
  CHECK(Vector::Constant(65536, half(0.5)).mean().bits() == 0x3800);
  CHECK(Vector::Ones(3000).sum().bits() == 0x69DC);
  CHECK(Vector::Constant(1, half(1000)).norm().bits() == 0x63D0);
  CHECK(Matrix::Identity(3000, 3000).trace() == 3000);
  const Vector ones = Vector::Ones(70000);
  CHECK(ones.array().mean() == 1);
  CHECK(ones.array().colwise().mean()(0) == 1);
  CHECK(ones.array().matrix().norm().bits() == nearestBits(std::sqrt(70000.0)));
  CHECK(ones.matrix().mean() == 1);
  CHECK(ones.head(4096).array().sum() == 4096);
  CHECK(ones.reverse().mean() == 1);
  CHECK(ones.reshaped(7, 10000).mean() == 1);
  CHECK(ones(Eigen::seqN(0, 70000)).mean() == 1);
  CHECK(Eigen::Ref<const Vector>(ones).mean() == 1);
  CHECK(ones.head(700).replicate(10, 10).mean() == 1);
  CHECK((ones.array() > half(0)).select(ones, ones).mean() == 1);
}

TEST_CASE("a sum is exact past 64 bits and rounded once") {
  Vector x = Vector::Constant((1 << 24) + 3, half(65504));
  forEachTarget([&] { CHECK(x.mean() == 65504); });
  x.tail(1 << 23).setConstant(half(-65504));
  x.head(3) << half(2048), half(1), half::fromBits(1);
  forEachTarget([&] { CHECK(x.sum() == 2050); });
}

TEST_CASE_TEMPLATE("reductions of any shape, stride and expression match double", Plain, Matrix, RowMatrix) {
  Generator random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Plain a(random.size(trial % 4 == 0 ? 2500 : 70) + 1, random.size(trial % 4 == 1 ? 2500 : 70) + 1);
    random.fillBits(a, trial % 2 == 0 ? 31 : 17);
    const Index rows = random.between(1, a.rows()), columns = random.between(1, a.cols());
    using Stride = Eigen::Stride<Dynamic, Dynamic>;
    const Eigen::Map<const Plain, 0, Stride> strided(a.data(), a.rows() / 2, a.cols() / 2,
                                                     Stride(2 * a.outerStride(), 2));
    CAPTURE(trial);
    forEachTarget([&] {
      checkWhole(a.bottomRightCorner(rows, columns));
      checkLines(a.bottomRightCorner(rows, columns));
      checkLines(a.bottomRightCorner(a.rows(), a.cols()));
      checkWhole(strided);
      checkWhole(a.array() * half(0.3));
      checkLines(-a.topLeftCorner(rows, columns));
    });
  }
}

TEST_CASE("rows are reduced in any number, whatever the last vector or group of them holds") {
  Generator random(5);
  for (const Index fewest : {1, 1020}) {
    for (Index rows = fewest; rows < fewest + 135; ++rows) {
      Matrix a(rows, 43);
      random.fillBits(a, 17);
      const Exact exact = exactly(a), sums = exact.rowwise().sum(), minima = exact.rowwise().minCoeff();
      CAPTURE(rows);
      forEachTarget([&] {
        CHECK(countWrong(Vector(a.rowwise().sum()), sums) == 0);
        CHECK(countWrong(Vector(a.rowwise().minCoeff()), minima) == 0);
      });
    }
  }
}

TEST_CASE("reductions of fixed size match double") {
  Generator random(2);
  Eigen::Matrix<half, 3, 4> small;
  Eigen::Array<half, 3, Dynamic> points(3, 9001);
  random.fillBits(small);
  random.fillBits(points);
  checkWhole(small);
  checkLines(small);
  checkLines(points);
  CHECK(exactly(points.cast<float>().rowwise().sum()) == exactly(exactly(points).rowwise().sum().cast<float>()));
}

TEST_CASE("NaN, infinity, zero and nothing follow the rules of sums") {
  for (const Index size : {3, 100, 20000}) {
    forEachTarget([&] {
      Matrix x = Matrix::Constant(size, 20, kMinusZero);
      const auto sumIs = [&](int bits) {
        const Vector lines = Matrix(x.transpose()).rowwise().sum();
        for (const half sum : {x.sum(), x.mean(), lines(1)}) CHECK((bits == 0x7E00 ? isNaN(sum) : sum.bits() == bits));
      };
      sumIs(0);
      x(1, 1) = kMinusInfinity;
      sumIs(0xFC00);
      x(size - 1, 1) = kInfinity;
      sumIs(0x7E00);
      x(1, 1) = half(1);
      sumIs(0x7C00);
      x(size - 1, 1) = kNaN;
      sumIs(0x7E00);
    });
  }
  CHECK(Vector().sum().bits() == 0);
  CHECK(isNaN(Vector().mean()));
  CHECK(Vector().norm().bits() == 0);
  CHECK(Vector().prod() == 1);
  CHECK(isNaN(Matrix(0, 3).colwise().mean()(2)));
  CHECK(Matrix(0, 3).colwise().sum()(2).bits() == 0);
}

TEST_CASE("dot products and norms are carried wide") {
  Generator random(3);
  for (const Index size : {1, 7, 33, 1000, 70001}) {
    const Matrix a = uniform(random, 2, size, 0, 1);
    const Vector x = a.row(0), y = a.row(1);
    const Exact exact = exactly(a);
    const double dot = exact.row(0).dot(exact.row(1));
    forEachTarget([&] {
      CHECK(roundsFrom(x.dot(y), dot));
      CHECK(roundsFrom(a.row(0).dot(-y), -dot));
      CHECK(roundsFrom(static_cast<const Eigen::MatrixBase<Vector>&>(x).dot(y), dot));
      CHECK(roundsFrom(x.squaredNorm(), exact.row(0).squaredNorm()));
      CHECK(countWrong(a.rowwise().squaredNorm(), exact.rowwise().squaredNorm(), 1e-6) == 0);
    });
  }
  for (const double scale : {1e-5, 1.0, 2000.0}) {
    Matrix a = uniform(random, 300, 5, -scale, scale);
    const Exact exact = exactly(a);
    for (const half norm : {a.norm(), a.stableNorm(), a.blueNorm(), a.hypotNorm(), a.lpNorm<2>()}) {
      CHECK(roundsFrom(norm, exact.norm()));
    }
    CHECK(roundsFrom(a.lpNorm<3>(), exact.lpNorm<3>()));
    CHECK(roundsFrom(a.lpNorm<1>(), exact.lpNorm<1>()));
    CHECK(countWrong(a.rowwise().stableNorm(), exact.rowwise().norm(), 1e-6) == 0);
    CHECK(countWrong(a.rowwise().lpNorm<3>(), exact.rowwise().lpNorm<3>(), 1e-6) == 0);
    CHECK(countWrong(a.normalized(), exact.normalized(), 1e-6) == 0);
    a.colwise().normalize();
    CHECK(countWrong(a, exact.colwise().normalized(), 1e-6) == 0);
  }
  const Eigen::Matrix<half, 2, 1> large(half(60000), half(60000)), opposed(half(60000), half(-60000));
  CHECK(large.dot(opposed) == 0);
  CHECK(large.normalized()(0).bits() == nearestBits(std::sqrt(0.5)));
  CHECK(Vector::Zero(50).normalized().isZero(half(0)));
}

TEST_CASE("a product leaves half's and double's range on the way without harm") {
  Matrix x(4001, 20);
  x.topRows(2000).setConstant(half(1024));
  x.bottomRows(2000).setConstant(half(-0x1p-10));
  x.row(2000).setConstant(half(-1.5));
  forEachTarget([&] {
    CHECK(x.col(3).prod() == -1.5);
    CHECK(roundsFrom(x.prod(), std::pow(1.5, 20)));
    CHECK(countWrong(x.colwise().prod(), Exact::Constant(1, 20, -1.5)) == 0);
    CHECK(countWrong(RowMatrix(x).colwise().prod(), Exact::Constant(1, 20, -1.5)) == 0);
  });
  x(0, 0) = half(0);
  CHECK(x.col(0).prod().bits() == 0x8000);
  x(4000, 0) = kInfinity;
  CHECK(isNaN(x.col(0).prod()));
}

TEST_CASE("extrema honour the NaN options and order the zeros") {
  for (const Index size : {3, 100, 5000}) {
    for (const Index at : {Index{0}, size - 1}) {
      forEachTarget([&] {
        Vector x = Vector::Zero(size);
        x(at) = kMinusZero;
        CHECK(x.minCoeff().bits() == 0x8000);
        CHECK(x.maxCoeff().bits() == 0);
        x(at) = kNaN;
        x(1) = half(-3);
        CHECK(x.minCoeff<Eigen::PropagateNumbers>() == -3);
        CHECK(x.maxCoeff<Eigen::PropagateNumbers>() == 0);
        CHECK(x.minCoeff<Eigen::PropagateNaN>().bits() == 0x7E00);
        CHECK(x.maxCoeff().bits() == 0x7E00);
        x.setConstant(kNaN);
        CHECK(isNaN(x.maxCoeff<Eigen::PropagateNumbers>()));
      });
    }
  }
  Vector x = Vector::Zero(100);
  x(40) = half(-2);
  Index where = 0;
  CHECK(x.minCoeff(&where) == -2);
  CHECK(where == 40);
}

TEST_CASE("an extremum with its position is the extremum without") {
  Index i = -1, j = -1;
  const Eigen::Matrix<half, 3, 1> small(half(1), kNaN, half(3));
  CHECK((isNaN(small.maxCoeff(&i)) && i == 1));
  CHECK((small.maxCoeff<Eigen::PropagateNumbers>(&i) == 3 && i == 2));

  Vector zeros = Vector::Constant(100, kMinusZero);
  zeros(70) = zeros(90) = half(0);
  const Eigen::MatrixBase<Vector>& base = zeros;
  CHECK((base.maxCoeff(&i).bits() == 0 && i == 70));
  CHECK(((-zeros).minCoeff<Eigen::PropagateNaN>(&i).bits() == 0x8000 && i == 70));

  RowMatrix wide = RowMatrix::Ones(9, 40);
  wide(7, 33) = half(-2);
  CHECK((wide.minCoeff(&i, &j) == -2 && i == 7 && j == 33));
  wide(2, 5) = kNaN;
  CHECK((isNaN(wide.minCoeff(&i, &j)) && i == 2 && j == 5));
}

TEST_CASE("Random() fills the half-open bins of [-1, 1) evenly") {
  constexpr Index kBins = 1024, kPerBin = 2000;
  std::srand(1);
  const Vector values = Vector::Random(kBins * kPerBin);
  REQUIRE((values.minCoeff() >= -1 && values.maxCoeff() < 1));
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(kBins);
  for (const half value : values) ++counts(static_cast<Index>((valueOf(value) + 1) * kBins / 2));
  CHECK((counts - kPerBin).abs().maxCoeff() < 4.5 * std::sqrt(kPerBin));
}

TEST_CASE("partial reductions work inside larger expressions") {
  Generator random(4);
  Matrix a = integers(random, 1500, 4);
  const Exact exact = exactly(a), means = exact.rowwise().mean();
  CHECK(countWrong(a.rowwise().mean().reverse(), means.reverse()) == 0);
  CHECK(a.rowwise().mean()(1234) == means(1234));
  a.colwise() -= a.rowwise().mean();
  CHECK(countWrong(a, exact - means.replicate(1, 4)) == 0);
}

TEST_CASE("fuzzy comparisons work at every scale") {
  Generator random(5);
  for (const double scale : {1e-4, 1.0, 3e4}) {
    const Matrix a = uniform(random, 40, 40, -scale, scale), near = a * half(1.002), far = a * half(1.1);
    CHECK(a.isApprox(near));
    CHECK(!a.isApprox(far));
    CHECK(a.array().isApprox(far.array(), half(0.2)));
    CHECK((near - a).isMuchSmallerThan(a));
    CHECK(!(far - a).isMuchSmallerThan(a));
    CHECK((near - a).col(0).isMuchSmallerThan(half(2 * scale)));
    CHECK(!a.isMuchSmallerThan(half(2 * scale)));
    CHECK(!a.col(0).isOrthogonal(far.col(0)));
    CHECK(Vector(Vector::Unit(2, 0) * half(scale)).isOrthogonal(Vector::Unit(2, 1) * half(scale)));
  }
}

TEST_CASE("a matrix prints in aligned columns, and at full precision reads back") {
  Eigen::Matrix<half, 2, 2> a;
  a << half(1), half(-2.5), half(100), half(0.25);
  std::ostringstream aligned;
  aligned << a;
  CHECK(aligned.str() == "   1 -2.5\n 100 0.25");

  Generator random(6);
  Vector x(200);
  random.fillBits(x);
  std::stringstream text;
  text << x.format(Eigen::IOFormat(Eigen::FullPrecision));
  for (const half expected : x) {
    double value = 0;
    text >> value;
    CHECK(nearestBits(value) == expected.bits());
  }
}

}  // namespace
}  // namespace test
