// SPDX-License-Identifier: MPL-2.0
// Chooses at run time the core of attention that a GPU compiler chooses for each architecture.

#include "Engines.h"

#include <Half/src/Gpu/Hip/AttentionCore.h>

namespace Half::HALF_ISA::internal::gpu {
namespace {

template <amd::Unit Which, int WaveWidth, bool Masked>
void attendOn(Context& context, const AttentionProblem& problem, int stages = 1) {
  attention::attendInBlocks<amd::AttentionCore<Which, WaveWidth>, Masked>(context, problem, stages);
}

}  // namespace

template <bool Masked>
void attend(Context& context, const AttentionProblem& problem) {
  constexpr int kNvidiaStages = 4;
  const amd::Architecture architecture = {context.device().properties.gcnArchName};
  if (!architecture.startsWith("gfx")) return attendOn<amd::Unit::Fma, 32, Masked>(context, problem, kNvidiaStages);
  switch (architecture.unit(fake::keepsSubnormals())) {
    case amd::Unit::Mfma:
      return attendOn<amd::Unit::Mfma, 64, Masked>(context, problem);
    case amd::Unit::FloatMfma:
      return attendOn<amd::Unit::FloatMfma, 64, Masked>(context, problem);
    case amd::Unit::Wmma:
      return attendOn<amd::Unit::Wmma, 32, Masked>(context, problem);
    case amd::Unit::Wmma12:
      return attendOn<amd::Unit::Wmma12, 32, Masked>(context, problem);
    default:
      return context.warpWidth() == 64 ? attendOn<amd::Unit::Fma, 64, Masked>(context, problem)
                                       : attendOn<amd::Unit::Fma, 32, Masked>(context, problem);
  }
}

template void attend<false>(Context&, const AttentionProblem&);
template void attend<true>(Context&, const AttentionProblem&);

}  // namespace Half::HALF_ISA::internal::gpu
