// SPDX-License-Identifier: MPL-2.0
// What a reducer is, and the lanes of doubles that several of them use.

#ifndef HALF_CPU_REDUCE_LANES_H
#define HALF_CPU_REDUCE_LANES_H

#include "../Dispatch.h"

namespace Half::HALF_ISA::internal::cpu {

// A reducer has
//   State, start(), finish<Out>(state, count)   the accumulator, which can merge() with another
//   add(state, value, position)                 one value; this much also works in device code
//   addRun(state, data, count, position)        consecutive values of one output
//   Lanes                                       narrow accumulators for consecutive outputs, good for kMaxRows rows:
//                                               reset(width), add(rows, firstRow), and
//                                               drain(lane, state, position of row 0, positions from row to row)
//   kConcludesUpTo, kConclusion                 if not 0, the most terms whose result may be rounded from one double

inline constexpr Index kMaxLanes = 1024;

template <Fold How>
struct DoubleLanes {
  alignas(kCacheLineBytes) double totals[kMaxLanes];

  /// Sets the lanes from `first` on to the folds of `runs` runs that follow each other, of kWidestVector or more.
  void foldRuns(const half* data, Index length, Index runs, Index first) {
    dispatch([&](auto target) { target.template foldRuns<How>(data, length, runs, totals + first); });
  }

  /// Rounds the fold of each column of the rows, or with no rows of each lane. It has `count` terms.
  template <Conclusion What, class Out>
  void conclude(const Rows& rows, Index count, Out* out) const {
    const auto terms = static_cast<double>(count);
    Index i = 0;
    dispatch([&](auto target) { i = target.template concludeRows<How, What>(totals, rows, terms, out); });
    for (; i < rows.width; ++i) {
      double total = rows.count == 0 ? totals[i] : 0;
      for (Index row = 0; row < rows.count; ++row) total = folded<How>(total, *rows.at(row, i));
      out[i] = static_cast<Out>(concluded<What>(total, terms));
    }
  }

  void reset(Index width) {
    for (Index i = 0; i < width; ++i) totals[i] = How == Fold::Product ? 1 : 0;
  }

  void add(const Rows& rows, Index /*firstRow*/) {
    Index i = 0;
    dispatch([&](auto target) { i = target.template foldRows<How>(rows, totals); });
    for (; i < rows.width; ++i) {
      for (Index row = 0; row < rows.count; ++row) totals[i] = folded<How>(totals[i], *rows.at(row, i));
    }
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_LANES_H
