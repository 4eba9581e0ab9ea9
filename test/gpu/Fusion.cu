// SPDX-License-Identifier: MPL-2.0
// Work on a contraction's result runs in its epilogue, with the bits that it would have on its own.

#include "Products.h"

namespace gputest {
namespace {

const std::vector<MatrixProduct>& products() {
  static const std::vector<MatrixProduct> list = {{136, 72, 40, 0},
                                                  {61, 259, 33, 1},
                                                  {24, 16, 2100, 2},
                                                  {9, 5, 0, 0},
                                                  {kOnHardware ? 2056 : 8, kOnHardware ? 2600 : 8, 72, 3}};
  return list;
}

TEST_BOTH_ORDERS("a fused layer has the bits of the unfused one, also in place") {
  Seeded random(50);
  for (const MatrixProduct& product : products()) {
    INFO(product.name());
    const auto gate = random.uniform<2, Layout::value>({product.m, product.n});
    const auto bias = random.uniform<2, Layout::value>({1, product.n});
    const Shape<2> rows = {product.m, 1};
    Placed a(random.uniform<2, Layout::value>(product.a())), b(random.uniform<2, Layout::value>(product.b()));
    Placed deviceGate(gate), deviceBias(bias);

    auto expected = onGpu(a->contract(*b, product.pairs()), gate);
    for (Index i = 0; i < product.m; ++i) {
      for (Index j = 0; j < product.n; ++j) expected(i, j) = tanh(expected(i, j) + bias(0, j)) * gate(i, j);
    }
    const auto layer = (a->contract(*b, product.pairs()) + deviceBias->broadcast(rows)).tanh() * *deviceGate;
    CHECK_SAME(onGpu(layer, gate, 1), expected);
    deviceGate->device(gpu()) = layer;
    CHECK_SAME(deviceGate.download(), expected);
  }
}

TEST_CASE("consumers and finishers divide the tiles of a large layer between them" * doctest::skip(!kOnHardware)) {
  Seeded random(53);
  for (const MatrixProduct& product : {MatrixProduct{3000, 4100, 1032, 0}, MatrixProduct{4104, 3000, 392, 3}}) {
    INFO(product.name());
    const auto gate = random.uniform<2>({product.m, product.n}), bias = random.uniform<2>({1, product.n});
    const auto thirtySecondths = [&](const Shape<2>& extents) -> Tensor<half, 2> {
      return smallIntegers<2>(random, extents) * half(0x1p-5F);
    };
    Placed a(thirtySecondths(product.a())), b(smallIntegers<2>(random, product.b())), deviceGate(gate),
        deviceBias(bias);
    Placed wideGate(converted<float>(gate));
    // These sums are exact in half, so every route to them agrees.
    const Tensor<half, 2> plain = onGpu(a->contract(*b, product.pairs()), gate);
    Tensor<half, 2> layer = plain, gated = plain;
    for (Index i = 0; i < plain.size(); ++i) {
      layer(i) = tanh(plain(i) + bias(i / product.m)) * gate(i);
      gated(i) = plain(i) * gate(i);
    }
    const Shape<2> rows = {product.m, 1};
    CHECK_SAME(onGpu((a->contract(*b, product.pairs()) + deviceBias->broadcast(rows)).tanh() * *deviceGate, gate),
               layer);
    const auto wide = a->cast<float>().contract(b->cast<float>(), product.pairs()) * *wideGate;
    for (const int offset : {0, 1}) CHECK_SAME(onGpu(wide.cast<half>(), gate, offset), gated);
  }
}

TEST_CASE("tanh in an epilogue is correctly rounded for every half") {
  constexpr Index kSide = 256;
  const MatrixProduct product = {kSide, kSide, 8, 0};
  Tensor<half, 2> x(kSide, kSide), zeros(product.a());
  Tensor<double, 2> expected(kSide, kSide);
  zeros.setZero();
  for (Index i = 0; i < x.size(); ++i) {
    x(i) = half::fromBits(static_cast<std::uint16_t>(i));
    expected(i) = std::tanh(double{x(i)});
  }
  Placed deviceX(x), a(zeros);
  // Subtracting zero keeps the sign of a zero.
  CHECK_SAME(onGpu((*deviceX - a->contract(a->reshape(product.b()), product.pairs())).tanh(), x), expected);
}

TEST_CASE("a factor may repeat after any number of the result's columns") {
  Seeded random(55);
  for (const Index run : {65, 76, 100, 300}) {
    INFO(run);
    const Index rows = kOnHardware ? 2056 : 16, runs = kOnHardware ? 41 : 3;
    const auto a = smallIntegers<2>(random, {rows, 24});
    const auto b = smallIntegers<3>(random, {24, run, runs}), factor = smallIntegers<3>(random, {rows, run, 1});
    auto expected = einsumByLoops<3>("mk,kno->mno", a, b);
    for (Index i = 0; i < expected.size(); ++i) expected(i) *= double{factor(i % factor.size())};
    Placed x(a);
    Placed y(b), deviceFactor(factor);
    const Pairs<1> pairs = {Eigen::IndexPair<Index>(1, 0)};
    CHECK_SAME(onGpu(x->contract(*y, pairs) * deviceFactor->broadcast(Shape<3>{1, 1, runs}), expected), expected);
  }
}

/// An output kernel that counts the elements of the product.
struct CountElements {
  half* visits;

  template <class Mapper, class I>
  EIGEN_DEVICE_FUNC void operator()(const Mapper&, const Eigen::TensorContractionParams&, I row, I column, I rows,
                                    I) const {
    for (I i = 0; i < rows; ++i) visits[row + i + kSide * column] += 1;
  }

  static constexpr Index kSide = 24;
};

TEST_CASE("a product that is named twice is computed once, and one that only looks alike is not") {
  constexpr Index kSide = CountElements::kSide;
  Seeded random(54);
  const auto left = smallIntegers<2>(random, {kSide, kSide}), right = smallIntegers<2>(random, {kSide, kSide});
  const Tensor<half, 2> ab = converted<half>(einsumByLoops<2>("ik,kj->ij", left, right)),
                        ba = converted<half>(einsumByLoops<2>("ik,kj->ij", right, left)),
                        transposed = converted<half>(einsumByLoops<2>("ki,kj->ij", left, right));
  Placed a(left), b(right), visits(Tensor<half, 2>(ab.constant(half(0))));
  const auto pairs = MatrixProduct{kSide, kSide, kSide, 0}.pairs(),
             others = MatrixProduct{kSide, kSide, kSide, 1}.pairs();
  const CountElements count = {visits->data()};
  const auto x = a->contract(*b, pairs, count);
  CHECK_SAME(onGpu(x + x, ab), Tensor<half, 2>(ab + ab));
  CHECK_SAME(visits.download(), Tensor<half, 2>(ab.constant(half(1))));
  CHECK_SAME(onGpu(x + b->contract(*a, pairs, count), ab), Tensor<half, 2>(ab + ba));
  CHECK_SAME(onGpu(x + a->contract(*b, others, count), ab), Tensor<half, 2>(ab + transposed));
}

TEST_CASE("a product of floats is rounded before it is added") {
  Seeded random(54);
  const auto x = random.uniform<1>({4099}), y = random.uniform<1>({4099});
  const float factor = 0.7123457F;
  Tensor<float, 1> expected(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    const volatile float first = float{x(i)} * factor;
    const volatile float second = (first - float{y(i)}) * factor;
    expected(i) = second + factor;
  }
  Placed a(x), b(y);
  CHECK_SAME(onGpu((a->cast<float>() * factor - b->cast<float>()) * factor + factor, expected), expected);
}

TEST_CASE("a widened product is scaled before it is rounded, through shuffles and reshapes") {
  Seeded random(51);
  const MatrixProduct product = {48, 1400, 24, 0};
  const Tensor<half, 2> a = smallIntegers<2>(random, product.a()) * half(1000),
                        b = smallIntegers<2>(random, product.b()) * half(50);
  const auto scale = random.uniform<3>({1400, 6, 8}, 1e-4F, 1e-3F);
  const Shape<3> split = {8, 6, 1400}, order = {2, 1, 0};
  const Tensor<float, 3> expected =
      converted<float>(einsumByLoops<2>(product.text(), a, b)).reshape(split).shuffle(order) * converted<float>(scale);
  Placed x(a), y(b);
  Placed factor(converted<float>(scale));
  const auto scaled =
      x->cast<float>().contract(y->cast<float>(), product.pairs()).reshape(split).shuffle(order) * *factor;
  CHECK_SAME(onGpu(scaled.cast<half>(), expected), expected);
}

/// Adds a number that tells where it was applied, and how Eigen said that it should be read.
struct Stamp {
  template <class I, class T>
  HALF_FUNC void operator()(const Eigen::internal::blas_data_mapper<T, I, ColMajor>& block,
                            const Eigen::TensorContractionParams& parameters, I row, I column, I rows,
                            I columns) const {
    for (I j = 0; j < columns; ++j) {
      for (I i = 0; i < rows; ++i) {
        const I first = parameters.swapped_arguments ? column + j : row + i;
        const I second = parameters.swapped_arguments ? row + i : column + j;
        block(i, j) += static_cast<T>(first % 7 + 8 * (second % 5));
      }
    }
  }
};

TEST_BOTH_ORDERS("an output kernel is applied to every element, once") {
  Seeded random(52);
  for (const MatrixProduct& product : products()) {
    INFO(product.name());
    const auto a = smallIntegers<2, Layout::value>(random, product.a()),
               b = smallIntegers<2, Layout::value>(random, product.b());
    auto expected = einsumByLoops<2>(product.text(), a, b);
    for (Index i = 0; i < product.m; ++i) {
      for (Index j = 0; j < product.n; ++j) expected(i, j) += static_cast<double>(i % 7 + 8 * (j % 5));
    }
    Placed x(a), y(b);
    CHECK_SAME(onGpu(x->contract(*y, product.pairs(), Stamp()), expected), expected);
    const Tensor<double, 2, Layout::value> transposed = expected.shuffle(Shape<2>{1, 0});
    CHECK_SAME(onGpu(x->contract(*y, product.pairs(), Stamp()).shuffle(Shape<2>{1, 0}), transposed), transposed);
  }
}

}  // namespace
}  // namespace gputest
