// SPDX-License-Identifier: MPL-2.0
// Copies between any two views. This is the way out wherever a kernel cannot take a view as it is.

#ifndef HALF_GPU_COPY_H
#define HALF_GPU_COPY_H

#include "Map.h"
#include "Permute.h"

namespace Half::HALF_ISA::internal::gpu {

/// Stands for every element type of this size and alignment, so that they share their copy kernels.
template <std::size_t Bytes, std::size_t Alignment>
struct Opaque {
  using Word = std::conditional_t<Alignment == 1, std::uint8_t,
                                  std::conditional_t<Alignment == 2, std::uint16_t, std::uint32_t>>;
  Word words[Bytes / sizeof(Word)];
};

template <class T>
using OpaqueFor = Opaque<sizeof(T), alignof(T)>;

/// For layouts with more modes than the fast kernels take.
template <class T>
struct ElementCopyKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  /// More would need 2^49 elements.
  using AnyStrides = Strides<48>;

  T* to;
  const T* from;
  Index size;
  AnyStrides toStrides, fromStrides;

  HALF_KERNEL_FUNC void operator()() const {
    const Index index = globalThread();
    if (index < size) to[toStrides.locate(index).offset] = from[fromStrides.locate(index).offset];
  }
};

template <class T>
void copyByElement(Context& context, const View& to, const View& from) {
  using Kernel = ElementCopyKernel<T>;
  const Index size = to.layout.size();
  launch(Kernel{reinterpret_cast<T*>(to.data()), reinterpret_cast<const T*>(from.data()), size,
                Kernel::AnyStrides::of(to.layout), Kernel::AnyStrides::of(from.layout)},
         gridOf(size), context.stream());
}

template <class T>
void copyInPacks(Context& context, const View& to, const View& from) {
  launchMap(context, to, programOf(Load<T>(), &from));
}

template <class T>
void copyInTiles(Context& context, const View& to, const View& from) {
  launchPermute(context, to, programOf(Load<T>(), &from));
}

HALF_LAZY HALF_NOINLINE inline void copyView(Context& context, const CopyKernels& kernels, View to, View from) {
  if (from.layout.isTransposed()) {
    const Extents extents = from.layout.extents();
    const Cuts cuts = reordering(extents, from.layout.memoryOrder());
    if (applyView(to.layout, extents, cuts)) applyView(from.layout, extents, cuts);
  }
  const CopyKernels::Launch quick = to.layout.isTransposed() ? kernels.inTiles : kernels.inPacks;
  if (quick != nullptr && to.fitsKernels() && from.fitsKernels()) {
    quick(context, to, from);
  } else if (to.layout.isDense() && from.layout.isDense()) {
    copyBytes(to.data(), from.data(), to.layout.size() * to.elementBytes, context.stream(), "copying on the GPU");
  } else {
    kernels.byElement(context, to, from);
  }
}

/// A view never writes unless it is a destination, so constness is dropped here.
template <class T>
View denseView(const T* data, Index size) {
  return {
      reinterpret_cast<char*>(const_cast<T*>(data)), sizeof(T), {&copyByElement<OpaqueFor<T>>}, Layout::dense(size)};
}

/// Compiles the kernels that copy a view of T quickly once it has strides. `Reordered` says that its axes may change
/// places.
template <class T, bool Reordered>
void expectStrides(View& view) {
  view.copyKernels.inPacks = &copyInPacks<OpaqueFor<T>>;
  if constexpr (Reordered) view.copyKernels.inTiles = &copyInTiles<OpaqueFor<T>>;
}

/// The same for each leaf of a tree.
template <bool Reordered, class T>
void expectStrides(const Unfetched<T>*, View*) {}

template <bool Reordered, class T>
void expectStrides(const Load<T>*, View* leaves) {
  expectStrides<T, Reordered>(*leaves);
}

template <bool Reordered, class Result, class Functor, class... Children>
void expectStrides(const Apply<Result, Functor, Children...>*, View* leaves) {
  ((expectStrides<Reordered>(static_cast<const Children*>(nullptr), leaves), leaves += Children::kLeaves), ...);
}

/// Replaces an operand by a dense copy of it.
HALF_LAZY HALF_NOINLINE inline void materialise(Context& context, View& view) {
  const View dense = view.scratchLike(context);
  copyView(context, view.copyKernels, dense, view);
  view = dense;
}

/// The stride of each axis. An operand that has none, such as a tiling, is copied.
HALF_LAZY inline Extents stridesOf(Context& context, View& operand, const Extents& extents) {
  Extents strides;
  while (!findStrides(operand.layout, extents, strides)) materialise(context, operand);
  return strides;
}

HALF_LAZY HALF_NOINLINE inline void applyView(Context& context, Views views, const Extents& extents, const Cuts& cuts) {
  for (View& view : views) {
    if (applyView(view.layout, extents, cuts)) continue;
    materialise(context, view);
    applyView(view.layout, extents, cuts);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_COPY_H
