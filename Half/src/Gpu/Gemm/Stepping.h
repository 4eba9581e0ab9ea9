// SPDX-License-Identifier: MPL-2.0
// The epilogue's short cut. In most contractions the destination and the other operands are aligned and move by a
// constant from one column to the next, so a thread finds its place once for a tile and then only adds.

#ifndef HALF_GPU_GEMM_STEPPING_H
#define HALF_GPU_GEMM_STEPPING_H

#include "../View.h"

#include <numeric>

namespace Half::HALF_ISA::internal::gpu {

/// N packs of one column.
template <int N>
struct Down {};

/// Packs that are still on their way, or else the one element that stands for each; the others stay zero. The two have
/// separate registers and only loads write them, because any instruction, even one that is predicated off, waits for a
/// load to its target.
template <class T, int N>
struct Arriving {
  Array<Pack<T>, N> packs;
  Array<T, N> elements;
};

/// Stands in for a leaf's `Access`.
struct Cursor {
  char* pointer;
  /// From one of a thread's columns to the next, and from one of its packs in a column to the next.
  Index stepBytes, downBytes;
  /// Whether all rows of a pack are one element.
  bool repeats;

  /// Only gives `fetch` its type; `fetchAndStep` loads.
  template <class T, int N>
  HALF_KERNEL_FUNC Arriving<T, N> load(Down<N>) const {
    return {};
  }

  template <class T, int N>
  HALF_KERNEL_FUNC void loadInto(Arriving<T, N>& arriving) const {
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      const auto* const from = reinterpret_cast<const T*>(pointer + u * downBytes);
      if (repeats) {
        arriving.elements[u] = *from;
      } else {
        arriving.packs[u] = loadAligned(from);
      }
    }
  }

  template <class T, int N>
  HALF_KERNEL_FUNC void store(const Array<Pack<T>, N>& packs, int count) const {
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      if (u < count) *reinterpret_cast<Pack<T>*>(pointer + u * downBytes) = packs[u];
    }
  }
};

/// Waits for what a tree has fetched through cursors, and returns it in the form that the tree evaluates.
HALF_KERNEL_FUNC Nothing arrived(Nothing) { return {}; }

template <class T, int N>
HALF_KERNEL_FUNC Array<Pack<T>, N> arrived(const Arriving<T, N>& arriving) {
  Array<Pack<T>, N> packs;
  HALF_UNROLL
  for (int u = 0; u < N; ++u) {
    packs[u] = splat(arriving.elements[u]);
    const std::uint32_t* loaded = arriving.packs[u].words;
    // Opaque, or this would move down to its use, and the next loads would need registers of their own.
    HALF_UNROLL
    for (std::uint32_t& word : packs[u].words) word = bitCast<std::uint32_t>(opaque(bitCast<float>(word | *loaded++)));
  }
  return packs;
}

template <int... At, class... T>
HALF_KERNEL_FUNC auto arrived(const Slots<std::integer_sequence<int, At...>, T...>& slots) {
  return Slots<std::integer_sequence<int, At...>, decltype(arrived(slot<At>(slots)))...>{{arrived(slot<At>(slots))}...};
}

/// Fetches into the same registers each time, and moves each leaf's cursor on.
HALF_KERNEL_FUNC void fetchAndStep(Nothing, Cursor*&) {}

template <class T, int N>
HALF_KERNEL_FUNC void fetchAndStep(Arriving<T, N>& arriving, Cursor*& cursor) {
  cursor->loadInto(arriving);
  cursor->pointer += cursor->stepBytes;
  ++cursor;
}

template <int... At, class... T>
HALF_KERNEL_FUNC void fetchAndStep(Slots<std::integer_sequence<int, At...>, T...>& slots, Cursor*& cursor) {
  (fetchAndStep(static_cast<Slot<At, T>&>(slots).value, cursor), ...);
}

/// For the leaves and, after them, the destination.
template <int Leaves>
struct Stepping {
  bool possible;
  /// Whether every view is a matrix, with one stride for all rows and one for all columns.
  bool matrices;
  /// The steps hold within each run of this many columns.
  Divider run;
  Index columnBytes[Leaves + 1];
  /// 0 where the rows repeat one element.
  int rowBytes[Leaves + 1];

  /// The views are indexed as (row, column), with the columns of all batches in one.
  static Stepping of(const View* leaves, const View& destination, Index rows, Index batchColumns) {
    const Index columns = destination.layout.size() / rows;
    Stepping stepping = {};
    Index run = columns;
    bool wholeColumns = true;
    for (int i = 0; i <= Leaves; ++i) {
      const View& view = i < Leaves ? leaves[i] : destination;
      AxisModes modes;
      if (rows % kPackSize != 0 || !modes.split(view.layout, {rows, columns})) return stepping;
      const Mode& down = modes.modes[0];
      if (down.extent % kPackSize != 0 || (down.stride != 0 && !(down.stride == 1 && view.runsAreAligned())))
        return stepping;
      stepping.rowBytes[i] = static_cast<int>(down.stride) * view.elementBytes;
      wholeColumns &= down.extent == rows;
      stepping.columnBytes[i] = modes.stride(1) * view.elementBytes;
      if (modes.count(1) > 0) run = std::gcd(run, modes.modes[modes.first[1]].extent);
    }
    // The cursors are aimed anew for each run.
    constexpr Index kLeastRun = 64;
    stepping.possible = run % batchColumns == 0 || run >= kLeastRun;
    stepping.matrices = run == columns && wholeColumns;
    stepping.run = Divider::by(run);
    return stepping;
  }

  /// At the element with index `at`, for steps of `across` columns and packs that are `down` rows apart.
  HALF_KERNEL_FUNC Cursor cursor(int which, const Access& access, Index at, int across, int down) const {
    const Array<Index, 2> offsets = access.strides.offsetsOf(Array<Index, 2>{{at, at + down}});
    return {access.data + offsets[0] * access.elementBytes, columnBytes[which] * across,
            (offsets[1] - offsets[0]) * access.elementBytes, access.strides.stride[0] == 0};
  }

  /// The same without a division, where `matrices`.
  HALF_KERNEL_FUNC Cursor cursorInMatrix(int which, const Access& access, Index row, Index column, int across,
                                         int down) const {
    return {access.data + row * rowBytes[which] + column * columnBytes[which], columnBytes[which] * across,
            static_cast<std::uint32_t>(down * rowBytes[which]), rowBytes[which] == 0};
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_STEPPING_H
