// SPDX-License-Identifier: MPL-2.0
// Chooses at run time, and by the library's own table, the core that a GPU compiler chooses for each architecture.

#include "Engines.h"

#include <Half/src/Gpu/Gemm/PlainCore.h>
#include <Half/src/Gpu/Hip/Core.h>

namespace Half::HALF_ISA::internal::gpu {
namespace {

template <amd::Unit Which>
Engine engineOn() {
  return {amd::multiplyAddsPerClock(Which), &blocked::Launch::queue<amd::Core<Which>, AnyEpilogue>};
}

}  // namespace

Engine Engine::of(const Context& context) {
  const amd::Architecture architecture = {context.device().properties.gcnArchName};
  if (!architecture.startsWith("gfx")) {
    return {blocked::kPlainThroughput, &blocked::Launch::queue<blocked::PlainCore, AnyEpilogue>};
  }
  if (architecture.waveWidth() != context.warpWidth())
    stop("device code would assume another wave width than the host");
  switch (architecture.unit(fake::keepsSubnormals())) {
    case amd::Unit::Fma:
      return engineOn<amd::Unit::Fma>();
    case amd::Unit::Dot:
      return engineOn<amd::Unit::Dot>();
    case amd::Unit::Mfma:
      return engineOn<amd::Unit::Mfma>();
    case amd::Unit::FloatMfma:
      return engineOn<amd::Unit::FloatMfma>();
    case amd::Unit::Wmma:
      return engineOn<amd::Unit::Wmma>();
    case amd::Unit::Wmma12:
      return engineOn<amd::Unit::Wmma12>();
  }
  stop("a unit has no engine");
}

}  // namespace Half::HALF_ISA::internal::gpu
