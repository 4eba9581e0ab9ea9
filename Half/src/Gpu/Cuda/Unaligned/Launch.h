// SPDX-License-Identifier: MPL-2.0
// The host's side of the unaligned engine.

#ifndef HALF_GPU_CUDA_UNALIGNED_LAUNCH_H
#define HALF_GPU_CUDA_UNALIGNED_LAUNCH_H

#include "../Hopper/Launch.h"
#include "Kernel.h"

namespace Half::HALF_ISA::internal::gpu::unaligned {

/// A kernel that may have all of a multiprocessor's shared memory.
struct Allowed {
  const void* kernel;

  Allowed(const void* entry, const Device& device) : kernel(entry) { allowAllSharedMemory(entry, device); }
};

HALF_NOINLINE inline void launchEngine(Context& context, const void* kernel, const Problem& problem,
                                       const Tiling& tiling, const void* epilogue) {
  MainLoop loop = MainLoop::of(problem, tiling);
  const hopper::LaunchShape shape(loop.schedule.units, tiling.clusterK, loop.sharedBytes(), context.stream(),
                                  threadsOf(loop.side()));
  void* arguments[] = {&loop, const_cast<void*>(epilogue)};
  shape.launch(kernel, arguments, context.device());
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue, const Tiling& tiling) {
  static PerDevice<Allowed> allowed;
  const Device& device = context.device();
  const Allowed& engine = allowed.get(device.number, reinterpret_cast<const void*>(entry<Epilogue>), device);
  launchEngine(context, engine.kernel, problem, tiling, &epilogue);
}

/// Where the Hopper engine is available. A part of a GPU may have no room for larger clusters.
template <class Epilogue>
std::optional<Estimate> estimateFor(const Context& context, const Problem& problem) {
  const hopper::Capacity& capacity = hopper::engineFor<Epilogue>(context.device()).capacity;
  int mostPeers = 1;
  while (mostPeers < hopper::kLargestCluster && capacity.clusters[mostPeers + 1] > 0) ++mostPeers;
  return bestTiling(problem, context.multiprocessors(), mostPeers);
}

}  // namespace Half::HALF_ISA::internal::gpu::unaligned

#endif  // HALF_GPU_CUDA_UNALIGNED_LAUNCH_H
