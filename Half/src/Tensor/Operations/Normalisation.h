// SPDX-License-Identifier: MPL-2.0
// softmax, logSoftmax and layerNorm.

#ifndef HALF_TENSOR_OPERATIONS_NORMALISATION_H
#define HALF_TENSOR_OPERATIONS_NORMALISATION_H

#include "../../Cpu/Normalise.h"
#include "../Host/Own.h"

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
#include "../../Gpu/Normalise.h"
#include "../../Gpu/Normalisers.h"
#include "../Gpu/Lines.h"
#endif

namespace Half {
namespace HALF_ISA::internal {

enum class Normalisation { Softmax, LogSoftmax, LayerNorm };

template <Normalisation Kind, class X>
struct Normalising {
  using Scalar = ScalarOf<X>;
  static constexpr int kRank = kRankOf<X>;
  static_assert(kIsOneOf<Scalar, half, float>, "softmax, logSoftmax and layerNorm take a tensor of half or float");

  Index axis;
  /// A double, so that the description has no padding.
  double epsilon;

  Lines linesOf(const Extents& x) const {
    constexpr const char* kNames[] = {"softmax", "logSoftmax", "layerNorm"};
    return Operation{kNames[static_cast<int>(Kind)], x, kIsRowMajor<X>}.lines(axis);
  }

  Extents extents(const Extents* operands) const {
    linesOf(operands[0]);
    return operands[0];
  }

  template <class Evaluator>
  void onCpu(const cpu::Workers& workers, Scalar* out, const Evaluator& x) const {
    const host::StoredOperand<Scalar> input(x, workers);
    const Lines lines = linesOf(host::extentsIn(x));
    if constexpr (Kind == Normalisation::LayerNorm) {
      cpu::normalise(input.data(), lines, cpu::LayerNormStep{epsilon}, out, workers);
    } else {
      cpu::normalise(input.data(), lines, cpu::SoftmaxStep{Kind == Normalisation::LogSoftmax}, out, workers);
    }
  }

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
  void onGpu(gpu::Evaluation& evaluation, gpu::Destination& destination, const X& x) const {
    gpu::Lowered<X> operand(evaluation, x);
    auto* const output = destination.denseData<Scalar>();
    const auto program = gpu::programFor<Scalar>(evaluation, operand, destination);
    const Lines lines = linesOf(operand.extents());
    if constexpr (Kind == Normalisation::LayerNorm) {
      gpu::normalise(evaluation, gpu::LayerNorm<Scalar>{static_cast<float>(epsilon)}, program, lines, output);
    } else {
      gpu::normalise(evaluation, gpu::Softmax<Scalar, Kind == Normalisation::LogSoftmax>(), program, lines, output);
    }
  }
#endif
};

template <Normalisation Kind, class X>
auto normalised(const TensorExpression<X>& x, Index axis, float epsilon = 0) {
  return OwnOp<Normalising<Kind, X>, X>({axis, epsilon}, derived(x));
}

}  // namespace HALF_ISA::internal

/// exp(x) / sum(exp(x)) along `axis`, within 1 ulp at any length. An entry of -inf gives +0; a line with a NaN or +inf,
/// or with only -inf, gives NaN.
template <class X>
HALF_TAGGED auto softmax(const internal::TensorExpression<X>& x, Eigen::Index axis) {
  return internal::normalised<internal::Normalisation::Softmax>(x, axis);
}

/// The logarithm of `softmax`, within 1 ulp.
template <class X>
HALF_TAGGED auto logSoftmax(const internal::TensorExpression<X>& x, Eigen::Index axis) {
  return internal::normalised<internal::Normalisation::LogSoftmax>(x, axis);
}

/// (x - mean) / sqrt(variance + epsilon) along `axis`, within 1 ulp. The variance divides by the length.
template <class X>
HALF_TAGGED auto layerNorm(const internal::TensorExpression<X>& x, Eigen::Index axis, float epsilon = 1e-5F) {
  return internal::normalised<internal::Normalisation::LayerNorm>(x, axis, epsilon);
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_NORMALISATION_H
