// SPDX-License-Identifier: MPL-2.0
// Vectorised casts between half and the types with packets of the same width: float and int.

#ifndef HALF_CORE_COEFFICIENTS_CASTS_H
#define HALF_CORE_COEFFICIENTS_CASTS_H

#include <Eigen/Core>
#include <climits>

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

// For some instruction sets Eigen has only narrower packets of int.
template <>
struct type_casting_traits<Half::half, int> {
  enum {
    VectorizedCast = sizeof(half_packet::IntPacket) == sizeof(half_packet::Integers),
    SrcCoeffRatio = 1,
    TgtCoeffRatio = 1
  };
};
template <>
struct type_casting_traits<int, Half::half> : type_casting_traits<Half::half, int> {};

template <>
HALF_ALWAYS_INLINE half_packet::IntPacket pcast<HalfPacket, half_packet::IntPacket>(const HalfPacket& a) {
  using namespace Half::internal;
  using packet::Integers;
  const packet::Shorts notFinite = packet::exceeds(a, kLargestFinite), isNan = packet::exceeds(a, kInfinity);
  const auto whole = __builtin_convertvector(packet::widen(a.bits & ~bitCast<packet::Halves>(notFinite)), Integers);
  const Integers limit = __builtin_convertvector(bitCast<packet::Shorts>(a.bits) >> 15, Integers) ^ INT_MAX;
  const Integers result = whole | (limit & __builtin_convertvector(notFinite & ~isNan, Integers));
  return ploadu<packet::IntPacket>(reinterpret_cast<const int*>(&result));
}
template <>
HALF_ALWAYS_INLINE HalfPacket pcast<half_packet::IntPacket, HalfPacket>(const half_packet::IntPacket& a) {
  half_packet::Integers whole{};
  pstoreu(reinterpret_cast<int*>(&whole), a);
  // Float is inexact only for integers that overflow half anyway.
  return {half_packet::narrow(__builtin_convertvector(whole, half_packet::Floats))};
}

// Eigen 3.4 uses the above for tensors only. Later releases cast matrices with another functor.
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
HALF_CAST_EVALUATOR(Half::half, int)
HALF_CAST_EVALUATOR(int, Half::half)
#undef HALF_CAST_EVALUATOR

}  // namespace Eigen::internal

#endif  // HALF_PACKETS

#endif  // HALF_CORE_COEFFICIENTS_CASTS_H
