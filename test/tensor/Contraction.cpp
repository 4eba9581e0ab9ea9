// SPDX-License-Identifier: MPL-2.0
// Contractions and convolutions on the CPU.

#include <future>
#include <stdexcept>

#include "Support.h"

namespace test {
namespace {

using Eigen::Tensor;
using Pair = Eigen::IndexPair<Index>;
const Eigen::array<Pair, 1> kProduct{Pair(1, 0)};

template <class A, class B>
Tensor<double, 2, A::Layout> exactProduct(const A& a, const B& b) {
  Tensor<double, 2, A::Layout> c(a.dimension(0), b.dimension(1));
  c.setZero();
  for (Index k = 0; k < a.dimension(1); ++k) {
    for (Index j = 0; j < b.dimension(1); ++j) {
      const double factor = b(k, j);
      for (Index i = 0; i < a.dimension(0); ++i) c(i, j) += static_cast<double>(a(i, k)) * factor;
    }
  }
  return c;
}

TEST_CASE_TEMPLATE("a contraction over two axes equals the integer one", Layout, ColMajor, RowMajor) {
  Generator random(1);
  for (int trial = 0; trial < 60; ++trial) {
    // The first two axes in each list are contracted.
    int inA[] = {0, 1, 2, 3}, inB[] = {0, 1, 2};
    for (int i = 3; i > 0; --i) std::swap(inA[i], inA[random.between(0, i)]);
    for (int i = 2; i > 0; --i) std::swap(inB[i], inB[random.between(0, i)]);
    if (inA[2] > inA[3]) std::swap(inA[2], inA[3]);
    Eigen::array<Index, 4> sizeA;
    Eigen::array<Index, 3> sizeB;
    for (Index& size : sizeA) size = random.size(24);
    for (int i = 0; i < 3; ++i) sizeB[inB[i]] = i < 2 ? sizeA[inA[i]] : random.size(24);
    Tensor<half, 4, Layout::value> a(sizeA);
    Tensor<half, 3, Layout::value> b(sizeB);
    random.fillIntegers(a);
    random.fillIntegers(b);

    Tensor<double, 3, Layout::value> exact(sizeA[inA[2]], sizeA[inA[3]], sizeB[inB[2]]);
    exact.setZero();
    for (Index i = 0; i < a.size(); ++i) {
      const auto at = indicesAt(a, i);
      Eigen::array<Index, 3> atB;
      atB[inB[0]] = at[inA[0]];
      atB[inB[1]] = at[inA[1]];
      for (Index& j = atB[inB[2]] = 0; j < sizeB[inB[2]]; ++j) {
        exact(at[inA[2]], at[inA[3]], j) += valueOf(a.data()[i]) * valueOf(b(atB));
      }
    }

    const Eigen::array<Pair, 2> pairs{Pair(inA[0], inB[0]), Pair(inA[1], inB[1])};
    CAPTURE(trial);
    forEachTarget([&] {
      const Tensor<half, 3, Layout::value> c = a.contract(b, pairs);
      CHECK(c.dimensions() == exact.dimensions());
      CHECK(countWrong(c, exact) == 0);
    });
  }
}

TEST_CASE("a contraction has the same bits on any threads and instruction set, and meets the product bound") {
  Generator random(2);
  for (const auto& [m, n, k] : {std::array<Index, 3>{127, 129, 131}, {1200, 20, 300}, {15, 700, 600}, {70, 70, 1000}}) {
    Tensor<half, 2> a(m, k), b(k, n), c(m, n);
    random.fill(a);
    random.fill(b);
    const Tensor<half, 2> first = a.contract(b, kProduct);
    const Tensor<double, 2> exact = exactProduct(a, b);
    const Tensor<double, 0> error = (first.cast<double>() - exact).square().sum(), size = exact.square().sum();
    CHECK(std::sqrt(error() / size()) < 2.5e-4);
    forEachTarget([&] {
      for (const int count : {1, 2, 7}) {
        c.setZero();
        c.device(threads(count)) = a.contract(b, kProduct);
        CHECK(sameBits(c, first));
      }
    });
  }
}

TEST_CASE("long and thin contractions are exact on integers with any threads") {
  Generator random(3);
  for (const auto& [m, n, k] : {std::array<Index, 3>{5, 3, 100001}, {1, 1, 300000}, {9001, 1, 270}, {1, 70, 9001}}) {
    Tensor<half, 2> a(m, k), b(k, n), c(m, n);
    random.fillIntegers(a);
    random.fillIntegers(b);
    const Tensor<double, 2> exact = exactProduct(a, b);
    forEachTarget([&] {
      for (const int count : {1, 7}) {
        c.setZero();
        c.device(threads(count)) = a.contract(b, kProduct);
        CHECK(countWrong(c, exact) == 0);
      }
    });
  }
}

TEST_CASE("a contraction takes widened operands and expressions, and is one itself") {
  Generator random(4);
  Tensor<half, 2> a(20, 300), b(300, 17), bias(20, 1);
  random.fillIntegers(a, 200);
  random.fillIntegers(b, 200);
  random.fillIntegers(bias);
  const Tensor<double, 2> exact = exactProduct(a, b);
  const Tensor<float, 2> wide = (-a).cast<float>().contract(b.cast<float>(), kProduct);
  const Tensor<half, 2> scaled = (a.cast<float>().contract(b.cast<float>(), kProduct) * 0x1p-10F).cast<half>() +
                                 bias.broadcast(Eigen::array<Index, 2>{1, 17});
  for (Index i = 0; i < exact.size(); ++i) {
    CHECK(wide(i) == -exact(i));
    const half rounded = half::fromBits(nearestBits(exact(i) / 1024));
    CHECK(roundsFrom(scaled(i), valueOf(rounded) + valueOf(bias(i % 20, 0)), 0));
  }
}

TEST_CASE("a contraction of depth 0 is zeros, and one over no axes is an outer product") {
  Tensor<half, 2> a(3, 0), b(0, 4), c(3, 4);
  c.setConstant(half(7));
  c = a.contract(b, kProduct);
  for (Index i = 0; i < c.size(); ++i) CHECK(c(i).bits() == 0);

  Tensor<half, 1> x(3), y(4);
  x.setValues({half(1), half(2), half(3)});
  y.setValues({half(1), half(10), half(100), half(-1)});
  c = x.contract(y, Eigen::array<Pair, 0>{});
  CHECK(c(2, 2) == 300);
  CHECK(c(1, 3) == -2);
}

TEST_CASE("a destination may overlap an operand") {
  Generator random(5);
  Tensor<half, 2> a(300, 300), b(300, 300);
  random.fillIntegers(a);
  random.fillIntegers(b);
  const Tensor<double, 2> exact = exactProduct(a, b);
  b = a.contract(b, kProduct);
  CHECK(countWrong(b, exact) == 0);
}

/// Adds each coefficient's column index.
struct AddColumn {
  template <class Mapper>
  void operator()(const Mapper& out, const Eigen::TensorContractionParams& parameters, Index row, Index column,
                  Index rows, Index columns) const {
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) out(i, j) += parameters.swapped_arguments ? row + i : column + j;
    }
  }
};

TEST_CASE_TEMPLATE("an output kernel sees every coefficient once", Layout, ColMajor, RowMajor) {
  Generator random(6);
  Tensor<half, 2, Layout::value> a(300, 5), b(5, 400), c(300, 400);
  random.fillIntegers(a);
  random.fillIntegers(b);
  auto exact = exactProduct(a, b);
  for (Index i = 0; i < exact.size(); ++i) exact.data()[i] += indicesAt(exact, i)[1];
  c.device(threads(2)) = a.contract(b, kProduct, AddColumn());
  CHECK(countWrong(c, exact) == 0);
}

TEST_CASE("a contraction may be asynchronous, even on a pool with one thread") {
  Generator random(7);
  Tensor<half, 2> a(200, 200), c(200, 200);
  random.fillIntegers(a);
  std::promise<void> done;
  Eigen::ThreadPool pool(1);
  const Eigen::ThreadPoolDevice device(&pool, 4);
  c.device(device, [&] { done.set_value(); }) = a.contract(a, kProduct);
  done.get_future().wait();
  CHECK(countWrong(c, exactProduct(a, a)) == 0);
}

TEST_CASE("mismatched shapes throw before anything is written") {
  Tensor<half, 2> a(2, 3), b(4, 5), c(2, 2);
  a.setZero();
  b.setZero();
  c.setConstant(half(7));
  const Eigen::DefaultDevice device;
  using std::invalid_argument;
  CHECK_THROWS_WITH_AS(c = a.contract(b, kProduct),
                       "contract: axis 1 of the first operand is 3 and axis 0 of the second is 4", invalid_argument);
  CHECK_THROWS_WITH_AS(c = a.contract(b, Eigen::array<Pair, 1>{Pair(2, 0)}),
                       "contract: axis 2 is not one of a tensor of rank 2", invalid_argument);
  CHECK_THROWS_WITH_AS(c.device(device) = b.contract(b, Eigen::array<Pair, 1>{Pair(0, 0)}),
                       "assignment: cannot assign a tensor of shape [5, 5] to one of [2, 2]", invalid_argument);
  CHECK_THROWS_WITH_AS(c = -(a + b), "coefficient-wise operands differ: [2, 3] and [4, 5]", invalid_argument);
  CHECK_THROWS_WITH_AS(c.device(threads(2)) = a.reshape(Eigen::array<Index, 2>{2, 2}),
                       "reshape: cannot turn [2, 3] into [2, 2]", invalid_argument);
  CHECK_THROWS_AS(c = a.convolve(b, Eigen::array<Index, 2>{0, 1}), invalid_argument);
  REQUIRE(c.size() == 4);
  for (Index i = 0; i < c.size(); ++i) CHECK(c(i) == 7);
}

TEST_CASE_TEMPLATE("a convolution equals the integer one", Layout, ColMajor, RowMajor) {
  Generator random(8);
  for (int trial = 0; trial < 30; ++trial) {
    Tensor<half, 3, Layout::value> input(random.size(40), random.size(40), random.size(40));
    const Eigen::array<Index, 2> axes{trial % 3, (trial + 1 + trial / 3 % 2) % 3};
    Tensor<half, 2, Layout::value> kernel(random.size(input.dimension(axes[0])), random.size(input.dimension(axes[1])));
    random.fillIntegers(input, 30);
    random.fillIntegers(kernel, 30);
    auto sizes = input.dimensions();
    for (int i = 0; i < 2; ++i) sizes[axes[i]] -= kernel.dimension(i) - 1;
    Tensor<double, 3, Layout::value> exact(sizes);
    exact.setZero();
    for (Index i = 0; i < exact.size(); ++i) {
      for (Index tap = 0; tap < kernel.size(); ++tap) {
        const auto at = indicesAt(exact, i);
        Eigen::array<Index, 3> from{at[0], at[1], at[2]};
        for (int j = 0; j < 2; ++j) from[axes[j]] += indicesAt(kernel, tap)[j];
        exact.data()[i] += valueOf(input(from)) * valueOf(kernel.data()[tap]);
      }
    }
    forEachTarget([&] {
      Tensor<half, 3, Layout::value> output(sizes);
      output.device(threads(1 + trial % 2)) = input.convolve(kernel, axes);
      CHECK(countWrong(output, exact) == 0);
    });
  }
}

}  // namespace
}  // namespace test
