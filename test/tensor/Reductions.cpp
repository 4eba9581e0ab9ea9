// SPDX-License-Identifier: MPL-2.0
// Tensor reductions, scans, random generators and printing on the CPU.

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "Support.h"

namespace test {
namespace {

using Eigen::Tensor;

/// Mostly small, sometimes with one axis long enough for several tiles.
Eigen::array<Index, 4> randomShape(Generator& random, int trial) {
  Eigen::array<Index, 4> shape;
  for (Index& size : shape) size = random.size(trial % 3 == 0 ? 5 : 22);
  if (trial % 3 == 0) shape[random.between(0, 3)] = random.between(1000, 2500);
  return shape;
}

TEST_CASE_TEMPLATE("reductions over any two axes match double, with any threads", Layout, ColMajor, RowMajor) {
  Generator random(1);
  for (int trial = 0; trial < 36; ++trial) {
    Tensor<half, 4, Layout::value> x(randomShape(random, trial));
    random.fillBits(x, trial % 2 == 0 ? 31 : 17);
    Eigen::array<int, 2> axes{static_cast<int>(random.between(0, 3)), 0}, kept{};
    axes[1] = static_cast<int>(axes[0] + random.between(1, 3)) % 4;
    for (int axis = 0, next = 0; axis < 4; ++axis) {
      if (axis != axes[0] && axis != axes[1]) kept[next++] = axis;
    }

    Tensor<double, 2, Layout::value> sums(x.dimension(kept[0]), x.dimension(kept[1])), means = sums, maxima = sums;
    sums.setZero();
    maxima.setConstant(-1e9);
    for (Index i = 0; i < x.size(); ++i) {
      const auto at = indicesAt(x, i);
      const double value = valueOf(x.data()[i]);
      sums(at[kept[0]], at[kept[1]]) += value;
      maxima(at[kept[0]], at[kept[1]]) = std::fmax(maxima(at[kept[0]], at[kept[1]]), value);
    }
    const double terms = static_cast<double>(x.dimension(axes[0]) * x.dimension(axes[1]));
    for (Index i = 0; i < sums.size(); ++i) means.data()[i] = -sums.data()[i] / terms;

    CAPTURE(trial);
    forEachTarget([&] {
      for (const int count : {1, 2, 7}) {
        Tensor<half, 2, Layout::value> result(sums.dimensions());
        result.device(threads(count)) = x.sum(axes);
        CHECK(countWrong(result, sums) == 0);
        result.device(threads(count)) = (-x).mean(axes);
        CHECK(countWrong(result, means) == 0);
        result.device(threads(count)) = x.maximum(axes);
        CHECK(countWrong(result, maxima) == 0);
      }
    });
  }
}

TEST_CASE("long sums have the same bits for 1, 2 and 7 threads") {
  Generator random(2);
  for (const Index width : {1, 3, 40, 100}) {
    Tensor<half, 2> x(width, 900001 / width);
    random.fillBits(x, 20);
    Tensor<double, 1> rows(width);
    rows.setZero();
    double total = 0;
    for (Index i = 0; i < x.size(); ++i) rows(i % width) += x(i), total += x(i);
    forEachTarget([&] {
      for (const int count : {1, 2, 7}) {
        Tensor<half, 1> byRow(width);
        Tensor<half, 0> sum;
        Tensor<float, 0> wideMean;
        byRow.device(threads(count)) = x.sum(Eigen::array<int, 1>{1});
        sum.device(threads(count)) = x.sum();
        wideMean.device(threads(count)) = x.cast<float>().mean();
        CHECK(countWrong(byRow, rows) == 0);
        CHECK(sum().bits() == nearestBits(total));
        CHECK(wideMean() == static_cast<float>(total / x.size()));
      }
    });
  }
}

TEST_CASE("tensor sums, means, traces and scans neither stall nor overflow") {
  Tensor<half, 1> x(65536);
  x.setConstant(half(0.5));
  CHECK(Tensor<half, 0>(x.mean())().bits() == 0x3800);
  x.resize(3000);
  x.setConstant(half(1));
  CHECK(Tensor<half, 0>(x.sum())().bits() == 0x69DC);
  const auto square = x.reshape(Eigen::array<Index, 2>{3000, 1}).broadcast(Eigen::array<Index, 2>{1, 3000});
  CHECK(Tensor<half, 0>(square.trace())().bits() == 0x69DC);
  x.resize(4096);
  x.setConstant(half(1));
  x = x.cumsum(0);
  CHECK(x(4095).bits() == 0x6C00);

  x.resize(0);
  CHECK(Tensor<half, 0>(x.sum())().bits() == 0);
  CHECK(isNaN(Tensor<half, 0>(x.mean())()));
  CHECK(Tensor<half, 0>(x.minimum())() == kInfinity);
}

TEST_CASE_TEMPLATE("a partial trace takes the diagonal", Layout, ColMajor, RowMajor) {
  Generator random(3);
  Tensor<half, 3, Layout::value> x(9, 9, 20);
  random.fillIntegers(x, 900);
  Tensor<double, 1> exact(20);
  exact.setZero();
  for (Index i = 0; i < 9 * Index{20}; ++i) exact(i / 9) += x(i % 9, i % 9, i / 9);
  CHECK(countWrong(Tensor<half, 1, Layout::value>(x.trace(Eigen::array<int, 2>{0, 1})), exact) == 0);
}

TEST_CASE("products and running products leave double's range on the way without harm") {
  Tensor<half, 2> x(2, 4001);
  for (Index i = 0; i < x.size(); ++i) x(i) = half(i < 4000 ? 1024 : i < 8000 ? -0x1p-10 : 1.5);
  CHECK(Tensor<half, 0>(x.prod())() == 2.25);
  CHECK(Tensor<half, 1>(x.prod(Eigen::array<int, 1>{1}))(1) == 1.5);
  const Tensor<half, 2> running = x.cumprod(1), before = x.cumprod(1, true);
  CHECK(running(1, 2000) == kMinusInfinity);
  CHECK(running(1, 4000) == 1.5);
  CHECK(before(1, 0) == 1);
  CHECK(before(1, 3999) == -1024);
}

TEST_CASE_TEMPLATE("scans and positions of extrema along any axis match a plain loop", Layout, ColMajor, RowMajor) {
  Generator random(4);
  for (int trial = 0; trial < 24; ++trial) {
    Tensor<half, 4, Layout::value> x(randomShape(random, trial));
    random.fillIntegers(x, trial % 2 == 0 ? 1 : 2000);
    const Index axis = random.between(0, 3), length = x.dimension(axis);
    const bool exclusive = trial % 4 < 2;
    Index stride = 1;
    for (Index other = 0; other < 4; ++other) {
      if (Layout::value == int{Eigen::ColMajor} ? other < axis : other > axis) stride *= x.dimension(other);
    }

    Tensor<double, 1> running(x.size());
    Tensor<Index, 1> lowest(x.size() / length);
    for (Index line = 0; line < lowest.size(); ++line) {
      const Index start = line / stride * stride * length + line % stride;
      const half* values = x.data() + start;
      double sum = 0;
      lowest(line) = 0;
      for (Index i = 0; i < length; ++i) {
        running(start + i * stride) = exclusive ? sum : sum + values[i * stride];
        sum += values[i * stride];
        if (valueOf(values[i * stride]) < valueOf(values[lowest(line) * stride])) lowest(line) = i;
      }
    }

    CAPTURE(trial);
    forEachTarget([&] {
      Tensor<half, 4, Layout::value> sums(x.dimensions());
      sums.device(threads(7)) = x.cumsum(axis, exclusive);
      CHECK(countWrong(sums, running) == 0);
      // Negating turns some zeros into -0.
      const Tensor<Index, 3, Layout::value> minima = x.argmin(axis), maxima = (-x).argmax(axis);
      CHECK(std::equal(lowest.data(), lowest.data() + lowest.size(), minima.data()));
      CHECK(sameBits(maxima, minima));
    });
  }
}

TEST_CASE("argmax takes the first of equals, joins the zeros and ignores NaN") {
  for (const Index width : {1, 3, 70}) {
    Tensor<half, 2> x(width, 70000);
    forEachTarget([&] {
      Tensor<Index, 1> where(width);
      Tensor<Index, 0> overall;
      const auto expect = [&](Index position) {
        for (const int count : {1, 7}) {
          where.device(threads(count)) = x.argmax(1);
          overall.device(threads(count)) = x.argmax();
          CHECK(where(0) == position);
          CHECK(overall() == position * width);
        }
      };
      std::fill_n(x.data(), x.size(), kNaN);
      expect(0);
      x(0, 69999) = kMinusInfinity;
      expect(69999);
      x(0, 40001) = kMinusZero;
      x(0, 40002) = x(0, 60000) = half(0);
      expect(40001);
    });
  }
}

TEST_CASE("tensor extrema honour the NaN options") {
  Tensor<half, 1> x(100);
  x.setConstant(half(2));
  x(50) = kNaN;
  CHECK(Tensor<half, 0>(x.maximum<Eigen::PropagateNumbers>())() == 2);
  CHECK(Tensor<half, 0>(x.minimum<Eigen::PropagateNaN>())().bits() == 0x7E00);
  CHECK(Tensor<half, 0>(x.maximum())().bits() == 0x7E00);
}

TEST_CASE("a bad axis throws") {
  Tensor<half, 2> x(2, 3);
  x.setZero();
  CHECK_THROWS_AS((Tensor<half, 1>(x.sum(Eigen::array<int, 1>{2}))), std::invalid_argument);
  CHECK_THROWS_AS((Tensor<half, 0>(x.sum(Eigen::array<int, 2>{1, 1}))), std::invalid_argument);
  CHECK_THROWS_AS((Tensor<half, 2>(x.cumsum(-1))), std::invalid_argument);
  CHECK_THROWS_AS((Tensor<half, 0>(x.trace())), std::invalid_argument);
}

TEST_CASE("uniform tensors never hold 1, and normal ones have their moments") {
  Tensor<half, 1> x(10'000'000);
  x = x.random(Eigen::internal::UniformRandomGenerator<half>(1));
  Index outside = 0, belowQuarter = 0;
  for (Index i = 0; i < x.size(); ++i)
    outside += x.data()[i].bits() >= 0x3C00, belowQuarter += x.data()[i].bits() < 0x3400;
  CHECK(outside == 0);
  CHECK(std::abs(belowQuarter - 2'500'000) < 10'000);

  x.resize(200'000);
  x = x.random(Eigen::internal::NormalRandomGenerator<half>(2));
  double sum = 0, squares = 0;
  for (Index i = 0; i < x.size(); ++i) sum += x(i), squares += valueOf(x(i)) * valueOf(x(i));
  CHECK(std::fabs(sum / x.size()) < 0.01);
  CHECK(std::fabs(squares / x.size() - 1) < 0.015);
}

TEST_CASE("a seeded random tensor is the same with any threads, and an unseeded one is fresh") {
  Tensor<half, 1> first(100001), second(100001);
  first = first.random(Eigen::internal::NormalRandomGenerator<half>(3));
  second.device(threads(7)) = second.random(Eigen::internal::NormalRandomGenerator<half>(3));
  CHECK(sameBits(first, second));
  first.setRandom();
  second.setRandom();
  CHECK(!sameBits(first, second));
}

TEST_CASE("a tensor prints as a float one does") {
  Tensor<half, 2> x(2, 2);
  x.setValues({{half(1), half(-2.5)}, {half(100), half(0.25)}});
  std::ostringstream ours, theirs;
  ours << x << x.sum();
  theirs << x.cast<float>() << 98.75;
  CHECK(ours.str() == theirs.str());
}

TEST_CASE("a scan or a reduction may read its own destination through a view") {
  constexpr Index kLength = 5000;
  Eigen::Tensor<half, 1> y(kLength);
  for (Index i = 0; i < kLength; ++i) y(i) = half(i < 10 ? 1 : 0);
  const Eigen::array<bool, 1> axis = {true};
  y = y.reverse(axis).cumsum(0);
  Index wrong = 0;
  for (Index i = 0; i < kLength; ++i) wrong += y(i) != std::max<Index>(0, i - (kLength - 11));
  CHECK(wrong == 0);

  const Eigen::array<Index, 2> column = {kLength, 1}, twice = {1, 2};
  y = y.reverse(axis).reshape(column).broadcast(twice).sum(Eigen::array<Index, 1>{1});
  for (Index i = 0; i < kLength; ++i) wrong += y(i) != 2 * std::max<Index>(0, 10 - i);
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace test
