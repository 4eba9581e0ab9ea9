// SPDX-License-Identifier: MPL-2.0
// Index arithmetic for kernels: division by a constant of the launch, and a layout in the form that a kernel takes.

#ifndef HALF_GPU_INDEXING_H
#define HALF_GPU_INDEXING_H

#include "../Shape/Layout.h"
#include "Vendor.h"
#include HALF_GPU_DEVICE_HEADER

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu {

template <class T>
HALF_FUNC constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
HALF_FUNC constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T, int N>
struct Array {
  T items[N];

  HALF_FUNC T& operator[](int i) { return items[i]; }
  HALF_FUNC const T& operator[](int i) const { return items[i]; }

  /// Drops the first item and appends one. A rolled loop can work through registers this way, without indexing them.
  HALF_KERNEL_FUNC void rotateIn(const T& item) {
    HALF_UNROLL
    for (int i = 1; i < N; ++i) items[i - 1] = items[i];
    items[N - 1] = item;
  }
};

/// The least e with 2^e >= n.
constexpr int log2Up(Index n) { return n <= 1 ? 0 : 64 - __builtin_clzll(n - 1); }

/// Divides any index by a positive constant with one multiplication (Granlund and Montgomery's method).
struct Divider {
  Index divisor;
  std::uint64_t reciprocal;
  std::uint32_t narrowReciprocal;
  int shift;

  HALF_NOINLINE static Divider by(Index divisor) {
    __extension__ using Wide = unsigned __int128;
    const int shift = log2Up(divisor);
    // Most divisors are powers of two, and a launch has a dozen.
    const auto reciprocal = static_cast<std::uint64_t>(
        (divisor & (divisor - 1)) == 0 ? Wide{1} << 63 : ((Wide{1} << (63 + shift)) + divisor - 1) / divisor);
    return {divisor, reciprocal, static_cast<std::uint32_t>((reciprocal - 1) >> 32) + 1, shift};
  }

  /// A quarter of the work, for a number and a divisor that are below 2^31.
  HALF_KERNEL_FUNC int takeDigit(int& n) const {
    const auto high =
        static_cast<std::uint32_t>(std::uint64_t{narrowReciprocal} * (static_cast<std::uint32_t>(n) << 1) >> 32);
    const int quotient = static_cast<int>(high >> shift), remainder = n - quotient * static_cast<int>(divisor);
    n = quotient;
    return remainder;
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
  /// Whether every index and offset fits in an int.
  bool narrow;
  Divider extent[Capacity];
  Index stride[Capacity];

  HALF_NOINLINE static Strides of(const Layout& layout) {
    Strides strides = {};
    strides.extent[0].divisor = strides.stride[0] = 1;
    strides.last = greater(layout.modes.size() - 1, 0);
    strides.narrow = greater(layout.size(), layout.highest() - layout.lowest()) < Index{1} << 31;
    for (int i = 0; i < layout.modes.size(); ++i) {
      const Mode& mode = layout.modes[i];
      strides.extent[i] = i < strides.last ? Divider::by(mode.extent) : Divider{mode.extent, 0, 0, 0};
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

  /// Several at once, so that their arithmetic overlaps. A run longer than `Cap` may be reported as that.
  template <int Cap, int N>
  HALF_KERNEL_FUNC void locate(Array<Index, N> indices, Array<Index, N>& offsets, Array<int, N>& runs) const {
    if (!narrow) {
      offsets = {};
      runs = {};
      HALF_NO_UNROLL
      for (int turn = 0; turn < N; ++turn) {
        const Place place = locate(indices[0]);
        indices.rotateIn(0);
        offsets.rotateIn(place.offset);
        runs.rotateIn(static_cast<int>(lesser<Index>(place.run, Cap)));
      }
      return;
    }
    Array<int, N> rest, sums;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      rest[u] = static_cast<int>(indices[u]);
      // A single mode has no reciprocal, and so the whole index is its digit.
      const int digit = extent[0].takeDigit(rest[u]);
      sums[u] = digit * static_cast<int>(stride[0]);
      runs[u] = static_cast<int>(extent[0].divisor) - digit;
    }
    HALF_NO_UNROLL
    for (int i = 1; i < last; ++i) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) sums[u] += extent[i].takeDigit(rest[u]) * static_cast<int>(stride[i]);
    }
    HALF_UNROLL
    for (int u = 0; u < N; ++u) offsets[u] = sums[u] + rest[u] * static_cast<int>(stride[last]);
  }

  template <int N>
  HALF_KERNEL_FUNC Array<Index, N> offsetsOf(const Array<Index, N>& indices) const {
    Array<Index, N> offsets;
    Array<int, N> runs;
    locate<1>(indices, offsets, runs);
    return offsets;
  }
};

inline constexpr int kBlockThreads = 256;

/// A grid of at least `threads` threads.
inline Grid gridOf(Index threads) { return {divideUp(threads, kBlockThreads), kBlockThreads}; }

HALF_KERNEL_FUNC Index globalThread() { return blockIndex() * blockThreads() + threadIndex(); }

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_INDEXING_H
