// SPDX-License-Identifier: MPL-2.0
// The rest of Eigen's Tensor module on the GPU, against the same expression on double.

#include "Products.h"

namespace gputest {
namespace {

template <int Layout, class Build>
void checkAgainstDouble(const char* name, Build build) {
  INFO(std::string(name));
  Seeded random(60);
  const auto x = smallIntegers<4, Layout>(random, {11, 6, 5, 9}), y = smallIntegers<4, Layout>(random, {11, 6, 5, 9});
  const auto wideX = converted<double>(x), wideY = converted<double>(y);
  using Built = decltype(build(wideX, wideY));
  const Tensor<double, Eigen::internal::traits<Built>::NumDimensions, Layout> expected = build(wideX, wideY);
  Placed deviceX(x), deviceY(y, 1);
  CHECK_SAME(onGpu(build(*deviceX, *deviceY), expected), expected);
}

#define CHECK_OPERATION(layout, ...) \
  checkAgainstDouble<layout>(#__VA_ARGS__, [&](const auto& x, [[maybe_unused]] const auto& y) { return __VA_ARGS__; })

using Margin = std::pair<Index, Index>;

TEST_BOTH_ORDERS("concatenation and padding place their parts") {
  const Eigen::array<Margin, 4> margins = {Margin{1, 2}, Margin{0, 0}, Margin{3, 0}, Margin{0, 1}};
  CHECK_OPERATION(Layout::value, x.concatenate(y + x, 0));
  CHECK_OPERATION(Layout::value, x.concatenate(y, 3).concatenate(x, 3));
  CHECK_OPERATION(Layout::value, x.pad(margins, typename std::decay_t<decltype(x)>::Scalar(9)));
}

TEST_CASE("patches, inflation and forced evaluation work, also above our own kernels") {
  CHECK_OPERATION(ColMajor, x.extract_patches(Shape<4>{2, 3, 1, 2}));
  CHECK_OPERATION(ColMajor, x.extract_image_patches(3, 2));
  CHECK_OPERATION(RowMajor, x.extract_volume_patches(2, 2, 3));
  CHECK_OPERATION(RowMajor, (x + y).eval().inflate(Shape<4>{2, 1, 3, 1}));
  CHECK_OPERATION(ColMajor, x.sum(Shape<1>{1}).inflate(Shape<3>{2, 1, 3}));
  CHECK_OPERATION(ColMajor, x - x.maximum(Shape<1>{1}).reshape(Shape<4>{11, 1, 5, 9}).broadcast(Shape<4>{1, 6, 1, 1}));
#if EIGEN_MAJOR_VERSION >= 5
  CHECK_OPERATION(ColMajor, x.roll(Shape<4>{1, 0, 2, 5}));
#endif
}

TEST_BOTH_ORDERS("convolution accumulates in float") {
  CHECK_OPERATION(
      Layout::value,
      x.convolve(y.chip(0, 0).chip(0, 0).slice(Shape<2>{0, 0}, Eigen::DSizes<Index, 2>(3, 4)), Shape<2>{3, 0}));
  CHECK_OPERATION(Layout::value, x.convolve(y.chip(0, 0).slice(Shape<3>{0, 0, 0}, Eigen::DSizes<Index, 3>(2, 5, 3)),
                                            Shape<3>{1, 2, 3}));

  using Line = Tensor<half, 1, Layout::value>;
  Placed input(Line(Line(4100).setConstant(half(1)))), kernel(Line(Line(4096).setConstant(half(1))));
  CHECK_SAME(onGpu(input->convolve(*kernel, Shape<1>{0}), Line(5)), Line(5).setConstant(half(4096)));
}

TEST_CASE("a concatenation may be the destination") {
  const auto whole = Seeded(61).uniform<2>({7, 5});
  Placed<half, 2> top(Eigen::DSizes<Index, 2>(3, 5)), bottom(Eigen::DSizes<Index, 2>(4, 5));
  Placed device(whole);
  top->concatenate(*bottom, 0).device(gpu()) = *device;
  CHECK_SAME(bottom.download(), Tensor<double, 2>(converted<double>(whole).slice(Shape<2>{3, 0}, Shape<2>{4, 5})));
}

struct Coordinates {
  HALF_FUNC half operator()(const Shape<2>& at) const { return half(at[0] + 10 * at[1]); }
};

struct LargestMagnitude {
  HALF_FUNC void reduce(half value, half* state) const { *state = fmax(*state, abs(value)); }
  HALF_FUNC half initialize() const { return half(0); }
  HALF_FUNC half finalize(half state) const { return state; }
};

struct Doubling {
  template <class Input>
  Eigen::DSizes<Index, 2> dimensions(const Input& input) const {
    return input.dimensions();
  }
  template <class Input, class Output, class Device>
  void eval(const Input& input, Output& output, const Device& device) const {
    output.device(device) = input + input;
  }
};

TEST_CASE("users' generators, reducers and custom operations work") {
  const auto x = Seeded(62).uniform<2>({9, 40});
  Placed device(x);
  Tensor<double, 2> numbered(9, 40);
  for (Index i = 0; i < numbered.size(); ++i)
    numbered(i % 9, i / 9) = static_cast<double>(i + i / 9);  // NOLINT(bugprone-integer-division)
  CHECK_SAME(onGpu(device->generate(Coordinates()), x), numbered);
  const Tensor<double, 1> largest = converted<double>(x).abs().maximum(Shape<1>{1});
  CHECK_SAME(onGpu(device->reduce(Shape<1>{1}, LargestMagnitude()), largest), largest);
  CHECK_SAME(onGpu(device->customOp(Doubling()), x), Tensor<double, 2>(converted<double>(x) * 2.0));
}

TEST_CASE("random tensors have their distributions") {
  const Tensor<half, 1> like(200000);
  Placed<half, 1> shape(like.dimensions());
  const auto moment = [](const Tensor<half, 1>& x, double power) {
    return Tensor<double, 0>(converted<double>(x).pow(power).mean())();
  };

  const auto uniform = onGpu(shape->random(Eigen::internal::UniformRandomGenerator<half>(7)), like);
  CHECK(std::all_of(uniform.data(), uniform.data() + like.size(), [](half x) { return x >= 0 && x < 1; }));
  CHECK(std::abs(moment(uniform, 1) - 0.5) < 0.005);
  CHECK(std::abs(moment(uniform, 2) - 1.0 / 3) < 0.005);

  const auto normal = onGpu(shape->random(Eigen::internal::NormalRandomGenerator<half>(7)), like);
  CHECK(std::abs(moment(normal, 1)) < 0.02);
  CHECK(std::abs(moment(normal, 2) - 1) < 0.03);
}

}  // namespace
}  // namespace gputest
