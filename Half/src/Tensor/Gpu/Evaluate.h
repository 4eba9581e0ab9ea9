// SPDX-License-Identifier: MPL-2.0
// Evaluates any tensor expression on the GPU, by handing its root to the operation that fits.

#ifndef HALF_TENSOR_GPU_EVALUATE_H
#define HALF_TENSOR_GPU_EVALUATE_H

#include "Generic.h"
#include "Lines.h"
#include "Products.h"

namespace Half::HALF_ISA::internal::gpu {

/// Whether a node that computes something new from whole operands has a kernel of ours.
template <class Xpr>
constexpr bool hasKernel() {
  if constexpr (kIsKind<Xpr, Kind::Reduction, Kind::ArgReduction, Kind::Scan, Kind::Trace>) {
    return !std::is_void_v<ReducerFor<Xpr>>;
  } else if constexpr (kIsKind<Xpr, Kind::Convolution>) {
    return holdsHalves<ChildOf<Xpr, 0>>() && holdsHalves<ChildOf<Xpr, 1>>();
  } else {
    return kIsKind<Xpr, Kind::Own, Kind::ForcedEvaluation> || isProduct<Xpr>();
  }
}

/// Whether this is an operation of ours that prefers to store its own result, perhaps shuffled.
template <class Xpr>
constexpr bool storesThroughStrides() {
  if constexpr (kIsKind<Xpr, Kind::Shuffle>) {
    return storesThroughStrides<ChildOf<Xpr>>();
  } else if constexpr (kIsKind<Xpr, Kind::Own>) {
    return Bare<decltype(std::declval<const Xpr&>().description())>::kStoresThroughStrides;
  } else {
    return false;
  }
}

/// `rest` is its epilogue, if it has one.
template <class Xpr, class... Rest>
void evaluateOwn(Evaluation& evaluation, const Xpr& xpr, Destination& destination, Rest&... rest) {
  std::apply([&](const auto&... operands) { xpr.description().onGpu(evaluation, destination, rest..., operands...); },
             xpr.operands());
}

/// Evaluates `part` into the block of a destination that begins at `starts`.
template <class Xpr>
void evaluateBlock(Evaluation& evaluation, const Xpr& part, Destination& whole, const Extents& extents,
                   const Extents& starts) {
  const Extents sizes = evaluation.extents(part);
  if (productOf(sizes) == 0) return;
  Destination block(evaluation, whole.view());
  block.expectStrides<ScalarOf<Xpr>, false>();
  block.apply(extents, Operation{"", extents, false}.slice(starts, sizes));
  evaluate(evaluation, part, block.view());
  block.finish();
}

template <bool Shuffled, class Xpr>
void evaluateMap(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  Lowered<Xpr> lowered(evaluation, xpr);
  assign<Shuffled || Contents<Xpr>::kShuffle>(evaluation, destination, lowered.tree(), lowered.leaves());
}

/// The expression is the product's epilogue, unless it names that product twice: then the product goes to scratch.
template <bool Shuffled, class Xpr>
void evaluateAroundProduct(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  if constexpr (kNodesOfType<Bare<decltype(fusedNodeOf(xpr))>, Xpr> > 1) {
    if (mentionsOf(fusedNodeOf(xpr), xpr, evaluation.eigenDevice) > 1)
      return evaluateMap<Shuffled>(evaluation, xpr, destination);
  }
  evaluateProduct(evaluation, xpr, destination);
}

template <bool Shuffled, class Xpr>
void evaluate(Evaluation& evaluation, const Xpr& xpr, const View& view) {
  Destination destination(evaluation, view);
  if constexpr (Contents<Xpr>::kProduct) {
    evaluateAroundProduct<Shuffled>(evaluation, xpr, destination);
  } else if constexpr (kIsKind<Xpr, Kind::Reshape>) {
    evaluate<Shuffled>(evaluation, xpr.expression(), view);
  } else if constexpr (Contents<Xpr>::kOwn) {
    Lowered<Xpr, true> rest(evaluation, xpr);
    evaluateOwn(evaluation, fusedNodeOf(xpr), destination, rest);
  } else if constexpr (kIsKind<Xpr, Kind::Shuffle> && storesThroughStrides<Xpr>()) {
    const Extents extents = evaluation.extents(xpr);
    destination.expectStrides<ScalarOf<Xpr>, true>();
    destination.apply(extents, undoing(cutsOf(xpr, evaluation.extents(xpr.expression())), extents));
    evaluate(evaluation, xpr.expression(), destination.view());
  } else if constexpr (kIsKind<Xpr, Kind::ForcedEvaluation>) {
    // Users write eval() to be safe from aliasing, so the temporary is a real one.
    copyView(evaluation, view.copyKernels, view, evaluateToScratch(evaluation, xpr.expression()));
  } else if constexpr (Contents<Xpr>::kLowered || kIsKind<Xpr, Kind::Stored, Kind::Patches> || isConstant<Xpr>()) {
    evaluateMap<Shuffled>(evaluation, xpr, destination);
  } else if constexpr (kIsKind<Xpr, Kind::Concatenation>) {
    const Extents extents = evaluation.extents(xpr), second = evaluation.extents(xpr.rhsExpression());
    Extents starts = extents;
    for (Index& start : starts) start = 0;
    evaluateBlock(evaluation, xpr.lhsExpression(), destination, extents, starts);
    for (int axis = 0; axis < extents.size(); ++axis) starts[axis] = extents[axis] - second[axis];
    evaluateBlock(evaluation, xpr.rhsExpression(), destination, extents, starts);
  } else if constexpr (kIsKind<Xpr, Kind::Padding>) {
    const Extents extents = evaluation.extents(xpr);
    if (extents != evaluation.extents(xpr.expression()))
      fill<ScalarOf<Xpr>>(evaluation, destination, xpr.padding_value());
    evaluateBlock(evaluation, xpr.expression(), destination, extents, paddingOf(xpr, extents, true));
  } else if constexpr (!hasKernel<Xpr>()) {
    copyCoefficients<false>(evaluation, xpr, destination.denseData<ScalarOf<Xpr>>(), view.layout.size());
  } else if constexpr (kIsKind<Xpr, Kind::Scan>) {
    evaluateScan(evaluation, xpr, destination);
  } else if constexpr (kIsKind<Xpr, Kind::Own>) {
    evaluateOwn(evaluation, xpr, destination);
  } else if constexpr (kIsKind<Xpr, Kind::Convolution>) {
    evaluateConvolution(evaluation, xpr, destination);
  } else {
    evaluateReduction(evaluation, xpr, destination);
  }
  destination.finish();
}

/// Whether the left side of an assignment is a tensor seen through strides.
template <class Xpr>
constexpr bool isStrided() {
  if constexpr (kIsKind<Xpr, Kind::Reshape, Kind::Shuffle, Kind::Cut>) {
    return isStrided<ChildOf<Xpr>>();
  } else {
    return kIsKind<Xpr, Kind::Stored>;
  }
}

template <class Xpr>
Destination destinationOf(Evaluation& evaluation, const Xpr& xpr) {
  if constexpr (kIsKind<Xpr, Kind::Stored>) {
    return {evaluation, denseView<ScalarOf<Xpr>>(xpr.data(), xpr.size())};
  } else {
    Destination destination = destinationOf(evaluation, xpr.expression());
    if constexpr (!kIsKind<Xpr, Kind::Reshape>) {
      const Extents extents = evaluation.extents(xpr.expression());
      destination.expectStrides<ScalarOf<Xpr>, kIsKind<Xpr, Kind::Shuffle>>();
      destination.apply(extents, cutsOf(xpr, extents));
    }
    return destination;
  }
}

template <class Lhs, class Rhs>
void runAssignment(const Lhs& lhs, const Rhs& rhs, const Eigen::GpuDevice& device) {
  static_assert(std::is_same_v<ScalarOf<Lhs>, ScalarOf<Rhs>>, "both sides must have one scalar type; use cast<T>()");
  const Index size = productOf(checkAssignment(lhs, rhs, device));
  if (size == 0) return;
  Evaluation evaluation(device);
  if constexpr (isStrided<Lhs>()) {
    Destination destination = destinationOf(evaluation, lhs);
    evaluate<Contents<Lhs>::kShuffle>(evaluation, rhs, destination.view());
    destination.finish();
  } else {
    copyCoefficients<true>(evaluation, lhs, reinterpret_cast<ScalarOf<Lhs>*>(evaluateToScratch(evaluation, rhs).data()),
                           size);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_EVALUATE_H
