// SPDX-License-Identifier: MPL-2.0
// A GPU's estimating instructions at the ends of their documented error.

#ifndef HALF_TEST_SCALAR_HARDWARE_MODEL_H
#define HALF_TEST_SCALAR_HARDWARE_MODEL_H

#include <cmath>
#include <cstdint>

#include <Half/src/Backend/Encoding.h>

namespace test {

/// Each instruction returns the correctly rounded float, moved by this many units in the last place.
template <int Exp2Error, int ReciprocalError>
struct HardwareModel {
  static float exp2Estimate(float x) { return moved(std::exp2(double{x}), Exp2Error); }
  static float reciprocalEstimate(float x) { return moved(1 / double{x}, ReciprocalError); }

 private:
  static float moved(double exact, int units) {
    const auto word = Half::internal::bitCast<std::uint32_t>(static_cast<float>(exact));
    const bool normal = (word & 0x7FFFFFFF) > 0x00800000 && (word & 0x7FFFFFFF) < 0x7F7FFFF0;
    return Half::internal::bitCast<float>(normal ? word + units : word);
  }
};

/// The estimates are monotonic in both instructions, so these two bound all others.
using LowHardware = HardwareModel<-2, 1>;
using HighHardware = HardwareModel<2, -1>;

}  // namespace test

#endif  // HALF_TEST_SCALAR_HARDWARE_MODEL_H
