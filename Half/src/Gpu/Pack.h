// SPDX-License-Identifier: MPL-2.0
// Eight elements in registers: the unit in which kernels load, compute and store. Eight halves are one 16-byte access.

#ifndef HALF_GPU_PACK_H
#define HALF_GPU_PACK_H

#include "Indexing.h"

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu {

inline constexpr int kPackSize = 8, kPackBytes = 16;

/// The halves in a line of a GPU's cache, and the fewest bytes that it moves to or from memory.
inline constexpr int kCacheLineHalves = 64, kSectorBytes = 32;

template <class T>
using Lanes = Array<T, kPackSize>;

/// Held as words, because the compiler would give each narrow element a register of its own.
template <class T>
struct alignas(sizeof(T) % 2 == 0 ? kPackBytes : kPackSize) Pack {
  std::uint32_t words[kPackSize * sizeof(T) / 4];
};

/// Like `bitCast`, but also for a scalar with constructors of its own, such as a complex number. `from` must be a local
/// value: memory would be read a byte at a time.
template <class To, class From>
HALF_KERNEL_FUNC To reinterpreted(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class T>
HALF_KERNEL_FUNC Lanes<T> unpack(Pack<T> pack) {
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

/// The lanes from `begin` up to `end`. Neither is negative, and `end` may lie past the pack.
struct LaneRange {
  int begin, end;

  /// The lanes of the pack at position `at` that fall between two positions.
  template <class Position>
  static HALF_KERNEL_FUNC LaneRange between(Position at, Position first, Position last) {
    const auto lane = [at](Position edge) {
      return static_cast<int>(lesser<Position>(greater<Position>(edge - at, 0), kPackSize));
    };
    return {lane(first), lane(last)};
  }

  HALF_KERNEL_FUNC bool all() const { return begin <= 0 && end >= kPackSize; }
  HALF_KERNEL_FUNC bool any() const { return begin < end; }
  HALF_KERNEL_FUNC bool has(int lane) const { return lane >= begin && lane < end; }
};

/// The lanes of `values` that are in `range`, and the others of `rest`.
template <class T>
HALF_KERNEL_FUNC Pack<T> blended(const Pack<T>& values, LaneRange range, Pack<T> rest) {
  if constexpr (sizeof(T) == 2) {
    // Bits j and j + 16 say whether lanes j and j + 1 stay.
    const std::uint32_t kept = (0xFFU << range.begin & ~(0xFFU << lesser(range.end, kPackSize)) & 0xFFU) * 0x8001U;
    HALF_UNROLL
    for (int i = 0; i < 4; ++i)
      rest.words[i] ^= (rest.words[i] ^ values.words[i]) & ((kept >> 2 * i & 0x10001U) * 0xFFFFU);
    return rest;
  } else {
    Lanes<T> lanes = unpack(values);
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) lanes[j] = range.has(j) ? lanes[j] : unpack(rest)[j];
    return pack(lanes);
  }
}

/// Replaces the lanes outside `range`.
template <class T>
HALF_KERNEL_FUNC Pack<T> masked(const Pack<T>& values, LaneRange range, const T& filler) {
  return range.all() ? values : blended(values, range, splat(filler));
}

/// How many bytes `pointer` lies past the start of a pack.
template <class T>
HALF_FUNC int misalignment(const T* pointer) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(pointer) % alignof(Pack<T>));
}

/// Whether a pack of any type may start here.
inline bool isAligned(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer) % kPackBytes == 0; }

template <class T>
HALF_KERNEL_FUNC Pack<T> loadAligned(const T* from) {
  return *reinterpret_cast<const Pack<T>*>(from);
}

/// Eight 2-byte elements at any address, read as the three aligned quartets around them. Loading and joining are
/// separate, so that a thread can have several loads in flight.
template <class T>
struct Straddle {
  static_assert(sizeof(T) == 2);
  Array<std::uint64_t, 3> quartets;
  int skipped;

  /// Whether those lie inside the memory from `begin` up to `end`.
  static HALF_KERNEL_FUNC bool fits(const T* from, const T* begin, const T* end) {
    const auto number = [](const T* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    constexpr int kMostSkippedBytes = sizeof(std::uint64_t) - sizeof(T);
    return number(from) >= number(begin) + kMostSkippedBytes && number(from) <= number(end) - sizeof(quartets);
  }

  static HALF_KERNEL_FUNC Straddle load(const T* from) {
    const int skipped = misalignment(from) % 8 / 2;
    const auto* const aligned = reinterpret_cast<const std::uint64_t*>(from - skipped);
    return {{{aligned[0], aligned[1], aligned[2]}}, skipped};
  }

  HALF_KERNEL_FUNC Pack<T> join() const {
    auto words = reinterpreted<Array<std::uint32_t, 6>>(quartets);
    HALF_UNROLL
    for (int i = 0; i < 5; ++i) {
      // Values, because clang would choose between two addresses and so move the words to scratch memory.
      const std::uint32_t here = words[i], next = words[i + 1];
      words[i] = (skipped & 2) != 0 ? next : here;
    }
    Pack<T> joined;
    HALF_UNROLL
    for (int i = 0; i < 4; ++i) joined.words[i] = funnelRight(words[i], words[i + 1], (skipped & 1) * 16);
    return joined;
  }
};

/// Reads `count` adjacent elements one by one; the other lanes repeat the first.
template <class T>
HALF_KERNEL_FUNC Pack<T> loadFew(const T* from, int count) {
  Lanes<T> lanes;
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) lanes[j] = from[j < count ? j : 0];
  return pack(lanes);
}

/// Eight adjacent elements at any address, with a pack's worth of readable memory on either side.
template <class T>
HALF_KERNEL_FUNC Pack<T> loadRun(const T* from) {
  if constexpr (sizeof(T) == 2) {
    return Straddle<T>::load(from).join();
  } else {
    return loadFew(from, kPackSize);
  }
}

/// Stores the lanes in `range` to adjacent elements; `to` is the place of lane 0, and is aligned if all are stored.
template <class T>
HALF_KERNEL_FUNC void storeAligned(T* to, const Pack<T>& values, LaneRange range) {
  if (range.all()) {
    *reinterpret_cast<Pack<T>*>(to) = values;
    return;
  }
  const Lanes<T> lanes = unpack(values);
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) {
    if (range.has(j)) to[j] = lanes[j];
  }
}

/// As `storeAligned`, where `to` is aligned whatever the range. A range of whole pairs takes half as many requests.
template <class T>
HALF_KERNEL_FUNC void storeInPairs(T* to, const Pack<T>& values, LaneRange range) {
  static_assert(sizeof(T) == 2);
  if (range.all() || ((range.begin | range.end) & 1) != 0) return storeAligned(to, values, range);
  HALF_UNROLL
  for (int i = 0; i < kPackSize / 2; ++i) {
    if (range.has(2 * i)) reinterpret_cast<std::uint32_t*>(to)[i] = values.words[i];
  }
}

/// As `storeAligned` at any address, unless the caller promises that it is `Aligned`.
template <bool Aligned = false, class T>
HALF_KERNEL_FUNC void storeRun(T* to, const Pack<T>& values, LaneRange range) {
  if (Aligned || !range.all() || misalignment(to) == 0) return storeAligned(to, values, range);
  const Lanes<T> lanes = unpack(values);
  if constexpr (sizeof(T) == 2) {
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
  } else {
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) to[j] = lanes[j];
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PACK_H
