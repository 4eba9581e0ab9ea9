// SPDX-License-Identifier: MPL-2.0
// Shuffles, read-only loads and atomics, under our names and the vendor's.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "DeviceArray.h"

#if defined(HALF_HIP)
#define VENDOR_SHUFFLE(kind, ...) __shfl##kind(__VA_ARGS__)
#else
#define VENDOR_SHUFFLE(kind, ...) __shfl##kind##_sync(0xFFFFFFFFU, __VA_ARGS__)
#endif

namespace test {
namespace {

using Half::half;
using Half::half2;

template <class T>
__global__ void countWrongShuffles(unsigned* wrong) {
  const T value = T::fromBits(0x7C017D01U * (threadIdx.x + 1));
  const unsigned word = value.bits();
  const auto check = [&](T ours, T vendors, unsigned expected) {
    if (ours.bits() != expected || vendors.bits() != expected) atomicAdd(wrong, 1U);
  };
  check(Half::shuffleXor(value, 1), VENDOR_SHUFFLE(_xor, value, 1), VENDOR_SHUFFLE(_xor, word, 1));
  for (int width = 2; width <= warpSize; width *= 2) {
    for (int n = 0; n < warpSize; ++n) {
      check(Half::shuffle(value, n, width), VENDOR_SHUFFLE(, value, n, width), VENDOR_SHUFFLE(, word, n, width));
      check(Half::shuffleUp(value, n, width), VENDOR_SHUFFLE(_up, value, n, width),
            VENDOR_SHUFFLE(_up, word, n, width));
      check(Half::shuffleDown(value, n, width), VENDOR_SHUFFLE(_down, value, n, width),
            VENDOR_SHUFFLE(_down, word, n, width));
      check(Half::shuffleXor(value, n, width), VENDOR_SHUFFLE(_xor, value, n, width),
            VENDOR_SHUFFLE(_xor, word, n, width));
    }
  }
}

TEST_CASE_TEMPLATE("shuffles move the same lanes as for an integer", T, half, half2) {
  const DeviceArray<unsigned> wrong(1);
  countWrongShuffles<T><<<1, 128>>>(wrong.data());
  CHECK(wrong.download()[0] == 0);
}

template <class T>
__global__ void loadTwo(const T* in, T* out) {
  out[0] = Half::loadReadOnly(in + 1);
  out[1] = __ldg(in + 2);
}

TEST_CASE_TEMPLATE("read-only loads return the element", T, half, half2) {
  const DeviceArray<T> in(std::vector<T>{T(half(1)), T(half(2)), T(half(3))}), out(2);
  loadTwo<<<1, 1>>>(in.data(), out.data());
  CHECK((out.download() == std::vector<T>{T(half(2)), T(half(3))}));
}

template <class T>
__global__ void addFromEveryThread(T* target, T value, T* seen) {
  seen[blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(target, value);
}

TEST_CASE("an atomic add leaves the neighbours alone, at any offset and at the end of an odd-length array") {
  // A neighbour that took part in an addition would lose its sign or its payload.
  for (const std::uint16_t neighbour : {0x8000, 0x7C15}) {
    for (int target = 0; target < 5; ++target) {
      std::vector<half> start(5, half::fromBits(neighbour));
      start[target] = half(0);
      const DeviceArray<half> array(start), seen(1024);
      // Adding the smallest subnormal counts in the bits, and shows any flush to zero.
      addFromEveryThread<<<8, 128>>>(array.data() + target, half::fromBits(1), seen.data());
      const std::vector<half> end = array.download();
      for (int i = 0; i < 5; ++i) CHECK(end[i].bits() == (i == target ? 1024 : neighbour));
      std::vector<half> before = seen.download();
      std::sort(before.begin(), before.end());
      int wrong = 0;
      for (int i = 0; i < 1024; ++i) wrong += before[i].bits() != i;
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("an atomic add works on both lanes of half2, and ends on a NaN") {
  const DeviceArray<half2> pairs(std::vector<half2>{half2(1, 2), half2::fromBits(0x7E000000)}), seen(512);
  for (int i = 0; i < 2; ++i) addFromEveryThread<<<4, 128>>>(pairs.data() + i, half2(1, -2), seen.data());
  const std::vector<half2> end = pairs.download();
  CHECK(end[0] == half2(513, -1022));
  CHECK(end[1].low() == 512);
  CHECK(isnan(end[1].high()));
}

__global__ void addInSharedMemory(half* out) {
  __shared__ half sums[2];
  if (threadIdx.x < 2) sums[threadIdx.x] = half(0);
  __syncthreads();
  Half::atomicAdd(sums + threadIdx.x % 2, half(1 + threadIdx.x % 2));
  __syncthreads();
  if (threadIdx.x < 2) out[threadIdx.x] = sums[threadIdx.x];
}

TEST_CASE("an atomic add works in shared memory") {
  const DeviceArray<half> out(2);
  addInSharedMemory<<<1, 256>>>(out.data());
  CHECK((out.download() == std::vector<half>{half(128), half(256)}));
}

}  // namespace
}  // namespace test
