// SPDX-License-Identifier: MPL-2.0
// What a reducer is, and the lanes of doubles that several of them use.

#ifndef HALF_CPU_REDUCE_LANES_H
#define HALF_CPU_REDUCE_LANES_H

#include "../Dispatch.h"

namespace Half::internal::cpu {

// A reducer has
//   State, start(), finish<Out>(state, count)   the accumulator, which can merge() with another
//   add(state, value, position)                 one value; this much also works in device code
//   addRun(state, data, count, position)        consecutive values of one output
//   Lanes                                       narrow accumulators for consecutive outputs, good for kMaxRows rows:
//                                               reset(width), add(data, stride, rows, width, firstRow), and
//                                               drain(lane, state, position of row 0, positions from row to row)
//   kConcludesUpTo, conclude(total, count)      if not 0, the most terms whose result may be rounded from one double

inline constexpr Index kMaxLanes = 1024;

template <Fold How>
struct DoubleLanes {
  alignas(64) double totals[kMaxLanes];

  /// Sets the lanes from `first` on to the folds of `runs` runs that follow each other.
  void foldRuns(const half* data, Index length, Index runs, Index first) {
    Index run = 0;
    dispatch([&](auto target) { run = target.template foldRuns<How>(data, length, runs, totals + first); });
    for (; run < runs; ++run) {
      double total = 0;
      for (Index i = 0; i < length; ++i) total = folded<How>(total, data[run * length + i]);
      totals[first + run] = total;
    }
  }

  void reset(Index width) {
    for (Index i = 0; i < width; ++i) totals[i] = How == Fold::Product ? 1 : 0;
  }

  void add(const half* data, Index stride, Index rows, Index width, Index /*firstRow*/) {
    Index i = 0;
    dispatch([&](auto target) { i = target.template foldRows<How>(data, stride, rows, width, totals); });
    for (; i < width; ++i) {
      for (Index row = 0; row < rows; ++row) totals[i] = folded<How>(totals[i], data[row * stride + i]);
    }
  }
};

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_REDUCE_LANES_H
