// SPDX-License-Identifier: MPL-2.0
// The vendor layer that runs Half's kernels on the CPU. Half/src/Gpu/Cuda/Device.h documents the names.

#ifndef HALF_TEST_EXECUTOR_DEVICE_H
#define HALF_TEST_EXECUTOR_DEVICE_H

#include <Half/src/Gpu/Resources.h>

#include <cmath>
#include <cstdint>
#include <functional>

#define HALF_SHARED static
#define HALF_UNROLL
#define HALF_NO_UNROLL

namespace Half::HALF_ISA::internal::gpu {

int warpWidth();
int threadIndex();
int blockThreads();
std::int64_t blockIndex();
void syncBlock();
inline int recomputed(int index) { return index; }
char* launchSharedMemory();
std::uint32_t wordOfLane(std::uint32_t word, int lane);

bool anyLane(bool flag);

inline int takeNumber(int& counter) { return counter++; }

inline std::uint64_t multiplyHigh(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{a} * b >> 64);
}

inline std::uint32_t funnelRight(std::uint32_t low, std::uint32_t high, int shift) {
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift);
}

inline float quickExp2(float x) { return std::exp2(x); }
inline float quickReciprocal(float x) { return 1 / x; }

/// Reads both ends, so that a sanitizer sees a request outside a tensor.
inline void prefetchBytes(const void* first, int count) {
  const auto* const bytes = static_cast<const volatile char*>(first);
  if (count > 0) static_cast<void>(bytes[0] + bytes[count - 1]);
}

template <class Functor>
inline constexpr bool kHidesItsResult = false;

/// Reports what a GPU would refuse or get wrong, and aborts.
[[noreturn]] void stop(const char* cause);

/// Waits for the whole warp, which runs `instruction` once on the `operands` of each of its lanes.
void acrossWarp(void* operands, void (*instruction)(void* const*));

/// Runs the blocks one after another, each thread as a fiber. Launches from several host threads take turns.
void runGrid(const Grid& grid, int maxThreads, const std::function<void()>& thread);

template <class Kernel>
void launch(const Kernel& kernel, const Grid& grid, Stream) {
  runGrid(grid, Kernel::kMaxThreads, [&] { kernel(); });
}

template <class Kernel>
void launchWithCopy(const Kernel& kernel, const Grid& grid, Stream) {
  runGrid(grid, Kernel::kMaxThreads, [&] { Kernel{kernel}(); });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TEST_EXECUTOR_DEVICE_H
