// SPDX-License-Identifier: MPL-2.0
// Launching on AMD GPUs, and the primitives that the shared kernels are written on. Cuda/Device.h documents them.

#ifndef HALF_GPU_HIP_DEVICE_H
#define HALF_GPU_HIP_DEVICE_H

#include "../Runtime.h"

#include <cstdint>

#define HALF_SHARED __shared__
#define HALF_UNROLL _Pragma("unroll")
#define HALF_NO_UNROLL _Pragma("unroll 1")

namespace Half::internal::gpu {

HALF_KERNEL_FUNC constexpr int warpWidth() { return __AMDGCN_WAVEFRONT_SIZE; }
HALF_KERNEL_FUNC int threadIndex() { return static_cast<int>(threadIdx.x); }
HALF_KERNEL_FUNC int blockThreads() { return static_cast<int>(blockDim.x); }
HALF_KERNEL_FUNC std::int64_t blockIndex() { return static_cast<std::uint32_t>(blockIdx.x); }
HALF_KERNEL_FUNC void syncBlock() { __syncthreads(); }

HALF_KERNEL_FUNC char* launchSharedMemory() {
  extern __shared__ __attribute__((aligned(16))) char halfLaunchShared[];
  return halfLaunchShared;
}

HALF_KERNEL_FUNC std::uint32_t wordOfLane(std::uint32_t word, int lane) {
  return static_cast<std::uint32_t>(__builtin_amdgcn_ds_bpermute(lane * 4, static_cast<int>(word)));
}

HALF_KERNEL_FUNC std::uint64_t multiplyHigh(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }

HALF_KERNEL_FUNC std::uint32_t funnelRight(std::uint32_t low, std::uint32_t high, int shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}

HALF_KERNEL_FUNC float quickExp2(float x) { return __builtin_exp2f(x); }

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads) entry(Kernel kernel) {
  kernel();
}

template <class Kernel>
void launch(const Kernel& kernel, const Grid& grid, Stream stream) {
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  check(hipLaunchKernel(reinterpret_cast<const void*>(entry<Kernel>), dim3(static_cast<unsigned>(grid.blocks)),
                        dim3(grid.threads), arguments, grid.sharedBytes, stream),
        "launching a kernel");
}

template <class Kernel>
void launchWithCopy(const Kernel& kernel, const Grid& grid, Stream stream) {
  launch(kernel, grid, stream);
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_HIP_DEVICE_H
