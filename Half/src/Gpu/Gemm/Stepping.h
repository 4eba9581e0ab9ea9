// SPDX-License-Identifier: MPL-2.0
// The epilogue's short cut. In most contractions the destination and the other operands are aligned and move by a
// constant from one column to the next, so a thread finds its place once for a tile and then only adds.

#ifndef HALF_GPU_GEMM_STEPPING_H
#define HALF_GPU_GEMM_STEPPING_H

#include "../View.h"

#include <numeric>

namespace Half::internal::gpu {

/// N packs, each one step further on, of which only the first `count` exist.
template <int N>
struct Steps {
  int count;
};

/// Stands in for a leaf's `Access`.
struct Cursor {
  char* pointer;
  Index stepBytes;
  /// Whether all rows of a pack are one element.
  bool repeats;

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> load(Steps<N> steps) const {
    const auto place = [&](int u) {
      return reinterpret_cast<const T*>(pointer + (u < steps.count ? u * stepBytes : 0));
    };
    Array<Pack<T>, N> packs;
    if (repeats) {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = splat(*place(u));
    } else {
      HALF_UNROLL
      for (int u = 0; u < N; ++u) packs[u] = loadAligned(place(u));
    }
    return packs;
  }

  template <class T, int N>
  HALF_KERNEL_FUNC void store(Steps<N> steps, const Array<Pack<T>, N>& packs) const {
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      if (u < steps.count) *reinterpret_cast<Pack<T>*>(pointer + u * stepBytes) = packs[u];
    }
  }
};

/// For the leaves and, after them, the destination.
template <int Leaves>
struct Stepping {
  bool possible;
  /// The steps hold within each run of this many columns.
  Divider run;
  Index columnBytes[Leaves + 1];

  /// The views are indexed as (row, column), with the columns of all batches in one.
  static Stepping of(const View* leaves, const View& destination, Index rows) {
    const Index columns = destination.layout.size() / rows;
    Stepping stepping = {};
    Index run = columns;
    for (int i = 0; i <= Leaves; ++i) {
      const View& view = i < Leaves ? leaves[i] : destination;
      AxisModes modes;
      if (rows % kPackSize != 0 || !modes.split(view.layout, {rows, columns})) return stepping;
      const Mode& down = modes.modes[0];
      if (down.extent % kPackSize != 0 || (down.stride != 0 && !(down.stride == 1 && view.runsAreAligned())))
        return stepping;
      stepping.columnBytes[i] = modes.stride(1) * view.elementBytes;
      if (modes.count(1) > 0) run = std::gcd(run, modes.modes[modes.first[1]].extent);
    }
    stepping.possible = run == columns || run >= 64;
    stepping.run = Divider::by(run);
    return stepping;
  }

  /// At the element with index `at`, for steps of `columns` columns.
  HALF_KERNEL_FUNC Cursor cursor(int which, const Access& access, Index at, int columns) const {
    const Index offset = access.strides.offsetsOf(Array<Index, 1>{{at}})[0];
    return {access.data + offset * access.elementBytes, columnBytes[which] * columns, access.strides.stride[0] == 0};
  }
};

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_GEMM_STEPPING_H
