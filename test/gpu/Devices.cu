// SPDX-License-Identifier: MPL-2.0
// DeviceTensor, GpuStream, and what happens when a call is wrong or memory runs out.

#include "Support.h"

#include <thread>

namespace gputest {
namespace {

TEST_CASE("a DeviceTensor owns its memory and is usable as a map") {
  const auto host = Seeded(70).uniform<2, RowMajor>({5, 3});
  using Matrix = Half::DeviceTensor<half, 2, RowMajor>;
  static_assert(!std::is_copy_constructible_v<Matrix> && !std::is_copy_assignable_v<Matrix>);
  Matrix first(gpu(), 5, 3), second(gpu(), 1, 1);
  first.upload(host.data());
  const half* const memory = first.data();
  second = std::move(first);
  CHECK(second.data() == memory);
  const Matrix third(std::move(second));
  Matrix sum(gpu(), host);
  sum.device(gpu()) = third + sum;
  CHECK_SAME(sum.download(), Tensor<double, 2, RowMajor>(converted<double>(host) * 2.0));

  sum.device(gpu()) = (sum > third).select(third, sum);
  CHECK_SAME(sum.download(),
             Tensor<double, 2, RowMajor>(converted<double>(host).cwiseMin(converted<double>(host) * 2.0)));

  Half::DeviceTensor<float, 0, RowMajor> total(gpu());
  total.device(gpu()) = third.cast<float>().sum();
  CHECK_SAME(total.download(), Tensor<double, 0, RowMajor>(converted<double>(host).sum()));

  Tensor<half, 2, RowMajor> other(3, 5);
  CHECK_THROWS_WITH_AS(sum.upload(other), "upload: the tensor is [5, 3] on the GPU and [3, 5] on the host",
                       std::invalid_argument);
  CHECK_THROWS_AS(sum.download(other), std::invalid_argument);
  CHECK_THROWS_AS(Matrix(gpu(), -1, 2), std::invalid_argument);
  CHECK_THROWS_AS(Matrix(gpu(), Index{1} << 40, Index{1} << 40), std::invalid_argument);
  CHECK(Matrix(gpu(), 0, 4).download().size() == 0);
}

TEST_CASE("mismatched shapes throw before anything is written") {
  const auto start = Seeded(71).uniform<2>({4, 6});
  Placed out(start);
  Placed<half, 2> other(Eigen::DSizes<Index, 2>(6, 4));
#define CHECK_REJECTED(xpr, message) CHECK_THROWS_WITH_AS(out->device(gpu()) = (xpr), message, std::invalid_argument)
  CHECK_REJECTED(*other, "assignment: cannot assign a tensor of shape [6, 4] to one of [4, 6]");
  CHECK_REJECTED(*out + *other, "coefficient-wise operands differ: [4, 6] and [6, 4]");
  CHECK_REJECTED(other->reshape(Shape<2>{5, 5}), "reshape: cannot turn [6, 4] into [5, 5]");
  CHECK_REJECTED(other->slice(Shape<2>{0, 0}, Shape<2>{4, 6}), "slice: [4, 6] from [0, 0] on does not fit in [6, 4]");
  CHECK_REJECTED(other->shuffle(Shape<2>{1, 1}), "shuffle: axis 1 is named twice");
  CHECK_REJECTED(out->concatenate(*other, 0), "concatenate: [4, 6] and [6, 4] differ in another axis");
  CHECK_REJECTED(out->cumsum(2), "scan: axis 2 is not one of a tensor of rank 2");
#undef CHECK_REJECTED
  CHECK_SAME(out.download(), start);
}

TEST_CASE("running out of memory throws, and the next call works") {
  using Vector = Half::DeviceTensor<half, 1>;
  CHECK_THROWS_WITH_AS(Vector(gpu(), Index{1} << 42), doctest::Contains("allocating 8796093022208 bytes"),
                       Half::DeviceError);
  const Tensor<half, 1> ones = Tensor<half, 1>(8).setConstant(half(1));
  Vector x(gpu(), ones);
  const auto huge = x.broadcast(Shape<1>{Index{1} << 39}).eval();
  CHECK_THROWS_AS(x.device(gpu()) = huge.slice(Shape<1>{0}, Shape<1>{8}), Half::DeviceError);
  x.device(gpu()) = x + x;
  CHECK(x.download()(7) == 2);
}

/// Sums 1 + ... + 1 in a way that needs scratch memory, again and again.
int countWrongSums(const Eigen::GpuDevice& device, int value) {
  Half::DeviceTensor<half, 1> x(device, 60000);
  Half::DeviceTensor<float, 0> sum(device);
  int wrong = 0;
  for (int turn = 0; turn < (kOnHardware ? 200 : 3); ++turn) {
    x.device(device) = x.constant(half(value + turn));
    sum.device(device) = x.cast<float>().sum();
    wrong += sum.download()() != static_cast<float>(60000 * (value + turn)) ? 1 : 0;
  }
  return wrong;
}

TEST_CASE("two threads on two streams do not disturb each other, whichever kind the streams are") {
  int wrongInThread = -1;
  std::thread other([&] {
    const Half::GpuStream stream;
    wrongInThread = countWrongSums(Eigen::GpuDevice(&stream), 1);
  });
  const Half::GpuStream owner;
  const Eigen::GpuStreamDevice eigens(&owner.stream());
  CHECK(countWrongSums(Eigen::GpuDevice(&eigens), 50) == 0);
  other.join();
  CHECK(wrongInThread == 0);
}

}  // namespace
}  // namespace gputest
