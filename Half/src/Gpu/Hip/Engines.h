// SPDX-License-Identifier: MPL-2.0
// The engines of AMD GPUs.

#ifndef HALF_GPU_HIP_ENGINES_H
#define HALF_GPU_HIP_ENGINES_H

#include "../Attention/ModelCore.h"
#include "../Gemm/Small/Group.h"
#include "AttentionCore.h"
#include "Core.h"

namespace Half::HALF_ISA::internal::gpu {

/// A kernel's name must be the same in the host's pass and in every architecture's.
struct HipCore : amd::Core<amd::kTarget.unit()> {
  using Core::Core;
};

using SmallCore = small::NoMatrixCore;

template <class Epilogue>
Throughput throughputOf(const Context& context) {
  const double rate = amd::multiplyAddsPerClock(amd::Architecture{context.device().properties.gcnArchName}.unit());
  return {rate, rate / kMisalignedLoadFactor};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  if constexpr (kHasGuards<Epilogue>) {
    if (acrossDevices()) return blocked::multiplyAsHopper(context, problem, epilogue);
  }
  blocked::multiply<HipCore>(context, problem, epilogue, throughputOf<Epilogue>(context).aligned);
}

struct HipAttentionCore : amd::AttentionCore<amd::kTarget.unit(), amd::kTarget.waveWidth()> {};
struct HipModelCore : attention::ModelCore<amd::kTarget.waveWidth()> {};

template <bool Masked, bool Ordered>
void attend(Context& context, const AttentionProblem& problem) {
  if constexpr (Ordered) {
    if (acrossDevices()) return attention::attendInBlocks<HipModelCore, Masked, Ordered>(context, problem, 1);
  }
  attention::attendInBlocks<HipAttentionCore, Masked, Ordered>(context, problem, 1);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_HIP_ENGINES_H
