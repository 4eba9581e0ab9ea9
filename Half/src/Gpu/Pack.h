// SPDX-License-Identifier: MPL-2.0
// Eight elements in registers: the unit in which kernels load, compute and store. Eight halves are one 16-byte access.

#ifndef HALF_GPU_PACK_H
#define HALF_GPU_PACK_H

#include "Indexing.h"

#include <cstdint>

namespace Half::internal::gpu {

inline constexpr int kPackSize = 8;

template <class T, int N>
struct Array {
  T items[N];

  HALF_FUNC T& operator[](int i) { return items[i]; }
  HALF_FUNC const T& operator[](int i) const { return items[i]; }
};

template <class T>
using Lanes = Array<T, kPackSize>;

/// Held as words, because the compiler would give each narrow element a register of its own.
template <class T>
struct alignas(sizeof(T) % 2 == 0 ? 16 : 8) Pack {
  std::uint32_t words[kPackSize * sizeof(T) / 4];
};

/// Like `bitCast`, but also for a scalar with constructors of its own, such as a complex number.
template <class To, class From>
HALF_KERNEL_FUNC To reinterpreted(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class T>
HALF_KERNEL_FUNC Lanes<T> unpack(const Pack<T>& pack) {
  return reinterpreted<Lanes<T>>(pack);
}

template <class T>
HALF_KERNEL_FUNC Pack<T> pack(const Lanes<T>& lanes) {
  return reinterpreted<Pack<T>>(lanes);
}

template <class T>
HALF_KERNEL_FUNC Pack<T> splat(const T& value) {
  Lanes<T> lanes;
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) lanes[j] = value;
  return pack(lanes);
}

/// The lanes from `begin` up to `end`. Either may lie outside the pack.
struct LaneRange {
  int begin, end;

  /// The lanes of the pack at index `at` that fall between two indices.
  static HALF_KERNEL_FUNC LaneRange between(Index at, Index first, Index last) {
    return {static_cast<int>(greater<Index>(first - at, 0)),
            static_cast<int>(greater<Index>(lesser<Index>(last - at, kPackSize), 0))};
  }

  HALF_KERNEL_FUNC bool all() const { return begin <= 0 && end >= kPackSize; }
  HALF_KERNEL_FUNC bool any() const { return begin < end; }
  HALF_KERNEL_FUNC bool has(int lane) const { return lane >= begin && lane < end; }
};

/// Replaces the lanes outside `range`.
template <class T>
HALF_KERNEL_FUNC Pack<T> masked(const Pack<T>& values, LaneRange range, const T& filler) {
  if (range.all()) return values;
  Lanes<T> lanes = unpack(values);
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) lanes[j] = range.has(j) ? lanes[j] : filler;
  return pack(lanes);
}

/// How many bytes `pointer` lies past the start of a pack.
template <class T>
HALF_FUNC int misalignment(const T* pointer) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(pointer) % alignof(Pack<T>));
}

template <class T>
HALF_KERNEL_FUNC Pack<T> loadAligned(const T* from) {
  return *reinterpret_cast<const Pack<T>*>(from);
}

/// Eight 2-byte elements at any address, read as the two aligned packs around them. Loading and joining are separate,
/// so that a thread can have several loads in flight.
template <class T>
struct Straddle {
  static_assert(sizeof(T) == 2);
  Pack<T> low, high;
  int skipped;

  /// Whether those packs lie inside the memory from `begin` up to `end`.
  static HALF_KERNEL_FUNC bool fits(const T* from, const T* begin, const T* end) {
    return from - begin >= kPackSize && end - from >= 2 * kPackSize;
  }

  static HALF_KERNEL_FUNC Straddle load(const T* from) {
    const int skipped = misalignment(from) / 2;
    return {loadAligned(from - skipped), loadAligned(from - skipped + kPackSize), skipped};
  }

  HALF_KERNEL_FUNC Pack<T> join() const {
    std::uint32_t w[8];
    HALF_UNROLL
    for (int i = 0; i < 4; ++i) w[i] = low.words[i], w[i + 4] = high.words[i];
    // Registers cannot be indexed at run time, so the shift is done one bit of its amount at a time.
    HALF_UNROLL
    for (int i = 0; i < 6; ++i) w[i] = (skipped & 4) != 0 ? w[i + 2] : w[i];
    HALF_UNROLL
    for (int i = 0; i < 5; ++i) w[i] = (skipped & 2) != 0 ? w[i + 1] : w[i];
    Pack<T> joined;
    HALF_UNROLL
    for (int i = 0; i < 4; ++i) joined.words[i] = funnelRight(w[i], w[i + 1], (skipped & 1) * 16);
    return joined;
  }
};

/// Stores the lanes in `range` to adjacent elements at any address; `to` is the place of lane 0.
template <class T>
HALF_KERNEL_FUNC void storeRun(T* to, const Pack<T>& values, LaneRange range) {
  if (range.all() && misalignment(to) == 0) {
    *reinterpret_cast<Pack<T>*>(to) = values;
    return;
  }
  const Lanes<T> lanes = unpack(values);
  if constexpr (sizeof(T) == 2) {
    if (range.all()) {
      const int odd = misalignment(to) / 2 % 2;
      auto* words = reinterpret_cast<std::uint32_t*>(to + odd);
      HALF_UNROLL
      for (int i = 0; i < 3; ++i) words[i] = funnelRight(values.words[i], values.words[i + 1], odd * 16);
      if (odd != 0) {
        to[0] = lanes[0];
        to[kPackSize - 1] = lanes[kPackSize - 1];
      } else {
        words[3] = values.words[3];
      }
      return;
    }
  }
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) {
    if (range.has(j)) to[j] = lanes[j];
  }
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_PACK_H
