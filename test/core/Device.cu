// SPDX-License-Identifier: MPL-2.0
// Matrices of fixed size inside a user's kernel, and the CPU kernels in a file that a GPU compiler builds.

#include <Half/Tensor>
#include <algorithm>
#include <vector>

#include "Support.h"
#include "scalar/DeviceArray.h"

namespace test {
namespace {

using Square = Eigen::Matrix<half, 4, 4>;
using Wide = Eigen::Matrix<half, 4, 48>;

struct Problem {
  Square a, b, product, update, gram, triangular;
  Wide wide;
  Eigen::Matrix<half, 4, 1> means, unit;
  Eigen::Matrix4f widened;
  half sum, mean, dot, norm, largest, columnProduct;
};

__global__ void solve(Problem* problem) {
  Problem& p = *problem;
  p.product = p.a * p.b;
  p.update = p.a;
  p.update.noalias() -= half(0.5F) * p.a * p.b.transpose();
  p.gram.noalias() = p.wide * p.wide.transpose();
  p.triangular = p.a.triangularView<Eigen::Lower>() * p.b;
  p.widened = p.a.cast<float>() * p.b.cast<float>();
  p.means = p.wide.rowwise().mean();
  p.unit = p.wide.col(0).normalized();
  p.sum = p.wide.sum();
  p.mean = p.wide.array().mean();
  p.dot = p.wide.row(0).dot(p.wide.row(1));
  p.norm = p.wide.norm();
  p.largest = p.wide.maxCoeff();
  p.columnProduct = p.wide.col(1).prod();
}

TEST_CASE("fixed-size matrices accumulate wide in device code") {
  Problem p{};
  Generator random(1);
  random.fillIntegers(p.a, 90);
  random.fillIntegers(p.b, 90);
  random.fillIntegers(p.wide, 30);
  const DeviceArray<Problem> onDevice(std::vector<Problem>{p});
  solve<<<1, 1>>>(onDevice.data());
  p = onDevice.download()[0];

  const Exact a = exactly(p.a), b = exactly(p.b), wide = exactly(p.wide);
  CHECK(countWrong(p.product, times(a, b)) == 0);
  CHECK(countWrong(p.update, a - times(a, b.transpose()) / 2) == 0);
  CHECK(countWrong(p.gram, times(wide, wide.transpose())) == 0);
  CHECK(countWrong(p.triangular, times(a.triangularView<Eigen::Lower>(), b)) == 0);
  CHECK(exactly(p.widened) == times(a, b));
  CHECK(countWrong(p.means, wide.rowwise().mean()) == 0);
  CHECK(countWrong(p.unit, wide.col(0).normalized(), 1e-6) == 0);
  CHECK(roundsFrom(p.sum, wide.sum(), 0));
  CHECK(roundsFrom(p.mean, wide.mean(), 0));
  CHECK(roundsFrom(p.dot, wide.row(0).dot(wide.row(1)), 0));
  CHECK(roundsFrom(p.norm, wide.norm()));
  CHECK(p.largest == wide.maxCoeff());
  CHECK(roundsFrom(p.columnProduct, wide.col(1).prod(), 0));
}

TEST_CASE("host code in a GPU compiler's file has the CPU kernels") {
  Generator random(2);
  const Matrix a = integers(random, 70, 300), b = integers(random, 300, 50);
  const Exact exact = times(exactly(a), exactly(b));
  const Eigen::TensorMap<const Eigen::Tensor<half, 2>> left(a.data(), 70, 300), right(b.data(), 300, 50);
  forEachTarget([&] {
    CHECK(countWrong(a * b, exact) == 0);
    CHECK(countWrong(a * b.col(0), exact.col(0)) == 0);
    CHECK(countWrong(a.rowwise().sum(), exactly(a).rowwise().sum()) == 0);
    const Eigen::Tensor<half, 2> c =
        left.contract(right, Eigen::array<Eigen::IndexPair<int>, 1>{Eigen::IndexPair<int>(1, 0)});
    CHECK(countWrong(Eigen::Map<const Matrix>(c.data(), 70, 50), exact) == 0);
    CHECK(roundsFrom(Eigen::Tensor<half, 0>(left.sum())(), exactly(a).sum(), 0));
    CHECK(Eigen::Tensor<Index, 0>(left.argmax())() == std::max_element(a.data(), a.data() + a.size()) - a.data());
    const Eigen::Tensor<half, 2> uniform = Half::softmax(right.constant(half(3)), 1);
    CHECK(roundsFrom(uniform(7, 7), 1.0 / 50));
  });
}

}  // namespace
}  // namespace test
