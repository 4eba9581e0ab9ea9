// SPDX-License-Identifier: MPL-2.0
// The model on the CPU's cores.

#include "../common/CpuMachine.h"
#include "Generate.h"

void llama::runOnCpu(const Job& job) {
  common::CpuMachine cpu;
  generate(cpu, job);
}
