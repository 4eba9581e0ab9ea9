// SPDX-License-Identifier: MPL-2.0
// Tensor::cumsum and cumprod on the CPU.

#ifndef HALF_TENSOR_HOST_SCAN_H
#define HALF_TENSOR_HOST_SCAN_H

#include <type_traits>

#include "../../Cpu/Scan.h"
#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Reducer, class Input, class Device>
class ScanEvaluator : public KernelEvaluator<ScanEvaluator<Op, Reducer, Input, Device>, Op, Device, Unwidened<Input>> {
  using Base = typename ScanEvaluator::KernelEvaluator;
  using Out = ScalarOf<Op>;
  static constexpr bool kSums = ReducerOf<Reducer>::kKind == ReducerKind::Sum;
  using Running = std::conditional_t<kSums, cpu::RunningSum, cpu::RunningProduct>;
  using UnderGuard = std::conditional_t<kSums, cpu::RunningExactSum<Out>, cpu::RunningTalliedProduct<Out>>;

 public:
  ScanEvaluator(const Op& op, const Device& device)
      : Base(op, device, unwidened(op.expression())),
        lines_(linesOf(op, extentsIn(*this))),
        exclusive_(op.exclusive()) {}

  void compute(typename Base::Scalar* out) const {
    withSource(this->template operand<0>(), [&](const cpu::Source& source) {
      if constexpr (kHasGuards<Op>) {
        if (reproducible()) return cpu::scan<UnderGuard>(source, lines_, exclusive_, out, this->workers());
      }
      cpu::scan<Running>(source, lines_, exclusive_, out, this->workers());
    });
  }

 private:
  Lines lines_;
  bool exclusive_;
};

template <class Reducer, class Input, ReducerKind Kind = ReducerOf<Reducer>::kKind>
using IfHalfScan =
    std::enable_if_t<kIsHalfOrWidened<Input> && (Kind == ReducerKind::Sum || Kind == ReducerKind::Product)>;

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Reducer, class Input), (Eigen::TensorScanOp<Reducer, const Input>),
                    (Half::internal::host::IfHalfScan<Reducer, Input>), ScanEvaluator, Reducer, Input)

#endif  // HALF_TENSOR_HOST_SCAN_H
