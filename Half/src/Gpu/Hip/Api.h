// SPDX-License-Identifier: MPL-2.0
// The HIP runtime under the names that the shared code uses.

#ifndef HALF_GPU_HIP_API_H
#define HALF_GPU_HIP_API_H

#include <hip/hip_runtime.h>

#include <cstddef>

#define HALF_GPU_API(name) hip##name

namespace Half::internal::gpu {

using DeviceProperties = hipDeviceProp_t;
using MemoryPool = hipMemPool_t;

inline std::size_t sharedBytesPerBlock(const DeviceProperties& device) { return device.sharedMemPerBlock; }

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_HIP_API_H
