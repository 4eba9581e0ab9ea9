// SPDX-License-Identifier: MPL-2.0
// rmsNorm with an epilogue, take and topK.

#include "Support.h"
#include "support/Rows.h"

namespace gputest {
namespace {

TEST_CASE("rmsNorm is within one ulp, and the work that joins it changes no bit") {
  test::rows::checkRmsNorm(kOnHardware ? 100 : 12, kOnHardware ? 100000 : 2000, RunOnGpu());
}

TEST_CASE("so it is for a large tensor, whose gain is aligned by a copy" * doctest::skip(!kOnHardware)) {
  test::Generator random(1);
  for (const Index length : {3, 100, 4099, 30001})
    test::rows::checkRmsNormOf(random, {1, length, 5000000 / length | 1}, false, RunOnGpu());
}

TEST_CASE("take copies what is inside the axis, and gives NaN for the rest") {
  test::rows::checkTake(kOnHardware ? 60 : 10, kOnHardware ? 300000 : 2000, RunOnGpu());
}

TEST_CASE("topK is the start of a stable sort") {
  test::rows::checkTopK(kOnHardware ? 60 : 5, kOnHardware ? 200000 : 300, RunOnGpu());
}

}  // namespace
}  // namespace gputest
