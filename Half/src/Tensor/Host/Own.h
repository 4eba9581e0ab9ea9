// SPDX-License-Identifier: MPL-2.0
// Evaluates an operation that describes itself, on the CPU.

#ifndef HALF_TENSOR_HOST_OWN_H
#define HALF_TENSOR_HOST_OWN_H

#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Description, class Device>
class OwnEvaluator;

template <class Description, class... Operands, class Device>
class OwnEvaluator<OwnOp<Description, Operands...>, Description, Device>
    : public KernelEvaluator<OwnEvaluator<OwnOp<Description, Operands...>, Description, Device>,
                             OwnOp<Description, Operands...>, Device, Operands...> {
  using Base = typename OwnEvaluator::KernelEvaluator;
  using Op = OwnOp<Description, Operands...>;
  using Numbers = std::index_sequence_for<Operands...>;

 public:
  OwnEvaluator(const Op& op, const Device& device) : OwnEvaluator(op, device, Numbers()) {}

  void compute(typename Base::Scalar* out) const { compute(out, Numbers()); }

 private:
  template <std::size_t... At>
  OwnEvaluator(const Op& op, const Device& device, std::index_sequence<At...>)
      : Base(op, device, std::get<At>(op.operands())...), op_(op) {}

  template <std::size_t... At>
  void compute(typename Base::Scalar* out, std::index_sequence<At...>) const {
    op_.description().onCpu(this->workers(), out,
                            inputOf(std::get<At>(op_.operands()), this->template operand<At>())...);
  }

  Op op_;
};

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Description, class... Operands), (Half::internal::OwnOp<Description, Operands...>), (void),
                    OwnEvaluator, Description)

#endif  // HALF_TENSOR_HOST_OWN_H
