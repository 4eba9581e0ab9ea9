// SPDX-License-Identifier: MPL-2.0
// conv2d and Eigen's patches.

#include "Support.h"
#include "support/Patches.h"

namespace gputest {
namespace {

namespace patches = test::patches;

/// While it lives, repacked patches go in bands no larger than the operands.
struct SmallBands {
  Index usual = std::exchange(Half::internal::gpu::bandBytes(), 0);
  ~SmallBands() { Half::internal::gpu::bandBytes() = usual; }
};

TEST_CASE("conv2d is exact on small integers for every option, whole and in bands") {
  patches::checkSeededConvolutions(kOnHardware ? 140 : 28, kOnHardware ? 30 : 6, kOnHardware ? 96 : 16, RunOnGpu());
  const SmallBands bands{};
  patches::checkSeededConvolutions(kOnHardware ? 60 : 14, kOnHardware ? 20 : 7, kOnHardware ? 32 : 8, RunOnGpu());
}

TEST_CASE("conv2d is within the product bound") { patches::checkProductBound(kOnHardware ? 512 : 16, RunOnGpu()); }

TEST_CASE("conv2d takes empty tensors, and refuses bad shapes and options") {
  patches::checkEmptyAndBadConvolutions(RunOnGpu());
}

TEST_CASE("conv2d takes reversed shapes in ColMajor") { patches::checkColumnMajor(RunOnGpu()); }

TEST_CASE("patches of images and volumes are Eigen's") {
  patches::checkEigensPatches(kOnHardware ? 60 : 6, RunOnGpu());
}

/// Runs it from and to memory that starts `offset` elements into an allocation.
void checkConvolution(patches::Convolution c, Index offset = 0) {
  INFO(c.x.dimensions(), " with ", c.w.dimensions(), " at ", offset);
  test::Generator random(2);
  random.fillIntegers(c.x), random.fillIntegers(c.w);
  Placed x(c.x, offset), w(c.w, offset);
  const patches::Exact expected = c.expected();
  CHECK_SAME(onGpu(Half::conv2d(*x, *w, c.options), expected, offset), expected);
}

TEST_CASE("conv2d takes few channels, misaligned tensors, and options beyond a copy engine's") {
  using patches::Images;
  for (const Index offset : {0, 3}) {
    for (const Index channels : {1, 3, 16})
      checkConvolution({Images(2, 13, 18, channels), Images(8, 7, 7, channels), {{2, 2}, {3, 3}}}, offset);
    // With many outputs, the rows of a window are stacked.
    checkConvolution({Images(2, 13, 28, 3), Images(64, 7, 7, 3), {{2, 2}, {3, 3}}}, offset);
    checkConvolution({Images(2, 6, 11, 2), Images(24, 3, 2, 2), {{1, 1}, {2, 1}, {2, 1}}}, offset);
    checkConvolution({Images(2, 5, 4, 72), Images(24, 1, 1, 72), {}}, offset);
    checkConvolution({Images(2, 9, 6, 24), Images(24, 7, 5, 1), {{1, 1}, {3, 2}, {1, 1}, 24}}, offset);
  }
  for (const Index stride : {8, 9}) checkConvolution({Images(1, 20, 30, 40), Images(8, 2, 3, 40), {{stride, stride}}});
  for (const Index padding : {127, 130})
    checkConvolution({Images(1, 3, 2, 40), Images(8, 1, 3, 40), {{1, 4}, {0, padding}, {1, padding}}});
}

TEST_CASE("a depthwise convolution of any height takes an epilogue") {
  using patches::Images;
  test::Generator random(6);
  for (const Index height : {1, 7, 8, 20}) {
    patches::Convolution c = {Images(2, height, 3, 16), Images(16, 3, 3, 1), {{1, 1}, {1, 1}, {1, 1}, 16}};
    random.fillIntegers(c.x), random.fillIntegers(c.w);
    Placed x(c.x), w(c.w);
    const patches::Exact expected = c.expected() + patches::exactly(c.x);
    const auto wide = Half::conv2d(x->cast<float>(), w->cast<float>(), c.options);
    CHECK_SAME(onGpu(wide + x->cast<float>(), expected), expected);
  }
}

TEST_CASE("a NaN reaches only the windows that cover it") {
  using patches::Images;
  test::Generator random(3);
  for (const auto& [channels, groups] : std::vector<std::pair<Index, Index>>{{2, 1}, {5, 1}, {40, 1}, {12, 12}}) {
    patches::Convolution c = {Images(2, 7, 9, channels),
                              Images(groups > 1 ? groups : 24, 3, 3, channels / groups),
                              {{1, 2}, {1, 1}, {1, 1}, groups}};
    random.fillIntegers(c.x), random.fillIntegers(c.w);
    c.x(0, 6, 8, channels - 1) = c.x(1, 2, 4, 0) = std::numeric_limits<half>::quiet_NaN();
    Placed x(c.x), w(c.w);
    const patches::Exact expected = c.expected();
    CHECK_SAME(onGpu(Half::conv2d(*x, *w, c.options), expected), expected);
  }
}

TEST_CASE("Eigen's spelling of a convolution may have either operand first, and its filters either way round") {
  test::Generator random(4);
  for (int turn = 0; turn < (kOnHardware ? 24 : 4); ++turn) {
    const Index channels = 8 * random.between(1, kOnHardware ? 20 : 5),
                outputs = 4 * random.between(1, kOnHardware ? 80 : 4);
    Tensor<half, 4> x(channels, random.between(4, 9), random.between(4, 9), 2);
    const Index depth = channels * 3 * 2, stride = 1 + turn % 2, inFilters = turn / 2 % 2;
    Tensor<half, 2> w(inFilters == 0 ? Shape<2>{depth, outputs} : Shape<2>{outputs, depth});
    random.fillIntegers(x), random.fillIntegers(w);
    const Index pixels = ((x.dimension(1) - 1) / stride + 1) * x.dimension(2) * 2;
    const auto matrixOf = [&](const auto& images) {
      return images.extract_image_patches(3, 2, stride, 1, 1, 1, Eigen::PADDING_SAME).reshape(Shape<2>{depth, pixels});
    };
    const Pairs<1> pairs = {Eigen::IndexPair<Index>(inFilters, 0)}, swapped = {Eigen::IndexPair<Index>(0, inFilters)};
    const Tensor<double, 2> expected = patches::exactly(w).contract(matrixOf(patches::exactly(x)), pairs),
                            transposed = expected.shuffle(Shape<2>{1, 0});
    Placed images(x);
    Placed filters(w);
    CHECK_SAME(onGpu(filters->contract(matrixOf(*images), pairs), expected), expected);
    CHECK_SAME(onGpu(matrixOf(*images).contract(*filters, swapped), transposed), transposed);
  }
}

TEST_CASE("pooled sums and means are rounded once, over all of half's values") {
  Seeded random(5);
  for (int turn = 0; turn < (kOnHardware ? 60 : 8); ++turn) {
    const Shape<4> extents = {turn % 2 == 0 ? 16 : random.between(1, 20), random.between(5, 9), random.between(5, 9),
                              2};
    // Values of one binade make many ties.
    auto x = turn % 4 < 2 ? random.anyFinite<4>(extents) : random.uniform<4>(extents, 1, 2);
    x.data()[random.between(0, x.size() - 1)] = std::numeric_limits<half>::infinity();
    const Index across = random.between(1, 5), down = random.between(1, 4), stride = random.between(1, 3);
    const auto patchesOf = [&](const auto& images) {
      return images.extract_image_patches(across, down, stride, stride, 1, 1, Eigen::PADDING_SAME);
    };
    INFO(spell(extents), " in windows of ", across, " x ", down);
    const Shape<2> taps = {1, 2};
    const Tensor<double, 3> sums = patchesOf(converted<double>(x)).sum(taps) + 0.0,
                            means = sums / static_cast<double>(across * down);
    Placed images(x, turn % 3);
    CHECK_SAME(onGpu(patchesOf(*images).sum(taps), sums), sums);
    CHECK_SAME(onGpu(patchesOf(*images).mean(taps), means, turn % 3), means);
    CHECK_SAME(onGpu(patchesOf(*images).cast<float>().mean(taps), means), means);
  }
}

TEST_CASE("conv2d may overwrite its input, also in bands") {
  test::Generator random(1);
  const SmallBands bands{};
  for (const Index taps : {1, 3}) {
    patches::Convolution c = {patches::Images(3, 6, 7, 3), patches::Images(3, taps, taps, 3), {}};
    c.options.padding = {taps - 1, taps - 1}, c.options.dilation = {2, 2};
    random.fillIntegers(c.x), random.fillIntegers(c.w);
    Placed x(c.x), w(c.w);
    x->device(gpu()) = Half::conv2d(*x, *w, c.options);
    CHECK_SAME(x.download(), c.expected());
  }
}

}  // namespace
}  // namespace gputest
