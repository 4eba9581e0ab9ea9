// SPDX-License-Identifier: MPL-2.0
// The CUDA runtime under the names that the shared code uses.

#ifndef HALF_GPU_CUDA_API_H
#define HALF_GPU_CUDA_API_H

#include "../../Backend/InstructionSet.h"

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#define HALF_GPU_API(name) cuda##name

namespace Half::HALF_ISA::internal::gpu {

using DeviceProperties = cudaDeviceProp;
using MemoryPool = cudaMemPool_t;
using PointerAttributes = cudaPointerAttributes;

inline constexpr auto kHasPoolsAttribute = cudaDevAttrMemoryPoolsSupported;

/// A GPU before Volta has nothing to opt in to, and may report that as 0.
inline std::size_t sharedBytesPerBlock(const DeviceProperties& device) {
  return device.sharedMemPerBlockOptin > 0 ? device.sharedMemPerBlockOptin : device.sharedMemPerBlock;
}

/// Whether the pools that the runtime offers on this GPU can be trusted.
inline bool poolsAreSound(const DeviceProperties&) { return true; }

/// A number that no other allocation has had, or 0 if `memory` is gone. Needed only where a reset destroys pools.
inline constexpr bool kResetDestroysPools = false;
inline std::uint64_t allocationNumberOf(void* /*memory*/) { return 0; }

/// A function of the driver, or null. Looked up through the runtime, so that programs need not link the driver.
template <class Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned kOldestToolkit = 12000;
  cudaGetDriverEntryPointByVersion(name, &function, kOldestToolkit, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  return reinterpret_cast<Function*>(function);
}

/// The GPU that a stream belongs to, or -1. cudaStreamGetDevice came only with CUDA 12.8.
inline int deviceOwning(cudaStream_t stream) {
  static auto* const contextOf = driverFunction<int(cudaStream_t, void**)>("cuStreamGetCtx");
  static auto* const push = driverFunction<int(void*)>("cuCtxPushCurrent");
  static auto* const deviceOfContext = driverFunction<int(int*)>("cuCtxGetDevice");
  static auto* const pop = driverFunction<int(void**)>("cuCtxPopCurrent");
  void* context = nullptr;
  int device = -1;
  if (contextOf == nullptr || contextOf(stream, &context) != 0 || push(context) != 0) return device;
  deviceOfContext(&device);
  pop(&context);
  return device;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_API_H
