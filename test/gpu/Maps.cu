// SPDX-License-Identifier: MPL-2.0
// Coefficient-wise expressions on the GPU give the CPU's bits.

#include "Support.h"

namespace gputest {
namespace {

Tensor<half, 1> everyHalf() {
  Tensor<half, 1> all(65536);
  for (Index i = 0; i < all.size(); ++i) all(i) = half::fromBits(static_cast<std::uint16_t>(i));
  return all;
}

/// `build` makes the same expression from tensors on either device.
template <class Build>
void checkAgainstCpu(const char* name, Build build) {
  INFO(std::string(name));
  static const Tensor<half, 1> x = everyHalf(), y = Seeded(1).anyFinite<1>({65536});
  const Tensor<std::remove_const_t<typename decltype(build(x, y))::Scalar>, 1> expected = build(x, y);
  Placed deviceX(x), deviceY(y);
  CHECK_SAME(onGpu(build(*deviceX, *deviceY), expected), expected);
}

#define CHECK_MAP(...) \
  checkAgainstCpu(#__VA_ARGS__, [](const auto& x, [[maybe_unused]] const auto& y) { return __VA_ARGS__; })

TEST_CASE("arithmetic has the CPU's bits for every half") {
  CHECK_MAP(x * y + x);
  CHECK_MAP((x - y) / y);
  CHECK_MAP(half(3) / (half(1) - x) * half(0.1) + (-y).abs());
  CHECK_MAP(x.square() - y.cube() * x.inverse());
  CHECK_MAP(x.cwiseMax(y).cwiseMin(half(2)).clip(half(-7), half(1)) * y.sign());
  CHECK_MAP(x.floor() + y.ceil() - x.round() + y.rint());
}

TEST_CASE("math functions have the CPU's bits for every half") {
  CHECK_MAP(x.exp());
  CHECK_MAP(x.tanh());
  CHECK_MAP(x.sigmoid());
  CHECK_MAP(x.log() * x.sqrt() - x.rsqrt());
  CHECK_MAP(x.erf() + x.expm1() * y.abs().log1p());
  CHECK_MAP(x.pow(half(1.5)));
}

TEST_CASE("casts, comparisons and select have the CPU's bits") {
  CHECK_MAP((x < y).select(x, y.constant(half(5))));
  CHECK_MAP(x.isnan() || (x >= y && y.isfinite()));
  CHECK_MAP((x.template cast<float>() * y.template cast<float>()).template cast<half>());
  CHECK_MAP(x.template cast<double>());
  CHECK_MAP(x.template cast<int>());
  CHECK_MAP(x.template cast<std::int64_t>().template cast<half>() +
            y.template cast<std::uint8_t>().template cast<half>());
}

TEST_CASE("a map rounds each node, at every length and alignment") {
  Seeded random(2);
  const half a(0.3);
  for (const Index size : {0, 1, 7, 8, 9, 31, 33, 1000, 4095, 4096, 4104, 10007}) {
    for (Index offset = 0; offset < 8; ++offset) {
      INFO(size << " elements at offset " << offset);
      const auto x = random.anyFinite<1>({size}), y = random.anyFinite<1>({size});
      Tensor<double, 1> expected(size);
      for (Index i = 0; i < size; ++i) expected(i) = double{half(double{a} * double{x(i)})} + double{y(i)};
      Placed deviceX(x, random.between(0, 1) * offset), deviceY(y, random.between(0, 7));
      CHECK_SAME(onGpu(a * *deviceX + *deviceY, x, offset), expected);
      deviceY->device(gpu()) = a * *deviceX + *deviceY;
      CHECK_SAME(deviceY.download(), expected);
    }
  }
}

struct Halve {
  HALF_FUNC half operator()(half x) const { return x / 2; }
};

TEST_CASE("a user's functor and compound assignment work") {
  const auto x = Seeded(3).uniform<2>({37, 19}, 1, 2);
  Placed device(x);
  device->device(gpu()) += device->unaryExpr(Halve());
  CHECK_SAME(device.download(), Tensor<double, 2>(converted<double>(x) * 1.5));
}

TEST_CASE("a map of floats that starts at any offset writes nothing past its end") {
  constexpr Index kSize = 283, kRoom = 320;
  const auto x = Seeded(3).uniform<1>({kSize});
  Placed source(x);
  for (Index offset = 0; offset < 8; ++offset) {
    Tensor<float, 1> expected(kRoom);
    Placed memory(expected.setConstant(-7));
    for (Index i = 0; i < kSize; ++i) expected(offset + i) = x(i);
    Eigen::TensorMap<Tensor<float, 1>>(memory->data() + offset, kSize).device(gpu()) = source->cast<float>();
    CHECK_SAME(memory.download(), expected);
  }
}

}  // namespace
}  // namespace gputest
