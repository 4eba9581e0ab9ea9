// SPDX-License-Identifier: MPL-2.0
// Slices, shuffles, broadcasts and the like, on either side of an assignment. Eigen on double is the oracle.

#include "Support.h"

namespace gputest {
namespace {

template <int Rank, int Layout, class Build>
void checkView(Seeded& random, const Shape<Rank>& extents, Build build) {
  INFO(spell(extents));
  const auto x = random.anyFinite<Rank, Layout>(extents);
  const auto wide = converted<double>(x);
  const Tensor<double, Eigen::internal::traits<decltype(build(wide))>::NumDimensions, Layout> expected = build(wide);
  Placed device(x, random.between(0, 1) * random.between(0, 7));
  CHECK_SAME(onGpu(build(*device), expected, random.between(0, 1) * random.between(0, 7)), expected);
}

template <int Rank>
std::pair<Shape<Rank>, Shape<Rank>> randomBlock(Seeded& random, const Shape<Rank>& extents) {
  Shape<Rank> starts, sizes;
  for (int i = 0; i < Rank; ++i) {
    starts[i] = random.between(0, 1) * random.between(0, extents[i] - 1);
    sizes[i] = extents[i] - starts[i] - random.between(0, 1) * random.between(0, extents[i] - starts[i] - 1);
  }
  return {starts, sizes};
}

constexpr int kCases = kOnHardware ? 80 : 40;
constexpr Index kLimit = kOnHardware ? 1 << 19 : 1 << 16;

template <int Rank, int Layout>
void checkShuffle(Seeded& random, const Shape<Rank>& extents, const Shape<Rank>& order) {
  INFO("order " << spell(order));
  checkView<Rank, Layout>(random, extents, [&](const auto& x) { return x.shuffle(order); });
}

TEST_BOTH_ORDERS("shuffles of any rank move every element") {
  Seeded random(10);
  for (const Shape<2>& extents :
       std::vector<Shape<2>>{{256, 128}, {257, 131}, {3, 5000}, {5000, 3}, {120, 121}, {1, 9}}) {
    checkShuffle<2, Layout::value>(random, extents, {1, 0});
  }
  for (int i = 0; i < kCases; ++i) {
    checkShuffle<2, Layout::value>(random, random.shape<2>(kLimit), {1, 0});
    checkShuffle<4, Layout::value>(random, random.shape<4>(kLimit), random.permutation<4>());
  }
  for (int i = 0; i < 6; ++i)
    checkShuffle<9, Layout::value>(random, {2, 3, 2, 4, 2, 3, 5, 2, 3}, random.permutation<9>());
}

TEST_BOTH_ORDERS("slices, chips, strides, reversals and broadcasts read the right elements") {
  Seeded random(11);
  for (int i = 0; i < kCases; ++i) {
    const auto extents = random.shape<3>(kLimit / 8);
    const auto block = randomBlock<3>(random, extents);
    const Shape<3> steps = {random.between(1, 3), random.between(1, 3), random.between(1, 3)};
    const Eigen::array<bool, 3> flips = {i % 2 == 0, i % 3 == 0, i % 5 == 0};
    const Index axis = i % 3;
    const auto check = [&](auto build) { checkView<3, Layout::value>(random, extents, build); };
    check([&](const auto& x) { return x.slice(block.first, block.second); });
    check([&](const auto& x) { return x.chip(block.first[axis], axis); });
    check([&](const auto& x) { return x.stride(steps).reverse(flips); });
    check([&](const auto& x) { return x.broadcast(steps); });
    check([&](const auto& x) {
      return x.stridedSlice(Shape<3>{extents[0], 0, -5}, Shape<3>{-1, extents[1] + 9, extents[2]},
                            Shape<3>{-steps[0], steps[1], steps[2]});
    });
  }
}

TEST_BOTH_ORDERS("chains of views that strides cannot express go through a copy") {
  Seeded random(12);
  checkView<2, Layout::value>(random, {12, 10}, [](const auto& x) {
    return x.slice(Shape<2>{1, 2}, Shape<2>{9, 4}).reshape(Shape<2>{6, 6}).shuffle(Shape<2>{1, 0});
  });
  checkView<2, Layout::value>(
      random, {5, 7}, [](const auto& x) { return x.broadcast(Shape<2>{3, 2}).slice(Shape<2>{2, 3}, Shape<2>{11, 9}); });
  checkView<2, Layout::value>(random, {5, 7},
                              [](const auto& x) { return x.swap_layout().shuffle(Shape<2>{1, 0}).swap_layout(); });
}

TEST_BOTH_ORDERS("a broadcast bias is added along either axis") {
  Seeded random(13);
  for (int i = 0; i < kCases; ++i) {
    const auto extents = random.shape<2>(kLimit);
    Shape<2> small = extents, factors = {1, 1};
    std::swap(small[i % 2], factors[i % 2]);
    INFO(spell(extents) << " and " << spell(small));
    const auto x = random.uniform<2, Layout::value>(extents), bias = random.uniform<2, Layout::value>(small);
    const Tensor<double, 2, Layout::value> expected = converted<double>(x) + converted<double>(bias).broadcast(factors);
    Placed deviceX(x), deviceBias(bias, i % 3);
    CHECK_SAME(onGpu(*deviceX + deviceBias->broadcast(factors), x), expected);
  }
}

TEST_BOTH_ORDERS("work around a transposition is right whichever operands are transposed") {
  const Shape<2> swap = {1, 0};
  const auto x = Seeded(14).uniform<2, Layout::value>({301, 301});
  const auto wide = converted<double>(x);
  using Wide = Tensor<double, 2, Layout::value>;
  Placed device(x);
  CHECK_SAME(onGpu(*device + device->shuffle(swap), x), Wide(wide + wide.shuffle(swap)));
  CHECK_SAME(onGpu(device->shuffle(swap).template cast<float>(), x), Wide(wide.shuffle(swap)));
  device->device(gpu()) = device->shuffle(swap);
  CHECK_SAME(device.download(), Wide(wide.shuffle(swap)));
}

TEST_BOTH_ORDERS("a view as the destination changes its elements and no others") {
  Seeded random(15);
  for (int i = 0; i < kCases; ++i) {
    const auto extents = random.shape<3>(kLimit / 2);
    const auto order = random.permutation<3>();
    const auto block = randomBlock<3>(random, extents);
    INFO(spell(extents) << ", block " << spell(block.second) << ", order " << spell(order));
    const auto start = random.anyFinite<3, Layout::value>(extents);
    const auto part =
        random.anyFinite<3, Layout::value>({block.second[order[0]], block.second[order[1]], block.second[order[2]]});
    auto expected = converted<double>(start);
    expected.slice(block.first, block.second).shuffle(order) = converted<double>(part);
    expected.chip(0, i % 3) = -expected.chip(extents[i % 3] - 1, i % 3).eval();
    Placed device(start, i % 4), devicePart(part);
    device->slice(block.first, block.second).shuffle(order).device(gpu()) = *devicePart;
    device->chip(0, i % 3).device(gpu()) = -device->chip(extents[i % 3] - 1, i % 3);
    CHECK_SAME(device.download(), expected);
  }
}

TEST_CASE("a destination that strides cannot express keeps its other elements") {
  const auto start = Seeded(16).anyFinite<2>({12, 10});
  const auto viewOf = [](auto& x, auto write) {
    write(x.slice(Shape<2>{1, 2}, Shape<2>{9, 4}).reshape(Shape<2>{6, 6}).slice(Shape<2>{1, 1}, Shape<2>{4, 3}));
  };
  auto expected = converted<double>(start);
  viewOf(expected, [](auto view) { view = view.constant(7); });
  Placed device(start);
  viewOf(*device, [](auto view) { view.device(gpu()) = view.constant(half(7)); });
  CHECK_SAME(device.download(), expected);
}

}  // namespace
}  // namespace gputest
