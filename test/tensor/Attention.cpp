// SPDX-License-Identifier: MPL-2.0
// attention, rmsNorm, take and topK on the CPU.

#include "Support.h"
#include "support/Attention.h"
#include "support/Rows.h"

namespace test {
namespace {

TEST_CASE("attention is within its bound for every option and view, on every target") {
  forEachTarget([] { attention::checkSeededCases(27, 300, 200, onThreads(3)); });
}

TEST_CASE("attention has none of the known faults") { attention::checkKnownFaults(131072, onThreads(2)); }

TEST_CASE("attention takes reversed shapes in ColMajor, and refuses bad ones") {
  attention::checkColumnMajorAndErrors(onThreads(2));
}

TEST_CASE("attention's bits do not depend on the threads") {
  Generator random(1);
  attention::Case c(random, {1, 2, 150, 40}, 1, 170, 40);
  c.options.causal = true, c.options.window = 100;
  CHECK(sameBits(attention::evaluated(random, c, onThreads(1)), attention::evaluated(random, c, onThreads(7))));
}

TEST_CASE("rmsNorm is within one ulp, on every target") {
  forEachTarget([] { rows::checkRmsNorm(20, 5000, onThreads(3)); });
}

TEST_CASE("take copies what is inside the axis, and gives NaN for the rest") {
  rows::checkTake(20, 90000, onThreads(3));
}

TEST_CASE("topK is the start of a stable sort") { rows::checkTopK(20, 40000, onThreads(3)); }

}  // namespace
}  // namespace test
