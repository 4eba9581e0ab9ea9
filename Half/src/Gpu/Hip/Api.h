// SPDX-License-Identifier: MPL-2.0
// The HIP runtime under the names that the shared code uses. Cuda/Api.h documents them.

#ifndef HALF_GPU_HIP_API_H
#define HALF_GPU_HIP_API_H

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

#include "Architecture.h"

#define HALF_GPU_API(name) hip##name

namespace Half::HALF_ISA::internal::gpu {

using DeviceProperties = hipDeviceProp_t;
using MemoryPool = hipMemPool_t;
using PointerAttributes = hipPointerAttribute_t;

inline constexpr auto kHasPoolsAttribute = hipDeviceAttributeMemoryPoolsSupported;

inline std::size_t sharedBytesPerBlock(const DeviceProperties& device) { return device.sharedMemPerBlock; }

/// Under ROCm 7, pools on RDNA are reported to crash, and to hand out memory that loses its contents.
inline bool poolsAreSound(const DeviceProperties& device) {
  return HIP_VERSION_MAJOR < 7 || !amd::Architecture{device.gcnArchName}.startsWith("gfx1");
}

/// hipDeviceReset deletes the pools, and the runtime does not check a pool's handle before it follows it.
inline constexpr bool kResetDestroysPools = true;
inline std::uint64_t allocationNumberOf(void* memory) {
  std::uint64_t number = 0;
  if (hipPointerGetAttribute(&number, HIP_POINTER_ATTRIBUTE_BUFFER_ID, memory) == hipSuccess) return number + 1;
  static_cast<void>(hipGetLastError());
  return 0;
}

inline int deviceOwning(hipStream_t stream) { return hipGetStreamDeviceId(stream); }

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_HIP_API_H
