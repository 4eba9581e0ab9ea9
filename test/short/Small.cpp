// SPDX-License-Identifier: MPL-2.0
// Fixed sizes, short vectors, short lines and skinny products.

#include <Half/src/Cpu/PoolWorkers.h>

#include <thread>

#include "core/Support.h"

namespace {

using namespace test;

/// Double holds these sums exactly, and its roots and quotients are too precise to move a result.
struct Totals {
  double sum = 0, squares = 0, largest = -HUGE_VAL;

  template <class Xpr>
  explicit Totals(const Xpr& x) {
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) {
        const double value = valueOf(x(i, j));
        sum += value, squares += value * value, largest = std::fmax(largest, value);
      }
    }
  }
};

template <class Xpr>
bool reducesRightly(const Xpr& x) {
  const Totals exact(x);
  return x.sum().bits() == nearestBits(exact.sum) &&
         x.mean().bits() == nearestBits(exact.sum / static_cast<double>(x.size())) &&
         x.norm().bits() == nearestBits(std::sqrt(exact.squares)) &&
         x.squaredNorm().bits() == nearestBits(exact.squares) &&
         x.template cast<float>().sum() == static_cast<float>(exact.sum);
}

template <class Plain>
void checkShortVectors(Index size) {
  CAPTURE(size);
  Generator random(20);
  Plain a = Plain::Zero(size), b = a;
  Index wrong = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    random.fillBits(a, 1 + trial % 30);
    random.fillBits(b, 1 + trial % 29);
    double dot = 0;
    for (Index i = 0; i < size; ++i) dot += valueOf(a(i)) * valueOf(b(i));
    const Plain difference = a - b;
    wrong += !reducesRightly(a) || a.dot(b).bits() != nearestBits(dot) ||
             (a - b).norm().bits() != nearestBits(std::sqrt(Totals(difference).squares));
  }
  CHECK(wrong == 0);
  a.setConstant(kMinusZero);
  CHECK((a.sum().bits() == 0 && a.dot(b.cwiseAbs()).bits() == 0 && a.norm().bits() == 0));
  a(0) = kInfinity;
  CHECK((a.sum().bits() == 0x7C00 && a.norm().bits() == 0x7C00));
  a(size - 1) = kNaN;
  CHECK((isNaN(a.sum()) && isNaN(a.norm()) && isNaN(a.dot(b))));
}

TEST_CASE("short sums, norms and dot products are rounded once") {
  checkShortVectors<Eigen::Matrix<half, 2, 1>>(2);
  checkShortVectors<Eigen::Matrix<half, 3, 1>>(3);
  checkShortVectors<Eigen::Matrix<half, 1, 4>>(4);
  for (const Index size : {1, 2, 3, 5, 10, 15, 32}) checkShortVectors<Vector>(size);
  CHECK((Vector().sum().bits() == 0 && Vector().norm().bits() == 0 && isNaN(Vector().mean())));

  // 2048 + 1 is a tie, which only the term that float would lose can break.
  const Eigen::Matrix<half, 3, 1> tie(half(2048), half(1), half::fromBits(1));
  CHECK(tie.sum() == 2050);
  const Eigen::Matrix<half, 2, 1> left(half(3), half::fromBits(1)), right(half(683), half(1));
  CHECK(left.dot(right) == 2050);
  for (Index i = 0; i < 3; ++i) {
    Eigen::Matrix<half, 3, 1> infinite = tie;
    infinite(i) = kMinusInfinity;
    CHECK(infinite.sum().bits() == kMinusInfinity.bits());
  }

  Generator random(1);
  const auto m = uniform<Eigen::Matrix<half, 3, 5>>(random, 3, 5);
  CHECK((reducesRightly(m) && reducesRightly(m.row(1)) && reducesRightly(m.block<2, 3>(1, 1))));
  CHECK(m.rowwise().sum()(2).bits() == nearestBits(Totals(m.row(2)).sum));
}

template <int Rows, int Depth, int Columns, int Order = Eigen::ColMajor>
void checkFixedProduct() {
  Generator random(2);
  const auto a = integers<Eigen::Matrix<half, Rows, Depth, Rows == 1 ? Eigen::RowMajor : Order>>(random, Rows, Depth);
  const auto b = integers<Eigen::Matrix<half, Depth, Columns>>(random, Depth, Columns);
  Eigen::Matrix<half, Rows, Columns, Rows == 1 ? Eigen::RowMajor : Order> c = a * b;
  const Exact product = times(exactly(a), exactly(b)), before = exactly(c);
  CHECK(countWrong(c, product) == 0);
  c.noalias() -= half(3) * a * b;
  CHECK(countWrong(c, before - 3 * product) == 0);
}

TEST_CASE("fixed products of up to four a side are the integer products") {
  checkFixedProduct<2, 2, 2>();
  checkFixedProduct<3, 3, 1>();
  checkFixedProduct<1, 4, 3>();
  checkFixedProduct<4, 4, 4>();
  checkFixedProduct<3, 2, 4, Eigen::RowMajor>();
}

template <class Lines, class LineAt>
Index countWrongLines(const Lines& lines, const LineAt& lineAt) {
  const Vector sums = lines.sum(), means = lines.mean(), norms = lines.norm(), largest = lines.maxCoeff();
  Index wrong = 0;
  for (Index i = 0; i < sums.size(); ++i) {
    const Totals exact(lineAt(i));
    wrong += sums(i).bits() != nearestBits(exact.sum) || norms(i).bits() != nearestBits(std::sqrt(exact.squares)) ||
             means(i).bits() != nearestBits(exact.sum / static_cast<double>(lineAt(i).size())) ||
             valueOf(largest(i)) != exact.largest;
  }
  return wrong;
}

TEST_CASE("many short lines are each reduced as if alone") {
  forEachTarget([] {
    Generator random(3);
    for (const Index length : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 20, 21, 24, 25, 31, 32, 33, 50, 100}) {
      for (const Index count : {random.between(1, 15), random.between(16, 100), random.between(1025, 1100)}) {
        CAPTURE(length);
        CAPTURE(count);
        Matrix columns(length, count);
        random.fillBits(columns, 24);
        const Matrix rows = columns.transpose(), negated = -columns;
        const auto lineAt = [&](Index i) { return columns.col(i); };
        CHECK(countWrongLines(columns.colwise(), lineAt) == 0);
        CHECK(countWrongLines(rows.rowwise(), lineAt) == 0);
        const Vector sums = negated.colwise().sum(), down = (-columns).colwise().sum(),
                     across = (-rows).rowwise().sum();
        CHECK((down == sums && across == sums));
      }
    }
  });
}

TEST_CASE("the norm of a short line is right where float would give a tie") {
  forEachTarget([] {
    // These two have the norm 2125, halfway between two halves. The third is too small for a float to notice.
    Matrix rows(40, 3);
    rows.col(0).setConstant(half(1275));
    rows.col(1).setConstant(half(1700));
    for (Index i = 0; i < rows.rows(); ++i) rows(i, 2) = half(i % 3 == 0 ? 0x1p-6 : 0);
    const Vector norms = rows.rowwise().norm();
    for (Index i = 0; i < rows.rows(); ++i) CHECK(norms(i) == (i % 3 == 0 ? 2126 : 2124));
  });
}

TEST_CASE("a long sum is exact when every term pushes the same way") {
  forEachTarget([] {
    // The largest half, the largest below 2, and those that eighths round furthest down and up.
    for (const int bits : {0x7BFF, 0xFBFF, 0x3FFF, 0xBFFF, 0x2BFF, 0x2C00, 0xAC00, 0x2C01, 0x0001}) {
      const Vector x = Vector::Constant(140007, half::fromBits(static_cast<std::uint16_t>(bits)));
      CHECK(x.cast<float>().sum() == static_cast<float>(140007 * valueOf(x(0))));
    }
  });
}

TEST_CASE("a product is the integer product however its last tile is cut") {
  forEachTarget([] {
    Generator random(6);
    // Deep enough not to be multiplied directly, and with columns enough not to be skinny.
    for (Index rows = 1; rows <= 2 * 64 + 17; ++rows) {
      const Index columns = 66 + rows % 7, depth = rows % 5 == 0 ? 260 : 65;
      CAPTURE(rows);
      const Matrix a = integers(random, rows, depth, 3), b = integers(random, depth, columns, 3);
      const Exact exact = times(exactly(a), exactly(b));
      Matrix framed = Matrix::Constant(rows + 1, columns + 1, half(7));
      auto c = framed.topLeftCorner(rows, columns);
      c.noalias() = a * b;
      CHECK(countWrong(c, exact) == 0);
      c.noalias() += a * b;
      CHECK(countWrong(c, 2 * exact) == 0);
      CHECK(((framed.row(rows).array() == half(7)).all() && (framed.col(columns).array() == half(7)).all()));
    }
  });
}

TEST_CASE("a large matrix times a few columns is the integer product, in every order") {
  forEachTarget([] {
    Generator random(4);
    for (const Index columns : {2, 3, 5, 7, 13, 64}) {
      const Index rows = random.between(128, 200), depth = random.between(550, 600);
      CAPTURE(columns);
      const Matrix a = integers(random, rows, depth, 3), b = integers(random, depth, columns, 3);
      const RowMatrix byRows = a, bByRows = b;
      const Exact exact = times(exactly(a), exactly(b));
      CHECK(countWrong(Matrix(a * b), exact) == 0);
      CHECK(countWrong(Matrix(byRows * b), exact) == 0);
      CHECK(countWrong(RowMatrix(byRows * bByRows), exact) == 0);
      CHECK(countWrong(Matrix(b.transpose() * a.transpose()), exact.transpose()) == 0);
    }
    // Past a block of rows, and past a piece of the depth.
    const Matrix tall = integers(random, 4099, 67, 3), b = integers(random, 67, 2, 3), x = integers(random, 4099, 3, 3);
    CHECK(countWrong(Matrix(tall * b), times(exactly(tall), exactly(b))) == 0);
    CHECK(countWrong(Matrix(tall.transpose() * x), times(exactly(tall).transpose(), exactly(x))) == 0);
  });
}

TEST_CASE("an infinity stays in its own row of a skinny product, and threads change no bit") {
  namespace cpu = Half::internal::cpu;
  struct Threads {
    std::vector<std::thread> started;
    void Schedule(std::function<void()> work) { started.emplace_back(std::move(work)); }
  } threads;
  Generator random(5);
  for (const bool byRows : {false, true}) {
    const Index side = 1001, columns = 5;
    Matrix a = uniform(random, side, side), alone(side, columns), shared(side, columns);
    const Matrix b = uniform(random, side, columns, 0.5, 1);
    a(side - 10, side - 10) = kInfinity;
    for (Matrix* c : {&alone, &shared}) {
      cpu::multiply<half, half, half>({a.data(), side, side, byRows ? side : 1, byRows ? 1 : side},
                                      {b.data(), side, columns, 1, side}, {c->data(), side, columns, 1, side},
                                      cpu::poolWorkers(&threads, c == &alone ? 1 : 3), {});
    }
    CHECK(alone == shared);
    CHECK((alone.array() == kInfinity).count() == columns);
  }
  for (std::thread& thread : threads.started) thread.join();
}

}  // namespace
