// SPDX-License-Identifier: MPL-2.0
// The block on the CPU's cores.

#include "../common/CpuMachine.h"
#include "Block.h"

transformer::Result transformer::runOnCpu(const Job& job) {
  common::CpuMachine cpu;
  return run(cpu, job);
}
