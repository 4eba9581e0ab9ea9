// SPDX-License-Identifier: MPL-2.0
// What follows from the name of an AMD architecture. Device code asks about the one that it is compiled for, and the
// host about the GPU in use, so the two agree in a program that is built for several.

#ifndef HALF_GPU_HIP_ARCHITECTURE_H
#define HALF_GPU_HIP_ARCHITECTURE_H

#include "../../Backend/Macros.h"

namespace Half::HALF_ISA::internal::gpu::amd {

/// The instruction that contractions run on. Units.h describes each.
enum class Unit { Fma, Dot, Mfma, FloatMfma, Wmma, Wmma12 };

#if defined(HALF_HIP_KEEP_SUBNORMALS)
inline constexpr bool kKeepSubnormals = true;
#else
inline constexpr bool kKeepSubnormals = false;
#endif

struct Architecture {
  /// Such as "gfx1100"; "gfx90a:sramecc+:xnack-" as the runtime gives it; or a family, as "gfx11_generic". Compilers
  /// spell the last with underscores or with hyphens.
  const char* name;

  template <class... Others>
  HALF_FUNC constexpr bool startsWith(const char* prefix, Others... others) const {
    int i = 0;
    while (prefix[i] != '\0' && prefix[i] == name[i]) ++i;
    return prefix[i] == '\0' || (startsWith(others) || ...);
  }

  HALF_FUNC constexpr int waveWidth() const { return startsWith("gfx1") ? 32 : 64; }

  /// MI200 flushes subnormal halves in MFMA and in the packed dot product alike, but takes them once they are floats.
  HALF_FUNC constexpr Unit unit(bool keepSubnormals = kKeepSubnormals) const {
    if (startsWith("gfx90a")) return keepSubnormals ? Unit::FloatMfma : Unit::Mfma;
    // gfx9-4-generic has MFMA too. The other families of gfx9 and gfx10-1 have members without a dot product.
    if (startsWith("gfx908", "gfx94", "gfx950", "gfx9-4-", "gfx9_4_")) return Unit::Mfma;
    if (startsWith("gfx11")) return Unit::Wmma;
    if (startsWith("gfx120", "gfx12-g", "gfx12_g")) return Unit::Wmma12;
    if (startsWith("gfx906", "gfx1011", "gfx1012", "gfx103", "gfx10-3-", "gfx10_3_")) return Unit::Dot;
    return Unit::Fma;
  }
};

/// The architecture of this compilation pass. The host's pass reads kernels but makes no code of them.
#if defined(__HIP_DEVICE_COMPILE__)
inline constexpr Architecture kTarget = {__amdgcn_processor__};
#else
inline constexpr Architecture kTarget = {""};
#endif

}  // namespace Half::HALF_ISA::internal::gpu::amd

#endif  // HALF_GPU_HIP_ARCHITECTURE_H
