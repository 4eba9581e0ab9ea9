// SPDX-License-Identifier: MPL-2.0
// variance, standardDeviation and logSumExp.

#include "Support.h"
#include "support/Statistics.h"

namespace gputest {
namespace {

TEST_CASE("statistics along an axis are within their bounds") {
  test::statistics::checkSeededShapes(kOnHardware ? 120 : 20, kOnHardware ? 300000 : 3000,
                                      [](const test::statistics::Cube& x, const auto& make) {
                                        Placed placed(x, x.size() % 3);
                                        return onGpu(make(*placed), Tensor<half, 2>(x.dimension(0), x.dimension(2)));
                                      });
}

}  // namespace
}  // namespace gputest
