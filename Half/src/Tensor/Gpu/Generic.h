// SPDX-License-Identifier: MPL-2.0
// The way for nodes that we do not recognise, such as inflations, generators and users' own reducers: Eigen's
// evaluator, called for each element.

#ifndef HALF_TENSOR_GPU_GENERIC_H
#define HALF_TENSOR_GPU_GENERIC_H

#include "Lower.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Xpr>
using EigenEvaluator = Eigen::TensorEvaluator<Xpr, Eigen::GpuDevice>;

/// Copies between an evaluator and dense memory.
template <class Evaluator, class T, bool IntoEvaluator>
struct CoefficientKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kEach = 4;

  Evaluator evaluator;
  T* dense;
  Index size;

  HALF_KERNEL_FUNC void operator()() {
    const Index first = blockIndex() * (kEach * kBlockThreads) + threadIndex();
    for (Index index = first; index < lesser(size, first + kEach * kBlockThreads); index += kBlockThreads) {
      if constexpr (IntoEvaluator) {
        evaluator.coeffRef(static_cast<typename Evaluator::Index>(index)) = dense[index];
      } else {
        dense[index] = evaluator.coeff(static_cast<typename Evaluator::Index>(index));
      }
    }
  }
};

template <bool IntoEvaluator, class Xpr, class T>
void copyCoefficients(Evaluation& evaluation, const Xpr& xpr, T* dense, Index size) {
  using Evaluator = EigenEvaluator<std::conditional_t<IntoEvaluator, Xpr, const Xpr>>;
  using Kernel = CoefficientKernel<Evaluator, T, IntoEvaluator>;
  Evaluator evaluator(const_cast<Xpr&>(xpr), evaluation.eigenDevice);
  try {
    if (evaluator.evalSubExprsIfNeeded(IntoEvaluator ? nullptr : dense)) {
      launchWithCopy(Kernel{evaluator, dense, size}, {divideUp(size, Kernel::kEach * kBlockThreads), kBlockThreads},
                     evaluation.stream());
    }
  } catch (...) {
    evaluator.cleanup();
    throw;
  }
  evaluator.cleanup();
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_GENERIC_H
