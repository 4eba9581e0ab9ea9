// SPDX-License-Identifier: MPL-2.0
// softmax, logSoftmax, layerNorm and rmsNorm.

#ifndef HALF_TENSOR_OPERATIONS_NORMALISATION_H
#define HALF_TENSOR_OPERATIONS_NORMALISATION_H

#include "../../Cpu/Normalise.h"
#include "../Host/Own.h"

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
#include "../../Gpu/Normalise.h"
#include "../../Gpu/Normalisers.h"
#include "../../Gpu/Tallied.h"
#include "../Gpu/Lines.h"
#endif

namespace Half {
namespace HALF_ISA::internal {

enum class Normalisation { Softmax, LogSoftmax, LayerNorm, RmsNorm };

template <Normalisation Kind, class X>
struct LineNormalising : Describes<ScalarOf<X>, kRankOf<X>> {
  using Scalar = ScalarOf<X>;
  static_assert(kIsOneOf<Scalar, half, float>,
                "softmax, logSoftmax, layerNorm and rmsNorm take a tensor of half or float");
  static constexpr bool kHasEpilogue = true;

  Index axis;
  /// A double, so that the description has no padding.
  double epsilon;

  Lines linesOf(const Extents& x) const {
    constexpr const char* kNames[] = {"softmax", "logSoftmax", "layerNorm", "rmsNorm"};
    return Operation{kNames[static_cast<int>(Kind)], x, kIsRowMajor<X>}.lines(axis);
  }

  Extents extents(const Extents* operands) const {
    linesOf(operands[0]);
    return operands[0];
  }

  auto underGuard() const {
    if constexpr (Kind == Normalisation::LayerNorm) {
      return tallied::LayerNorm<Scalar>{static_cast<float>(epsilon)};
    } else if constexpr (Kind == Normalisation::RmsNorm) {
      return tallied::RmsNorm<Scalar>{static_cast<float>(epsilon)};
    } else {
      return std::conditional_t<Kind == Normalisation::Softmax, tallied::Softmax<Scalar>,
                                tallied::LogSoftmax<Scalar>>();
    }
  }

  template <class Input>
  void onCpu(const cpu::Workers& workers, Scalar* out, const Input& x) const {
    const host::StoredOperand<Scalar> input(x.evaluator, workers);
    const Lines lines = linesOf(x.extents());
    if constexpr (kHasGuards<X>) {
      if (reproducible()) return cpu::normaliseByTallies(input.data(), lines, underGuard(), out, workers);
    }
    if constexpr (Kind == Normalisation::LayerNorm || Kind == Normalisation::RmsNorm) {
      cpu::normalise(input.data(), lines, cpu::LayerNormStep{epsilon, Kind == Normalisation::LayerNorm}, out, workers);
    } else {
      cpu::normalise(input.data(), lines, cpu::SoftmaxStep{Kind == Normalisation::LogSoftmax}, out, workers);
    }
  }

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
  auto gpuNormaliser([[maybe_unused]] Index length) const {
    if constexpr (Kind == Normalisation::LayerNorm) {
      using Summing = std::conditional_t<gpu::holdsHalves<X>(), gpu::SummingHalves, gpu::SummingFloats>;
      return gpu::LayerNorm<Scalar, Summing>::of(static_cast<float>(epsilon), length);
    } else if constexpr (Kind == Normalisation::RmsNorm) {
      return gpu::RmsNorm<Scalar>{static_cast<float>(epsilon)};
    } else {
      return gpu::Softmax<Scalar, Kind == Normalisation::LogSoftmax>();
    }
  }

  template <class Rest>
  void onGpu(gpu::Evaluation& evaluation, gpu::Destination& destination, Rest& rest, const X& x) const {
    gpu::Lowered<X> operand(evaluation, x);
    auto* const output = destination.denseData<typename Rest::Tree::Scalar>();
    const Lines lines = linesOf(operand.extents());
    for (const gpu::Views leaves : {operand.views(), rest.views()}) gpu::alignRepeats(evaluation, leaves, lines);
    const auto program = gpu::programFor<void>(evaluation, operand, destination);
    const auto epilogue = gpu::programFor<void>(evaluation, rest, destination);
    const auto runWith = [&](auto normaliser) {
      using Work = gpu::Normalising<decltype(normaliser), typename gpu::Lowered<X>::Tree, typename Rest::Tree>;
      gpu::normalise(evaluation, Work{program, normaliser, epilogue, output}, lines);
    };
    if constexpr (kHasGuards<X>) {
      if (reproducible()) return runWith(gpu::TalliedNormaliser<decltype(underGuard())>{underGuard(), {}});
    }
    runWith(gpuNormaliser(lines.length));
  }
#endif
};

template <Normalisation Kind, class X>
auto normalised(const TensorExpression<X>& x, Index axis, float epsilon = 0) {
  return OwnOp<LineNormalising<Kind, X>, X>({{}, axis, epsilon}, derived(x));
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

/// x / sqrt(mean(x^2) + epsilon) along `axis`, within 1 ulp.
template <class X>
HALF_TAGGED auto rmsNorm(const internal::TensorExpression<X>& x, Eigen::Index axis, float epsilon = 1e-5F) {
  return internal::normalised<internal::Normalisation::RmsNorm>(x, axis, epsilon);
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_NORMALISATION_H
