// SPDX-License-Identifier: MPL-2.0
// The model on the GPU.

#include "../common/GpuMachine.h"
#include "Generate.h"

bool llama::runOnGpu(const Job& job) {
  const auto gpu = common::GpuMachine::open(stderr);
  if (gpu) generate(*gpu, job);
  return gpu != nullptr;
}
