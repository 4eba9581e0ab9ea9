// SPDX-License-Identifier: MPL-2.0
// The circular functions and their inverses.

#ifndef HALF_MATH_TRIGONOMETRIC_H
#define HALF_MATH_TRIGONOMETRIC_H

#include <cmath>

#include "Coefficients.h"
#include "Evaluate.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

inline constexpr double kPi = 3.141592653589793238;

/// An angle as a number of right angles and the sine and cosine of the rest.
template <class V>
struct Quadrant {
  HALF_MATH explicit Quadrant(V x) {
    const NearestInteger<V> n(x * 0.636619772F);
    // pi / 2 in pieces of 8 digits, whose products with the 16 digits of n are exact.
    V r = opaque(x - n.value * 0x1.92p+0F);
    r = opaque(r - n.value * 0x1.fcp-12F);
    r = opaque(r - n.value * -0x1.58p-21F);
    r = opaque(r - n.value * 0x1.10b462p-30F);
    count = n.lowBits;
    sine = r * sinPolynomial(r * r);
    cosine = cosPolynomial(r * r);
  }

  /// The sine of the angle plus `turns` right angles.
  HALF_MATH V sin(unsigned turns) const {
    const WordOf<V> total = count + turns;
    return flipSign((total & 1U) != 0U ? cosine : sine, total << 30);
  }

  WordOf<V> count;
  V sine;
  V cosine;
};

/// atan2 for a y that is not negative; x and y are not both zero.
template <class V>
HALF_MATH V angleEstimate(V y, V x) {
  const V size = absolute(x);
  const auto steep = y > size;
  const V ratio = (steep ? size : y) / (steep ? y : size);
  const V flat = opaque(ratio * atanPolynomial(ratio * ratio));
  const V acute = opaque(steep ? static_cast<float>(kPi / 2) - flat : flat);
  return x < 0.0F ? static_cast<float>(kPi) - acute : acute;
}

/// sqrt(1 - x^2)
template <class V>
HALF_MATH V otherLeg(V x) {
  return squareRoot(1.0F - x * x);
}

struct Sin : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return Quadrant<V>(x).sin(0);
  }
  HALF_FUNC static Bits exact(Bits a) { return isFinite(a) ? narrow(std::sin(widen(a))) : Bits{kQuietNan}; }
};

struct Cos : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Even;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return Quadrant<V>(x).sin(1);
  }
  HALF_FUNC static Bits exact(Bits a) { return isFinite(a) ? narrow(std::cos(widen(a))) : Bits{kQuietNan}; }
};

struct Tan : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const Quadrant<V> angle(x);
    return angle.sin(0) / angle.sin(1);
  }
  HALF_FUNC static Bits exact(Bits a) { return isFinite(a) ? narrow(std::tan(widen(a))) : Bits{kQuietNan}; }
};

struct Asin : Function {
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return x <= 1.0F ? angleEstimate(x, otherLeg(x)) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) { return a <= kOne ? narrow(std::asin(widen(a))) : Bits{kQuietNan}; }
};

struct Acos : Function {
  template <class V>
  HALF_MATH static V estimate(V x) {
    return absolute(x) <= 1.0F ? angleEstimate(otherLeg(x), x) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits a) { return magnitudeOf(a) <= kOne ? narrow(std::acos(widen(a))) : Bits{kQuietNan}; }
};

struct Atan : Function {
  static constexpr Bits kLimit = kLargestFinite;
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return angleEstimate(x, splat<V>(1));
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::atan(widen(a))); }
};

struct Atan2 : Function {
  template <class V>
  HALF_MATH static V estimate(V y, V x) {
    return absolute(x) + absolute(y) > 0.0F ? flipSign(angleEstimate(absolute(y), x), wordOf(y)) : unsure<V>();
  }
  HALF_FUNC static Bits exact(Bits y, Bits x) {
    if (isNan(y) || isNan(x)) return kQuietNan;
    double angle = 0;
    if (isInfinite(y)) {
      angle = isFinite(x) ? kPi / 2 : signOf(x) ? 3 * kPi / 4 : kPi / 4;
    } else if (isZero(y) || isInfinite(x)) {
      angle = signOf(x) ? kPi : 0;
    } else {
      // A tiny y / x can be a tie, and its arctangent lies below it by less than double resolves.
      angle = std::atan2(widen(magnitudeOf(y)), widen(x)) * (1 - 0x1p-48);
    }
    return narrow(angle) | signOf(y);
  }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_TRIGONOMETRIC_H
