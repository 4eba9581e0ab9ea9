// SPDX-License-Identifier: MPL-2.0
// How a kernel reads and writes packs of a strided tensor, given only linear indices.

#ifndef HALF_GPU_ACCESS_H
#define HALF_GPU_ACCESS_H

#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

/// Where N packs start, as indices of elements, and how many lanes of each matter. `Dense` is a promise that every
/// tensor is contiguous and every start aligned. A kernel compiled for that needs half the registers.
template <int N, bool Dense>
struct Places {
  Array<Index, N> at;
  Array<int, N> count;
};

/// A contiguous, aligned tensor.
struct DenseAccess {
  const char* data;
  Index size;

  /// A lane past the tensor's end gets one of its elements.
  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(const Places<N, true>& places) const {
    const auto* const elements = reinterpret_cast<const T*>(data);
    const Index whole = size & -kPackSize;
    bool inside = true;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) inside &= places.at[u] != whole;
    Array<Pack<T>, N> packs;
    if (inside) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = loadAligned(elements + places.at[u]);
    } else {
      const Pack<T> tail = loadFew(elements + whole, static_cast<int>(size - whole));
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = places.at[u] != whole ? loadAligned(elements + places.at[u]) : tail;
    }
    return packs;
  }
};

/// One contiguous line of a tensor, read at the places that it would have in a dense one.
struct LineAccess {
  DenseAccess dense;
  Index start;
  /// 0 if whole, aligned packs may be read around it; otherwise its length.
  int ragged;

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(const Places<N, true>& places) const {
    if (ragged == 0) return dense.load<T>(places);
    const T* const line = reinterpret_cast<const T*>(dense.data) + start;
    Array<Pack<T>, N> packs;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      const auto first = static_cast<int>(places.at[u] - start);
      Lanes<T> lanes;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) lanes[j] = line[lesser(greater(first + j, 0), ragged - 1)];
      packs[u] = pack(lanes);
    }
    return packs;
  }
};

/// A strided tensor in device memory. Its element type is given at each use.
struct Access {
  /// The element with index 0.
  char* data;
  /// The memory that holds all the elements, and may be read.
  const char *begin, *end;
  Index size;
  int elementBytes;
  Strides<> strides;

  bool isDense() const { return strides.last == 0 && strides.stride[0] == 1 && isAligned(data); }

  template <class T>
  HALF_KERNEL_FUNC T* elements() const {
    return reinterpret_cast<T*>(data);
  }

  /// A lane past the tensor's end gets one of its elements; one that does not matter may get anything nearby.
  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(const Places<N, true>& places) const {
    return DenseAccess{data, size}.load<T>(places);
  }

  /// Whether each line of this length is contiguous, as in a gain that is broadcast.
  bool hasWholeLines(Index length) const {
    return isDense() || (strides.last > 0 && strides.stride[0] == 1 && strides.extent[0].divisor % length == 0);
  }

  /// Where `hasWholeLines`.
  HALF_LAZY HALF_KERNEL_FUNC LineAccess lineAt(Index start, Index length) const {
    if (strides.last == 0) return {{data, size}, start, 0};
    const char* const shifted = data + (strides.locate(start).offset - start) * elementBytes;
    const bool aligned =
        strides.extent[0].divisor % kPackSize == 0 && misalignment(reinterpret_cast<const float*>(shifted)) == 0;
    return {{shifted, size}, start, aligned ? 0 : static_cast<int>(length)};
  }

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(const Places<N, false>& places) const {
    Array<Index, N> offsets;
    Array<int, N> runs;
    strides.locate<kPackSize>(places.at, offsets, runs);
    bool enough = true, aligned = true;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      enough &= runs[u] >= places.count[u];
      aligned &= runs[u] >= kPackSize && misalignment(elements<T>() + offsets[u]) == 0;
    }
    // One decision for all N, because loads on different sides of a branch would wait for each other.
    Array<Pack<T>, N> packs;
    if (aligned && strides.stride[0] == 1) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = loadAligned(elements<T>() + offsets[u]);
    } else if (enough && strides.stride[0] == 0) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = splat(elements<T>()[offsets[u]]);
    } else if (!loadUnaligned(places, offsets, runs, enough, packs)) {
      Array<Index, N> queue = places.at;
      packs = {};
      HALF_NO_UNROLL
      for (int turn = 0; turn < N; ++turn, queue.rotateIn(0)) packs.rotateIn(gather<T>(queue[0]));
    }
    return packs;
  }

  /// Stores the lanes that matter.
  template <class T, int N>
  HALF_KERNEL_FUNC void store(const Places<N, true>& places, const Array<Pack<T>, N>& packs) const {
    HALF_UNROLL
    for (int u = 0; u < N; ++u) storeAligned(elements<T>() + places.at[u], packs[u], {0, places.count[u]});
  }

  template <class T, int N>
  HALF_KERNEL_FUNC void store(Places<N, false> places, Array<Pack<T>, N> packs) const {
    Array<Index, N> offsets;
    Array<int, N> runs;
    strides.locate<kPackSize>(places.at, offsets, runs);
    bool enough = strides.stride[0] == 1, aligned = true;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      enough &= runs[u] >= places.count[u];
      aligned &= places.count[u] % kPackSize == 0 && misalignment(elements<T>() + offsets[u]) == 0;
    }
    if (enough && aligned) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        if (places.count[u] > 0) *reinterpret_cast<Pack<T>*>(elements<T>() + offsets[u]) = packs[u];
      }
    } else if (enough) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) storeRun(elements<T>() + offsets[u], packs[u], {0, places.count[u]});
    } else {
      HALF_NO_UNROLL
      for (int turn = 0; turn < N; ++turn, places.at.rotateIn(0), places.count.rotateIn(0), packs.rotateIn({})) {
        scatter(places.at[0], unpack(packs[0]), places.count[0]);
      }
    }
  }

 private:
  template <class T>
  HALF_KERNEL_FUNC bool fitsStraddle(Index offset) const {
    return Straddle<T>::fits(elements<T>() + offset, reinterpret_cast<const T*>(begin),
                             reinterpret_cast<const T*>(end));
  }

  /// For runs of 2-byte elements. Unless they are long `enough`, some packs are completed from the run that follows.
  template <class T, int N>
  HALF_KERNEL_FUNC bool loadUnaligned(Places<N, false> places, Array<Index, N> offsets, const Array<int, N>& runs,
                                      bool enough, Array<Pack<T>, N>& packs) const {
    if constexpr (sizeof(T) == 2) {
      bool fit = strides.stride[0] == 1 && (enough || strides.extent[0].divisor >= kPackSize);
      HALF_UNROLL
      for (int u = 0; u < N; ++u) fit &= fitsStraddle<T>(offsets[u]) && (enough || places.at[u] + kPackSize <= size);
      if (!fit) return false;
      Array<Straddle<T>, N> parts;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) parts[u] = Straddle<T>::load(elements<T>() + offsets[u]);
      if (!enough) {
        HALF_UNROLL
        for (int u = 0; u < N; ++u) places.at[u] += runs[u] < kPackSize ? runs[u] : 0;
        offsets = strides.offsetsOf(places.at);
      }
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = parts[u].join();
      if (enough) return true;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        if (runs[u] >= kPackSize) continue;
        if (!fitsStraddle<T>(offsets[u] - runs[u])) return false;
        packs[u] = blended(packs[u], {0, runs[u]}, Straddle<T>::load(elements<T>() + (offsets[u] - runs[u])).join());
      }
      return true;
    } else {
      return false;
    }
  }

  template <class T>
  HALF_KERNEL_FUNC void scatter(Index at, Lanes<T> lanes, int count) const {
    Strides<>::Place place = {0, 0};
    HALF_NO_UNROLL
    for (int j = 0; j < count; ++j, lanes.rotateIn(lanes[kPackSize - 1])) {
      if (place.run == 0) place = strides.locate(at + j);
      elements<T>()[place.offset] = lanes[0];
      place = {place.offset + strides.stride[0], place.run - 1};
    }
  }

  /// Reads a pack one element at a time, run by run.
  template <class T>
  HALF_KERNEL_FUNC Pack<T> gather(Index at) const {
    Lanes<T> lanes = {};
    int done = 0;
    HALF_NO_UNROLL
    do {
      const bool pastEnd = at + done >= size;
      const auto place = strides.locate(pastEnd ? size - 1 : at + done);
      const Index step = pastEnd ? 0 : strides.stride[0];
      const LaneRange run = {done, pastEnd ? kPackSize : static_cast<int>(lesser<Index>(done + place.run, kPackSize))};
      Index offset = place.offset - done * step;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j, offset += step) {
        if (run.has(j)) lanes[j] = elements<T>()[offset];
      }
      done = run.end;
    } while (done < kPackSize);
    return pack(lanes);
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_ACCESS_H
