// SPDX-License-Identifier: MPL-2.0
// The GPUs that the executor imitates. The environment chooses:
//
//   HALF_EXECUTOR_GPU              one of the names below; by default the first
//   HALF_EXECUTOR_KEEP_SUBNORMALS  if set, as a program built with HALF_HIP_KEEP_SUBNORMALS

#include "Device.h"

#include <string>

const cudaDeviceProp& fake::properties() {
  // The names are as HIP's runtime spells them. The counts of multiprocessors are made up, so that at each width the
  // planners both cut work up and leave it whole.
  static const cudaDeviceProp gpus[] = {{"nvidia", 24, 32, 232448},
                                        {"pascal", 8, 32, 0},
                                        {"gfx803", 1, 64, 65536},
                                        {"gfx906:sramecc+:xnack-", 8, 64, 65536},
                                        {"gfx908:sramecc+:xnack-", 8, 64, 65536},
                                        {"gfx90a:sramecc+:xnack-", 1, 64, 65536},
                                        {"gfx942:sramecc+:xnack-", 24, 64, 65536},
                                        {"gfx1030", 8, 32, 65536},
                                        {"gfx1100", 1, 32, 65536},
                                        {"gfx950:sramecc+:xnack-", 24, 64, 163840},
                                        {"gfx11-generic", 8, 32, 65536},
                                        {"gfx1201", 8, 32, 65536}};
  static const cudaDeviceProp& chosen = []() -> const cudaDeviceProp& {
    const char* const wanted = std::getenv("HALF_EXECUTOR_GPU");
    for (const cudaDeviceProp& gpu : gpus) {
      if (wanted == nullptr || wanted == std::string(gpu.gcnArchName, std::strcspn(gpu.gcnArchName, ":"))) return gpu;
    }
    Half::internal::gpu::stop("HALF_EXECUTOR_GPU names no GPU of test/executor/Gpus.cpp");
  }();
  return chosen;
}

bool fake::keepsSubnormals() { return std::getenv("HALF_EXECUTOR_KEEP_SUBNORMALS") != nullptr; }
