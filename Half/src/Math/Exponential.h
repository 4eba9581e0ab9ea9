// SPDX-License-Identifier: MPL-2.0
// The exponentials, and the functions made from them.

#ifndef HALF_MATH_EXPONENTIAL_H
#define HALF_MATH_EXPONENTIAL_H

#include <cmath>

#include "Coefficients.h"
#include "Evaluate.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

inline constexpr float kLog2E = 1.44269504F;
inline constexpr float kLn2 = 0.693147181F;

/// e^x as scale * (1 + fraction), where scale is a power of two.
template <class V>
struct ExpParts {
  /// x = n ln 2 + r
  HALF_MATH ExpParts(const NearestInteger<V>& n, V r)
      : scale(bitCast<V>((n.lowBits << 23) + 0x3F800000U)), fraction(r * expm1Polynomial(r)) {}

  HALF_MATH V exp() const { return scale * fraction + scale; }
  HALF_MATH V expm1() const { return scale * fraction + opaque(scale - 1.0F); }

  V scale;
  V fraction;
};

/// The parts of e^(x + tail), for |x| < 80 and a tail that is tiny.
template <class V, class... Tail>
HALF_MATH ExpParts<V> expParts(V x, Tail... tail) {
  const NearestInteger<V> n((x + ... + tail) * kLog2E);
  // ln 2 in two pieces, the first so short that its product with n is exact.
  const V r = (opaque(x - n.value * 0x1.63p-1F) + ... + tail) + n.value * 0x1.bd0106p-13F;
  return {n, opaque(r)};
}

struct Exp : Function {
  static constexpr float kTolerance = 0x1p-21F;
  static constexpr Bits kLimit = 0x4C80;  // 18
  template <class V>
  HALF_MATH static V estimate(V x) {
    return expParts(x).exp();
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::exp(widen(a))); }
};

struct Exp2 : Function {
  static constexpr float kTolerance = 0x1p-21F;
  static constexpr Bits kLimit = 0x4E80;  // 26
  template <class V>
  HALF_MATH static V estimate(V x) {
    const NearestInteger<V> n(x);
    return ExpParts<V>(n, opaque(x - n.value) * kLn2).exp();
  }
  HALF_FUNC static Bits exact(Bits a) { return narrowKeepingTies(std::exp2(widen(a))); }
};

struct Exp10 : Function {
  static constexpr Bits kLimit = 0x4800;  // 8
  template <class V>
  HALF_MATH static V estimate(V x) {
    // ln 10 in two pieces, the first so short that its product with a half is exact.
    return expParts(opaque(x * 0x1.26cp+1F), opaque(x * -0x1.39112ap-13F)).exp();
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::exp(widen(a) * 2.302585092994045684)); }
};

struct Expm1 : Function {
  static constexpr Bits kLimit = 0x4A00;  // 12
  static constexpr Symmetry kSymmetry = Symmetry::SameSign;
  template <class V>
  HALF_MATH static V estimate(V x) {
    return expParts(x).expm1();
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::expm1(widen(a))); }
};

struct Sinh : Function {
  static constexpr Bits kLimit = 0x4A00;  // 12
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V e = opaque(expParts(x).expm1());
    return 0.5F * (e + e / (e + 1.0F));
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::sinh(widen(a))); }
};

struct Cosh : Function {
  static constexpr Bits kLimit = 0x4A00;  // 12
  static constexpr Symmetry kSymmetry = Symmetry::Even;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V e = expParts(x).exp();
    return 0.5F * e + 0.5F / e;
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::cosh(widen(a))); }
};

struct Tanh : Function {
  static constexpr Bits kLimit = 0x4484;  // 4.516
  static constexpr Symmetry kSymmetry = Symmetry::Odd;
  template <class V>
  HALF_MATH static V estimate(V x) {
    const V square = x * x;
    return x * tanhNumerator(square) / tanhDenominator(square);
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(std::tanh(widen(a))); }
};

struct Sigmoid : Function {
  static constexpr Bits kLimit = 0x4C80;  // 18
  template <class V>
  HALF_MATH static V estimate(V x) {
    return 1.0F / (1.0F + expParts(-x).exp());
  }
  HALF_FUNC static Bits exact(Bits a) { return narrow(1 / (1 + std::exp(-widen(a)))); }
};

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_EXPONENTIAL_H
