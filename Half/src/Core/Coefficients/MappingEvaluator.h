// SPDX-License-Identifier: MPL-2.0
// Evaluates a coefficient-wise node with one operand, vectorised where Eigen would not because the types differ.

#ifndef HALF_CORE_COEFFICIENTS_MAPPING_EVALUATOR_H
#define HALF_CORE_COEFFICIENTS_MAPPING_EVALUATOR_H

#include <Eigen/Core>
#include <type_traits>

#include "../Traits.h"
#include "Packet.h"

// GCC warns whenever __m128 or its kin is a template argument.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"

namespace Half::HALF_ISA::internal {

/// `Functor` maps a coefficient, and with `packetOp<Result>` a packet.
template <class Xpr, class Operand, class Functor>
class MappingEvaluator : public Eigen::internal::evaluator_base<Xpr> {
  using Inner = Eigen::internal::evaluator<std::remove_const_t<Operand>>;

 public:
  using XprType = Xpr;
  using CoeffReturnType = typename Xpr::Scalar;
  enum {
    CoeffReadCost = int(Inner::CoeffReadCost) + 1,
    Flags = int(Inner::Flags) &
            (Eigen::HereditaryBits | Eigen::LinearAccessBit | (packet::kEnabled ? Eigen::PacketAccessBit : 0)),
    Alignment = 0,
  };

  HALF_FUNC MappingEvaluator(const Operand& operand, const Functor& functor) : inner_(operand), functor_(functor) {}

  template <class... Indices>
  HALF_FUNC CoeffReturnType coeff(Indices... at) const {
    return functor_(inner_.coeff(at...));
  }

  template <int LoadMode, class Packet, class... Indices>
  HALF_ALWAYS_INLINE Packet packet(Indices... at) const {
    using Source = typename Eigen::internal::packet_traits<ScalarOf<Operand>>::type;
    constexpr int kSize = Eigen::internal::unpacket_traits<Packet>::size;
    if constexpr (kSize == Eigen::internal::unpacket_traits<Source>::size) {
      return functor_.template packetOp<Packet>(inner_.template packet<Eigen::Unaligned, Source>(at...));
    } else {
      // Floats have narrower packets too, for small matrices, and halves do not.
      CoeffReturnType lanes[kSize];
      for (int i = 0; i < kSize; ++i) lanes[i] = further(i, at...);
      return Eigen::internal::ploadu<Packet>(lanes);
    }
  }

 private:
  CoeffReturnType further(int steps, Eigen::Index index) const { return coeff(index + steps); }
  CoeffReturnType further(int steps, Eigen::Index row, Eigen::Index column) const {
    return (Flags & Eigen::RowMajorBit) ? coeff(row, column + steps) : coeff(row + steps, column);
  }

  Inner inner_;
  Functor functor_;
};

}  // namespace Half::HALF_ISA::internal

#pragma GCC diagnostic pop

#endif  // HALF_CORE_COEFFICIENTS_MAPPING_EVALUATOR_H
