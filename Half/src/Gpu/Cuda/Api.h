// SPDX-License-Identifier: MPL-2.0
// The CUDA runtime under the names that the shared code uses.

#ifndef HALF_GPU_CUDA_API_H
#define HALF_GPU_CUDA_API_H

#include <cuda_runtime.h>

#include <cstddef>

#define HALF_GPU_API(name) cuda##name

namespace Half::internal::gpu {

using DeviceProperties = cudaDeviceProp;
using MemoryPool = cudaMemPool_t;

inline std::size_t sharedBytesPerBlock(const DeviceProperties& device) { return device.sharedMemPerBlockOptin; }

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_CUDA_API_H
