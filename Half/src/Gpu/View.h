// SPDX-License-Identifier: MPL-2.0
// The host's description of a strided tensor in device memory, from which a kernel's `Access` is made.

#ifndef HALF_GPU_VIEW_H
#define HALF_GPU_VIEW_H

#include "Context.h"
#include "Program.h"

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu {

struct View;

/// The ways to copy a view. They are pointers, so that a program compiles only those that its expressions may need.
struct CopyKernels {
  using Launch = void (*)(Context&, const View& to, const View& from);
  /// For any layouts.
  Launch byElement = nullptr;
  /// At memory's speed, for a destination that is not transposed and for one that is.
  Launch inPacks = nullptr, inTiles = nullptr;
};

struct View {
  char* base;
  int elementBytes;
  CopyKernels copyKernels;
  Layout layout;

  char* address(Index offset) const { return base + offset * elementBytes; }
  char* data() const { return address(layout.offset); }
  const char* begin() const { return address(layout.lowest()); }
  const char* end() const { return address(layout.highest() + 1); }

  /// A dense view of new scratch memory with as many elements.
  HALF_LAZY View scratchLike(Context& context) const {
    const Index size = layout.size();
    return {context.scratch<char>(size * elementBytes), elementBytes, copyKernels, Layout::dense(size)};
  }

  /// Judged by the ends alone, so views that interleave count as overlapping.
  HALF_NOINLINE bool overlaps(const View& other) const {
    const auto number = [](const char* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return number(begin()) < number(other.end()) && number(other.begin()) < number(end());
  }

  bool sameElements(const View& other) const {
    return data() == other.data() && elementBytes == other.elementBytes && layout.modes == other.layout.modes;
  }

  /// Whether every run of adjacent elements starts at a multiple of this many of them in memory.
  HALF_NOINLINE bool runsAreAligned(int elements = kPackSize) const {
    bool aligned = reinterpret_cast<std::uintptr_t>(data()) % (elements * elementBytes) == 0;
    for (const Mode& mode : layout.modes) aligned &= mode.stride == 1 || mode.stride % elements == 0;
    return aligned;
  }

  bool fitsKernels() const { return layout.modes.size() <= kMaxModes; }

  HALF_LAZY HALF_NOINLINE Access access() const {
    return {data(), begin(), end(), layout.size(), elementBytes, Strides<>::of(layout)};
  }
};

/// The views that a tree's leaves read, in the tree's order.
struct Views {
  View* first;
  int count;

  View* begin() const { return first; }
  View* end() const { return first + count; }
};

template <class Tree>
Program<Tree> programOf(const Tree& tree, const View* leaves) {
  Program<Tree> program = {tree, {}};
  for (int i = 0; i < Tree::kLeaves; ++i) program.leaves[i] = leaves[i].access();
  return program;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_VIEW_H
