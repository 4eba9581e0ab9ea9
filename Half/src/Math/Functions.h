// SPDX-License-Identifier: MPL-2.0
// The public math functions, all correctly rounded, for half and for both lanes of half2.

#ifndef HALF_MATH_FUNCTIONS_H
#define HALF_MATH_FUNCTIONS_H

#include <cstdint>
#include <type_traits>

#include "../Backend/Select.h"
#include "../Scalar/Arithmetic.h"
#include "../Scalar/Half.h"
#include "../Scalar/Half2.h"
#include "../Scalar/MixedOperators.h"
#include "../Scalar/Operators.h"
#include "Evaluate.h"
#include "Exponential.h"
#include "Logarithm.h"
#include "Nudged.h"
#include "Power.h"
#include "Special.h"
#include "Trigonometric.h"

namespace Half {
namespace HALF_ISA::internal::math {

template <class F, class B>
inline constexpr bool kIsNudged = B::kHasEstimates && kIsOneOf<F, Exp, Tanh, Sigmoid>;

/// F by the fastest means that the back end has.
template <class F, class B = backend>
HALF_MATH Bits compute(Bits a) {
  if constexpr (kIsNudged<F, B>) {
    return lowOf(evaluateNudged<F, B>(pairOf(a, a)));
  } else if constexpr (B::kHasRoots && std::is_same_v<F, Sqrt>) {
    return B::sqrt(a);
  } else if constexpr (B::kHasRoots && std::is_same_v<F, Rsqrt>) {
    return B::rsqrt(a);
  } else if constexpr (kIsOneOf<F, Lgamma, Tgamma>) {
    return evaluateExactly<F>(a);
  } else {
    return evaluate<F>(a);
  }
}

template <class F, class B = backend>
HALF_MATH PairBits computePair(PairBits a) {
  if constexpr (kIsNudged<F, B>) {
    return evaluateNudged<F, B>(a);
  } else {
    return pairOf(compute<F>(lowOf(a)), compute<F>(highOf(a)));
  }
}

/// A half with the sign and parity of `n`, and equal to it where possible.
template <class Int>
HALF_FUNC Bits standInFor(Int n) {
  const std::int32_t small = soft::clampInteger(+n, std::int32_t{kExactIntegers});
  const bool parityLost = ((small & 1) != 0) != ((+n & 1) != 0);
  return half(small).bits() - (parityLost ? 1 : 0);
}

}  // namespace HALF_ISA::internal::math

#define HALF_UNARY(name, F)                                                                                    \
  HALF_FUNC half name(half a) { return half::fromBits(internal::math::compute<internal::math::F>(a.bits())); } \
  HALF_FUNC half2 name(half2 a) { return half2::fromBits(internal::math::computePair<internal::math::F>(a.bits())); }
HALF_UNARY(exp, Exp)
HALF_UNARY(exp2, Exp2)
HALF_UNARY(exp10, Exp10)
HALF_UNARY(expm1, Expm1)
HALF_UNARY(log, Log)
HALF_UNARY(log2, Log2)
HALF_UNARY(log10, Log10)
HALF_UNARY(log1p, Log1p)
HALF_UNARY(sqrt, Sqrt)
/// 1 / sqrt(a)
HALF_UNARY(rsqrt, Rsqrt)
HALF_UNARY(cbrt, Cbrt)
HALF_UNARY(sin, Sin)
HALF_UNARY(cos, Cos)
HALF_UNARY(tan, Tan)
HALF_UNARY(asin, Asin)
HALF_UNARY(acos, Acos)
HALF_UNARY(atan, Atan)
HALF_UNARY(sinh, Sinh)
HALF_UNARY(cosh, Cosh)
HALF_UNARY(tanh, Tanh)
HALF_UNARY(asinh, Asinh)
HALF_UNARY(acosh, Acosh)
HALF_UNARY(atanh, Atanh)
HALF_UNARY(erf, Erf)
HALF_UNARY(erfc, Erfc)
HALF_UNARY(lgamma, Lgamma)
HALF_UNARY(tgamma, Tgamma)
/// 1 / (1 + exp(-a))
HALF_UNARY(sigmoid, Sigmoid)
#undef HALF_UNARY

HALF_FUNC constexpr half reciprocal(half a) { return half::fromBits(internal::kOne) / a; }
HALF_FUNC constexpr half2 reciprocal(half2 a) { return half::fromBits(internal::kOne) / a; }

#define HALF_BINARY(name, F)                                                                \
  HALF_FUNC half name(half a, half b) {                                                     \
    return half::fromBits(internal::math::evaluate<internal::math::F>(a.bits(), b.bits())); \
  }                                                                                         \
  HALF_FUNC half2 name(half2 a, half2 b) { return {name(a.low(), b.low()), name(a.high(), b.high())}; }
HALF_BINARY(pow, Pow)
HALF_BINARY(atan2, Atan2)
HALF_BINARY(hypot, Hypot)
#undef HALF_BINARY

/// As with the operators, an integer exponent is not rounded to half first.
template <class Int, internal::Require<internal::kActsAsInteger<Int>> = 0>
HALF_FUNC half pow(half a, Int n) {
  const half b = half::fromBits(internal::math::standInFor(n));
  if (b == n) return pow(a, b);
  return half::fromBits(internal::math::exactPower(a.bits(), b.bits(), static_cast<double>(n)));
}

// C's way of naming the type in the function.
HALF_FUNC constexpr half fabsh(half a) { return fabs(a); }
HALF_FUNC half exph(half a) { return exp(a); }
HALF_FUNC half logh(half a) { return log(a); }
HALF_FUNC half sqrth(half a) { return sqrt(a); }
HALF_FUNC half powh(half a, half b) { return pow(a, b); }

}  // namespace Half

#endif  // HALF_MATH_FUNCTIONS_H
