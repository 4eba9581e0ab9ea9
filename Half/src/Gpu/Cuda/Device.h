// SPDX-License-Identifier: MPL-2.0
// Launching on NVIDIA GPUs, and the primitives that the shared kernels are written on.

#ifndef HALF_GPU_CUDA_DEVICE_H
#define HALF_GPU_CUDA_DEVICE_H

#include "../Resources.h"
#include "Warp.h"

#include <cstdint>
#include <type_traits>

// Without it, a kernel that passes on the address of its parameter first copies all of it to local memory.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define HALF_GRID_CONSTANT
#else
#define HALF_GRID_CONSTANT __grid_constant__
#endif

#define HALF_SHARED __shared__
#define HALF_UNROLL _Pragma("unroll")
#define HALF_NO_UNROLL _Pragma("unroll 1")

namespace Half::HALF_ISA::internal::gpu {

HALF_KERNEL_FUNC constexpr int warpWidth() { return kWarpThreads; }
HALF_KERNEL_FUNC int threadIndex() { return static_cast<int>(threadIdx.x); }
HALF_KERNEL_FUNC int blockThreads() { return static_cast<int>(blockDim.x); }
HALF_KERNEL_FUNC std::int64_t blockIndex() { return blockIdx.x; }
HALF_KERNEL_FUNC void syncBlock() { __syncthreads(); }

/// Returns `index`, which is not negative. Where registers are scarce, addresses that follow from it stay in the loop.
HALF_KERNEL_FUNC int recomputed(int index) { return index; }

/// The `Grid::sharedBytes` of the launch.
HALF_KERNEL_FUNC char* launchSharedMemory() {
  extern __shared__ __align__(1024) char halfLaunchShared[];
  return halfLaunchShared;
}

/// The `word` of another lane of the warp. Every lane must take part.
HALF_KERNEL_FUNC std::uint32_t wordOfLane(std::uint32_t word, int lane) { return __shfl_sync(~0U, word, lane); }

/// Whether any lane of the warp has it set. Every lane must take part.
HALF_KERNEL_FUNC bool anyLane(bool flag) { return __any_sync(~0U, flag) != 0; }

/// Adds 1 to a counter in shared memory, and returns what it held.
HALF_KERNEL_FUNC int takeNumber(int& counter) { return ::atomicAdd(&counter, 1); }

HALF_KERNEL_FUNC std::uint64_t multiplyHigh(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }

/// The 32 bits of high:low that start at bit `shift`, which is below 32.
HALF_KERNEL_FUNC std::uint32_t funnelRight(std::uint32_t low, std::uint32_t high, int shift) {
  return __funnelshift_r(low, high, shift);
}

/// 2^x to about 2 units of float's last place; a subnormal result may be flushed.
HALF_KERNEL_FUNC float quickExp2(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}

/// To a unit of float's last place, for a normal x and result.
HALF_KERNEL_FUNC float quickReciprocal(float x) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  return reciprocal;
}

HALF_KERNEL_FUNC std::uint32_t sharedAddress(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Starts bringing the aligned packs among these bytes into the L2 cache, where that takes one instruction. With
/// `Once`, the cache drops them first.
template <bool Once = false>
HALF_KERNEL_FUNC void prefetchBytes([[maybe_unused]] const void* first, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  constexpr int kUnit = 16;
  const auto skipped = static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(first)) % kUnit);
  const char* const start = static_cast<const char*>(first) + skipped;
  const int whole = (count - skipped) & -kUnit;
  if (whole <= 0) return;
  if constexpr (Once) {
    asm volatile(
        "{.reg .b64 p; createpolicy.fractional.L2::evict_first.b64 p;\n"
        "cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, p;}" ::"l"(start),
        "r"(whole));
  } else {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(whole));
  }
#endif
}

/// A kernel may name `kThreadsAtOnce`, or `kBlocksAtOnce` of that many threads, to be held to the registers that let a
/// multiprocessor run them. The figures suit NVIDIA's registers: AMD's older GPUs would spill under them.
template <class Kernel, class = void>
inline constexpr int kThreadsAtOnce = Kernel::kMaxThreads;
template <class Kernel>
inline constexpr int kThreadsAtOnce<Kernel, std::void_t<decltype(Kernel::kThreadsAtOnce)>> = Kernel::kThreadsAtOnce;
template <class Kernel, class = void>
inline constexpr int kBlocksAtOnce = 0;
template <class Kernel>
inline constexpr int kBlocksAtOnce<Kernel, std::void_t<decltype(Kernel::kBlocksAtOnce)>> = Kernel::kBlocksAtOnce;

/// A kernel may have `whileWaiting()`, which runs before the kernels ahead of it have ended, and so may only prefetch.
template <class Kernel, class = void>
inline constexpr bool kWorksWhileWaiting = false;
template <class Kernel>
inline constexpr bool kWorksWhileWaiting<Kernel, std::void_t<decltype(&Kernel::whileWaiting)>> = true;

/// From Hopper on, a kernel starts as the one ahead of it in the stream ends, and then waits for that one's writes. A
/// small grid lets the next start at once. Beside a large one, the next would be spread unevenly.
template <class Kernel>
__global__ void __launch_bounds__(kThreadsAtOnce<Kernel>, kBlocksAtOnce<Kernel>)
    entry(const HALF_GRID_CONSTANT Kernel kernel) {
  static_assert(kThreadsAtOnce<Kernel> >= Kernel::kMaxThreads);
#if __CUDA_ARCH__ >= 900
  constexpr unsigned kFewBlocks = 32;
  if (gridDim.x <= kFewBlocks) asm volatile("griddepcontrol.launch_dependents;");
  if constexpr (kWorksWhileWaiting<Kernel>) kernel.whileWaiting();
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  kernel();
}

/// For a kernel that changes its own members, as a random generator does: each thread gets a copy.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads) entryWithCopy(Kernel kernel) {
  kernel();
}

/// Whether the host's pass sees `int` for what this functor returns, as it does for a lambda that is only `__device__`.
template <class Functor>
inline constexpr bool kHidesItsResult =
#if !defined(__CUDACC_EXTENDED_LAMBDA__)
    false;
#elif __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1203
    __nv_is_extended_device_lambda_closure_type(Functor);
#else
    __nv_is_extended_device_lambda_closure_type(Functor) &&
    !__nv_is_extended_device_lambda_with_preserved_return_type(Functor);
#endif

/// Lets a kernel ask for all of a multiprocessor's shared memory.
inline void allowAllSharedMemory(const void* function, const Device& device) {
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(sharedBytesPerBlock(device.properties))),
        "reserving shared memory");
}

/// Compute capabilities, as in sm_90.
inline constexpr int kTuring = 75, kAmpere = 80, kHopper = 90;
inline int architectureOf(const DeviceProperties& device) { return device.major * 10 + device.minor; }

/// The image of a kernel that a GPU runs. Files that are built for different architectures each have their own.
struct Image {
  /// The one that it was compiled for, which may be older than the GPU's.
  int architecture;

  explicit Image(const void* function) {
    cudaFuncAttributes attributes = {};
    check(cudaFuncGetAttributes(&attributes, function), "loading a kernel");
    architecture = attributes.ptxVersion;
  }

  /// On the current GPU.
  template <class Kernel>
  static const Image& of() {
    static PerDevice<Image> images;
    return images.get(currentDevice(), reinterpret_cast<const void*>(entry<Kernel>));
  }
};

/// Only a kernel that `waits` for those ahead of it may start early.
HALF_NOINLINE inline void launchFunction(const void* function, const void* kernel, const Grid& grid, Stream stream,
                                         bool waits = false) {
  constexpr std::size_t kSharedBytesByDefault = 48 * 1024;
  if (grid.sharedBytes > kSharedBytesByDefault) allowAllSharedMemory(function, Device::current());
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {
      dim3(static_cast<unsigned>(grid.blocks)), dim3(grid.threads), grid.sharedBytes, stream, &early, waits ? 1U : 0U};
  void* arguments[] = {const_cast<void*>(kernel)};
  check(cudaLaunchKernelExC(&config, function, arguments), "launching a kernel");
}

/// Queues `kernel()` for every thread of the grid.
template <class Kernel>
void launch(const Kernel& kernel, const Grid& grid, Stream stream) {
  launchFunction(reinterpret_cast<const void*>(entry<Kernel>), &kernel, grid, stream,
                 Image::of<Kernel>().architecture >= kHopper);
}

template <class Kernel>
void launchWithCopy(const Kernel& kernel, const Grid& grid, Stream stream) {
  launchFunction(reinterpret_cast<const void*>(entryWithCopy<Kernel>), &kernel, grid, stream);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_DEVICE_H
