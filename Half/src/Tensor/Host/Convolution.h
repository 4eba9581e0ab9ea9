// SPDX-License-Identifier: MPL-2.0
// Tensor::convolve on the CPU: a contraction whose windows overlap.

#ifndef HALF_TENSOR_HOST_CONVOLUTION_H
#define HALF_TENSOR_HOST_CONVOLUTION_H

#include <stdexcept>
#include <string>

#include "../../Cpu/Contract.h"
#include "Contraction.h"
#include "Evaluator.h"

namespace Half::internal::host {

struct WindowContraction {
  Contraction shape;
  ShortList<Index> extents;

  WindowContraction(const DenseShape& input, const DenseShape& kernel, const ShortList<Index>& axes)
      : extents(input.extents) {
    ShortList<Index> taken;
    for (int i = 0; i < axes.size(); ++i) {
      input.claim("convolve", axes[i], taken);
      if (kernel.extents[i] > input.extents[axes[i]] + 1) {
        throw std::invalid_argument("convolve: the kernel spans " + std::to_string(kernel.extents[i]) + " along axis " +
                                    std::to_string(axes[i]) + ", where the input has only " +
                                    std::to_string(input.extents[axes[i]]));
      }
      extents[axes[i]] -= kernel.extents[i] - 1;
      shape.k.push_back({kernel.extents[i], input.strides[axes[i]], kernel.strides[i], 0});
    }
    const DenseShape output(extents, input.rowMajor);
    for (int axis = 0; axis < input.rank(); ++axis) {
      shape.m.push_back({extents[axis], input.strides[axis], 0, output.strides[axis]});
    }
  }
};

template <class Axes, class Input, class Kernel, class Device>
class ConvolutionEvaluator : public KernelEvaluator<ConvolutionEvaluator<Axes, Input, Kernel, Device>,
                                                    Eigen::TensorConvolutionOp<const Axes, const Input, const Kernel>,
                                                    Device, Unwidened<Input>, Unwidened<Kernel>> {
  using Base = typename ConvolutionEvaluator::KernelEvaluator;
  static constexpr int kAxes = Eigen::internal::array_size<Axes>::value;
  static_assert(kAxes == Eigen::internal::traits<Kernel>::NumDimensions, "name one axis for each of the kernel's");

 public:
  ConvolutionEvaluator(const typename Base::XprType& op, const Device& device)
      : Base(device, unwidened(op.inputExpression()), unwidened(op.kernelExpression())), axes_(op.indices()) {
    this->setExtents(describe().extents);
  }

  void compute(typename Base::Scalar* out) const {
    const StoredOperand input(this->template operand<0>(), this->workers());
    const StoredOperand kernel(this->template operand<1>(), this->workers());
    cpu::contract(describe().shape, input.data(), kernel.data(), out, this->workers());
  }

 private:
  WindowContraction describe() const {
    return {shapeOf(this->template operand<0>()), shapeOf(this->template operand<1>()), listOf(axes_)};
  }

  Axes axes_;
};

}  // namespace Half::internal::host

namespace Eigen {

#define HALF_SPECIALISE(Device)                                                                                   \
  template <class Axes, class Input, class Kernel>                                                                \
  struct TensorEvaluator<const TensorConvolutionOp<const Axes, const Input, const Kernel>,                        \
                         Half::internal::First<Device, Half::internal::host::IfBothHalfOrWidened<Input, Kernel>>> \
      : Half::internal::host::ConvolutionEvaluator<Axes, Input, Kernel, Device> {                                 \
    using Half::internal::host::ConvolutionEvaluator<Axes, Input, Kernel, Device>::ConvolutionEvaluator;          \
  };
HALF_FOR_HOST_DEVICES(HALF_SPECIALISE)
#undef HALF_SPECIALISE

}  // namespace Eigen

#endif  // HALF_TENSOR_HOST_CONVOLUTION_H
