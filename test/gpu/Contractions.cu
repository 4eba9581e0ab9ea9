// SPDX-License-Identifier: MPL-2.0
// contract and einsum on the GPU, for any shape, indices and alignment.

#include "Products.h"

namespace gputest {
namespace {

template <int Layout>
void checkExact(Seeded& random, const MatrixProduct& product, bool misalign) {
  INFO(product.name() << (misalign ? ", misaligned" : ""));
  const auto a = smallIntegers<2, Layout>(random, product.a()), b = smallIntegers<2, Layout>(random, product.b());
  const auto expected = einsumByLoops<2>(product.text(), a, b);
  const auto offset = [&] { return misalign ? random.between(0, 7) : 0; };
  Placed x(a, offset()), y(b, offset());
  CHECK_SAME(onGpu(x->contract(*y, product.pairs()), expected, offset()), expected);
  CHECK_SAME(onGpu(x->template cast<float>().contract(y->template cast<float>(), product.pairs()), expected, offset()),
             expected);
}

TEST_BOTH_ORDERS("matrix products of integers are exact in every transposition") {
  Seeded random(40);
  for (int transposes = 0; transposes < 4; ++transposes) {
    for (const Shape<3>& s : std::vector<Shape<3>>{{2, 4, 3},
                                                   {1, 1, 1},
                                                   {5, 3, 0},
                                                   {0, 3, 5},
                                                   {1, 1, 3000},
                                                   {300, 1, 77},
                                                   {1, 300, 77},
                                                   {40, 50, 1},
                                                   {128, 128, 64},
                                                   {136, 264, 200},
                                                   {128, 136, 1000},
                                                   {127, 129, 131},
                                                   {16, 8, 17000}}) {
      checkExact<Layout::value>(random, {s[0], s[1], s[2], transposes}, false);
    }
  }
}

TEST_BOTH_ORDERS("matrix products of random shapes and alignments are exact") {
  Seeded random(41);
  for (int i = 0; i < (kOnHardware ? 100 : 16); ++i) {
    Shape<3> s = random.shape<3>(kOnHardware ? 1 << 22 : 1 << 12);
    const Index scale = i % 3 == 0 ? 8 : 1;
    for (int j = 0; j < 3; ++j)
      s[j] = std::min<Index>(s[j], kOnHardware ? 2000 : 80) * scale + (scale == 1 ? random.between(0, 40) : 0);
    if (s[0] * s[1] * s[2] > 1 << 24) s[2] = std::max<Index>(8, (1 << 24) / (s[0] * s[1]) / 8 * 8);
    checkExact<Layout::value>(random, {s[0], s[1], s[2], i % 4}, i % 3 == 1);
  }
}

TEST_CASE("a matrix times a few vectors is exact at any alignment, on either side") {
  Seeded random(47);
  for (int i = 0; i < (kOnHardware ? 64 : 8); ++i) {
    const Index few = i % 5 == 0 ? 1 : random.between(1, 4),
                depth = i % 3 == 0 ? random.between(64, 99) : random.between(100, 1500);
    const Index many = (1 << 16) / depth + random.between(1, kOnHardware ? 2000 : 9);
    checkExact<ColMajor>(random, {i % 8 < 4 ? many : few, i % 8 < 4 ? few : many, depth, i % 4}, true);
  }
}

TEST_CASE("an infinity in a matrix times vectors reaches only its own results, also in batches") {
  Seeded random(48);
  auto a = smallIntegers<3>(random, {131, 259, 2}), b = smallIntegers<3>(random, {259, 3, 2});
  a(0, 258, 1) = std::numeric_limits<half>::infinity();
  for (Index j = 0; j < 3; ++j) b(258, j, 1) = half(1);
  const auto expected = einsumByLoops<3>("ikb,kjb->ijb", a, b);
  Placed x(a), y(b);
  CHECK_SAME(onGpu(Half::einsum<3>("ikb,kjb->ijb", *x, *y), expected), expected);
}

TEST_CASE("random products are within the bound, and repeat bit for bit") {
  Seeded random(42);
  struct Case {
    MatrixProduct product;
    float low;
  };
  const Index deep = kOnHardware ? 500000 : 17000;
  for (const Case& test :
       std::vector<Case>{{{127, 129, 131, 0}, -1}, {{64, 64, deep / 8, 1}, -1}, {{64, 64, deep, 0}, 0}}) {
    const MatrixProduct& product = test.product;
    INFO(product.name());
    const auto a = random.uniform<2>(product.a(), test.low / 2, 0.5F),
               b = random.uniform<2>(product.b(), test.low / 2, 0.5F);
    const auto expected = einsumByLoops<2>(product.text(), a, b);
    Placed x(a), y(b);
    const auto result = onGpu(x->contract(*y, product.pairs()), expected);
    CHECK(relativeError(result, expected) < (test.low < 0 ? 2.5e-4 : 5e-4));
    CHECK_SAME(onGpu(x->contract(*y, product.pairs()), expected), result);
  }
}

TEST_CASE("ones do not stall and subnormals are not flushed") {
  const auto productOf = [](Index k, half left, half right) {
    Placed a(Tensor<half, 2>(Tensor<half, 2>(8, k).setConstant(left))),
        b(Tensor<half, 2>(Tensor<half, 2>(k, 8).setConstant(right)));
    return onGpu(a->contract(*b, MatrixProduct{8, 8, k, 0}.pairs()), Tensor<half, 2>(8, 8));
  };
  CHECK_SAME(productOf(4096, half(1), half(1)), Tensor<half, 2>(8, 8).setConstant(half::fromBits(0x6C00)));
  CHECK_SAME(productOf(16, half::fromBits(0x0010), half(1024)),
             Tensor<half, 2>(8, 8).setConstant(half::fromBits(flushesSubnormals() ? 0 : 0x2400)));
}

template <int RankA, int RankB, int Rank, int Layout>
void checkEinsum(Seeded& random, std::string a, std::string b, std::string c, bool scramble) {
  Index extent[128] = {}, work = 1;
  for (const char letter : a + b) {
    Index& n = extent[int{letter}];
    if (n != 0) continue;
    n = random.between(0, 1) == 0 ? 8 * random.between(1, kOnHardware ? 6 : 2)
                                  : random.between(1, kOnHardware ? 20 : 5);
    if (work * n > (kOnHardware ? 1 << 20 : 1 << 14)) n = 2;
    work *= n;
  }
  for (std::string* letters : {&a, &b, &c}) {
    for (Index i = 1; scramble && i < static_cast<Index>(letters->size()); ++i)
      std::swap((*letters)[i], (*letters)[random.between(0, i)]);
  }
  Shape<RankA> shapeA;
  Shape<RankB> shapeB;
  for (int i = 0; i < RankA; ++i) shapeA[i] = extent[int{a[i]}];
  for (int i = 0; i < RankB; ++i) shapeB[i] = extent[int{b[i]}];
  const std::string text = a + "," + b + "->" + c;
  INFO(text << " of " << spell(shapeA) << " and " << spell(shapeB));
  const auto left = smallIntegers<RankA, Layout>(random, shapeA);
  const auto right = smallIntegers<RankB, Layout>(random, shapeB);
  const auto expected = einsumByLoops<Rank>(text, left, right);
  Placed x(left);
  Placed y(right);
  CHECK_SAME(onGpu(Half::einsum<Rank>(text, *x, *y), expected), expected);
  CHECK_SAME(onGpu(Half::einsum<Rank>(text, x->template cast<float>(), y->template cast<float>()), expected), expected);
}

TEST_BOTH_ORDERS("einsum takes its indices in any order") {
  Seeded random(43);
  for (int i = 0; i < (kOnHardware ? 40 : 6); ++i) {
    checkEinsum<3, 3, 3, Layout::value>(random, "bij", "bjk", "bik", i > 0);
    checkEinsum<4, 4, 4, Layout::value>(random, "aebf", "fdec", "abcd", i > 0);
    checkEinsum<5, 2, 5, Layout::value>(random, "ecbfa", "fd", "abcde", i > 0);
    checkEinsum<5, 5, 5, Layout::value>(random, "pqijx", "pqjky", "pqikx", i > 0);
    checkEinsum<4, 4, 8, Layout::value>(random, "abcd", "efgh", "abcdefgh", i > 0);
    checkEinsum<2, 2, 0, Layout::value>(random, "ij", "ij", "", i > 0);
    checkEinsum<2, 2, 1, Layout::value>(random, "bi", "bi", "b", i > 0);
  }
}

TEST_BOTH_ORDERS("einsum sums an index that only one operand has") {
  Seeded random(48);
  for (int i = 0; i < (kOnHardware ? 40 : 8); ++i) {
    checkEinsum<2, 2, 1, Layout::value>(random, "ij", "kl", "i", i > 0);
    checkEinsum<3, 3, 3, Layout::value>(random, "bij", "bkl", "bik", i > 0);
    checkEinsum<3, 3, 3, Layout::value>(random, "ijk", "klm", "ilm", i > 0);
    checkEinsum<2, 2, 0, Layout::value>(random, "ij", "jk", "", i > 0);
  }
}

TEST_CASE("a lone index is summed first, past the largest half, and an epilogue follows") {
  // Term by term, the hardware would have 10^15 multiply-adds to do.
  const Index side = kOnHardware ? 4000 : 40, length = kOnHardware ? 8192 : 512;
  Tensor<half, 3> a(side, length, 1), b(1, side, length), expected(side, 1, side);
  a.setConstant(half(1024));
  b.setZero();
  for (Index k = 0; k < side; ++k) {
    b(0, k, k % length) = half(static_cast<double>(1 + k % 7) / static_cast<double>(length));
    for (Index i = 0; i < side; ++i) expected(i, 0, k) = half(-1024 * (1 + k % 7));
  }
  Placed x(a), y(b);
  CHECK_SAME(onGpu(-Half::einsum<3>("ijb,bkl->ibk", *x, *y), expected), expected);
}

TEST_CASE("the result's indices may alternate between the operands") {
  Seeded random(47);
  for (Index height = 8; height <= 72; height += kOnHardware ? 8 : 32) {
    const Index most = kOnHardware ? 40 : 2;
    const Index run = random.between(16, 30), bands = random.between(1, most), runs = random.between(1, most);
    const Index depth = 8 * random.between(1, most / 2), batches = random.between(1, 3);
    INFO(spell(Shape<6>{height, run, bands, runs, depth, batches}));
    const auto a = smallIntegers<4>(random, {height, bands, depth, batches});
    const auto b = smallIntegers<4>(random, {depth, run, runs, batches});
    const std::string text = "ackz,kbdz->abcdz";
    const auto expected = einsumByLoops<5>(text, a, b);
    Placed x(a), y(b);
    CHECK_SAME(onGpu(Half::einsum<5>(text, *x, *y), expected, 8), expected);
  }
}

TEST_BOTH_ORDERS("shuffles, slices and expressions may surround a contraction") {
  Seeded random(44);
  for (int i = 0; i < (kOnHardware ? 40 : 8); ++i) {
    const auto order = random.permutation<3>();
    const Shape<2> swap = {i % 2, 1 - i % 2};
    const Shape<3> starts = {Index{8} * (i % 3), i % 4 / 2, 0}, sizes = {24, 24, 24};
    const Pairs<2> pairs = {Eigen::IndexPair<Index>(order[0], order[2]), Eigen::IndexPair<Index>(order[1], order[0])};
    const auto build = [&](const auto& a, const auto& b) {
      return a.slice(starts, sizes)
          .shuffle(order)
          .contract((-b).reverse(Eigen::array<bool, 3>{i % 2 == 0, false, true}), pairs)
          .shuffle(swap);
    };
    INFO("case " << i);
    const auto a = smallIntegers<3, Layout::value>(random, {40, 25, 24}),
               b = smallIntegers<3, Layout::value>(random, sizes);
    const auto wideA = converted<double>(a), wideB = converted<double>(b);
    const Tensor<double, 2, Layout::value> expected = build(wideA, wideB) + 0.0;
    Placed x(a), y(b);
    CHECK_SAME(onGpu(build(*x, *y), expected), expected);
  }
}

TEST_CASE("a destination may overlap an operand, or be a slice") {
  Seeded random(45);
  const MatrixProduct product = {200, 200, 200, 0};
  const auto a = smallIntegers<2>(random, product.a()), b = smallIntegers<2>(random, product.b());
  const auto expected = einsumByLoops<2>(product.text(), a, b);
  Placed x(a), y(b);
  Placed<half, 2> frame(Eigen::DSizes<Index, 2>(203, 205));
  frame->slice(Shape<2>{1, 2}, Shape<2>{200, 200}).device(gpu()) = x->contract(*y, product.pairs());
  Tensor<double, 2> framed(203, 205);
  framed.setConstant(std::nan("")).slice(Shape<2>{1, 2}, Shape<2>{200, 200}) = expected;
  CHECK_SAME(frame.download(), framed);
  x->device(gpu()) = x->contract(*y, product.pairs());
  CHECK_SAME(x.download(), expected);
}

}  // namespace
}  // namespace gputest
