// SPDX-License-Identifier: MPL-2.0
// Casts from and to every integer type, and shuffles.

#include <Half/Tensor>

#include "core/Support.h"

namespace {

using namespace test;

/// Truncating and saturating, with 0 for NaN.
template <class Integer>
Integer truncated(half x) {
  using Limits = std::numeric_limits<Integer>;
  if (isNaN(x)) return 0;
  if (x.bits() == kInfinity.bits() || valueOf(x) >= static_cast<double>(Limits::max())) return Limits::max();
  if (x.bits() == kMinusInfinity.bits() || valueOf(x) <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<Integer>(valueOf(x));
}

constexpr Index kCount = (1 << 16) + 77;

Vector everyHalf() {
  Vector halves(kCount);
  for (Index i = 0; i < kCount; ++i) halves(i) = half::fromBits(static_cast<std::uint16_t>(i));
  return halves;
}

template <class Integer>
using Integers = Eigen::Matrix<Integer, Dynamic, 1>;

/// Of every magnitude that the type has.
template <class Integer>
Integers<Integer> anyIntegers() {
  Generator random(6);
  Integers<Integer> integers(kCount);
  for (Integer& n : integers)
    n = static_cast<Integer>(static_cast<std::int64_t>(random.next()) >> random.between(0, 63));
  return integers;
}

template <class Integer>
Index countWrongCasts(const Integer* integers, const half* rounded, const Integer* fromEveryHalf) {
  Index wrong = 0;
  for (Index i = 0; i < kCount; ++i) {
    wrong += rounded[i].bits() != nearestBits(static_cast<double>(integers[i])) ||
             fromEveryHalf[i] != truncated<Integer>(half::fromBits(static_cast<std::uint16_t>(i)));
  }
  return wrong;
}

TEST_CASE_TEMPLATE("arrays of integers are converted as scalars are", Integer, std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  const Vector halves = everyHalf();
  const Integers<Integer> integers = anyIntegers<Integer>();
  Vector rounded = integers.template cast<half>();
  Integers<Integer> whole = halves.cast<Integer>();
  CHECK(countWrongCasts(integers.data(), rounded.data(), whole.data()) == 0);
  forEachTarget([&] {
    rounded.setZero(), whole.setZero();
    Half::convert(integers.data(), kCount, rounded.data());
    Half::convert(halves.data(), kCount, whole.data());
    CHECK(countWrongCasts(integers.data(), rounded.data(), whole.data()) == 0);
  });
}

TEST_CASE("blocks, expressions and tensors of bytes are cast") {
  using Bytes = Eigen::Matrix<std::uint8_t, Dynamic, Dynamic>;
  const Vector halves = everyHalf();
  const Integers<std::uint8_t> bytes = anyIntegers<std::uint8_t>();
  const Eigen::Tensor<half, 1> rounded =
      Eigen::TensorMap<const Eigen::Tensor<std::uint8_t, 1>>(bytes.data(), kCount).cast<half>();
  const Eigen::Tensor<std::uint8_t, 1> whole =
      Eigen::TensorMap<const Eigen::Tensor<half, 1>>(halves.data(), kCount).cast<std::uint8_t>();
  CHECK(countWrongCasts(bytes.data(), rounded.data(), whole.data()) == 0);

  const Bytes image = Eigen::Map<const Bytes>(bytes.data(), 300, 200), part = image.block(3, 5, 290, 100);
  const Matrix wide = image.cast<half>(), cropped = image.block(3, 5, 290, 100).cast<half>();
  CHECK(countWrong(cropped, part.cast<double>()) == 0);
  CHECK(Bytes(wide.block(3, 5, 290, 100).cast<std::uint8_t>()) == part);
  CHECK(Bytes(wide.cwiseAbs().cast<std::uint8_t>()) == image);
  CHECK(Bytes(wide.transpose().cast<std::uint8_t>()) == image.transpose());
}

template <int Layout>
void checkShuffles() {
  using Axes = Eigen::array<Index, 3>;
  Generator random(7);
  for (const Axes& shape : {Axes{8, 9, 10}, Axes{131, 3, 200}, Axes{70, 64, 1}, Axes{5, 20, 7}, Axes{9, 0, 9}}) {
    Eigen::Tensor<half, 3, Layout> x(shape);
    random.fillBits(x);
    Axes order = {0, 1, 2};
    do {
      const Eigen::Tensor<half, 3, Layout> y = x.shuffle(order);
      Index wrong = 0;
      for (Index n = 0; n < x.size(); ++n) {
        const Axes at = {n % shape[0], n / shape[0] % shape[1], n / shape[0] / shape[1]};
        wrong += y(at[order[0]], at[order[1]], at[order[2]]).bits() != x(at).bits();
      }
      CHECK(wrong == 0);
    } while (x.size() > 0 && std::next_permutation(order.begin(), order.end()));
  }
}

TEST_CASE("every shuffle moves each element to its place") {
  checkShuffles<Eigen::ColMajor>();
  checkShuffles<Eigen::RowMajor>();
}

}  // namespace
