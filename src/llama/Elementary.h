// SPDX-License-Identifier: MPL-2.0
// The two functions that the rotary tables need. Each C library rounds its own differently, so these use only
// operations that IEEE 754 defines.

#ifndef HALF_LLAMA_ELEMENTARY_H
#define HALF_LLAMA_ELEMENTARY_H

#include <cmath>
#include <complex>
#include <limits>

namespace llama {

inline constexpr double kTurn = 6.283185307179586;

/// For an exponent in [0, 1), each of whose binary digits stands for one more square root.
inline double fractionalPower(double base, double exponent) {
  double power = 1;
  for (int digit = 0; digit < std::numeric_limits<double>::digits; ++digit) {
    base = std::sqrt(base), exponent *= 2;
    if (exponent >= 1) power *= base, exponent -= 1;
  }
  return power;
}

/// The cosine and the sine, by Taylor's series.
inline std::complex<double> turnBy(double radians) {
  constexpr int kTerms = 30;
  const double angle = std::remainder(radians, kTurn);
  std::complex<double> sum = 1;
  for (int k = kTerms; k > 0; --k) sum = 1.0 + sum * std::complex<double>(0, angle / k);
  return sum;
}

}  // namespace llama

#endif  // HALF_LLAMA_ELEMENTARY_H
