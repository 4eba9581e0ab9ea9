// SPDX-License-Identifier: MPL-2.0
// Launching on AMD GPUs, and the primitives that the shared kernels are written on. Cuda/Device.h documents them.

#ifndef HALF_GPU_HIP_DEVICE_H
#define HALF_GPU_HIP_DEVICE_H

#include "../Runtime.h"
#include "Architecture.h"

#include <cstdint>

#define HALF_SHARED __shared__
#define HALF_UNROLL _Pragma("unroll")
#define HALF_NO_UNROLL _Pragma("unroll 1")

namespace Half::HALF_ISA::internal::gpu {

/// AMD counts each dimension of a grid in threads, and in 32 bits, so a long grid is laid out in rows.
inline constexpr std::int64_t kBlocksInRow = 1 << 21;

HALF_KERNEL_FUNC constexpr int warpWidth() {
  constexpr int kWidth = amd::kTarget.waveWidth();
  return kWidth;
}
HALF_KERNEL_FUNC int threadIndex() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
HALF_KERNEL_FUNC int blockThreads() { return __builtin_amdgcn_workgroup_size_x(); }
HALF_KERNEL_FUNC std::int64_t blockIndex() {
  return __builtin_amdgcn_workgroup_id_y() * kBlocksInRow + __builtin_amdgcn_workgroup_id_x();
}

/// ROCm 5's `__syncthreads` has its fences in the device library. Where those are not inlined, each is a call that a
/// kernel can keep only half of its registers across.
HALF_KERNEL_FUNC void syncBlock() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

HALF_KERNEL_FUNC int recomputed(int index) {
  asm volatile("" : "+v"(index));
  __builtin_assume(index >= 0);
  return index;
}

HALF_KERNEL_FUNC char* launchSharedMemory() {
  extern __shared__ __attribute__((aligned(16))) char halfLaunchShared[];
  return halfLaunchShared;
}

HALF_KERNEL_FUNC std::uint32_t wordOfLane(std::uint32_t word, int lane) {
  return static_cast<std::uint32_t>(__builtin_amdgcn_ds_bpermute(lane * 4, static_cast<int>(word)));
}

HALF_KERNEL_FUNC bool anyLane(bool flag) { return __any(flag) != 0; }
HALF_KERNEL_FUNC int takeNumber(int& counter) { return ::atomicAdd(&counter, 1); }

HALF_KERNEL_FUNC std::uint64_t multiplyHigh(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }

HALF_KERNEL_FUNC std::uint32_t funnelRight(std::uint32_t low, std::uint32_t high, int shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}

HALF_KERNEL_FUNC float quickExp2(float x) { return __builtin_exp2f(x); }
HALF_KERNEL_FUNC float quickReciprocal(float x) { return __builtin_amdgcn_rcpf(x); }

HALF_KERNEL_FUNC void prefetchBytes(const void*, int) {}

template <class Functor>
inline constexpr bool kHidesItsResult = false;

/// The kernel is read where the launch left it, at the start of the arguments. As a parameter it would be copied to
/// each thread's scratch memory as soon as one of its arrays is indexed by a variable.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads) entry(Kernel, std::int64_t blocks) {
  // Only a C cast changes the address space.
  if (blockIndex() < blocks) (*(const Kernel*)__builtin_amdgcn_kernarg_segment_ptr())();
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads) entryWithCopy(Kernel kernel, std::int64_t blocks) {
  if (blockIndex() < blocks) kernel();
}

inline void launchFunction(const void* function, const void* kernel, Grid grid, Stream stream) {
  const auto rows = static_cast<unsigned>((grid.blocks + kBlocksInRow - 1) / kBlocksInRow);
  const dim3 blocks(static_cast<unsigned>(rows > 1 ? kBlocksInRow : grid.blocks), rows);
  void* arguments[] = {const_cast<void*>(kernel), &grid.blocks};
  check(hipLaunchKernel(function, blocks, dim3(grid.threads), arguments, grid.sharedBytes, stream),
        "launching a kernel");
}

template <class Kernel>
void launch(const Kernel& kernel, const Grid& grid, Stream stream) {
  launchFunction(reinterpret_cast<const void*>(entry<Kernel>), &kernel, grid, stream);
}

template <class Kernel>
void launchWithCopy(const Kernel& kernel, const Grid& grid, Stream stream) {
  launchFunction(reinterpret_cast<const void*>(entryWithCopy<Kernel>), &kernel, grid, stream);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_HIP_DEVICE_H
