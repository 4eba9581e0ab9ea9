// SPDX-License-Identifier: MPL-2.0
// Scans, softmax, logSoftmax and layerNorm on the GPU, against long double along each line.

#include "Support.h"

namespace gputest {
namespace {

constexpr int kCases = kOnHardware ? 50 : 20;
constexpr Index kLimit = kOnHardware ? 1 << 19 : 1 << 15;

using Line = std::vector<long double>;

/// Applies `transform` to each line along the axis.
template <class T, int Layout, class Transform>
Tensor<double, 3, Layout> byLines(const Tensor<T, 3, Layout>& x, Index axis, Transform transform) {
  auto result = converted<double>(x);
  Index stride = 1;
  for (Index i = 0; i < 3; ++i) stride *= (Layout == ColMajor ? i < axis : i > axis) ? x.dimension(i) : 1;
  Line line(x.dimension(axis));
  const auto length = static_cast<Index>(line.size());
  for (Index number = 0; number < x.size() / length; ++number) {
    double* const first = result.data() + number % stride + number / stride * stride * length;
    for (Index i = 0; i < length; ++i) line[i] = first[i * stride];
    transform(line);
    for (Index i = 0; i < length; ++i) first[i * stride] = static_cast<double>(line[i]);
  }
  return result;
}

/// Shapes for each kind of kernel, with the axis in the middle, then random ones.
template <class Check>
void forShapes(Seeded& random, Check check) {
  for (const Shape<3>& extents : std::vector<Shape<3>>{{1, 4096, 3},
                                                       {3, 4097, 1},
                                                       {1, 40001, 1},
                                                       {5, 3001, 2},
                                                       {1, 1, 9},
                                                       {40, 100, 1},
                                                       {1, 99, 200},
                                                       {1, 50, 21},
                                                       {1, 208, 5},
                                                       {1, 124, 3},
                                                       {1, 262, 5},
                                                       {1, 4, 7},
                                                       {131, 252, 1},
                                                       {301, 70, 2},
                                                       {17, 1100, 1}}) {
    INFO(spell(extents));
    check(extents, 1);
  }
  for (int i = 0; i < kCases; ++i) {
    const auto extents = random.shape<3>(kLimit);
    INFO(spell(extents) << " along " << i % 3);
    check(extents, i % 3);
  }
}

TEST_BOTH_ORDERS("cumsum rounds each running sum once") {
  Seeded random(30);
  forShapes(random, [&](const Shape<3>& extents, Index axis) {
    const bool exclusive = random.between(0, 1) == 1;
    const auto x = random.uniform<3, Layout::value>(extents, -1, 1.1F);
    const auto expected = byLines(x, axis, [&](Line& line) {
      long double sum = 0;
      for (long double& value : line) sum += value, value = exclusive ? sum - value : sum;
    });
    Placed device(x, random.between(0, 1) * random.between(0, 7));
    CHECK_SAME(onGpu(device->cumsum(axis, exclusive), x, random.between(0, 1)), expected);
    device->device(gpu()) = device->cumsum(axis, exclusive);
    CHECK_SAME(device.download(), expected);
  });
}

TEST_CASE("the cumsum of 4096 ones does not stall") {
  const Tensor<half, 1> ones = Tensor<half, 1>(4096).setConstant(half(1));
  CHECK(onGpu(Placed(ones)->cumsum(0), ones)(4095).bits() == 0x6C00);
}

TEST_BOTH_ORDERS("cumprod is carried wide") {
  Seeded random(31);
  forShapes(random, [&](const Shape<3>& extents, Index axis) {
    const auto x = random.uniform<3, Layout::value>(extents, 0.97F, 1.03F);
    const auto expected = byLines(x, axis, [](Line& line) {
      for (std::size_t i = 1; i < line.size(); ++i) line[i] *= line[i - 1];
    });
    CHECK_ONE_ULP(onGpu(Placed(x)->cumprod(axis), x), expected);
  });
}

void logSoftmaxOf(Line& line) {
  const auto top = std::max_element(line.begin(), line.end());
  const long double maximum = *top;
  long double rest = 0;
  for (auto at = line.begin(); at != line.end(); ++at)
    rest += at == top ? 0 : std::exp(static_cast<double>(*at - maximum));
  const long double logarithm = std::log1p(rest);
  for (long double& value : line) value = value - maximum - logarithm;
}

TEST_BOTH_ORDERS("softmax and logSoftmax are within one ulp") {
  Seeded random(32);
  forShapes(random, [&](const Shape<3>& extents, Index axis) {
    const float spread = std::pow(10.0F, static_cast<float>(random.between(-1, 2)));
    const auto x = random.uniform<3, Layout::value>(extents, 50 - spread, 50 + spread);
    const auto logarithms = byLines(x, axis, logSoftmaxOf);
    const Tensor<double, 3, Layout::value> expected = logarithms.exp();
    Placed device(x, random.between(0, 1) * random.between(0, 7));
    CHECK_ONE_ULP(onGpu(Half::logSoftmax(*device, axis), x, random.between(0, 1)), logarithms);
    CHECK_ONE_ULP(onGpu(Half::softmax(device->template cast<float>(), axis), x), expected);
    device->device(gpu()) = Half::softmax(*device, axis);
    CHECK_ONE_ULP(device.download(), expected);
  });
}

TEST_BOTH_ORDERS("softmax treats masks, NaNs and infinities as promised") {
  const half infinity = std::numeric_limits<half>::infinity();
  for (const Index length : {4, 700, 40000}) {
    Tensor<half, 2, Layout::value> x(length, 4);
    x.setConstant(-infinity);
    x(1, 0) = x(length - 1, 0) = x(0, 2) = x(0, 3) = half(3);
    x(2, 2) = infinity;
    x(2, 3) = std::numeric_limits<half>::quiet_NaN();
    Tensor<double, 2, Layout::value> expected(length, 4);
    expected.setConstant(std::nan(""));
    for (Index i = 0; i < length; ++i) expected(i, 0) = x(i, 0) == 3 ? 0.5 : 0;
    Placed device(x);
    CHECK_SAME(onGpu(Half::softmax(*device, 0), x), expected);
    for (Index i = 0; i < length; ++i) expected(i, 0) = std::log(expected(i, 0));
    CHECK_SAME(onGpu(Half::logSoftmax(*device, 0), x), expected);
  }
}

void standardise(Line& line, float epsilon) {
  long double sum = 0, squares = 0;
  for (const long double value : line) sum += value;
  for (long double& value : line) value -= sum / line.size(), squares += value * value;
  for (long double& value : line) value /= std::sqrt(squares / line.size() + epsilon);
}

TEST_BOTH_ORDERS("layerNorm is within one ulp, however large the mean") {
  Seeded random(33);
  forShapes(random, [&](const Shape<3>& extents, Index axis) {
    const float centre = random.between(0, 1) == 0 ? 0 : 2000, epsilon = 1e-5F;
    const auto x = random.uniform<3, Layout::value>(extents, centre - 0.6F, centre + 0.6F);
    const auto expected = byLines(x, axis, [&](Line& line) { standardise(line, epsilon); });
    Placed device(x, random.between(0, 1) * random.between(0, 7));
    const auto result = onGpu(Half::layerNorm(*device, axis, epsilon), x);
    CHECK_ONE_ULP(result, expected);
    const auto wide = Half::layerNorm(device->template cast<float>(), axis, epsilon);
    CHECK_ONE_ULP(onGpu(wide.template cast<half>(), x), expected);
    device->device(gpu()) = Half::layerNorm(*device, axis, epsilon);
    CHECK_SAME(device.download(), result);
  });
}

TEST_CASE("layerNorm takes floats whose variance is no float") {
  // Each line alternates between two values, and so becomes -1 and 1.
  for (const Index inner : {1, 19}) {
    Tensor<float, 2, Eigen::ColMajor> x(inner, 1002);
    for (Index i = 0; i < x.size(); ++i) x(i) = i / inner % 2 == 0 ? 1e30F : 3e30F;
    Placed device(x);
    const auto y = onGpu(Half::layerNorm(*device, 1), x);
    int wrong = 0;
    for (Index i = 0; i < y.size(); ++i) wrong += !(std::abs(y(i) - (i / inner % 2 == 0 ? -1.0 : 1.0)) < 0x1p-20);
    CHECK(wrong == 0);
  }
}

TEST_CASE("layerNorm takes floats that differ only in their last bits, or by very much") {
  Seeded random(34);
  // The last lies astride a power of two.
  const struct {
    float centre, step;
  } kinds[] = {{12345678, 1}, {-3e30F, 1e29F}, {0x1p40F, 0x1p16F}};
  forShapes(random, [&](const Shape<3>& extents, Index axis) {
    for (const auto& kind : kinds) {
      constexpr float kEpsilon = 1e-5F;
      Tensor<float, 3, ColMajor> x(extents);
      for (Index i = 0; i < x.size(); ++i) x(i) = kind.centre + kind.step * static_cast<float>(random.between(-2, 2));
      const auto expected = byLines(x, axis, [&](Line& line) { standardise(line, kEpsilon); });
      const auto near = [](double a, double b) { return std::abs(a - b) <= 0x1p-20 * std::max(1.0, std::abs(b)); };
      Placed device(x);
      CHECK_EQ(firstDifference(onGpu(Half::layerNorm(*device, axis, kEpsilon), x), expected, near), std::string());
    }
  });
}

}  // namespace
}  // namespace gputest
