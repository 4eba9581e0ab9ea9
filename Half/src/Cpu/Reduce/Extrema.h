// SPDX-License-Identifier: MPL-2.0
// Reducers that find the minimum or maximum, or where it is.

#ifndef HALF_CPU_REDUCE_EXTREMA_H
#define HALF_CPU_REDUCE_EXTREMA_H

#include <cstdint>

#include "../../Accumulate/Extremum.h"
#include "Lanes.h"

namespace Half::HALF_ISA::internal::cpu {

template <Extreme Which, NaNs Rule>
struct ExtremumReducer {
  using State = Extremum<Which, Rule>;
  HALF_FUNC static State start() { return State::empty(); }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.add(value); }

  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index /*count*/) {
    return static_cast<Out>(state.value());
  }

  static KeyRule rule() { return {signFlip(Which), nanKey(Rule)}; }

  static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    Index i = 0;
    if (count >= kWidestVector) dispatch([&](auto target) { i = target.raiseKey(data, count, rule(), state.key); });
    for (; i < count; ++i) state.add(data[i]);
  }

  struct Lanes {
    static constexpr Index kMaxRows = Index{1} << 30;
    alignas(kCacheLineBytes) std::int16_t keys[kMaxLanes];

    void reset(Index width) {
      for (Index i = 0; i < width; ++i) keys[i] = kEmptyKey;
    }

    void add(const Rows& rows, Index /*firstRow*/) {
      Index i = 0;
      dispatch([&](auto target) { i = target.raiseKeys(rows, rule(), keys); });
      for (; i < rows.width; ++i) {
        State best{keys[i]};
        for (Index row = 0; row < rows.count; ++row) best.add(*rows.at(row, i));
        keys[i] = best.key;
      }
    }

    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const { state.merge({keys[lane]}); }
  };

  static constexpr Index kConcludesUpTo = 0;
};

template <Extreme Which>
struct ArgExtremumReducer {
  using State = ArgExtremum<Which>;
  using Values = ExtremumReducer<Which, NaNs::Ignore>;
  static State start() { return State::empty(); }

  template <class Out>
  static Out finish(const State& state, Index /*count*/) {
    return static_cast<Out>(state.index);
  }

  /// Finds each piece's extreme value, and looks for its place only if it is a new best.
  static void addRun(State& state, const half* data, Index count, Index position) {
    constexpr Index kPiece = 2048;
    for (Index first = 0; first < count; first += kPiece) {
      const Index size = lesser(kPiece, count - first);
      auto best = Values::start();
      Values::addRun(best, data + first, size, 0);
      const std::int16_t key = State::joinZeros(best.key), lowestEqual = key == 0 ? std::int16_t{-1} : key;
      if (key <= state.key) continue;
      Index i = first;
      dispatch([&](auto target) { i += target.skipBelow(data + first, size, Values::rule(), lowestEqual); });
      while (State::keyOf(data[i]) != key) ++i;
      state = {position + i, key};
    }
  }

  struct Lanes {
    static constexpr Index kMaxRows = 1 << 15;
    alignas(kCacheLineBytes) std::int16_t keys[kMaxLanes], rowOfKey[kMaxLanes];

    void reset(Index width) {
      for (Index i = 0; i < width; ++i) keys[i] = kIgnoredNaNKey, rowOfKey[i] = 0;
    }

    void add(const Rows& rows, Index firstRow) {
      Index i = 0;
      dispatch([&](auto target) { i = target.raiseKeysAndSteps(rows, Values::rule(), firstRow, keys, rowOfKey); });
      for (; i < rows.width; ++i) {
        State best{rowOfKey[i], keys[i]};
        for (Index row = 0; row < rows.count; ++row) best.add(*rows.at(row, i), firstRow + row);
        keys[i] = best.key;
        rowOfKey[i] = static_cast<std::int16_t>(best.index);
      }
    }

    void drain(Index lane, State& state, Index position, Index step) const {
      state.merge({position + rowOfKey[lane] * step, keys[lane]});
    }
  };

  static constexpr Index kConcludesUpTo = 0;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_EXTREMA_H
