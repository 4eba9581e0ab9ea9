// SPDX-License-Identifier: MPL-2.0
// The reducers of variance, standardDeviation and logSumExp.

#ifndef HALF_CPU_REDUCE_STATISTICS_H
#define HALF_CPU_REDUCE_STATISTICS_H

#include <cmath>

#include "../../Accumulate/Moments.h"
#include "../../Accumulate/PowerSum.h"
#include "../Source.h"
#include "Lanes.h"
#include "Tallied.h"

namespace Half::HALF_ISA::internal::cpu {

/// A reducer's addRun, by way of its lanes: the run is taken as rows, a chunk at a time.
template <class Reducer>
void addAsRows(typename Reducer::State& state, const half* data, Index count) {
  constexpr Index kWidth = 32, kRowsAtOnce = kChunk / kWidth;
  Index done = 0;
  for (Index rows = 0; (rows = lesser((count - done) / kWidth, Reducer::Lanes::kMaxRows)) > 1;) {
    typename Reducer::Lanes lanes;
    lanes.reset(kWidth);
    for (Index row = 0; row < rows; row += kRowsAtOnce) {
      lanes.add({data + done + row * kWidth, kWidth, lesser(kRowsAtOnce, rows - row), kWidth}, row);
    }
    for (Index lane = 0; lane < kWidth; ++lane) lanes.drain(lane, state, 0, 0);
    done += rows * kWidth;
  }
  auto rest = Reducer::start();
  for (; done < count; ++done) Reducer::add(rest, data[done], 0);
  state.merge(rest);
}

template <bool Root>
struct DispersionReducer {
  using State = Moments;
  Dispersion<Root> dispersion;

  HALF_FUNC tallied::Dispersion<Root> underGuard() const { return {dispersion.correction}; }
  HALF_FUNC static State start() { return {}; }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.add(value); }
  static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    addAsRows<DispersionReducer>(state, data, count);
  }

  struct Lanes {
    static constexpr Index kMaxRows = Index{1} << 24;
    DoubleLanes<Fold::Sum> sums;
    DoubleLanes<Fold::SumOfSquares> squares;

    void reset(Index width) { sums.reset(width), squares.reset(width); }
    void add(const Rows& rows, Index firstRow) {
      sums.add(rows, firstRow);
      squares.add(rows, firstRow);
    }
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const {
      state.merge({sums.totals[lane], squares.totals[lane], 0});
    }
  };

  static constexpr Index kConcludesUpTo = 0;

  template <class Out>
  HALF_FUNC Out finish(const State& state, Index count) const {
    return dispersion.template of<Out>(state, count);
  }
};

struct LogSumExpReducer {
  using State = PowerSum;
  HALF_FUNC static tallied::LogSumExp underGuard() { return {}; }
  HALF_FUNC static State start() { return PowerSum::empty(); }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) {
    const PowerSum::Term term = PowerSum::termOf(value);
    state.merge({::exp2f(term.fraction), term.whole});
  }
  HALF_LAZY static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    addAsRows<LogSumExpReducer>(state, data, count);
  }

  struct Lanes {
    static constexpr Index kMaxRows = Index{1} << 24;
    alignas(kCacheLineBytes) double sums[kMaxLanes];
    alignas(kCacheLineBytes) float tops[kMaxLanes];

    void reset(Index width) {
      for (Index i = 0; i < width; ++i) sums[i] = 0, tops[i] = PowerSum::kBelowAll;
    }
    HALF_LAZY void add(const Rows& rows, Index /*firstRow*/) {
      Index i = 0;
      dispatch([&](auto target) { i = target.addPowers(rows, tops, sums); });
      for (; i < rows.width; ++i) {
        State state = {sums[i], tops[i]};
        for (Index row = 0; row < rows.count; ++row) LogSumExpReducer::add(state, *rows.at(row, i), 0);
        sums[i] = state.sum, tops[i] = state.top;
      }
    }
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const {
      state.merge({sums[lane], tops[lane]});
    }
  };

  static constexpr Index kConcludesUpTo = 0;

  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index /*count*/) {
    return state.logarithm<Out>();
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_STATISTICS_H
