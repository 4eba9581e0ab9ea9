// SPDX-License-Identifier: MPL-2.0
// How a kernel reads and writes packs of a strided tensor, given only linear indices.

#ifndef HALF_GPU_ACCESS_H
#define HALF_GPU_ACCESS_H

#include "Pack.h"

namespace Half::internal::gpu {

/// A strided tensor in device memory. Its element type is given at each use.
struct Access {
  /// The element with index 0.
  char* data;
  /// The memory that holds all the elements, and may be read.
  const char *begin, *end;
  Index size;
  Strides<> strides;

  template <class T>
  HALF_KERNEL_FUNC T* address(Index at) const {
    return reinterpret_cast<T*>(data) + strides.locate(at).offset;
  }

  /// The packs that start at `at`, which are indices of elements. Lanes past the tensor's end repeat its last element.
  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(const Array<Index, N>& at) const {
    Array<const T*, N> from;
    bool runs = true;
    int misaligned = 0;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      const auto place = strides.locate(at[u]);
      from[u] = reinterpret_cast<const T*>(data) + place.offset;
      runs &= place.run >= kPackSize;
      misaligned |= misalignment(from[u]);
    }
    // One decision for all N, because loads on different sides of a branch would wait for each other.
    Array<Pack<T>, N> packs;
    const bool adjacent = runs && strides.stride[0] == 1;
    if (adjacent && misaligned == 0) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = loadAligned(from[u]);
    } else if (runs && strides.stride[0] == 0) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = splat(*from[u]);
    } else if (!adjacent || !loadStraddling(from, packs)) {
      // Rotating the arrays keeps one copy of the slow code without indexing registers at run time.
      Array<Index, N> queue = at;
      packs = {};
      HALF_NO_UNROLL
      for (int turn = 0; turn < N; ++turn) {
        const Pack<T> gathered = gather<T>(queue[0]);
        HALF_UNROLL
        for (int u = 1; u < N; ++u) queue[u - 1] = queue[u], packs[u - 1] = packs[u];
        packs[N - 1] = gathered;
      }
    }
    return packs;
  }

  /// Stores the first `count` lanes from index `at` on.
  template <class T>
  HALF_KERNEL_FUNC void store(Index at, const Pack<T>& values, int count) const {
    T* const elements = reinterpret_cast<T*>(data);
    auto place = strides.locate(at);
    if (place.run >= count && strides.stride[0] == 1) {
      storeRun(elements + place.offset, values, {0, count});
      return;
    }
    Lanes<T> lanes = unpack(values);
    HALF_NO_UNROLL
    for (int j = 0; j < count; ++j) {
      if (place.run == 0) place = strides.locate(at + j);
      elements[place.offset] = lanes[0];
      place = {place.offset + strides.stride[0], place.run - 1};
      HALF_UNROLL
      for (int i = 1; i < kPackSize; ++i) lanes[i - 1] = lanes[i];
    }
  }

 private:
  template <class T, int N>
  HALF_KERNEL_FUNC bool loadStraddling(const Array<const T*, N>& from, Array<Pack<T>, N>& packs) const {
    if constexpr (sizeof(T) == 2) {
      bool fit = true;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        fit &= Straddle<T>::fits(from[u], reinterpret_cast<const T*>(begin), reinterpret_cast<const T*>(end));
      }
      if (!fit) return false;
      Array<Straddle<T>, N> parts;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) parts[u] = Straddle<T>::load(from[u]);
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = parts[u].join();
      return true;
    } else {
      return false;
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
        if (run.has(j)) lanes[j] = reinterpret_cast<const T*>(data)[offset];
      }
      done = run.end;
    } while (done < kPackSize);
    return pack(lanes);
  }
};

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_ACCESS_H
