// SPDX-License-Identifier: MPL-2.0
// How a math function is rounded correctly.
//
// A function is a struct with a cheap `estimate` in float and an `exact` path in double. If both ends of the estimate's
// error interval round to the same half, that is the result; otherwise, for a few inputs in a thousand, `exact`
// decides. So no result depends on the order of evaluation, on fusion, or on whether a packet or a scalar computed it.

#ifndef HALF_MATH_EVALUATE_H
#define HALF_MATH_EVALUATE_H

#include <cstdint>

#include "../Backend/Select.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

/// What the evaluation does about the sign, so that an estimate need not.
enum class Symmetry {
  None,
  Even,
  Odd,
  /// The result has the argument's sign, also when it is zero.
  SameSign,
};

/// The defaults of a function. It adds `template <class V> V estimate(V...)`, which sees only finite arguments, and
/// `Bits exact(Bits...)`, which with one argument sees what `estimate` would, or +infinity, or -infinity.
struct Function {
  /// Bounds the estimate's relative error, with room for any compiler's reordering.
  static constexpr float kTolerance = 0x1p-20F;
  /// Arguments that are larger than this in size have the same result as this, and are replaced by it.
  static constexpr Bits kLimit = kInfinity;
  static constexpr Symmetry kSymmetry = Symmetry::None;
};

/// An estimate that leaves the decision to `exact`: it is a tie.
template <class V>
HALF_MATH V unsure() {
  return splat<V>(1 + 0x1p-11F);
}

HALF_FUNC double widen(Bits a) { return opaque(backend::toDouble(a)); }
HALF_FUNC Bits narrow(double x) { return backend::fromDouble(opaque(x)); }

/// For a function whose true value can be a tie, which an error in the last places of `x` must not break.
HALF_FUNC Bits narrowKeepingTies(double x) {
  return narrow(bitCast<double>((bitCast<std::uint64_t>(opaque(x)) + 0x80) & ~std::uint64_t{0xFF}));
}

template <class F>
inline constexpr bool kDropsSign = F::kSymmetry == Symmetry::Even || F::kSymmetry == Symmetry::Odd;

/// `result` with the sign that F's symmetry gives it. T is Bits or a vector of them.
template <class F, class T>
HALF_MATH T restoreSign(T result, T argument) {
  const T sign = argument & Bits{kSignBit};
  if constexpr (F::kSymmetry == Symmetry::Odd) result ^= sign;
  if constexpr (F::kSymmetry == Symmetry::SameSign) result |= sign;
  return result;
}

template <class F>
HALF_MATH Bits reduce(Bits a) {
  const Bits magnitude = magnitudeOf(a) < F::kLimit ? magnitudeOf(a) : Bits{F::kLimit};
  return kDropsSign<F> ? magnitude : magnitude | signOf(a);
}

template <class F>
HALF_HOST_DEVICE HALF_NOINLINE Bits evaluateExactly(Bits a) {
  return isNan(a) ? Bits{kQuietNan} : restoreSign<F>(F::exact(reduce<F>(a)), a);
}
template <class F>
HALF_HOST_DEVICE HALF_NOINLINE Bits evaluateExactly(Bits a, Bits b) {
  return F::exact(a, b);
}

/// Rounds an estimate, and says whether the true value must round alike.
template <class F>
HALF_MATH bool settles(float estimate, Bits& result) {
  estimate = opaque(estimate);
  const PairBits ends = backend::fromFloats(estimate * (1 - F::kTolerance), estimate * (1 + F::kTolerance));
  result = lowOf(ends);
  return result == highOf(ends);
}

/// The largest magnitude that F's estimate can be used for, after `reduce`.
template <class F>
inline constexpr Bits kLargestEstimated = F::kLimit < kInfinity ? kInfinity : kLargestFinite;

template <class F>
HALF_FUNC Bits evaluate(Bits a) {
  Bits result = 0;
  if (magnitudeOf(a) <= kLargestEstimated<F> && settles<F>(F::estimate(backend::toFloat(reduce<F>(a))), result)) {
    return restoreSign<F>(result, a);
  }
  return evaluateExactly<F>(a);
}

template <class F>
HALF_FUNC Bits evaluate(Bits a, Bits b) {
  Bits result = 0;
  if (isFinite(a) && isFinite(b) && settles<F>(F::estimate(backend::toFloat(a), backend::toFloat(b)), result)) {
    return result;
  }
  return evaluateExactly<F>(a, b);
}

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_EVALUATE_H
