// SPDX-License-Identifier: MPL-2.0
// What only a real GPU can run: users' own kernels, graphs, and tensors of more than 2^31 elements.

#include "Products.h"

namespace gputest {
namespace {

void require(HALF_GPU_API(Error_t) status) { REQUIRE(status == HALF_GPU_API(Success)); }

__global__ void useSmallMatrices(const half* in, half* out) {
  using Square = Eigen::Matrix<half, 3, 3>;
  using Vector = Eigen::Matrix<half, 3, 1>;
  const Square a = Eigen::Map<const Square>(in);
  const Vector v = a * a.col(1) + a.row(2).transpose() * half(2);
  Eigen::Map<Square>{out} = a * a.transpose();
  out[9] = v.sum();
  out[10] = v.dot(a.col(0));
  out[11] = (a.col(0) * half(1000)).norm();
}

TEST_CASE("fixed-size matrices work inside a user's kernel") {
  Seeded random(80);
  const auto a = smallIntegers<1>(random, {9});
  const auto wide = converted<double>(a);
  const Eigen::Map<const Eigen::Matrix3d> m(wide.data());
  const Eigen::Vector3d v = m * m.col(1) + m.row(2).transpose() * 2;
  Tensor<double, 1> expected(12);
  Eigen::Map<Eigen::Matrix3d>(expected.data()) = (m * m.transpose()).array() + 0.0;
  expected(9) = v.sum() + 0.0;
  expected(10) = v.dot(m.col(0)) + 0.0;
  expected(11) = m.col(0).norm() * 1000;
  Placed in(a);
  Placed<half, 1> out(expected.dimensions());
  useSmallMatrices<<<1, 1, 0, gpu().stream()>>>(in->data(), out->data());
  CHECK_SAME(out.download(), expected);
}

TEST_CASE("expressions can be captured in a graph, scratch and all") {
  Seeded random(81);
  const MatrixProduct product = {301, 264, 20000, 0};
  const auto b = smallIntegers<2>(random, product.b());
  Half::DeviceTensor<half, 2> x(gpu(), product.a()), y(gpu(), b);
  Half::DeviceTensor<float, 0> total(gpu());

  HALF_GPU_API(Graph_t) graph = nullptr;
  HALF_GPU_API(GraphExec_t) executable = nullptr;
  require(HALF_GPU_API(StreamBeginCapture)(gpu().stream(), HALF_GPU_API(StreamCaptureModeGlobal)));
  total.device(gpu()) = x.contract(y, product.pairs()).cast<float>().sum();
  require(HALF_GPU_API(StreamEndCapture)(gpu().stream(), &graph));
  require(HALF_GPU_API(GraphInstantiateWithFlags)(&executable, graph, 0));
  const Tensor<double, 0> sumOfB = converted<double>(b).sum();
  for (const int value : {1, -2}) {
    x.device(gpu()) = x.constant(half(value));
    require(HALF_GPU_API(GraphLaunch)(executable, gpu().stream()));
    CHECK(total.download()() == sumOfB() * value * 301);
  }
  require(HALF_GPU_API(GraphExecDestroy)(executable));
  require(HALF_GPU_API(GraphDestroy)(graph));
}

TEST_CASE("a large matrix of contiguous rows times one vector is exact, with an epilogue too") {
  Seeded random(83);
  for (const Shape<2>& extents :
       {Shape<2>{2048, 4096}, Shape<2>{4104, 2301}, Shape<2>{14336, 2500}, Shape<2>{2056, 20003}}) {
    INFO(spell(extents));
    const auto matrix = smallIntegers<2>(random, extents);
    const auto vector = smallIntegers<1>(random, {extents[0]}), bias = smallIntegers<1>(random, {extents[1]});
    const auto expected = einsumByLoops<1>("km,k->m", matrix, vector);
    Placed a(matrix);
    Placed x(vector), y(bias, 1);
    const auto product = Half::einsum<1>("km,k->m", *a, *x);
    CHECK_SAME(onGpu(product, expected), expected);
    y->device(gpu()) = product + *y;
    CHECK_SAME(y.download(), Tensor<double, 1>(converted<double>(converted<half>(expected)) + converted<double>(bias)));
  }
}

TEST_CASE("a kernel that starts early sees all that the ones before it wrote") {
  constexpr int kTurns = 500;
  for (const Index size : {1000, 100000, 5000000}) {
    Seeded random(84);
    const auto start = smallIntegers<1>(random, {size});
    Placed x(start), y(start);
    // Each block reads what another one wrote, and overwrites what a third has read.
    for (int turn = 0; turn < kTurns; ++turn) {
      y->device(gpu()) = x->reverse(Eigen::array<bool, 1>{true}) + half(1);
      x->device(gpu()) = y->reverse(Eigen::array<bool, 1>{true}) + half(1);
    }
    CHECK_SAME(x.download(), Tensor<double, 1>(converted<double>(start) + 2.0 * kTurns));
  }
}

TEST_CASE("a stream's GPU is known, also while it is captured") {
  int current = -1;
  require(HALF_GPU_API(GetDevice)(&current));
  const Half::DeviceTensor<half, 1> x(gpu(), 8);
  CHECK(Half::internal::gpu::deviceHolding(x.data(), -1) == current);
  HALF_GPU_API(Graph_t) graph = nullptr;
  require(HALF_GPU_API(StreamBeginCapture)(gpu().stream(), HALF_GPU_API(StreamCaptureModeGlobal)));
  CHECK(Half::internal::gpu::deviceOwning(gpu().stream()) == current);
  require(HALF_GPU_API(StreamEndCapture)(gpu().stream(), &graph));
  require(HALF_GPU_API(GraphDestroy)(graph));
}

bool lacksMemoryForHugeTensors() {
  std::size_t free = 0, total = 0;
  return HALF_GPU_API(MemGetInfo)(&free, &total) != HALF_GPU_API(Success) || free < std::size_t{14} << 30;
}

TEST_CASE("huge: tensors of more than 2^31 elements are right" * doctest::skip(lacksMemoryForHugeTensors())) {
  constexpr Index kSide = 46341;
  Seeded random(82);
  const auto a = smallIntegers<2>(random, {kSide, 8}), b = smallIntegers<2>(random, {8, kSide});
  const auto at = [&](Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < 8; ++k) sum += double{a(i, k)} * double{b(k, j)};
    return sum;
  };
  Tensor<double, 1> lastRow(kSide), lastColumn(kSide);
  for (Index i = 0; i < kSide; ++i) lastRow(i) = at(kSide - 1, i), lastColumn(i) = at(i, kSide - 1);
  const Pairs<1> pairs = MatrixProduct{}.pairs();
  const Pairs<1> inner = {Eigen::IndexPair<Index>(0, 0)};
  const Tensor<double, 1> columnSums =
      converted<double>(a).sum(Shape<1>{0}).eval().contract(converted<double>(b), inner) + 0.0;
  const Tensor<double, 1> rowSums =
      converted<double>(a).contract(converted<double>(b).sum(Shape<1>{1}).eval(), pairs) + 0.0;

  Half::DeviceTensor<half, 2> c(gpu(), kSide, kSide), d(gpu(), kSide, kSide);
  c.device(gpu()) = Placed(a)->contract(*Placed(b), pairs);
  CHECK_SAME(onGpu(c.chip(kSide - 1, 1), lastRow), lastColumn);
  CHECK_SAME(onGpu(c.cast<float>().sum(Shape<1>{0}), lastRow), columnSums);
  CHECK_SAME(onGpu(c.cast<float>().sum(Shape<1>{1}), lastRow), rowSums);
  const Tensor<double, 0> total = columnSums.sum();
  CHECK_SAME(onGpu(c.cast<float>().sum(), total), total);

  d.device(gpu()) = c.shuffle(Shape<2>{1, 0});
  d.device(gpu()) = d + d;
  CHECK_SAME(onGpu(d.chip(kSide - 1, 1), lastRow), Tensor<double, 1>(lastRow * 2.0));
  d.device(gpu()) = c.cumsum(0);
  CHECK_SAME(onGpu(d.chip(kSide - 1, 0), lastRow), columnSums);

  d.device(gpu()) = Half::softmax(c, 0);
  const Tensor<double, 1> powers = lastColumn.exp();
  CHECK_ONE_ULP(onGpu(d.chip(kSide - 1, 1), lastRow), Tensor<double, 1>(powers / Tensor<double, 0>(powers.sum())()));

  c.chip(kSide - 1, 1).chip(kSide - 2, 0).device(gpu()) = c.chip(0, 0).chip(0, 0).constant(half(999));
  CHECK(onGpu(c.argmax(), total)() == kSide * kSide - 2);
}

}  // namespace
}  // namespace gputest
