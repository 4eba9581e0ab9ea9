// SPDX-License-Identifier: MPL-2.0
// The constants of Nudged.h. Written by scripts/generate/nudges.cpp; do not edit.

#ifndef HALF_MATH_NUDGES_H
#define HALF_MATH_NUDGES_H

#include <cstdint>

#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

// The direction matters for 42 inputs.
struct ExpNudge {
  static constexpr float kSize = 3 * 0x1p-23F;
  HALF_MATH static std::uint32_t upward(std::uint32_t key) { return hashedBit(key, 0x5F8B0591, 0x10F05566); }
};

/// tanh(x) / x as a constant plus a quadratic over a monic cubic in x^2, lowest power first.
struct TanhCoefficients {
  float constant = 0x1.0158aep-5F;
  float numerator[3] = {0x1.5968dep+12F, 0x1.3e3dc2p+9F, 0x1.533234p+3F};
  float denominator[3] = {0x1.649cc8p+12F, 0x1.4797cap+11F, 0x1.fda678p+6F};
};

// The direction matters for 63 inputs.
struct SigmoidNudge {
  static constexpr float kSize = 3 * 0x1p-23F;
  HALF_MATH static std::uint32_t upward(std::uint32_t key) { return hashedBit(key, 0xDEF555B0, 0x618D30FE); }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_NUDGES_H
