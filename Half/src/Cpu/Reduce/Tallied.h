// SPDX-License-Identifier: MPL-2.0
// The reducers that stand in under a `Reproducible` for those whose bits depend on the order of their terms.

#ifndef HALF_CPU_REDUCE_TALLIED_H
#define HALF_CPU_REDUCE_TALLIED_H

#include <type_traits>

#include "../../Accumulate/FromTallies.h"
#include "../../Shape/Reproducible.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::cpu {

/// `Reduction` is one of those in FromTallies.h.
template <class Reduction>
struct TalliedReducer {
  using State = typename Reduction::Tally;
  Reduction reduction;

  HALF_FUNC static State start() { return State::empty(); }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.add(value); }

  static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    // A copy, which stays in registers.
    State own = state;
    for (Index i = 0; i < count; ++i) own.add(data[i]);
    state = own;
  }

  struct Lanes {
    static constexpr Index kMaxRows = Index{1} << 24;
    State states[kMaxLanes];

    void reset(Index width) {
      for (Index i = 0; i < width; ++i) states[i] = start();
    }
    void add(const Rows& rows, Index /*firstRow*/) {
      for (Index i = 0; i < rows.width; ++i) {
        for (Index row = 0; row < rows.count; ++row) states[i].add(*rows.at(row, i));
      }
    }
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const { state.merge(states[lane]); }
  };

  static constexpr Index kConcludesUpTo = 0;

  template <class Out>
  HALF_FUNC Out finish(const State& state, Index count) const {
    return reduction.template finish<Out>(state, count);
  }
};

/// Whether a guard would replace this reducer, by a TalliedReducer of what its `underGuard()` returns.
template <class Reducer, class = void>
inline constexpr bool kIsReplaced = false;
template <class Reducer>
inline constexpr bool kIsReplaced<Reducer, std::void_t<decltype(&Reducer::underGuard)>> = kHasGuards<>;

template <class Reducer>
HALF_FUNC auto replacementOf(const Reducer& reducer) {
  return TalliedReducer<decltype(reducer.underGuard())>{reducer.underGuard()};
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_TALLIED_H
