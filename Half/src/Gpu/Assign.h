// SPDX-License-Identifier: MPL-2.0
// Assigns a program to a destination: settles overlap and the order of traversal, then picks the kernel.

#ifndef HALF_GPU_ASSIGN_H
#define HALF_GPU_ASSIGN_H

#include "Copy.h"

#include <utility>
#include <vector>

namespace Half::HALF_ISA::internal::gpu {

/// The view that a kernel writes. Where that cannot be the user's own, it is scratch, and `finish` copies it over.
class Destination {
 public:
  Destination(Context& context, const View& view) : context_(context), view_(view) {}

  const View& view() const { return view_; }

  template <class T, bool Reordered>
  void expectStrides() {
    gpu::expectStrides<T, Reordered>(view_);
  }

  HALF_LAZY HALF_NOINLINE void redirect() {
    const View scratch = view_.scratchLike(context_);
    copies_.emplace_back(view_, scratch);
    view_ = scratch;
  }

  HALF_LAZY HALF_NOINLINE void apply(const Extents& extents, const Cuts& cuts) {
    if (applyView(view_.layout, extents, cuts)) return;
    redirect();
    Index kept = 1;
    for (const Cut& cut : cuts) kept *= cut.count;
    // All of the scratch is copied back, so it must hold the elements that the view leaves out.
    if (kept < view_.layout.size()) copyView(context_, view_.copyKernels, view_, copies_.back().first);
    applyView(view_.layout, extents, cuts);
  }

  /// For kernels that write through a plain pointer.
  template <class T>
  T* denseData() {
    if (!view_.layout.isDense()) redirect();
    return reinterpret_cast<T*>(view_.data());
  }

  HALF_LAZY HALF_NOINLINE void finish() {
    for (; !copies_.empty(); copies_.pop_back())
      copyView(context_, view_.copyKernels, copies_.back().first, copies_.back().second);
  }

 private:
  Context& context_;
  View view_;
  std::vector<std::pair<View, View>> copies_;
};

/// For a kernel that chooses its own order of traversal.
template <class Tree>
void expectReordering(Destination& destination, const Tree& tree, View* leaves) {
  destination.expectStrides<typename Tree::Scalar, true>();
  expectStrides<true>(&tree, leaves);
}

/// Below this many elements a strided access costs less than another launch.
inline constexpr Index kWorthTransposing = Index{1} << 16;

inline bool worthTransposing(const View& view) {
  return view.layout.isTransposed() && view.layout.size() >= kWorthTransposing;
}

/// Copies the leaves that a kernel writing `destination` could not read correctly, or only slowly.
HALF_LAZY HALF_NOINLINE inline void prepareLeaves(Context& context, Views leaves, const View& destination) {
  for (View& leaf : leaves) {
    const bool clobbered = leaf.overlaps(destination) && !leaf.sameElements(destination);
    if (clobbered || !leaf.fitsKernels() || worthTransposing(leaf)) materialise(context, leaf);
  }
}

/// Reorders the traversal to suit the leaves, if more of them are transposed than not.
HALF_LAZY HALF_NOINLINE inline void followLeaves(Context& context, Destination& destination, Views leaves) {
  const View* leader = nullptr;
  int votes = 0;
  for (const View& leaf : leaves) {
    if (leaf.layout.isTransposed()) {
      leader = leader != nullptr ? leader : &leaf;
      ++votes;
    } else if (leaf.layout.unitMode() == 0 && leaf.end() - leaf.begin() >= leaf.layout.size() * leaf.elementBytes) {
      --votes;
    }
  }
  if (votes <= 0) return;
  const Extents extents = leader->layout.extents();
  const Cuts cuts = reordering(extents, leader->layout.memoryOrder());
  applyView(context, leaves, extents, cuts);
  destination.apply(extents, cuts);
}

/// `Shuffled` says whether the assignment has a shuffle at all; without one the tiled kernel is not compiled.
template <bool Shuffled, class Tree>
void assign(Context& context, Destination& destination, const Tree& tree, View* leaves) {
  if constexpr (Shuffled) {
    expectReordering(destination, tree, leaves);
    followLeaves(context, destination, {leaves, Tree::kLeaves});
  }
  if (!destination.view().fitsKernels()) destination.redirect();
  prepareLeaves(context, {leaves, Tree::kLeaves}, destination.view());
  if constexpr (Shuffled) {
    if (destination.view().layout.isTransposed()) {
      return launchPermute(context, destination.view(), programOf(tree, leaves));
    }
  }
  launchMap(context, destination.view(), programOf(tree, leaves));
}

template <class T>
void fill(Context& context, Destination& destination, const T& value) {
  assign<false>(context, destination, Constant<T>{{}, value}, nullptr);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_ASSIGN_H
