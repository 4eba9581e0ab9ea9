// SPDX-License-Identifier: MPL-2.0
// Index arithmetic for kernels: division by a constant of the launch, and a layout in the form that a kernel takes.

#ifndef HALF_GPU_INDEXING_H
#define HALF_GPU_INDEXING_H

#include "../Shape/Layout.h"
#include "Vendor.h"
#include HALF_GPU_DEVICE_HEADER

#include <cstdint>

namespace Half::internal::gpu {

template <class T>
HALF_FUNC constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
HALF_FUNC constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

HALF_FUNC constexpr Index divideUp(Index n, Index d) { return (n + d - 1) / d; }
HALF_FUNC constexpr Index roundUp(Index n, Index d) { return divideUp(n, d) * d; }

/// The least e with 2^e >= n.
constexpr int log2Up(Index n) {
  int e = 0;
  while ((Index{1} << e) < n) ++e;
  return e;
}

/// Divides any index by a positive constant with one multiplication (Granlund and Montgomery's method).
struct Divider {
  Index divisor;
  std::uint64_t reciprocal;
  int shift;

  static Divider by(Index divisor) {
    __extension__ using Wide = unsigned __int128;
    const int shift = log2Up(divisor);
    return {divisor, static_cast<std::uint64_t>(((Wide{1} << (63 + shift)) + divisor - 1) / divisor), shift};
  }

  /// Returns the remainder and leaves the quotient in `n`.
  HALF_KERNEL_FUNC Index takeDigit(Index& n) const {
    const auto quotient = static_cast<Index>(multiplyHigh(reciprocal, static_cast<std::uint64_t>(n) << 1) >> shift);
    const Index remainder = n - quotient * divisor;
    n = quotient;
    return remainder;
  }
};

/// The modes that an ordinary kernel takes for each operand. One with more is copied first.
inline constexpr int kMaxModes = 6;

/// The modes of a `Layout`, without its offset.
template <int Capacity = kMaxModes>
struct Strides {
  int last;
  Divider extent[Capacity];
  Index stride[Capacity];

  static Strides of(const Layout& layout) {
    Strides strides = {};
    strides.extent[0].divisor = strides.stride[0] = 1;
    strides.last = greater(layout.modes.size() - 1, 0);
    for (int i = 0; i < layout.modes.size(); ++i) {
      const Mode& mode = layout.modes[i];
      strides.extent[i] = i < strides.last ? Divider::by(mode.extent) : Divider{mode.extent, 0, 0};
      strides.stride[i] = mode.stride;
    }
    return strides;
  }

  struct Place {
    Index offset;
    /// How many elements from this one on lie `stride[0]` apart.
    Index run;
  };

  HALF_KERNEL_FUNC Place locate(Index index) const {
    if (last == 0) return {index * stride[0], extent[0].divisor - index};
    const Index digit = extent[0].takeDigit(index);
    Index offset = digit * stride[0];
    HALF_NO_UNROLL
    for (int i = 1; i < last; ++i) offset += extent[i].takeDigit(index) * stride[i];
    return {offset + index * stride[last], extent[0].divisor - digit};
  }
};

inline constexpr int kBlockThreads = 256;

/// A grid of at least `threads` threads.
inline Grid gridOf(Index threads) { return {divideUp(threads, kBlockThreads), kBlockThreads}; }

HALF_KERNEL_FUNC Index globalThread() { return blockIndex() * blockThreads() + threadIndex(); }

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_INDEXING_H
