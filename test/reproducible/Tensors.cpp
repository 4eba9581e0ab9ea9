// SPDX-License-Identifier: MPL-2.0
// Guards on tensors on the CPU.

#include "tensor/Support.h"

#include <future>

#include "Batches.h"
#include "Recorded.h"
#include "support/Statistics.h"

namespace test::reproducible {
namespace {

constexpr Half::Across kGuards[] = {Half::Across::Batches, Half::Across::Devices};

TEST_CASE("every target gives the results that were recorded on Hopper") {
  forEachTarget([] { checkRecorded(onThreads(3)); });
}

TEST_CASE("a part of the work has the bits that it has in the whole") {
  for (const Half::Across across : kGuards) {
    INFO("guard ", static_cast<int>(across));
    const Half::Reproducible guard(across);
    checkProductParts(16, 130, 900, onThreads(3));
    checkProductParts(4, 9, 70000, onThreads(2));
    checkConvolutionParts(8, 12, onThreads(3));
    checkAttentionParts(6, 30, 2300, onThreads(3));
    checkLineParts(6, 9000, onThreads(3));
  }
}

TEST_CASE("products and attention keep their bounds across devices") {
  const Half::Reproducible guard(Half::Across::Devices);
  attention::checkSeededCases(18, 60, 1500, onThreads(2));
  attention::checkKnownFaults(131072, onThreads(2));
  Generator random(1);
  for (const double low : {-1, 0}) {
    constexpr Index kSide = 64, kDepth = 16384;
    Heads a(1, kSide, 1, kDepth), b(a.dimensions());
    random.fill(a, low), random.fill(b, low);
    const Cube<half> c = product<half>({a, 'i'}, {b, 'j'}, onThreads(2));
    using Matrix = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>;
    const auto wide = [](const half* data, Index rows) { return Matrix::Map(data, rows, kSide).cast<double>().eval(); };
    const Eigen::MatrixXd exact = wide(b.data(), kDepth).transpose() * wide(a.data(), kDepth);
    CHECK((wide(c.data(), kSide) - exact).norm() < (low < 0 ? 2.5e-4 : 5e-4) * exact.norm());
  }
}

/// The true results of an operation of `forEachLineOperation`, on one line.
std::vector<double> exactly(const std::string& name, std::vector<double> line) {
  if (name == "standardDeviation") return {std::sqrt(statistics::varianceOf(line, 0))};
  if (name == "logSumExp") return {statistics::logSumExpOf(line)};
  const auto count = static_cast<double>(line.size());
  long double mean = 0, squares = 0, sum = 0, product = 1;
  for (double& x : line) x *= name.find("floats") != std::string::npos ? 0x1.003p0 : 1, mean += x, squares += x * x;
  const double logarithm = statistics::logSumExpOf(line), variance = statistics::varianceOf(line, 0);
  for (double& x : line) {
    if (name == "softmax") x = std::exp(x - logarithm);
    if (name == "logSoftmax of floats") x -= logarithm;
    if (name == "layerNorm") x = static_cast<double>(x - mean / count) / std::sqrt(variance + 1e-5);
    if (name == "rmsNorm of floats") x /= std::sqrt(static_cast<double>(squares) / count + 1e-5);
    if (name == "cumsum") x = static_cast<double>(sum += x);
    if (name == "cumprod") x = static_cast<double>(product *= x);
  }
  return line;
}

TEST_CASE("line operations keep their bounds under a guard") {
  const Half::Reproducible guard(Half::Across::Batches);
  forEachLineOperation(onThreads(2), [](const std::string& name, const auto& compute) {
    Generator random(2);
    for (int turn = 0; turn < 24; ++turn) {
      Cube<half> x(1, random.size(name == "cumprod" ? 60 : 5000), 1);
      (name == "cumprod" || turn % 4 == 0 ? Spread{14, 15} : turn % 4 == 1 ? kOrdinary : kWholeRange).fill(random, x);
      if (turn % 4 == 3 && name != "cumprod") random.fill(x, 60000 - 16.5, 60000 + 15);
      const auto actual = compute(x);
      const std::vector<double> expected = exactly(name, {x.data(), x.data() + x.size()});
      const double absolute = name.substr(0, 3) == "log" ? statistics::kNearZero : 0;
      int wrong = 0;
      for (Index i = 0; i < actual.size(); ++i) wrong += !statistics::isClose(actual.data()[i], expected[i], absolute);
      CHECK_MESSAGE(wrong == 0, name, ", turn ", turn);
    }
  });
}

TEST_CASE("a softmax under a guard treats masks, infinities and NaNs as without") {
  const Half::Reproducible guard(Half::Across::Batches);
  Cube<half> x(4, 2, 1);
  x.setValues({{{kMinusInfinity}, {half(-65504)}},
               {{kMinusInfinity}, {kMinusInfinity}},
               {{kInfinity}, {half(1)}},
               {{half(1)}, {kNaN}}});
  const Cube<half> y = Half::softmax(x, 1);
  CHECK(y(0, 0, 0).bits() == 0);
  CHECK(y(0, 1, 0) == 1);
  CHECK(std::all_of(y.data() + 2, y.data() + y.size(), isNaN));
}

TEST_CASE("floats of any size are normalised under a guard") {
  const Half::Reproducible guard(Half::Across::Batches);
  for (const float size : {0x1p-140F, 1e-20F, 1e30F, 3e38F}) {
    Cube<float> x(1, 2, 1);
    x.setValues({{{size}, {-size}}});
    CHECK(Cube<float>(Half::layerNorm(x, 1, 0))(0, 1, 0) == -1);
    CHECK(Cube<float>(Half::rmsNorm(x, 1, 0))(0, 0, 0) == 1);
    CHECK(Cube<float>(Half::softmax(x, 1))(0, 0, 0) == (size > 1 ? 1 : 0.5));
  }
}

TEST_CASE("a guard holds for an asynchronous assignment that outlives it") {
  Generator random(3);
  Eigen::Tensor<half, 2> a(9, 500);
  kOrdinary.fill(random, a);
  const auto gram = a.cast<float>().contract(a.cast<float>(), Eigen::array<Eigen::IndexPair<int>, 1>{{{1, 1}}});
  const Eigen::Tensor<float, 2> unguarded = gram;
  Eigen::Tensor<float, 2> expected, actual(9, 9);
  const Eigen::ThreadPoolDevice device = threads(2);
  std::promise<void> done;
  {
    const Half::Reproducible guard(Half::Across::Devices);
    expected = gram;
    actual.device(device, [&] { done.set_value(); }) = gram;
  }
  done.get_future().wait();
  CHECK(sameBits(actual, expected));
  CHECK_FALSE(sameBits(unguarded, expected));
}

}  // namespace
}  // namespace test::reproducible
