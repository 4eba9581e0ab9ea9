// SPDX-License-Identifier: MPL-2.0
// The network on the CPU's cores.

#include "../common/CpuMachine.h"
#include "Network.h"

resnet::Result resnet::runOnCpu(const Job& job) {
  common::CpuMachine cpu;
  return run(cpu, job);
}
