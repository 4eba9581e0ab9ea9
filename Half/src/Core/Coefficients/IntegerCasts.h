// SPDX-License-Identifier: MPL-2.0
// Vectorised casts between half and the integer types for which Eigen has no packet of the same width.

#ifndef HALF_CORE_COEFFICIENTS_INTEGER_CASTS_H
#define HALF_CORE_COEFFICIENTS_INTEGER_CASTS_H

#include <Eigen/Core>
#include <utility>

#include "../../Cpu/Convert.h"
#include "../Reductions/Quads.h"
#include "../Traits.h"
#include "Packets.h"

#if defined(HALF_PACKETS)

namespace Half::HALF_ISA::internal::packet {

/// All but int, which Casts.h mostly has.
#define HALF_FOR_OTHER_INTEGERS(Macro)                                                                               \
  Macro(char) Macro(signed char) Macro(unsigned char) Macro(short) Macro(unsigned short) Macro(unsigned) Macro(long) \
      Macro(unsigned long) Macro(long long) Macro(unsigned long long)

template <class At, int... Lane>
HALF_ALWAYS_INLINE Packet fromIntegers(const At& at, std::integer_sequence<int, Lane...>) {
  return {narrow(__builtin_convertvector((Integers{cpu::asInt32(at(Lane))...}), Floats))};
}

/// The packet of the integers `at(0)`, `at(1)` and so on. Where those are consecutive, compilers make one load of them.
template <class At>
HALF_ALWAYS_INLINE Packet fromIntegers(const At& at) {
  return fromIntegers(at, std::make_integer_sequence<int, kWidth>());
}

template <class Xpr, class Operand>
class FromIntegerEvaluator : public Eigen::internal::evaluator_base<Xpr> {
  using Inner = Eigen::internal::evaluator<std::remove_const_t<Operand>>;

 public:
  using XprType = Xpr;
  using CoeffReturnType = half;
  enum {
    CoeffReadCost = int{Inner::CoeffReadCost} + 1,
    Flags = (int{Inner::Flags} & (Eigen::HereditaryBits | Eigen::LinearAccessBit)) | Eigen::PacketAccessBit,
    Alignment = 0,
  };

  explicit FromIntegerEvaluator(const Xpr& xpr) : inner_(xpr.nestedExpression()) {}

  template <class... Indices>
  half coeff(Indices... at) const {
    return half(inner_.coeff(at...));
  }

  template <int LoadMode, class Result>
  HALF_ALWAYS_INLINE Result packet(Eigen::Index index) const {
    return fromIntegers([&](int lane) { return inner_.coeff(index + lane); });
  }

  template <int LoadMode, class Result>
  HALF_ALWAYS_INLINE Result packet(Eigen::Index row, Eigen::Index column) const {
    constexpr bool kRowMajor = (Flags & Eigen::RowMajorBit) != 0;
    return fromIntegers(
        [&](int lane) { return kRowMajor ? inner_.coeff(row, column + lane) : inner_.coeff(row + lane, column); });
  }

 private:
  Inner inner_;
};

template <class Integer, class Operand>
using FromInteger = Eigen::CwiseUnaryOp<Eigen::internal::HALF_CAST_OP<Integer, half>, Operand>;
/// Eigen 3.4 has no packet of int as wide as AVX's floats, and then Casts.h cannot serve.
template <class Operand>
using FromIntEvaluator = std::conditional_t<sizeof(IntPacket) == sizeof(Integers),
                                            Eigen::internal::unary_evaluator<FromInteger<int, Operand>>,
                                            FromIntegerEvaluator<FromInteger<int, Operand>, Operand>>;
template <class Integer, class Operand>
using ToInteger = Eigen::CwiseUnaryOp<Eigen::internal::HALF_CAST_OP<half, Integer>, Operand>;

/// Eigen would assign such a cast one coefficient at a time, so it is taken over where the destination is one run.
template <class Destination, class Integer, class Operand>
using IfConvertsRun =
    std::enable_if_t<cpu::kIsPlainInteger<Integer> && dense::kIsGapless<Destination> && !dense::kUsesLoops<Operand> &&
                     (int{Destination::IsRowMajor} != 0) == dense::Reader<std::remove_const_t<Operand>>::kRowMajor>;

}  // namespace Half::HALF_ISA::internal::packet

namespace Eigen::internal {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define HALF_CAST_FROM(Integer)                                                                  \
  template <class Operand>                                                                       \
  struct evaluator<half_packet::FromInteger<Integer, Operand>>                                   \
      : half_packet::FromIntegerEvaluator<half_packet::FromInteger<Integer, Operand>, Operand> { \
    using evaluator::FromIntegerEvaluator::FromIntegerEvaluator;                                 \
  };
// NOLINTEND(bugprone-macro-parentheses)
HALF_FOR_OTHER_INTEGERS(HALF_CAST_FROM)
#undef HALF_CAST_FROM

template <class Operand>
struct evaluator<half_packet::FromInteger<int, Operand>> : half_packet::FromIntEvaluator<Operand> {
  explicit evaluator(const half_packet::FromInteger<int, Operand>& xpr) : half_packet::FromIntEvaluator<Operand>(xpr) {}
};

template <class Destination, class Integer, class Operand>
struct Assignment<Destination, half_packet::ToInteger<Integer, Operand>, assign_op<Integer, Integer>,
                  Half::internal::First<Dense2Dense, half_packet::IfConvertsRun<Destination, Integer, Operand>>, void> {
  HALF_TAGGED static void run(Destination& destination, const half_packet::ToInteger<Integer, Operand>& xpr,
                              const assign_op<Integer, Integer>& functor) {
    namespace dense = Half::internal::dense;
    using Source = std::remove_const_t<Operand>;
    const dense::Evaluator<Source> evaluator(xpr.nestedExpression());
    const dense::Reader<Source> reader(xpr.nestedExpression(), evaluator);
    resize_if_allowed(destination, xpr, functor);
    const bool joined = reader.stride == reader.length;
    for (Index line = 0; line < (joined ? 1 : reader.lines); ++line) {
      Half::internal::cpu::convertSource(reader.source(), line * reader.stride,
                                         joined ? destination.size() : reader.length,
                                         destination.data() + line * reader.length);
    }
  }
};

}  // namespace Eigen::internal

#endif  // HALF_PACKETS

#endif  // HALF_CORE_COEFFICIENTS_INTEGER_CASTS_H
