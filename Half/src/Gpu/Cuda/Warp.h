// SPDX-License-Identifier: MPL-2.0
// The size of NVIDIA's warps, also for the plans that are made without nvcc.

#ifndef HALF_GPU_CUDA_WARP_H
#define HALF_GPU_CUDA_WARP_H

#include "../../Backend/InstructionSet.h"

namespace Half::HALF_ISA::internal::gpu {

inline constexpr int kWarpThreads = 32;

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_WARP_H
