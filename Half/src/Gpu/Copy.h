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
void copyElements(Context& context, View to, View from) {
  if (from.layout.isTransposed()) {
    const Extents extents = from.layout.extents();
    const Cuts cuts = reordering(extents, from.layout.memoryOrder());
    if (applyView(to.layout, extents, cuts)) applyView(from.layout, extents, cuts);
  }
  if (!to.fitsKernels() || !from.fitsKernels()) {
    using Kernel = ElementCopyKernel<T>;
    const Index size = to.layout.size();
    launch(Kernel{reinterpret_cast<T*>(to.data()), reinterpret_cast<const T*>(from.data()), size,
                  Kernel::AnyStrides::of(to.layout), Kernel::AnyStrides::of(from.layout)},
           gridOf(size), context.stream());
  } else if (to.layout.isTransposed()) {
    launchPermute(context, to, programOf(Load<T>(), &from));
  } else {
    launchMap(context, to, programOf(Load<T>(), &from));
  }
}

/// A view never writes unless it is a destination, so constness is dropped here.
template <class T>
View denseView(const T* data, Index size) {
  return {reinterpret_cast<char*>(const_cast<T*>(data)), sizeof(T), &copyElements<Opaque<sizeof(T), alignof(T)>>,
          Layout::dense(size)};
}

/// Replaces an operand by a dense copy of it.
inline void materialise(Context& context, View& view) {
  const View dense = view.scratchLike(context);
  view.copy(context, dense, view);
  view = dense;
}

inline void applyView(Context& context, Views views, const Extents& extents, const Cuts& cuts) {
  for (View& view : views) {
    if (applyView(view.layout, extents, cuts)) continue;
    materialise(context, view);
    applyView(view.layout, extents, cuts);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_COPY_H
