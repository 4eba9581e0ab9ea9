// SPDX-License-Identifier: MPL-2.0
// Chooses at run time the core of attention that a GPU compiler chooses for each architecture.

#include "Engines.h"

#include <Half/src/Gpu/Attention/ModelCore.h>
#include <Half/src/Gpu/Hip/AttentionCore.h>

namespace Half::HALF_ISA::internal::gpu {
namespace {

template <amd::Unit Which, int WaveWidth, bool Masked, bool Ordered>
void attendOn(Context& context, const AttentionProblem& problem, int stages = 1) {
  attention::attendInBlocks<amd::AttentionCore<Which, WaveWidth>, Masked, Ordered>(context, problem, stages);
}

}  // namespace

template <bool Masked, bool Ordered>
void attend(Context& context, const AttentionProblem& problem) {
  if constexpr (Ordered) {
    if (acrossDevices()) {
      return context.warpWidth() == 64
                 ? attention::attendInBlocks<attention::ModelCore<64>, Masked, true>(context, problem, 1)
                 : attention::attendInBlocks<attention::ModelCore<32>, Masked, true>(context, problem, 1);
    }
  }
  constexpr int kNvidiaStages = 4;
  const amd::Architecture architecture = {context.device().properties.gcnArchName};
  if (!architecture.startsWith("gfx"))
    return attendOn<amd::Unit::Fma, 32, Masked, Ordered>(context, problem, kNvidiaStages);
  switch (architecture.unit(fake::keepsSubnormals())) {
    case amd::Unit::Mfma:
      return attendOn<amd::Unit::Mfma, 64, Masked, Ordered>(context, problem);
    case amd::Unit::FloatMfma:
      return attendOn<amd::Unit::FloatMfma, 64, Masked, Ordered>(context, problem);
    case amd::Unit::Wmma:
      return attendOn<amd::Unit::Wmma, 32, Masked, Ordered>(context, problem);
    case amd::Unit::Wmma12:
      return attendOn<amd::Unit::Wmma12, 32, Masked, Ordered>(context, problem);
    default:
      return context.warpWidth() == 64 ? attendOn<amd::Unit::Fma, 64, Masked, Ordered>(context, problem)
                                       : attendOn<amd::Unit::Fma, 32, Masked, Ordered>(context, problem);
  }
}

template void attend<false, false>(Context&, const AttentionProblem&);
template void attend<true, false>(Context&, const AttentionProblem&);
#if defined(HALF_REPRODUCIBLE)
template void attend<false, true>(Context&, const AttentionProblem&);
template void attend<true, true>(Context&, const AttentionProblem&);
#endif

}  // namespace Half::HALF_ISA::internal::gpu
