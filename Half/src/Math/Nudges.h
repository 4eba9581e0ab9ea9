// SPDX-License-Identifier: MPL-2.0
// The sizes and directions for Nudged.h. Written by scripts/generate/nudges.cpp; do not edit.

#ifndef HALF_MATH_NUDGES_H
#define HALF_MATH_NUDGES_H

#include <cstdint>

#include "Lanes.h"

namespace Half::internal::math {

// The direction matters for 42 inputs.
struct ExpNudge {
  static constexpr float kSize = 3 * 0x1p-23F;
  HALF_MATH static std::uint32_t upward(std::uint32_t key) { return hashedBit(key, 0x5F8B0591, 0x10F05566); }
};

// The direction matters for 7 inputs.
struct TanhNudge {
  static constexpr float kSize = 1 * 0x1p-23F;
  HALF_MATH static std::uint32_t upward(std::uint32_t key) { return hashedBit(key, 0x6AC1F425, 0x20001000); }
};

// The direction matters for 63 inputs.
struct SigmoidNudge {
  static constexpr float kSize = 3 * 0x1p-23F;
  HALF_MATH static std::uint32_t upward(std::uint32_t key) { return hashedBit(key, 0xDEF555B0, 0x618D30FE); }
};

}  // namespace Half::internal::math

#endif  // HALF_MATH_NUDGES_H
