// SPDX-License-Identifier: MPL-2.0
// Every operation gives the host's bits on the GPU. Rounding.cpp checks the host against MPFR.

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "Constants.h"
#include "DeviceArray.h"
#include "Mismatches.h"
#include "Operations.h"

namespace test {
namespace {

namespace math = Half::internal::math;

template <bool Pairs>
HALF_HOST_DEVICE HALF_NOINLINE std::uint64_t resultAt(Operation operation, const Input* all, std::size_t count,
                                                      std::size_t i) {
  if constexpr (Pairs) {
    return runOnPair(operation, all[count - 1 - i], all[i]);
  } else {
    return run(operation, all[i]);
  }
}

template <bool Pairs>
__global__ void runAll(Operation operation, const Input* all, std::size_t count, std::uint64_t* results) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) results[i] = resultAt<Pairs>(operation, all, count, i);
}

template <bool Pairs>
void checkAgainstHost(const Description& tested) {
  const std::vector<Input> all = inputs(tested.domain);
  const DeviceArray<Input> onDevice(all);
  const DeviceArray<std::uint64_t> results(all.size());
  runAll<Pairs><<<all.size() / 128 + 1, 128>>>(tested.operation, onDevice.data(), all.size(), results.data());
  const std::vector<std::uint64_t> got = results.download();
  const std::string report = mismatches(
      tested.name, all, [&](std::size_t i) { return got[i]; },
      [&](std::size_t i) { return resultAt<Pairs>(tested.operation, all.data(), all.size(), i); });
  CHECK(report == "");
}

TEST_CASE("half gives the host's bits") {
  for (const Description& tested : kLaneOperations) checkAgainstHost<false>(tested);
  for (const Description& tested : kScalarOperations) checkAgainstHost<false>(tested);
}

TEST_CASE("half2 gives the host's bits") {
  for (const Description& tested : kLaneOperations) checkAgainstHost<true>(tested);
}

/// For each function, the number of pairs on which the fast way and the way through double differ, and one of them.
__global__ void tryAllPairs(unsigned* differences) {
  for (unsigned second = threadIdx.x; second <= 0xFFFF; second += blockDim.x) {
    const half a = half::fromBits(blockIdx.x), b = half::fromBits(second);
    const auto compare = [&](int slot, half fast, std::uint16_t slow) {
      if (encode(fast) == encode(half::fromBits(slow))) return;
      atomicAdd(differences + 2 * slot, 1U);
      differences[2 * slot + 1] = blockIdx.x << 16 | second;
    };
    compare(0, a / b, Half::internal::Constant::divide(a.bits(), b.bits()));
    compare(1, pow(a, b), math::evaluateExactly<math::Pow>(a.bits(), b.bits()));
    compare(2, atan2(a, b), math::evaluateExactly<math::Atan2>(a.bits(), b.bits()));
    compare(3, hypot(a, b), math::evaluateExactly<math::Hypot>(a.bits(), b.bits()));
  }
}

TEST_CASE("the estimates of two arguments are good enough for all 2^32 pairs") {
  const DeviceArray<unsigned> differences(8);
  tryAllPairs<<<0x10000, 128>>>(differences.data());
  const std::vector<unsigned> found = differences.download();
  const std::string names[] = {"divide", "pow", "atan2", "hypot"};
  for (int slot = 0; slot < 4; ++slot) {
    CHECK_MESSAGE(found[2 * slot] == 0, names[slot], " differs for a * 65536 + b = ", found[2 * slot + 1]);
  }
}

}  // namespace
}  // namespace test
