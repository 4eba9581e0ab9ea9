// SPDX-License-Identifier: MPL-2.0
// Our headers beside the vendor's own fp16 header, which comes first if TEST_VENDOR_FIRST is defined.

#if !defined(TEST_VENDOR_FIRST)
#include <Half/Scalar>
#endif

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#else
#include <cuda_fp16.h>
#endif

#include <doctest/doctest.h>

#include <vector>

#include "DeviceArray.h"

namespace test {
namespace {

using Half::half;
using Half::half2;

__global__ void mix(half* halves, half2* pairs) {
  __half* const theirs = Half::view<__half>(halves);
  theirs[1] = __hadd(__ldg(theirs + 3), Half::convert<__half>(exp(halves[0])));
  halves[2] = halves[1] * half(theirs[3]);
  pairs[0] = half2(__hadd2(Half::convert<__half2>(pairs[0]), *Half::view<__half2>(pairs + 1)));
  const auto wide = Half::convert<float2>(pairs[0]);
  pairs[1] = half2(wide.y, wide.x);
}

TEST_CASE("values and arrays are exchanged with __half and __half2") {
  CHECK(half(Half::convert<__half>(half::fromBits(0x7C15))).bits() == 0x7C15);
  const DeviceArray<half> halves(std::vector<half>{half(0), half(0), half(0), half(2)});
  const DeviceArray<half2> pairs(std::vector<half2>{half2(1, 2), half2(10, 20)});
  mix<<<1, 1>>>(halves.data(), pairs.data());
  CHECK(halves.download()[2] == 6);
  CHECK(pairs.download()[1] == half2(22, 11));
}

}  // namespace
}  // namespace test
