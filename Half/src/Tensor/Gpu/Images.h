// SPDX-License-Identifier: MPL-2.0
// Recognises convolutions and pooling among the contractions and reductions of image patches, for the kernels that need
// no padded frame. Each function returns false, before any work, where the patches have to be read through strides.

#ifndef HALF_TENSOR_GPU_IMAGES_H
#define HALF_TENSOR_GPU_IMAGES_H

#include "../../Gpu/Gemm/Convolution.h"
#include "../../Gpu/Pool.h"
#include "Lower.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Xpr>
inline constexpr bool kExtractsFromImages = false;
template <Eigen::DenseIndex Rows, Eigen::DenseIndex Columns, class Input>
inline constexpr bool kExtractsFromImages<Eigen::TensorImagePatchOp<Rows, Columns, Input>> = kIsHalf<Input>;

/// The node under any widening of an operand, and under the reshapes beneath that.
template <class Xpr>
const auto& extractionOf(const Xpr& operand) {
  if constexpr (kIsWidened<Xpr>) {
    return beneathReshapes(operand.expression());
  } else {
    return beneathReshapes(operand);
  }
}

template <class Xpr>
inline constexpr bool kIsImagePatches = kExtractsFromImages<Bare<decltype(extractionOf(std::declval<const Xpr&>()))>>;

template <class Xpr>
inline constexpr bool kMayConvolveImages = kIsImagePatches<ChildOf<Xpr, 0>> || kIsImagePatches<ChildOf<Xpr, 1>>;

template <class Xpr, class Reducer>
inline constexpr bool kMayPoolImages =
    kIsKind<Xpr, Kind::Reduction> && kIsImagePatches<ChildOf<Xpr>> && kPools<Reducer>;

/// `xpr` is a product without an output kernel, and the rest is as for `contract`.
template <class Xpr, class Tree>
bool convolveImages(Evaluation& evaluation, const Xpr& xpr, const ContractionIndices& shape, const Tree& tree,
                    View* leaves, Destination& destination) {
  constexpr int kPatches = kIsImagePatches<ChildOf<Xpr, 0>> ? 0 : 1;
  const auto operands = childrenOf(xpr);
  const auto& extraction = extractionOf(std::get<kPatches>(operands));
  const Patches patches = patchesOf(extraction, evaluation.extents(extraction.expression()));
  if (shape.depth() == 0 || (extraction.padding_value().bits() != 0 && !patches.fillsFrame())) return false;
  const auto axes = ConvolutionAxes::of(shape, kPatches, patches.channels, patches.axes[0].taps * patches.axes[1].taps);
  if (!axes) return false;

  using Product = ScalarOf<Xpr>;
  const Convolution convolution(patches, *axes);
  if (!convolution.suits(throughputOf<Epilogue<Product, Tree, NoHook, kInstructions<Tree>>>(evaluation))) return false;
  const half* const images = denseDataOf(evaluation, extraction.expression(), destination.view());
  View filters = halvesOf(evaluation, std::get<1 - kPatches>(operands));
  expectStrides<half, true>(filters);
  convolution.assign<Product, kInstructions<Tree>>(evaluation, images, filters, kPatches == 0 ? shape.b : shape.a,
                                                   shape.result, tree, leaves, destination);
  return true;
}

/// Whether the `reduced` axes are the taps of patches that were reshaped to these extents.
inline bool reducesTaps(const Patches& patches, const Extents& extents, const AxisList& reduced) {
  const Index window = patches.channels * patches.axes[0].taps * patches.axes[1].taps;
  Index start = 1;
  for (int axis = 0; axis < extents.size(); start *= extents[axis++]) {
    const Index end = start * extents[axis];
    const bool within = start >= patches.channels && end <= window,
               outside = end <= patches.channels || start >= window;
    if (extents[axis] > 1 && !(reduced.contains(axis) ? within : outside)) return false;
  }
  return true;
}

/// `xpr` is a reduction of an operand with these extents, which is not empty.
template <class Xpr, class Reducer>
bool poolImages(Evaluation& evaluation, const Xpr& xpr, const Extents& extents, const Reducer& reducer,
                Destination& destination) {
  const auto& extraction = extractionOf(xpr.expression());
  const Patches patches = patchesOf(extraction, evaluation.extents(extraction.expression()));
  if (!suitsPooling(patches) || !reducesTaps(patches, extents, reducedAxesOf(xpr, extents))) return false;
  auto* const output = destination.denseData<ScalarOf<Xpr>>();
  pool(evaluation, patches, denseDataOf(evaluation, extraction.expression(), destination.view()),
       extraction.padding_value(), output, reducer);
  return true;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_IMAGES_H
