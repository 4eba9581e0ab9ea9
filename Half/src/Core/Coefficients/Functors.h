// SPDX-License-Identifier: MPL-2.0
// Eigen's math functors for half. Eigen's own would compose formulas, rounding at every step.

#ifndef HALF_CORE_COEFFICIENTS_FUNCTORS_H
#define HALF_CORE_COEFFICIENTS_FUNCTORS_H

#include <Eigen/Core>

#include "../Traits.h"
#include "Computed.h"
#include "PacketMath.h"
#include "Packets.h"
#include "Table.h"

namespace Half::HALF_ISA::internal {

/// Its `evaluate` is found by argument-dependent lookup, and only where packets exist.
template <class Function>
struct UnaryFunctor {
  using result_type = half;

  template <class Packet>
  HALF_ALWAYS_INLINE Packet packetOp(const Packet& a) const {
    return evaluate(Function(), a);
  }
};

struct BinaryFunctor {
  using first_argument_type = half;
  using second_argument_type = half;
  using result_type = half;
};

template <class Function>
struct BinaryMathFunctor : BinaryFunctor {
  HALF_FUNC half operator()(half a, half b) const {
    return half::fromBits(math::evaluate<Function>(a.bits(), b.bits()));
  }
  template <class Packet>
  HALF_ALWAYS_INLINE Packet packetOp(const Packet& a, const Packet& b) const {
    return evaluate(Function(), a, b);
  }
};

/// Eigen weighs the cost, in instructions per coefficient, to decide on temporaries and threads.
template <int Instructions>
struct VectorisedFunctorTraits {
  enum { Cost = Instructions, PacketAccess = packet::kEnabled };
};

HALF_FUNC half cube(half a) { return half::fromBits(math::evaluate<math::Cube>(a.bits())); }

}  // namespace Half::HALF_ISA::internal

namespace Eigen::internal {

// These belong to modules that may not have been included.
template <class Scalar>
struct scalar_erf_op;
template <class Scalar>
struct scalar_erfc_op;
template <class Scalar>
struct scalar_lgamma_op;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define HALF_FUNCTOR(name, function, Function, cost)                                               \
  template <>                                                                                      \
  struct scalar_##name##_op<Half::half> : Half::internal::UnaryFunctor<Half::internal::Function> { \
    HALF_FUNC Half::half operator()(Half::half a) const { return Half::function(a); }              \
  };                                                                                               \
  template <>                                                                                      \
  struct functor_traits<scalar_##name##_op<Half::half>> : Half::internal::VectorisedFunctorTraits<cost> {};
// NOLINTEND(bugprone-macro-parentheses)
#define HALF_MATH_FUNCTOR(name, Function) \
  HALF_FUNCTOR(name, name, packet::Tabulated<Half::internal::math::Function>, 12)
#define HALF_INTEGRAL_FUNCTOR(name, direction) \
  HALF_FUNCTOR(name, name, packet::ToIntegral<Half::Rounding::direction>, 6)

HALF_FUNCTOR(exp, exp, packet::Computed<Half::internal::math::Exp>, 12)
HALF_MATH_FUNCTOR(expm1, Expm1)
HALF_FUNCTOR(log, log, packet::Computed<Half::internal::math::Log>, 12)
HALF_MATH_FUNCTOR(log2, Log2)
HALF_MATH_FUNCTOR(log10, Log10)
HALF_MATH_FUNCTOR(log1p, Log1p)
HALF_MATH_FUNCTOR(rsqrt, Rsqrt)
HALF_MATH_FUNCTOR(sin, Sin)
HALF_MATH_FUNCTOR(cos, Cos)
HALF_MATH_FUNCTOR(tan, Tan)
HALF_MATH_FUNCTOR(asin, Asin)
HALF_MATH_FUNCTOR(acos, Acos)
HALF_MATH_FUNCTOR(atan, Atan)
HALF_MATH_FUNCTOR(sinh, Sinh)
HALF_MATH_FUNCTOR(cosh, Cosh)
HALF_FUNCTOR(tanh, tanh, packet::Computed<Half::internal::math::Tanh>, 12)
HALF_MATH_FUNCTOR(asinh, Asinh)
HALF_MATH_FUNCTOR(acosh, Acosh)
HALF_MATH_FUNCTOR(atanh, Atanh)
HALF_MATH_FUNCTOR(erf, Erf)
HALF_MATH_FUNCTOR(erfc, Erfc)
HALF_MATH_FUNCTOR(lgamma, Lgamma)
HALF_FUNCTOR(logistic, sigmoid, packet::Computed<Half::internal::math::Sigmoid>, 12)
HALF_FUNCTOR(sqrt, sqrt, math::Sqrt, 10)
HALF_FUNCTOR(cube, internal::cube, math::Cube, 10)
HALF_FUNCTOR(round, round, packet::ToIntegralAway, 10)
HALF_INTEGRAL_FUNCTOR(rint, Nearest)
HALF_INTEGRAL_FUNCTOR(floor, Down)
HALF_INTEGRAL_FUNCTOR(ceil, Up)
HALF_MATH_FUNCTOR(exp2, Exp2)
HALF_MATH_FUNCTOR(cbrt, Cbrt)
HALF_INTEGRAL_FUNCTOR(trunc, TowardZero)

#undef HALF_FUNCTOR
#undef HALF_MATH_FUNCTOR
#undef HALF_INTEGRAL_FUNCTOR

template <>
struct scalar_pow_op<Half::half, Half::half> : Half::internal::BinaryMathFunctor<Half::internal::math::Pow> {};
template <>
struct functor_traits<scalar_pow_op<Half::half, Half::half>> : Half::internal::VectorisedFunctorTraits<50> {};

template <>
struct scalar_atan2_op<Half::half, Half::half> : Half::internal::BinaryMathFunctor<Half::internal::math::Atan2> {};
template <>
struct functor_traits<scalar_atan2_op<Half::half, Half::half>> : Half::internal::VectorisedFunctorTraits<40> {};

template <>
struct scalar_absolute_difference_op<Half::half, Half::half> : Half::internal::BinaryFunctor {
  HALF_FUNC Half::half operator()(Half::half a, Half::half b) const { return Half::abs(a - b); }
  template <class Packet>
  Packet packetOp(const Packet& a, const Packet& b) const {
    return pabs(a - b);
  }
};
template <>
struct functor_traits<scalar_absolute_difference_op<Half::half, Half::half>>
    : Half::internal::VectorisedFunctorTraits<2> {};

/// -1, +0 or 1; a NaN stays.
template <>
struct scalar_sign_op<Half::half> {
  HALF_FUNC Half::half operator()(Half::half a) const {
    return Half::isnan(a) ? a : !a ? Half::abs(a) : Half::copysign(Half::half(1), a);
  }
  template <class Packet>
  Packet packetOp(const Packet& a) const {
    const Packet zero = pzero(a), size = pabs(a);
    const Packet unit = por(pxor(a, size), pset1<Packet>(Half::half(1)));
    return pselect(pcmp_lt(zero, size), unit, size);
  }
};
template <>
struct functor_traits<scalar_sign_op<Half::half>> : Half::internal::VectorisedFunctorTraits<3> {};

}  // namespace Eigen::internal

#endif  // HALF_CORE_COEFFICIENTS_FUNCTORS_H
