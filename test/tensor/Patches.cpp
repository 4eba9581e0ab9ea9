// SPDX-License-Identifier: MPL-2.0
// conv2d and Eigen's patches on the CPU.

#include "Support.h"
#include "support/Patches.h"

namespace test {
namespace {

TEST_CASE("conv2d is exact on small integers for every option, on every target") {
  forEachTarget([] { patches::checkSeededConvolutions(60, 14, 48, onThreads(3)); });
}

TEST_CASE("conv2d is within the product bound") { patches::checkProductBound(512, onThreads(2)); }

TEST_CASE("conv2d takes empty tensors, and refuses bad shapes and options") {
  patches::checkEmptyAndBadConvolutions(onThreads(2));
}

TEST_CASE("conv2d takes reversed shapes in ColMajor") { patches::checkColumnMajor(onThreads(2)); }

TEST_CASE("patches of images and volumes are Eigen's") { patches::checkEigensPatches(45, onThreads(3)); }

TEST_CASE("large images are padded a few at a time, with the same bits on any threads") {
  Generator random(2);
  patches::Convolution c = {patches::Images(5, 160, 150, 16), patches::Images(2, 3, 2, 16), {{5, 7}, {1, 2}}};
  random.fillIntegers(c.x), random.fillIntegers(c.w);
  CHECK(patches::countChanged(c.evaluated(onThreads(3)), c.expected()) == 0);
  CHECK(patches::countChanged(patches::Images(Half::conv2d(c.x + half(0), c.w, c.options)), c.expected()) == 0);
  random.fill(c.x), random.fill(c.w);
  CHECK(sameBits(c.evaluated(onThreads(1)), c.evaluated(onThreads(7))));
}

TEST_CASE("a depthwise convolution has any number of channels, and may overwrite its input") {
  Generator random(1);
  for (const Index channels : {15, 16, 17, 512, 515, 1100}) {
    patches::Convolution c = {patches::Images(2, 5, 4, channels), patches::Images(channels, 3, 3, 1), {}};
    c.options.padding = {1, 1}, c.options.groups = channels;
    random.fillIntegers(c.x), random.fillIntegers(c.w);
    const patches::Exact expected = c.expected();
    c.x.device(threads(2)) = Half::conv2d(c.x + half(0), c.w, c.options);
    CHECK(patches::countChanged(c.x, expected) == 0);
  }
}

}  // namespace
}  // namespace test
