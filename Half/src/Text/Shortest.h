// SPDX-License-Identifier: MPL-2.0
// The shortest decimal that reads back as a given half.

#ifndef HALF_TEXT_SHORTEST_H
#define HALF_TEXT_SHORTEST_H

#include <cstdint>

#include "../Backend/Opaque.h"
#include "../Math/Exact.h"
#include "../Scalar/Classify.h"
#include "../Scalar/Half.h"

namespace Half::HALF_ISA::internal {

/// The double nearest the decimal with the fewest significant digits that rounds to `a`, and among those the nearest.
/// Whatever prints doubles in their shortest form, or to five digits or more, then prints that decimal.
inline double shortestDecimal(half a) {
  if (!isfinite(a) || !a) return a;
  // In units of 2^-25, which makes the ties on both sides integers.
  const Bits magnitude = magnitudeOf(a.bits());
  std::int64_t value = 2 * unitsOf(a);
  std::int64_t low = unitsOf(a) + unitsOf(half::fromBits(magnitude - 1));
  std::int64_t high = unitsOf(a) + unitsOf(half::fromBits(magnitude + 1));
  const bool ownsTies = magnitude % 2 == 0;

  // Tries the multiples of 10^4, 10^3 and so on. From 10^-1 on, the numbers are scaled up instead.
  constexpr std::int64_t kUnit = std::int64_t{1} << 25;
  std::int64_t step = 10000 * kUnit;
  for (double scale = 1;;) {
    const std::int64_t below = value / step * step, above = below + step;
    const bool belowFits = below > low || (below == low && ownsTies);
    const bool aboveFits = above < high || (above == high && ownsTies);
    if (belowFits || aboveFits) {
      const bool belowIsNearer = 2 * (value - below) + below / step % 2 <= step;
      const std::int64_t whole = (belowFits && (belowIsNearer || !aboveFits) ? below : above) / kUnit;
      auto digits = static_cast<double>(signbit(a) ? -whole : whole);
      hide(digits, scale);
      return digits / scale;
    }
    if (step > kUnit) {
      step /= 10;
    } else {
      value *= 10, low *= 10, high *= 10, scale *= 10;
    }
  }
}

/// The same for text without an exponent, in which the exact digits of a whole number cost no more than zeros.
inline double shortestPlainDecimal(half a) { return trunc(a) == a ? static_cast<double>(a) : shortestDecimal(a); }

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TEXT_SHORTEST_H
