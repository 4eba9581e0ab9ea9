// SPDX-License-Identifier: MPL-2.0
// Tensor::cumsum and cumprod on the CPU.

#ifndef HALF_TENSOR_HOST_SCAN_H
#define HALF_TENSOR_HOST_SCAN_H

#include <type_traits>

#include "../../Cpu/Scan.h"
#include "Evaluator.h"

namespace Half::internal::host {

template <class Reducer, class Input, class Device>
class ScanEvaluator : public KernelEvaluator<ScanEvaluator<Reducer, Input, Device>,
                                             Eigen::TensorScanOp<Reducer, const Input>, Device, Unwidened<Input>> {
  using Base = typename ScanEvaluator::KernelEvaluator;
  using Running =
      std::conditional_t<ReducerOf<Reducer>::kKind == ReducerKind::Sum, cpu::RunningSum, cpu::RunningProduct>;

 public:
  ScanEvaluator(const typename Base::XprType& op, const Device& device) : Base(device, unwidened(op.expression())) {
    const DenseShape input = shapeOf(this->template operand<0>());
    ShortList<Index> taken;
    input.claim("scan", op.axis(), taken);
    this->setExtents(input.extents);
    const Index width = input.strides[op.axis()], length = input.extents[op.axis()];
    shape_ = {width, length, input.size == 0 ? 0 : input.size / (width * length), op.exclusive()};
  }

  void compute(typename Base::Scalar* out) const {
    withSource(this->template operand<0>(),
               [&](const cpu::Source& source) { cpu::scan<Running>(source, shape_, out, this->workers()); });
  }

 private:
  cpu::ScanShape shape_;
};

template <class Reducer, class Input, ReducerKind Kind = ReducerOf<Reducer>::kKind>
using IfHalfScan =
    std::enable_if_t<kIsHalfOrWidened<Input> && (Kind == ReducerKind::Sum || Kind == ReducerKind::Product)>;

}  // namespace Half::internal::host

namespace Eigen {

#define HALF_SPECIALISE(Device)                                                                           \
  template <class Reducer, class Input>                                                                   \
  struct TensorEvaluator<const TensorScanOp<Reducer, const Input>,                                        \
                         Half::internal::First<Device, Half::internal::host::IfHalfScan<Reducer, Input>>> \
      : Half::internal::host::ScanEvaluator<Reducer, Input, Device> {                                     \
    using Half::internal::host::ScanEvaluator<Reducer, Input, Device>::ScanEvaluator;                     \
  };
HALF_FOR_HOST_DEVICES(HALF_SPECIALISE)
#undef HALF_SPECIALISE

}  // namespace Eigen

#endif  // HALF_TENSOR_HOST_SCAN_H
