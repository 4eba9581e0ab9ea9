// SPDX-License-Identifier: MPL-2.0
// Half::topK and Half::argTopK.

#ifndef HALF_TENSOR_OPERATIONS_TOP_H
#define HALF_TENSOR_OPERATIONS_TOP_H

#include "../../Cpu/Top.h"
#include "../Host/Own.h"

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
#include "../../Gpu/Top.h"
#include "../Gpu/Lower.h"
#endif

namespace Half {
namespace HALF_ISA::internal {

/// `Out` is the scalar of `X`, or Index for positions.
template <class Out, class X>
struct SelectingTop : Describes<Out, kRankOf<X>> {
  static_assert(kIsOneOf<ScalarOf<X>, half, float>, "topK and argTopK take a tensor of half or float");

  Index count, axis;

  static Operation on(const Extents& x) { return {std::is_same_v<Out, Index> ? "argTopK" : "topK", x, kIsRowMajor<X>}; }

  Extents extents(const Extents* operands) const {
    const Operation top = on(operands[0]);
    Extents result = operands[0];
    Index& extent = result[top.axis(axis)];
    if (count < 0 || count > extent) top.reject("k is ", count, ", but must be 0 to the axis's extent, ", extent);
    if (extent > kLongestRankedLine) top.reject("the axis's extent must be below 2^32");
    extent = count;
    return result;
  }

  template <class Input>
  void onCpu(const cpu::Workers& workers, Out* out, const Input& x) const {
    const host::StoredOperand<ScalarOf<X>> input(x.evaluator, workers);
    cpu::selectTop(input.data(), on(x.extents()).lines(axis), count, out, workers);
  }

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
  void onGpu(gpu::Evaluation& evaluation, gpu::Destination& destination, const X& x) const {
    auto* const output = destination.denseData<Out>();
    gpu::selectTop(evaluation, gpu::denseDataOf(evaluation, x, destination.view()),
                   on(evaluation.extents(x)).lines(axis), count, output);
  }
#endif
};

}  // namespace HALF_ISA::internal

/// The `k` largest elements along `axis`, in descending order. Equal ones come by rising index, the two zeros are
/// equal, and NaN comes last.
template <class X>
HALF_TAGGED auto topK(const internal::TensorExpression<X>& x, Eigen::Index k, Eigen::Index axis) {
  return internal::OwnOp<internal::SelectingTop<internal::ScalarOf<X>, X>, X>({{}, k, axis}, internal::derived(x));
}

/// The indices of the elements that `topK` gives.
template <class X>
HALF_TAGGED auto argTopK(const internal::TensorExpression<X>& x, Eigen::Index k, Eigen::Index axis) {
  return internal::OwnOp<internal::SelectingTop<internal::Index, X>, X>({{}, k, axis}, internal::derived(x));
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_TOP_H
