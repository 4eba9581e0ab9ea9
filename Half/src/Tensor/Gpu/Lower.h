// SPDX-License-Identifier: MPL-2.0
// Turns an Eigen expression into a tree for our kernels. Coefficient-wise nodes become functors; slices, shuffles,
// broadcasts and patches become the strides of the leaves; any other node is evaluated to scratch and becomes a leaf.
//
// Nothing here sees an empty tensor.

#ifndef HALF_TENSOR_GPU_LOWER_H
#define HALF_TENSOR_GPU_LOWER_H

#include "../../Gpu/Assign.h"
#include "../Shapes.h"
#include "Functors.h"
#include "Repeats.h"

namespace Half::HALF_ISA::internal::gpu {

struct Evaluation : Context {
  /// A product that lies in scratch memory. Its node is a part of the assignment, and so outlives this.
  struct KeptProduct {
    const void *type, *node;
    View view;
  };

  const Eigen::GpuDevice& eigenDevice;
  std::vector<KeptProduct> keptProducts;

  explicit Evaluation(const Eigen::GpuDevice& gpu) : Context(gpu.stream()), eigenDevice(gpu) {}

  template <class Xpr>
  Extents extents(const Xpr& xpr) const {
    return extentsOf(xpr, eigenDevice);
  }
};

/// Defined in Evaluate.h, once every operation is. `Shuffled` says that the destination may be transposed.
template <bool Shuffled = false, class Xpr>
void evaluate(Evaluation& evaluation, const Xpr& xpr, const View& destination);

template <class Xpr>
using ChildrenOf = decltype(childrenOf(std::declval<const Xpr&>()));

template <class Xpr, int At = 0>
using ChildOf = Bare<std::tuple_element_t<At, ChildrenOf<Xpr>>>;

/// Whether the values are halves, or halves cast to float and perhaps rearranged.
template <class Xpr>
constexpr bool holdsHalves() {
  if constexpr (kIsKind<Xpr, Kind::Reshape, Kind::Shuffle, Kind::Cut>) {
    return holdsHalves<ChildOf<Xpr>>();
  } else {
    return kIsHalfOrWidened<Xpr>;
  }
}

/// Whether a node is a contraction that the matrix cores can do.
template <class Xpr>
constexpr bool isProduct() {
  if constexpr (kIsKind<Xpr, Kind::Contraction>) {
    return holdsHalves<ChildOf<Xpr, 0>>() && holdsHalves<ChildOf<Xpr, 1>>();
  } else {
    return false;
  }
}

template <class Xpr>
inline constexpr bool kHasEpilogue = false;
template <class Description, class... Operands>
inline constexpr bool kHasEpilogue<OwnOp<Description, Operands...>> = Description::kHasEpilogue;

template <class Xpr, class Children = ChildrenOf<Xpr>>
struct Contents;

template <class Xpr, class... Children>
struct Contents<Xpr, std::tuple<Children...>> {
  static constexpr bool kLowered = kIsKind<Xpr, Kind::Map, Kind::Reshape, Kind::Shuffle, Kind::Cut>;
  /// Whether a leaf may come out transposed.
  static constexpr bool kShuffle =
      kIsKind<Xpr, Kind::Shuffle> || (kLowered && (Contents<Bare<Children>>::kShuffle || ...));
  /// Whether each element of some product gives exactly one element of this, so that the rest can be its epilogue.
  static constexpr bool kProduct =
      isProduct<Xpr>() || (kLowered && !kIsKind<Xpr, Kind::Cut> && (Contents<Bare<Children>>::kProduct || ...));
  /// The same for an operation of ours that has an epilogue. Its elements must stay in their order.
  static constexpr bool kOwn =
      kHasEpilogue<Xpr> || (kIsKind<Xpr, Kind::Map, Kind::Reshape> && (Contents<Bare<Children>>::kOwn || ...));

  /// The child that leads to that product, or else to that operation: the last, because earlier work should be done
  /// first.
  static constexpr int fusedChild() {
    int number = 0, found = -1;
    ((found = (kProduct ? Contents<Bare<Children>>::kProduct : Contents<Bare<Children>>::kOwn) ? number : found,
      ++number),
     ...);
    return found;
  }
};

/// The node that `Contents` names.
template <class Xpr>
const auto& fusedNodeOf(const Xpr& xpr) {
  if constexpr (Contents<Xpr>::kLowered) {
    return fusedNodeOf(std::get<Contents<Xpr>::fusedChild()>(childrenOf(xpr)));
  } else {
    return xpr;
  }
}

/// Its address stands for the type.
template <class Xpr>
inline char typeTag = 0;

/// A product that has been there before is not computed again.
template <class Xpr>
View evaluateToScratch(Evaluation& evaluation, const Xpr& xpr) {
  if constexpr (isProduct<Xpr>()) {
    for (const Evaluation::KeptProduct& kept : evaluation.keptProducts) {
      if (kept.type == &typeTag<Xpr> && areSame(xpr, *static_cast<const Xpr*>(kept.node), evaluation.eigenDevice))
        return kept.view;
    }
  }
  const Index size = productOf(evaluation.extents(xpr));
  const View view = denseView(evaluation.scratch<ScalarOf<Xpr>>(size), size);
  evaluate(evaluation, xpr, view);
  if constexpr (isProduct<Xpr>()) evaluation.keptProducts.push_back({&typeTag<Xpr>, &xpr, view});
  return view;
}

/// The elements of an expression in their order.
template <class Xpr>
View denseViewOf(Evaluation& evaluation, const Xpr& xpr) {
  const auto& inner = beneathReshapes(xpr);
  if constexpr (kIsKind<decltype(inner), Kind::Stored>) {
    return denseView<ScalarOf<Xpr>>(inner.data(), inner.size());
  } else {
    return evaluateToScratch(evaluation, inner);
  }
}

/// The same, for a kernel that writes `destination` while it reads any of them.
template <class Xpr>
const ScalarOf<Xpr>* denseDataOf(Evaluation& evaluation, const Xpr& xpr, const View& destination) {
  View view = denseViewOf(evaluation, xpr);
  if (view.overlaps(destination)) materialise(evaluation, view);
  return reinterpret_cast<const ScalarOf<Xpr>*>(view.data());
}

/// Patches, as strides over their input or over a padded copy of it.
template <class Xpr>
View viewOfPatches(Evaluation& evaluation, const Xpr& xpr) {
  using Scalar = ScalarOf<Xpr>;
  const Extents input = evaluation.extents(xpr.expression());
  const Patches patches = patchesOf(xpr, input);
  const Index size = productOf(patches.frame());
  View view = patches.fillsFrame() ? denseViewOf(evaluation, xpr.expression())
                                   : denseView(evaluation.scratch<Scalar>(size), size);
  expectStrides<Scalar, false>(view);
  if (!patches.fillsFrame()) {
    Destination frame(evaluation, view);
    fill<Scalar>(evaluation, frame, xpr.padding_value());
    view.layout = patches.inputLayout();
    if (productOf(input) > 0) evaluate(evaluation, xpr.expression(), view);
  }
  view.layout = patches.layout();
  return view;
}

/// Returns the tree, and appends the views of its leaves at `next`. With `Fusing`, the node that `Contents` names is
/// not evaluated but left for a kernel to supply. The `extents` are handed up, so that no node is measured twice.
template <bool Fusing, class Xpr>
auto lower(Evaluation& evaluation, const Xpr& xpr, View*& next, Extents* extents = nullptr);

template <bool Fusing, class Xpr, std::size_t... At>
auto lowerMap(Evaluation& evaluation, const Xpr& xpr, View*& next, Extents* extents, std::index_sequence<At...>) {
  const auto children = childrenOf(xpr);
  // Braces, because the leaves must be appended in order.
  const std::tuple trees{lower<(Fusing && Contents<Xpr>::fusedChild() == static_cast<int>(At))>(
      evaluation, std::get<At>(children), next, At == 0 ? extents : nullptr)...};
  return gpu::apply<ScalarOf<Xpr>>(functorOf(xpr), std::get<At>(trees)...);
}

template <bool Fusing, class Xpr>
auto lower(Evaluation& evaluation, const Xpr& xpr, [[maybe_unused]] View*& next, Extents* extents) {
  using Scalar = ScalarOf<Xpr>;
  if constexpr (kIsKind<Xpr, Kind::Map>) {
    return lowerMap<Fusing>(evaluation, xpr, next, extents,
                            std::make_index_sequence<std::tuple_size_v<ChildrenOf<Xpr>>>());
  } else if constexpr (kIsKind<Xpr, Kind::Reshape, Kind::Shuffle, Kind::Cut>) {
    [[maybe_unused]] View* const first = next;
    Extents operand;
    const auto tree = lower<Fusing>(evaluation, xpr.expression(), next, &operand);
    if constexpr (!kIsKind<Xpr, Kind::Reshape>) {
      expectStrides<kIsKind<Xpr, Kind::Shuffle>>(&tree, first);
      applyView(evaluation, Views{first, tree.kLeaves}, operand, cutsOf(xpr, operand));
    }
    if (extents != nullptr) *extents = extentsGiven(xpr, evaluation.eigenDevice, &operand, 1);
    return tree;
  } else {
    if (extents != nullptr) *extents = evaluation.extents(xpr);
    if constexpr (kIsKind<Xpr, Kind::Stored>) {
      *next++ = denseView<Scalar>(xpr.data(), xpr.size());
      return Load<Scalar>();
    } else if constexpr (kIsKind<Xpr, Kind::Patches>) {
      *next++ = viewOfPatches(evaluation, xpr);
      return Load<Scalar>();
    } else if constexpr (isConstant<Xpr>()) {
      return Constant<Scalar>{{}, xpr.functor()()};
    } else if constexpr (Fusing) {
      return Supplied<Scalar>();
    } else {
      *next++ = evaluateToScratch(evaluation, xpr);
      return Load<Scalar>();
    }
  }
}

/// An expression's tree together with its leaves.
template <class Xpr, bool Fusing = false>
class Lowered {
 public:
  using Tree = decltype(lower<Fusing>(std::declval<Evaluation&>(), std::declval<const Xpr&>(), std::declval<View*&>()));

  Lowered(Evaluation& evaluation, const Xpr& xpr)
      : next_(leaves_), tree_(lower<Fusing>(evaluation, xpr, next_, &extents_)) {}
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  Tree tree() const { return tree_; }
  const Extents& extents() const { return extents_; }
  View* leaves() { return Tree::kLeaves > 0 ? leaves_ : nullptr; }
  Views views() { return {leaves(), Tree::kLeaves}; }

 private:
  View leaves_[greater(Tree::kLeaves, 1)];
  View* next_;
  Extents extents_;
  Tree tree_;
};

/// The halves of an expression for which `holdsHalves`: where they lie, or else in scratch.
template <class Xpr>
View halvesOf(Evaluation& evaluation, const Xpr& xpr) {
  if constexpr (kIsWidened<Xpr>) {
    return halvesOf(evaluation, unwidened(xpr));
  } else if constexpr (kIsKind<Xpr, Kind::Stored>) {
    return denseView<half>(xpr.data(), xpr.size());
  } else if constexpr (kIsKind<Xpr, Kind::Patches>) {
    return viewOfPatches(evaluation, xpr);
  } else if constexpr (kIsKind<Xpr, Kind::Reshape, Kind::Shuffle>) {
    View view = halvesOf(evaluation, xpr.expression());
    if constexpr (kIsKind<Xpr, Kind::Shuffle>) {
      const Extents extents = evaluation.extents(xpr.expression());
      expectStrides<half, true>(view);
      applyView(evaluation, {&view, 1}, extents, cutsOf(xpr, extents));
    }
    return view;
  } else if constexpr (kIsKind<Xpr, Kind::Cut>) {
    // Cut first, so that only the part that is used is computed.
    Lowered<Xpr> lowered(evaluation, xpr);
    const auto tree = narrowed(lowered.tree());
    if constexpr (std::is_same_v<Bare<decltype(tree)>, Load<half>>) {
      return lowered.leaves()[0];
    } else {
      const Index size = productOf(lowered.extents());
      Destination scratch(evaluation, denseView(evaluation.scratch<half>(size), size));
      assign<false>(evaluation, scratch, tree, lowered.leaves());
      return scratch.view();
    }
  } else {
    return evaluateToScratch(evaluation, xpr);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_LOWER_H
