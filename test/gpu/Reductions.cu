// SPDX-License-Identifier: MPL-2.0
// Reductions on the GPU: exact sums, extrema, positions, products and truth values.

#include "Support.h"

namespace gputest {
namespace {

constexpr int kShapes = kOnHardware ? 50 : 30;
constexpr Index kMostElements = kOnHardware ? 1 << 20 : 1 << 16;
const half kInfinity = std::numeric_limits<half>::infinity(), kNaN = std::numeric_limits<half>::quiet_NaN();

/// Sums in 64-bit integers, which are exact at these sizes. A long double holds them, so the cast rounds once.
template <int Rank, int Layout, class Axes>
auto exactSum(const Tensor<half, Rank, Layout>& x, const Axes& axes) {
  const Tensor<double, Rank, Layout> units = converted<double>(x) * 0x1p24;
  const Tensor<std::int64_t, Rank - Eigen::internal::array_size<Axes>::value, Layout> sums =
      converted<std::int64_t>(units).sum(axes);
  auto result = converted<long double>(sums);
  for (Index i = 0; i < result.size(); ++i) result.data()[i] /= 0x1p24L;
  return result;
}

template <int Count, int Layout>
void checkSumsAndExtrema(Seeded& random, const Shape<4>& extents, const Shape<Count>& axes) {
  INFO(spell(extents) << " over " << spell(axes));
  const auto x = random.between(0, 1) == 0 ? random.anyFinite<4, Layout>(extents) : random.uniform<4, Layout>(extents);
  Placed device(x, random.between(0, 1) * random.between(0, 7));
  const auto exact = exactSum(x, axes);
  CHECK_SAME(onGpu(device->sum(axes), exact, random.between(0, 3)), exact);
  CHECK_SAME(onGpu(device->template cast<float>().sum(axes), exact), exact);

  using Result = Tensor<half, 4 - Count, Layout>;
  CHECK_SAME(onGpu(device->mean(axes), exact), Result(x.mean(axes)));
  CHECK_SAME(onGpu(device->maximum(axes), exact), Result(x.maximum(axes)));
  CHECK_SAME(onGpu(device->minimum(axes), exact), Result(x.minimum(axes)));
}

TEST_BOTH_ORDERS("sums are exact, and means and extrema have the CPU's bits, over any axes") {
  Seeded random(20);
  for (int i = 0; i < kShapes; ++i) {
    const auto order = random.permutation<4>();
    checkSumsAndExtrema<1, Layout::value>(random, random.shape<4>(kMostElements), {order[0]});
    checkSumsAndExtrema<2, Layout::value>(random, random.shape<4>(kMostElements), {order[0], order[1]});
    if (i % 4 == 0) checkSumsAndExtrema<4, Layout::value>(random, random.shape<4>(kMostElements), order);
  }
  for (const Shape<4>& extents :
       std::vector<Shape<4>>{{3, 20011, 1, 1}, {1, 70001, 2, 1}, {259, 1031, 1, 1}, {24, 777, 3, 1}}) {
    checkSumsAndExtrema<1, Layout::value>(random, extents, {1});
  }
}

template <class Xpr>
auto scalarOf(const Xpr& xpr) {
  return onGpu(xpr, Tensor<int, 0>())();
}

Tensor<half, 1> filled(Index size, half value) { return Tensor<half, 1>(size).setConstant(value); }

TEST_CASE("sums neither stall nor overflow on the way") {
  CHECK(scalarOf(Placed(filled(65536, half(0.5)))->mean()).bits() == 0x3800);
  CHECK(scalarOf(Placed(filled(3000, half(1)))->sum()).bits() == 0x69DC);
  auto x = filled(100001, half(65504));
  for (Index i = 0; i < 50000; ++i) x(i) = half(-65504);
  x(70000) = half::fromBits(1);
  CHECK(scalarOf(Placed(x)->sum()).bits() == 1);
}

TEST_CASE("the input expression is rounded node by node, then summed exactly") {
  Seeded random(21);
  const auto x = random.uniform<2>({1001, 53}), y = random.uniform<2>({1001, 53});
  const auto products = converted<half>(Tensor<double, 2>(converted<double>(x) * converted<double>(y)));
  Placed deviceX(x), deviceY(y, 3);
  for (const Shape<1>& axis : std::vector<Shape<1>>{{0}, {1}}) {
    const auto exact = exactSum(products, axis);
    CHECK_SAME(onGpu((*deviceX * *deviceY).sum(axis), exact), exact);
    const Tensor<double, 1> squares = converted<double>(x).square().sum(axis);
    CHECK_SAME(onGpu(deviceX->cast<float>().square().sum(axis), squares), squares);
  }
}

TEST_CASE("NaNs, infinities and zeros follow the rules") {
  for (const Index size : {3, 5000}) {
    const auto with = [&](half first, half last) {
      auto x = filled(size, half(-0.0));
      x(0) = first;
      x(size - 1) = last;
      return Placed(x);
    };
    CHECK(scalarOf(with(kInfinity, half(1))->sum()) == kInfinity);
    CHECK(scalarOf(with(half(1), -kInfinity)->mean()) == -kInfinity);
    CHECK(isnan(scalarOf(with(kInfinity, -kInfinity)->sum())));
    CHECK(isnan(scalarOf(with(half(1), kNaN)->sum())));
    CHECK(scalarOf(with(half(-1), half(1))->sum()).bits() == 0);
    CHECK(scalarOf(with(half(-1), half(0))->maximum()).bits() == 0);
    CHECK(scalarOf(with(half(0), half(1))->minimum()).bits() == 0x8000);
    CHECK(scalarOf(with(-kNaN, half(1))->maximum()).bits() == 0x7E00);
    CHECK(scalarOf(with(kNaN, half(1))->maximum<Eigen::PropagateNumbers>()) == 1);
    CHECK(scalarOf(with(kNaN, half(0))->argmax()) == 1);
    CHECK_FALSE(scalarOf(with(half(1), kInfinity)->isfinite().all()));
    CHECK(scalarOf(with(half(1), half(65504))->isfinite().all()));
    CHECK(scalarOf(with(half(1), kNaN)->isnan().any()));
    CHECK_FALSE(scalarOf(with(half(1), kInfinity)->isnan().any()));
  }
}

TEST_CASE("reducing nothing gives the identity") {
  Placed<half, 2> empty(Eigen::DSizes<Index, 2>(0, 5));
  const Shape<1> axis = {0};
  const Tensor<half, 1> like(5);
  CHECK_SAME(onGpu(empty->sum(axis), like), filled(5, half(0)));
  CHECK_SAME(onGpu(empty->mean(axis), like), filled(5, kNaN));
  CHECK_SAME(onGpu(empty->prod(axis), like), filled(5, half(1)));
  CHECK_SAME(onGpu(empty->maximum(axis), like), filled(5, -kInfinity));
  CHECK(onGpu(empty->sum(Shape<1>{1}), Tensor<half, 1>(Index{0})).size() == 0);
}

TEST_BOTH_ORDERS("argmin and argmax give the first position of the extreme") {
  Seeded random(22);
  for (int i = 0; i < kShapes; ++i) {
    const auto extents = i == 0 ? Shape<3>{3, 9001, 3} : random.shape<3>(kMostElements);
    const Index axis = (i + 1) % 3;
    INFO(spell(extents) << " along " << axis);
    // Few values, so that there are ties.
    const auto x = random.uniform<3, Layout::value>(extents, 1000, 1020);
    const auto wide = converted<double>(x);
    const Tensor<Index, 2, Layout::value> highest = wide.argmax(axis), lowest = wide.argmin(axis);
    const Tensor<Index, 0, Layout::value> overall = wide.argmax();
    Placed device(x, i % 8);
    CHECK_SAME(onGpu(device->argmax(axis), highest), highest);
    CHECK_SAME(onGpu(device->argmin(axis), lowest), lowest);
    CHECK_SAME(onGpu(device->argmax(), overall), overall);
    CHECK_SAME(onGpu((device->template cast<float>() * 2.0F).argmax(axis), highest), highest);
  }
}

TEST_CASE("a product is carried wide") {
  auto x = filled(6001, half(1024));
  for (Index i = 3000; i < 6000; ++i) x(i) = half(1.0 / 1024);
  x(6000) = half(-3);
  CHECK(scalarOf(Placed(x)->prod()) == -3);

  const auto y = Seeded(23).uniform<2>({300, 211}, 0.9F, 1.1F);
  Placed device(y);
  for (const Shape<1>& axis : std::vector<Shape<1>>{{0}, {1}}) {
    const Tensor<double, 1> expected = converted<double>(y).prod(axis);
    CHECK_ONE_ULP(onGpu(device->prod(axis), expected), expected);
  }
}

TEST_BOTH_ORDERS("a trace is an exact sum") {
  const auto x = Seeded(24).uniform<3, Layout::value>({150, 3, 150}, 0, 100);
  const Tensor<double, 1, Layout::value> expected = converted<double>(x).trace(Shape<2>{0, 2});
  CHECK_SAME(onGpu(Placed(x)->trace(Shape<2>{0, 2}), expected), expected);
}

}  // namespace
}  // namespace gputest
