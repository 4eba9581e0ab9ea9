// SPDX-License-Identifier: MPL-2.0
// Tensor::convolve on the CPU: a contraction whose windows overlap.

#ifndef HALF_TENSOR_HOST_CONVOLUTION_H
#define HALF_TENSOR_HOST_CONVOLUTION_H

#include "../../Cpu/Contract.h"
#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

/// `axes` has the input's axis for each of the kernel's.
HALF_LAZY inline Contraction windowsOf(const Extents& input, const Extents& kernel, const Extents& output,
                                       const AxisList& axes) {
  Contraction shape;
  Index inInput = 1, inOutput = 1, inKernel = 1;
  for (int axis = 0; axis < input.size(); inInput *= input[axis], inOutput *= output[axis++]) {
    shape.m.push_back({output[axis], inInput, 0, inOutput});
  }
  for (int i = 0; i < axes.size(); inKernel *= kernel[i++])
    shape.k.push_back({kernel[i], shape.m[axes[i]].a, inKernel, 0});
  return shape;
}

template <class Op, class Input, class Kernel, class Device>
class ConvolutionEvaluator : public KernelEvaluator<ConvolutionEvaluator<Op, Input, Kernel, Device>, Op, Device,
                                                    Unwidened<Input>, Unwidened<Kernel>> {
  using Base = typename ConvolutionEvaluator::KernelEvaluator;

 public:
  ConvolutionEvaluator(const Op& op, const Device& device)
      : Base(op, device, unwidened(op.inputExpression()), unwidened(op.kernelExpression())),
        axes_(convolvedAxesOf(op, extentsIn(input()), extentsIn(kernel()))) {}

  void compute(typename Base::Scalar* out) const {
    const StoredOperand<half> values(input(), this->workers()), weights(kernel(), this->workers());
    // A GPU convolves without its tensor cores, in the order that a CPU keeps across batches.
    if (acrossDevices() && productOf(extentsIn(kernel())) > cpu::kLongestSlab)
      refuseGuard("convolve takes at most 2^22 taps across devices");
    const GuardScope scope(reproducible() ? Guard::Batches : Guard::None);
    cpu::contract(windowsOf(extentsIn(input()), extentsIn(kernel()), extentsIn(*this), axes_), values.data(),
                  weights.data(), out, this->workers());
  }

 private:
  const auto& input() const { return this->template operand<0>(); }
  const auto& kernel() const { return this->template operand<1>(); }

  AxisList axes_;
};

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Axes, class Input, class Kernel),
                    (Eigen::TensorConvolutionOp<const Axes, const Input, const Kernel>),
                    (Half::internal::IfBothHalfOrWidened<Input, Kernel>), ConvolutionEvaluator, Input, Kernel)

#endif  // HALF_TENSOR_HOST_CONVOLUTION_H
