// SPDX-License-Identifier: MPL-2.0
// The engines of NVIDIA GPUs, and the choice between them.

#ifndef HALF_GPU_CUDA_ENGINES_H
#define HALF_GPU_CUDA_ENGINES_H

#include "AttentionCore.h"
#include "Hopper/AttentionLaunch.h"
#include "Hopper/Launch.h"
#include "MmaCore.h"

namespace Half::HALF_ISA::internal::gpu {

/// Multiply-adds a clock that the blocked engine reaches on one multiprocessor.
inline double blockedThroughput(const Context& context) {
  const DeviceProperties& device = context.device().properties;
  const int architecture = device.major * 10 + device.minor;
  return architecture >= 90 ? 1024 : architecture >= 75 ? 512 : blocked::kPlainThroughput;
}

template <class Epilogue>
Throughput throughputOf(const Context& context) {
  const double rate = blockedThroughput(context);
  const bool onHopper = hopper::available<Epilogue>(context.device());
  return {onHopper ? hopper::kThroughput : rate, rate / 2, onHopper};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  if (hopper::accepts(problem) && hopper::available<Epilogue>(context.device())) {
    hopper::multiply(context, problem, epilogue, hopper::searchFor<Epilogue>(context, problem).best());
  } else {
    blocked::multiply<blocked::CudaCore>(context, problem, epilogue, blockedThroughput(context));
  }
}

template <bool Masked>
void attend(Context& context, const AttentionProblem& problem) {
  if (hopper::attend<Masked>(context, problem)) return;
  constexpr int kAsynchronousStages = 4;
  attention::attendInBlocks<attention::CudaCore, Masked>(
      context, problem, context.device().properties.major >= 8 ? kAsynchronousStages : 1);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_ENGINES_H
