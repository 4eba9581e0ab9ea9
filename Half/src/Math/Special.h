// SPDX-License-Identifier: MPL-2.0
// The error and gamma functions.

#ifndef HALF_MATH_SPECIAL_H
#define HALF_MATH_SPECIAL_H

#include <cmath>

#include "Coefficients.h"
#include "Evaluate.h"
#include "Exponential.h"
#include "Lanes.h"
#include "Power.h"
#include "Trigonometric.h"

namespace Half::HALF_ISA::internal::math {

struct Erf : Function {
  static constexpr Bits kLimit = 0x4140;  // 2.625
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V square = x * x;
    return 1.12837917F * x * erfNumerator(square) / erfDenominator(square);
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::erf(widen(a))); }
};

struct Erfc : Function {
  static constexpr Bits kLimit = 0x4400;  // 4
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V size = absolute(x);
    const V tail = expParts(opaque(-x * x)).exp() * erfcNumerator(size) / erfcDenominator(size);
    return x < 0.0F ? 2.0F - tail : tail;
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::erfc(widen(a))); }
};

/// log gamma(x) for x > 0. Not std::lgamma, which writes to a global variable and so races between threads.
HALF_FUNC double logGamma(double x) {
  // Stirling's series is good to 2^-45 from 16 up.
  double product = 1;
  while (x < 16) product *= x++;
  const double t = 1 / (x * x);
  const double series = (1.0 / 12 - t * (1.0 / 360 - t * (1.0 / 1260 - t * (1.0 / 1680)))) / x;
  return (x - 0.5) * std::log(x) - x + 0.918938533204672742 + series - std::log(product);
}

/// log |gamma(x)| for a finite x that is not a pole.
HALF_FUNC double logAbsGamma(double x) {
  return x > 0 ? logGamma(x) : std::log(kPi / std::sin(kPi * opaque(x - std::floor(x)))) - logGamma(1 - x);
}

HALF_FUNC bool isGammaPole(Bits a) { return isZero(a) || (signOf(a) && isIntegral(a)); }

// These two have no estimate.
struct Lgamma : Function {
  HALF_FUNC static Bits exact(Bits a) {
    constexpr Bits kTwo = 0x4000;
    if (a == kInfinity || isGammaPole(a)) return kInfinity;
    return a == kOne || a == kTwo ? 0 : narrow(logAbsGamma(widen(a)));
  }
};

struct Tgamma : Function {
  HALF_FUNC static Bits exact(Bits a) {
    constexpr Bits kOverflows = 0x4900;  // 10
    if (isZero(a)) return a | kInfinity;
    if (isGammaPole(a)) return kQuietNan;
    if (!signOf(a) && a >= kOverflows) return kInfinity;
    const bool negative = signOf(a) && isOddInteger(backend::roundToIntegral<Rounding::Down>(a));
    return (negative ? kSignBit : 0) | narrow(std::exp(logAbsGamma(widen(a))));
  }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_SPECIAL_H
