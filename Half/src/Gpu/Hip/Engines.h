// SPDX-License-Identifier: MPL-2.0
// The contraction engine of AMD GPUs.

#ifndef HALF_GPU_HIP_ENGINES_H
#define HALF_GPU_HIP_ENGINES_H

#include "Core.h"

namespace Half::HALF_ISA::internal::gpu {

/// A kernel's name must be the same in the host's pass and in every architecture's.
struct HipCore : amd::Core<amd::kTarget.unit()> {
  using Core::Core;
};

template <class Epilogue>
Throughput throughputOf(const Context& context) {
  const double rate = amd::multiplyAddsPerClock(amd::Architecture{context.device().properties.gcnArchName}.unit());
  return {rate, rate / 2};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  blocked::multiply<HipCore>(context, problem, epilogue, throughputOf<Epilogue>(context).aligned);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_HIP_ENGINES_H
