// SPDX-License-Identifier: MPL-2.0
// Chooses the kernels' instruction set when the program runs.

#ifndef HALF_CPU_DISPATCH_H
#define HALF_CPU_DISPATCH_H

#include <initializer_list>

#include "Kernels/Common.h"

#if !defined(HALF_DEVICE_PASS)
#include "Targets/Baseline.h"
#if defined(HALF_NO_NATIVE)
#elif defined(__x86_64__)
#define HALF_CPU_X86_TARGETS
#include "Targets/Avx2.h"
#include "Targets/Avx512.h"
#elif defined(__aarch64__)
#define HALF_CPU_NEON_TARGET
#include "Targets/Neon.h"
#endif
#endif

namespace Half::HALF_ISA::internal::cpu {

/// The target that may be used without asking the CPU.
#if defined(HALF_CPU_X86_TARGETS) && defined(__AVX2__) && defined(__F16C__) && defined(__FMA__)
using AssuredTarget = Avx2;
#elif defined(HALF_CPU_NEON_TARGET)
using AssuredTarget = Neon;
#elif !defined(HALF_DEVICE_PASS)
using AssuredTarget = Baseline;
#endif

enum class Target { Baseline, Avx2, Avx512, Neon };

inline bool isAvailable(Target target) {
#if defined(HALF_CPU_X86_TARGETS)
  // Needed when this runs before main(). Every CPU with AVX2 and FMA has F16C, which older compilers cannot ask for.
  __builtin_cpu_init();
  if (target == Target::Avx2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (target == Target::Avx512) return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#elif defined(HALF_CPU_NEON_TARGET)
  if (target == Target::Neon) return true;
#endif
  return target == Target::Baseline;
}

inline Target bestTarget() {
  for (const Target target : {Target::Avx512, Target::Avx2, Target::Neon}) {
    if (isAvailable(target)) return target;
  }
  return Target::Baseline;
}

/// Tests assign to this to run every available target.
inline Target& activeTarget() {
  static Target target = bestTarget();
  return target;
}

/// Calls `body` with an object whose static members are the active target's kernels.
template <class Body>
void dispatch([[maybe_unused]] const Body& body) {
#if defined(HALF_CPU_X86_TARGETS)
  if (activeTarget() == Target::Avx512) return body(Avx512{});
  if (activeTarget() == Target::Avx2) return body(Avx2{});
#elif defined(HALF_CPU_NEON_TARGET)
  if (activeTarget() == Target::Neon) return body(Neon{});
#endif
#if !defined(HALF_DEVICE_PASS)
  body(Baseline{});
#endif
}

/// The rows of the active target's vectors and register tiles.
struct TileShape {
  Index lanes = 1, rows = 1;

  HALF_LAZY static TileShape active() {
    TileShape shape;
    dispatch([&](auto target) { shape = {target.kLanes, target.kTileRows}; });
    return shape;
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_DISPATCH_H
