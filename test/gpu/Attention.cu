// SPDX-License-Identifier: MPL-2.0
// Attention.

#include "Support.h"
#include "support/Attention.h"

namespace gputest {
namespace {

namespace attention = test::attention;

TEST_CASE("attention is within its bound for every option and view") {
  attention::checkSeededCases(kOnHardware ? 180 : 12, kOnHardware ? 1200 : 90, kOnHardware ? 1500 : 200, RunOnGpu());
}

TEST_CASE("attention has none of the known faults") {
  attention::checkKnownFaults(kOnHardware ? 131072 : 1000, RunOnGpu());
}

TEST_CASE("attention takes reversed shapes in ColMajor, and refuses bad ones") {
  attention::checkColumnMajorAndErrors(RunOnGpu());
}

TEST_CASE("attention may overwrite its queries") {
  test::Generator random(1);
  const attention::Case c(random, {1, 2, 70, 16}, 1, 20, 16);
  Placed q(c.q), k(c.k), v(c.v);
  q->device(gpu()) = Half::attention(*q, *k, *v);
  c.check(q.download());
}

TEST_CASE("attention's blocks take several tiles each, and long sequences go in bands" * doctest::skip(!kOnHardware)) {
  test::Generator random(2);
  for (const Index size : {64, 96, 128, 256}) {
    for (const Index tokens : {900, 33000}) {
      INFO(size << " x " << tokens);
      attention::Case c(random, {1, tokens < 1000 ? 70 : 2, tokens, size}, 2, tokens, size);
      c.options.causal = size != 96;
      random.fill(c.v, 0.5, 2);
      c.check(attention::evaluated(random, c, RunOnGpu()), 2e8);
    }
  }
}

}  // namespace
}  // namespace gputest
