// SPDX-License-Identifier: MPL-2.0
// Tensor::contract and einsum on the CPU, for halves or halves cast to float.

#ifndef HALF_TENSOR_HOST_CONTRACTION_H
#define HALF_TENSOR_HOST_CONTRACTION_H

#include <type_traits>

#include "../../Cpu/Contract.h"
#include "../../Cpu/Product/LoneSums.h"
#include "Evaluator.h"
#include "PatchProduct.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Lhs, class Rhs, class OutputKernel, class Device>
class ContractionEvaluator : public KernelEvaluator<ContractionEvaluator<Op, Lhs, Rhs, OutputKernel, Device>, Op,
                                                    Device, FactorOf<Lhs>, FactorOf<Rhs>> {
  using Base = typename ContractionEvaluator::KernelEvaluator;
  using Out = ScalarOf<Op>;
  static constexpr bool kHasOutputKernel = !std::is_same_v<Bare<OutputKernel>, Eigen::NoOpOutputKernel>;

 public:
  ContractionEvaluator(const Op& op, const Device& device)
      : Base(op, device, factorOf(op.lhsExpression()), factorOf(op.rhsExpression())),
        indices_(indicesOf(op, extentsOf(op.lhsExpression(), device), extentsOf(op.rhsExpression(), device))),
        framings_(framingOf(op.lhsExpression(), extentsIn(this->template operand<0>())),
                  framingOf(op.rhsExpression(), extentsIn(this->template operand<1>()))),
        outputKernel_(outputKernelOf(op)) {}

  void compute(Out* out) const {
    if constexpr (kIsPatches<Lhs> || kIsPatches<Rhs>) {
      contractPatches<(kIsPatches<Lhs> ? 0 : 1)>(out);
    } else {
      const StoredOperand<half> a(this->template operand<0>(), this->workers());
      const StoredOperand<half> b(this->template operand<1>(), this->workers());
      contractDense(indices_, a.data(), b.data(), out);
    }
    if constexpr (kHasOutputKernel) applyOutputKernel(indices_.dense(), out);
  }

 private:
  static bool hasLoneSums(const ContractionIndices& indices) {
    return !reproducible() && indices.afterLoneSums().depth() < indices.depth();
  }

  void contractDense(const ContractionIndices& indices, const half* a, const half* b, Out* out) const {
    if constexpr (kIsEinsum<Op>) {
      if (hasLoneSums(indices)) {
        const ContractionIndices rest = indices.afterLoneSums();
        return cpu::contract(rest.dense(), cpu::loneSums(a, indices.a, rest.a).data(),
                             cpu::loneSums(b, indices.b, rest.b).data(), out, this->workers());
      }
    }
    cpu::contract(indices.dense(), a, b, out, this->workers());
  }

  /// Operand `Which` is patches.
  template <int Which>
  void contractPatches(Out* out) const {
    if (indices_.depth() == 0) return contractDense(indices_, nullptr, nullptr, out);
    const cpu::Workers threads = this->workers();
    LaidOut other(this->template operand<1 - Which>(), std::get<1 - Which>(framings_), threads);
    const auto contractBand = [&](const ContractionIndices& indices, const Framing& framing, Index offset) {
      LaidOut patches(this->template operand<Which>(), framing, threads);
      LaidOut &a = Which == 0 ? patches : other, &b = Which == 0 ? other : patches;
      if (!hasLoneSums(indices) && contractInPlace(indices, a, b, out + offset, threads)) return;
      a.makeDense(threads), b.makeDense(threads);
      contractDense(indices, a.data(), b.data(), out + offset);
    };
    forEachBand(indices_, Which, std::get<Which>(framings_), contractBand);
  }

  static Bare<OutputKernel> outputKernelOf([[maybe_unused]] const Op& op) {
    if constexpr (kHasOutputKernel) {
      return op.outputKernel();
    } else {
      return {};
    }
  }

  /// Eigen shows an output kernel column-major blocks, and so a row-major result as its transpose.
  void applyOutputKernel(const Contraction& shape, Out* out) const {
    using KernelIndex = typename Base::Index;
    using Mapper = Eigen::internal::blas_data_mapper<Out, KernelIndex, Eigen::ColMajor>;
    const Eigen::TensorContractionParams parameters{kIsRowMajor<Op>};
    const Index rows = extentOf(kIsRowMajor<Op> ? shape.n : shape.m),
                columns = extentOf(kIsRowMajor<Op> ? shape.m : shape.n);
    constexpr Index kElementsOfTask = Index{1} << 15;
    const Index band = divideUp(kElementsOfTask, rows);
    this->workers().run(divideUp(columns, band), [&](Index task, int /*thread*/) {
      const Index first = task * band;
      outputKernel_(Mapper(out + first * rows, static_cast<KernelIndex>(rows)), parameters, KernelIndex{0},
                    static_cast<KernelIndex>(first), static_cast<KernelIndex>(rows),
                    static_cast<KernelIndex>(cpu::lesser(band, columns - first)));
    });
  }

  ContractionIndices indices_;
  std::pair<FramingOf<Lhs>, FramingOf<Rhs>> framings_;
  Bare<OutputKernel> outputKernel_;
};

}  // namespace Half::HALF_ISA::internal::host

HALF_HOST_EVALUATOR((class Pairs, class Lhs, class Rhs, class Kernel),
                    (Eigen::TensorContractionOp<const Pairs, const Lhs, const Rhs, Kernel>),
                    (Half::internal::IfBothHalfOrWidened<Lhs, Rhs>), ContractionEvaluator, Lhs, Rhs, Kernel)
HALF_HOST_EVALUATOR((int Rank, class Lhs, class Rhs), (Half::internal::EinsumOp<Rank, Lhs, Rhs>), (void),
                    ContractionEvaluator, Lhs, Rhs, Eigen::NoOpOutputKernel)

#endif  // HALF_TENSOR_HOST_CONTRACTION_H
