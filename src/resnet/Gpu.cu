// SPDX-License-Identifier: MPL-2.0
// The network on the GPU.

#include "../common/GpuMachine.h"
#include "Network.h"

std::optional<resnet::Result> resnet::runOnGpu(const Job& job) {
  const auto gpu = common::GpuMachine::open(stdout);
  if (!gpu) return std::nullopt;
  return run(*gpu, job);
}
