// SPDX-License-Identifier: MPL-2.0
// Tensor::contract and einsum on the CPU, for halves or halves cast to float.

#ifndef HALF_TENSOR_HOST_CONTRACTION_H
#define HALF_TENSOR_HOST_CONTRACTION_H

#include <type_traits>

#include "../../Cpu/Contract.h"
#include "../../Cpu/Product/LoneSums.h"
#include "Evaluator.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Lhs, class Rhs, class OutputKernel, class Device>
class ContractionEvaluator : public KernelEvaluator<ContractionEvaluator<Op, Lhs, Rhs, OutputKernel, Device>, Op,
                                                    Device, Unwidened<Lhs>, Unwidened<Rhs>> {
  using Base = typename ContractionEvaluator::KernelEvaluator;
  static constexpr bool kHasOutputKernel = !std::is_same_v<Bare<OutputKernel>, Eigen::NoOpOutputKernel>;

 public:
  ContractionEvaluator(const Op& op, const Device& device)
      : Base(op, device, unwidened(op.lhsExpression()), unwidened(op.rhsExpression())),
        indices_(indicesOf(op, extentsIn(this->template operand<0>()), extentsIn(this->template operand<1>()))),
        outputKernel_(outputKernelOf(op)) {}

  void compute(typename Base::Scalar* out) const {
    const StoredOperand<half> a(this->template operand<0>(), this->workers());
    const StoredOperand<half> b(this->template operand<1>(), this->workers());
    if constexpr (kIsEinsum<Op>) {
      const ContractionIndices rest = indices_.afterLoneSums();
      if (rest.depth() < indices_.depth() && productOf(rest.result) > 0) {
        return cpu::contract(rest.dense(), cpu::loneSums(a.data(), indices_.a, rest.a).data(),
                             cpu::loneSums(b.data(), indices_.b, rest.b).data(), out, this->workers());
      }
    }
    cpu::contract(indices_.dense(), a.data(), b.data(), out, this->workers());
    if constexpr (kHasOutputKernel) applyOutputKernel(indices_.dense(), out);
  }

 private:
  static Bare<OutputKernel> outputKernelOf([[maybe_unused]] const Op& op) {
    if constexpr (kHasOutputKernel) {
      return op.outputKernel();
    } else {
      return {};
    }
  }

  /// Eigen shows an output kernel column-major blocks, and so a row-major result as its transpose.
  void applyOutputKernel(const Contraction& shape, typename Base::Scalar* out) const {
    using KernelIndex = typename Base::Index;
    using Mapper = Eigen::internal::blas_data_mapper<typename Base::Scalar, KernelIndex, Eigen::ColMajor>;
    const Eigen::TensorContractionParams parameters{kIsRowMajor<Op>};
    const Index rows = extentOf(kIsRowMajor<Op> ? shape.n : shape.m),
                columns = extentOf(kIsRowMajor<Op> ? shape.m : shape.n);
    const Index band = divideUp(1 << 15, rows);
    this->workers().run(divideUp(columns, band), [&](Index task, int /*thread*/) {
      const Index first = task * band;
      outputKernel_(Mapper(out + first * rows, static_cast<KernelIndex>(rows)), parameters, KernelIndex{0},
                    static_cast<KernelIndex>(first), static_cast<KernelIndex>(rows),
                    static_cast<KernelIndex>(cpu::lesser(band, columns - first)));
    });
  }

  ContractionIndices indices_;
  Bare<OutputKernel> outputKernel_;
};

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Pairs, class Lhs, class Rhs, class Kernel),
                    (Eigen::TensorContractionOp<const Pairs, const Lhs, const Rhs, Kernel>),
                    (Half::internal::IfBothHalfOrWidened<Lhs, Rhs>), ContractionEvaluator, Lhs, Rhs, Kernel)
HALF_HOST_EVALUATOR((int Rank, class Lhs, class Rhs), (Half::internal::EinsumOp<Rank, Lhs, Rhs>), (void),
                    ContractionEvaluator, Lhs, Rhs, Eigen::NoOpOutputKernel)

#endif  // HALF_TENSOR_HOST_CONTRACTION_H
