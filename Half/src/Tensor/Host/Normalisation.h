// SPDX-License-Identifier: MPL-2.0
// softmax, logSoftmax and layerNorm on the CPU.

#ifndef HALF_TENSOR_HOST_NORMALISATION_H
#define HALF_TENSOR_HOST_NORMALISATION_H

#include "../../Cpu/Normalise.h"
#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Input, class Device>
class NormalisationEvaluator : public KernelEvaluator<NormalisationEvaluator<Op, Input, Device>, Op, Device, Input> {
  using Base = typename NormalisationEvaluator::KernelEvaluator;

 public:
  NormalisationEvaluator(const Op& op, const Device& device)
      : Base(op, device, op.expression()), lines_(linesOf(op, extentsIn(*this))), epsilon_(op.epsilon()) {}

  void compute(typename Base::Scalar* out) const {
    const StoredOperand<typename Base::Scalar> input(this->template operand<0>(), this->workers());
    if constexpr (Op::kKind == Normalisation::LayerNorm) {
      cpu::normalise(input.data(), lines_, cpu::LayerNormStep{epsilon_}, out, this->workers());
    } else {
      cpu::normalise(input.data(), lines_, cpu::SoftmaxStep{Op::kKind == Normalisation::LogSoftmax}, out,
                     this->workers());
    }
  }

 private:
  Lines lines_;
  float epsilon_;
};

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((Half::internal::Normalisation Which, class Input), (Half::internal::NormalisationOp<Which, Input>),
                    (void), NormalisationEvaluator, Input)

#endif  // HALF_TENSOR_HOST_NORMALISATION_H
