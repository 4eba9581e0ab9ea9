// SPDX-License-Identifier: MPL-2.0
// The vendors' algorithms on half, against the standard library's on double.

#include <unsupported/Half/Thrust>

#include <doctest/doctest.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#if defined(__HIP__)
#include <hipcub/hipcub.hpp>
namespace vendor = hipcub;
#else
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/std/limits>
namespace vendor = cub;
static_assert((cuda::std::numeric_limits<Half::half>::max)().bits() == 0x7BFF);
static_assert(cuda::std::numeric_limits<const Half::half>::lowest().bits() == 0xFBFF);
#endif

#include <algorithm>
#include <random>
#include <vector>

namespace thrusttest {

using Half::half;
using Halves = thrust::device_vector<half>;
using Doubles = std::vector<double>;

Halves uploaded(const Doubles& values) {
  std::vector<half> host(values.size());
  std::transform(values.begin(), values.end(), host.begin(), [](double x) { return half(x); });
  return {host.begin(), host.end()};
}

Doubles downloaded(const Halves& values) {
  std::vector<half> host(values.size());
  thrust::copy(values.begin(), values.end(), host.begin());
  return {host.begin(), host.end()};
}

/// Runs `algorithm(scratch, bytes, in, out, count)` as CUB wants it: once for the size, and once for the work.
template <class Algorithm>
Doubles throughCub(const Doubles& values, std::size_t outputs, Algorithm algorithm) {
  Halves in = uploaded(values), out(outputs);
  std::size_t bytes = 0;
  const auto run = [&](void* scratch) {
    return algorithm(scratch, bytes, in.data().get(), out.data().get(), static_cast<int>(in.size()));
  };
  REQUIRE(run(nullptr) == 0);
  thrust::device_vector<char> scratch(bytes);
  REQUIRE(run(scratch.data().get()) == 0);
  return downloaded(out);
}

const auto radixSort = [](auto&&... arguments) { return vendor::DeviceRadixSort::SortKeys(arguments...); };

TEST_CASE("sorts order every half but NaN") {
  Doubles sorted;
  for (unsigned bits = 0xFC00; bits > 0x8000; --bits) sorted.push_back(half::fromBits(bits));
  for (unsigned bits = 0; bits <= 0x7C00; ++bits) sorted.push_back(half::fromBits(bits));
  Doubles shuffled = sorted;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  Halves values = uploaded(shuffled);
  thrust::sort(values.begin(), values.end());
  CHECK(downloaded(values) == sorted);
  CHECK(throughCub(shuffled, sorted.size(), radixSort) == sorted);
  CHECK(throughCub({2, -0.5, -3, 1}, 4, radixSort) == Doubles{-3, -0.5, 1, 2});
}

TEST_CASE("extrema do not start from zero") {
  CHECK(throughCub({-3, -2, -5}, 1, [](auto&&... all) { return vendor::DeviceReduce::Max(all...); }) == Doubles{-2});
  CHECK(throughCub({3, 2, 5}, 1, [](auto&&... all) { return vendor::DeviceReduce::Min(all...); }) == Doubles{2});
  const Halves values = uploaded({-3, -2, -5});
  CHECK(thrust::max_element(values.begin(), values.end()) - values.begin() == 1);
  CHECK(thrust::min_element(values.begin(), values.end()) - values.begin() == 2);
}

TEST_CASE("a reduction from a float adds in float, and a scan of halves in half") {
  Halves ones = uploaded(Doubles(5000, 1));
  CHECK(thrust::reduce(ones.begin(), ones.end(), 0.F) == 5000);
  thrust::inclusive_scan(ones.begin(), ones.begin() + 2000, ones.begin());
  const Doubles sums = downloaded(ones);
  CHECK(sums[999] == 1000);
  CHECK(sums[1999] == 2000);
}

}  // namespace thrusttest
