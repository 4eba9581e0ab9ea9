// SPDX-License-Identifier: MPL-2.0
// Contractions, with the expression around them as their epilogue, and convolutions.

#ifndef HALF_TENSOR_GPU_PRODUCTS_H
#define HALF_TENSOR_GPU_PRODUCTS_H

#include "../../Gpu/Convolve.h"
#include "../../Gpu/Gemm/Contract.h"
#include "../../Gpu/Gemm/LoneSums.h"
#include "../../Gpu/Gemm/PatchProduct.h"
#include "../../Gpu/Gemm/Small/Batch.h"
#include "Images.h"
#include "Lower.h"

namespace Half::HALF_ISA::internal::gpu {

/// Shows one of Eigen's output kernels a run of a column as a block of its own.
template <class OutputKernel, class KernelIndex>
struct OutputKernelHook {
  OutputKernel kernel;
  /// Eigen shows a row-major result as its transpose, and says so.
  Eigen::TensorContractionParams parameters;

  template <class T>
  HALF_KERNEL_FUNC void operator()(T* values, Index row, Index column, int count) const {
    kernel(Eigen::internal::blas_data_mapper<T, KernelIndex, Eigen::ColMajor>(values, kPackSize), parameters,
           static_cast<KernelIndex>(row), static_cast<KernelIndex>(column), static_cast<KernelIndex>(count),
           KernelIndex{1});
  }
};

template <class Xpr>
NoHook hookOf(const Xpr&) {
  return {};
}

template <class Pairs, class Lhs, class Rhs, class Kernel,
          std::enable_if_t<!std::is_same_v<Bare<Kernel>, Eigen::NoOpOutputKernel>, int> = 0>
auto hookOf(const Eigen::TensorContractionOp<Pairs, Lhs, Rhs, Kernel>& xpr) {
  using KernelIndex = typename Bare<decltype(xpr)>::Index;
  return OutputKernelHook<Bare<Kernel>, KernelIndex>{xpr.outputKernel(), {kIsRowMajor<Lhs>}};
}

/// Goes down from the root to the product. Each shuffle on the way is undone on the leaves and the destination, so that
/// they end up indexed as the product is.
template <class Xpr, class Tree>
void descendToProduct(Evaluation& evaluation, const Xpr& xpr, const Tree& tree, View* leaves,
                      Destination& destination) {
  if constexpr (isProduct<Xpr>()) {
    const ContractionIndices shape =
        indicesOf(xpr, evaluation.extents(xpr.lhsExpression()), evaluation.extents(xpr.rhsExpression()));
    if constexpr (kMayConvolveImages<Xpr> && std::is_same_v<decltype(hookOf(xpr)), NoHook>) {
      if (!reproducible() && convolveImages(evaluation, xpr, shape, tree, leaves, destination)) return;
    }
    View operands[2];
    if (shape.depth() > 0) {
      operands[0] = halvesOf(evaluation, xpr.lhsExpression());
      operands[1] = halvesOf(evaluation, xpr.rhsExpression());
      for (View& operand : operands) expectStrides<half, true>(operand);
    }
    using Product = ScalarOf<Xpr>;
    constexpr int kRowOperand = kIsRowMajor<Xpr> ? 1 : 0;
    if constexpr (kIsPatches<ChildOf<Xpr, 0>> || kIsPatches<ChildOf<Xpr, 1>>) {
      contractPatches<Product, kInstructions<Tree>>(evaluation, shape, operands, tree, leaves, destination, hookOf(xpr),
                                                    kRowOperand);
    } else {
      if constexpr (kIsEinsum<Xpr>) {
        if (!reproducible()) {
          if (const LoneSums sums(shape); sums.beatsMatrixCores())
            return sums.assign<Product, kInstructions<Tree>>(evaluation, operands, tree, leaves, destination);
          const Throughput tiled = throughputOf<Epilogue<Product, Tree, NoHook, kInstructions<Tree>>>(evaluation);
          if (small::multiply<SmallCore, Product>(evaluation, shape, operands, tree, leaves, destination, tiled))
            return;
        }
      }
      contract<Product, kInstructions<Tree>>(evaluation, shape, operands, tree, leaves, destination, hookOf(xpr),
                                             kRowOperand);
    }
  } else {
    if constexpr (kIsKind<Xpr, Kind::Shuffle>) {
      const Extents extents = evaluation.extents(xpr);
      const Cuts backward = undoing(cutsOf(xpr, evaluation.extents(xpr.expression())), extents);
      applyView(evaluation, {leaves, Tree::kLeaves}, extents, backward);
      destination.apply(extents, backward);
    }
    descendToProduct(evaluation, std::get<Contents<Xpr>::fusedChild()>(childrenOf(xpr)), tree, leaves, destination);
  }
}

template <class Xpr>
void evaluateProduct(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  Lowered<Xpr, true> epilogue(evaluation, xpr);
  expectReordering(destination, epilogue.tree(), epilogue.leaves());
  descendToProduct(evaluation, xpr, epilogue.tree(), epilogue.leaves(), destination);
}

template <class Xpr>
void evaluateConvolution(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  const Extents input = evaluation.extents(xpr.inputExpression()), kernel = evaluation.extents(xpr.kernelExpression());
  convolve<ScalarOf<Xpr>, greater(kRankOf<Xpr>, 1)>(evaluation, halvesOf(evaluation, xpr.inputExpression()), input,
                                                    halvesOf(evaluation, xpr.kernelExpression()), kernel,
                                                    convolvedAxesOf(xpr, input, kernel), destination);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_PRODUCTS_H
