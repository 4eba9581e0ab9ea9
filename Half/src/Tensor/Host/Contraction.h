// SPDX-License-Identifier: MPL-2.0
// Tensor::contract on the CPU, for halves or halves cast to float.

#ifndef HALF_TENSOR_HOST_CONTRACTION_H
#define HALF_TENSOR_HOST_CONTRACTION_H

#include <stdexcept>
#include <string>

#include "../../Cpu/Contract.h"
#include "Evaluator.h"

namespace Half::internal::host {

/// Checks pairs of contracted axes, and describes the contraction into a dense result.
struct PairedContraction {
  Contraction shape;
  ShortList<Index> extents;

  PairedContraction(const DenseShape& a, const DenseShape& b, const ShortList<Index>& pairs) {
    ShortList<Index> takenInA, takenInB;
    for (int i = 0; i < pairs.size(); i += 2) {
      const Index inA = pairs[i], inB = pairs[i + 1];
      a.claim("contract", inA, takenInA);
      b.claim("contract", inB, takenInB);
      if (a.extents[inA] != b.extents[inB]) {
        throw std::invalid_argument("contract: axis " + std::to_string(inA) + " of the first operand is " +
                                    std::to_string(a.extents[inA]) + " and axis " + std::to_string(inB) +
                                    " of the second is " + std::to_string(b.extents[inB]));
      }
      shape.k.push_back({a.extents[inA], a.strides[inA], b.strides[inB], 0});
    }
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (!takenInA.contains(axis)) shape.m.push_back({a.extents[axis], a.strides[axis], 0, 0});
    }
    for (int axis = 0; axis < b.rank(); ++axis) {
      if (!takenInB.contains(axis)) shape.n.push_back({b.extents[axis], 0, b.strides[axis], 0});
    }
    for (const AxisGroup* group : {&shape.m, &shape.n}) {
      for (const ContractionAxis& axis : *group) extents.push(axis.extent);
    }
    const DenseShape c(extents, a.rowMajor);
    int next = 0;
    for (AxisGroup* group : {&shape.m, &shape.n}) {
      for (ContractionAxis& axis : *group) axis.c = c.strides[next++];
    }
  }
};

template <class Pairs, class Lhs, class Rhs, class OutputKernel, class Device>
class ContractionEvaluator
    : public KernelEvaluator<ContractionEvaluator<Pairs, Lhs, Rhs, OutputKernel, Device>,
                             Eigen::TensorContractionOp<const Pairs, const Lhs, const Rhs, OutputKernel>, Device,
                             Unwidened<Lhs>, Unwidened<Rhs>> {
  using Base = typename ContractionEvaluator::KernelEvaluator;

 public:
  ContractionEvaluator(const typename Base::XprType& op, const Device& device)
      : Base(device, unwidened(op.lhsExpression()), unwidened(op.rhsExpression())),
        pairs_(op.indices()),
        outputKernel_(op.outputKernel()) {
    this->setExtents(describe().extents);
  }

  void compute(typename Base::Scalar* out) const {
    const Contraction shape = describe().shape;
    const StoredOperand a(this->template operand<0>(), this->workers());
    const StoredOperand b(this->template operand<1>(), this->workers());
    cpu::contract(shape, a.data(), b.data(), out, this->workers());
    if constexpr (!std::is_same_v<Bare<OutputKernel>, Eigen::NoOpOutputKernel>) applyOutputKernel(shape, out);
  }

 private:
  PairedContraction describe() const {
    ShortList<Index> axes;
    if constexpr (Eigen::internal::array_size<Pairs>::value != 0) {
      for (int i = 0; i < int{Eigen::internal::array_size<Pairs>::value}; ++i) {
        axes.push(pairs_[i].first);
        axes.push(pairs_[i].second);
      }
    }
    return {shapeOf(this->template operand<0>()), shapeOf(this->template operand<1>()), axes};
  }

  /// Eigen shows an output kernel column-major blocks, and so a row-major result as its transpose.
  void applyOutputKernel(const Contraction& shape, typename Base::Scalar* out) const {
    using KernelIndex = typename Base::Index;
    using Mapper = Eigen::internal::blas_data_mapper<typename Base::Scalar, KernelIndex, Eigen::ColMajor>;
    const Eigen::TensorContractionParams parameters{Base::Layout == int{Eigen::RowMajor}};
    const Index rows = extentOf(parameters.swapped_arguments ? shape.n : shape.m);
    const Index columns = extentOf(parameters.swapped_arguments ? shape.m : shape.n);
    const Index band = cpu::ceilDivide(1 << 15, rows);
    this->workers().run(cpu::ceilDivide(columns, band), [&](Index task, int /*thread*/) {
      const Index first = task * band;
      outputKernel_(Mapper(out + first * rows, static_cast<KernelIndex>(rows)), parameters, KernelIndex{0},
                    static_cast<KernelIndex>(first), static_cast<KernelIndex>(rows),
                    static_cast<KernelIndex>(cpu::lesser(band, columns - first)));
    });
  }

  Pairs pairs_;
  Bare<OutputKernel> outputKernel_;
};

template <class Lhs, class Rhs>
using IfBothHalfOrWidened = std::enable_if_t<(kIsHalf<Lhs> && kIsHalf<Rhs>) || (kIsWidened<Lhs> && kIsWidened<Rhs>)>;

}  // namespace Half::internal::host

namespace Eigen {

#define HALF_SPECIALISE(Device)                                                                              \
  template <class Pairs, class Lhs, class Rhs, class Kernel>                                                 \
  struct TensorEvaluator<const TensorContractionOp<const Pairs, const Lhs, const Rhs, Kernel>,               \
                         Half::internal::First<Device, Half::internal::host::IfBothHalfOrWidened<Lhs, Rhs>>> \
      : Half::internal::host::ContractionEvaluator<Pairs, Lhs, Rhs, Kernel, Device> {                        \
    using Half::internal::host::ContractionEvaluator<Pairs, Lhs, Rhs, Kernel, Device>::ContractionEvaluator; \
  };
HALF_FOR_HOST_DEVICES(HALF_SPECIALISE)
#undef HALF_SPECIALISE

}  // namespace Eigen

#endif  // HALF_TENSOR_HOST_CONTRACTION_H
