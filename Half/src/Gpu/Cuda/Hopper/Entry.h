// SPDX-License-Identifier: MPL-2.0
// The Hopper kernels as the host names them. Only sm_90a has wgmma, so no other pass reads their code: there they are
// empty, and the host learns that from their limit on threads.

#ifndef HALF_GPU_CUDA_HOPPER_ENTRY_H
#define HALF_GPU_CUDA_HOPPER_ENTRY_H

#include "AttentionRing.h"
#include "MainLoop.h"
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
#include "AttentionKernel.h"
#include "Kernel.h"
#endif

namespace Half::HALF_ISA::internal::gpu::hopper {

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
template <class Epilogue>
__global__ void __launch_bounds__(kThreads, 1)
    entry(const HALF_GRID_CONSTANT MainLoop loop, const HALF_GRID_CONSTANT Epilogue epilogue) {
  run(loop, epilogue);
}

template <class Tile, bool Masked>
__global__ void __launch_bounds__(Tile::kThreads, 1) attentionEntry(const HALF_GRID_CONSTANT AttentionLaunch launch) {
  runAttention<Tile, Masked>(launch);
}
#else
template <class Epilogue>
__global__ void __launch_bounds__(kWarpThreads)
    entry(const HALF_GRID_CONSTANT MainLoop, const HALF_GRID_CONSTANT Epilogue) {}

template <class Tile, bool Masked>
__global__ void __launch_bounds__(kWarpThreads) attentionEntry(const HALF_GRID_CONSTANT AttentionLaunch) {}
#endif

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_ENTRY_H
