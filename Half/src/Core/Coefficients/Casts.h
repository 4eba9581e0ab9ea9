// SPDX-License-Identifier: MPL-2.0
// Vectorised casts between half and float.

#ifndef HALF_CORE_COEFFICIENTS_CASTS_H
#define HALF_CORE_COEFFICIENTS_CASTS_H

#include <Eigen/Core>

#include "../Traits.h"
#include "MappingEvaluator.h"
#include "Packets.h"

#if defined(HALF_PACKETS)

namespace Eigen::internal {

template <>
struct type_casting_traits<Half::half, float> {
  enum { VectorizedCast = 1, SrcCoeffRatio = 1, TgtCoeffRatio = 1 };
};
template <>
struct type_casting_traits<float, Half::half> : type_casting_traits<Half::half, float> {};

template <>
HALF_ALWAYS_INLINE half_packet::FloatPacket pcast<HalfPacket, half_packet::FloatPacket>(const HalfPacket& a) {
  return Half::internal::bitCast<half_packet::FloatPacket>(half_packet::widen(a.bits));
}
template <>
HALF_ALWAYS_INLINE HalfPacket pcast<half_packet::FloatPacket, HalfPacket>(const half_packet::FloatPacket& a) {
  return {half_packet::narrow(Half::internal::bitCast<half_packet::Floats>(a))};
}

// Eigen 3.4 uses the above for tensors only.
#if !defined(HALF_EIGEN_5)
template <class From, class To, class Operand>
struct HalfCastEvaluator {
  struct Cast : scalar_cast_op<From, To> {
    template <class Result, class Source>
    HALF_ALWAYS_INLINE Result packetOp(const Source& a) const {
      return pcast<Source, Result>(a);
    }
  };
  using Xpr = CwiseUnaryOp<scalar_cast_op<From, To>, Operand>;
  using Base = Half::internal::MappingEvaluator<Xpr, Operand, Cast>;
};

#define HALF_CAST_EVALUATOR(From, To)                                                                     \
  template <class Operand>                                                                                \
  struct unary_evaluator<CwiseUnaryOp<scalar_cast_op<From, To>, Operand>, IndexBased>                     \
      : HalfCastEvaluator<From, To, Operand>::Base {                                                      \
    using Parts = HalfCastEvaluator<From, To, Operand>;                                                   \
    explicit unary_evaluator(const typename Parts::Xpr& xpr) : Parts::Base(xpr.nestedExpression(), {}) {} \
  };
HALF_CAST_EVALUATOR(Half::half, float)
HALF_CAST_EVALUATOR(float, Half::half)
#undef HALF_CAST_EVALUATOR
#endif

}  // namespace Eigen::internal

#endif  // HALF_PACKETS

#endif  // HALF_CORE_COEFFICIENTS_CASTS_H
