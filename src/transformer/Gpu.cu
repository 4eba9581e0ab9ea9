// SPDX-License-Identifier: MPL-2.0
// The block on the GPU.

#include "../common/GpuMachine.h"
#include "Block.h"

std::optional<transformer::Result> transformer::runOnGpu(const Job& job) {
  const auto gpu = common::GpuMachine::open(stdout);
  if (!gpu) return std::nullopt;
  return run(*gpu, job);
}
