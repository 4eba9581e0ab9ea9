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
