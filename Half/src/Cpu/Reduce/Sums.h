// SPDX-License-Identifier: MPL-2.0
// Reducers that add: sum, mean, squared norm and norm.

#ifndef HALF_CPU_REDUCE_SUMS_H
#define HALF_CPU_REDUCE_SUMS_H

#include <cmath>

#include "../../Accumulate/ExactSum.h"
#include "../Convert.h"
#include "Lanes.h"
#include "Tallied.h"

namespace Half::HALF_ISA::internal::cpu {

struct SumReducer {
  using State = ExactSum;
  HALF_FUNC static State start() { return {}; }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.add(value); }

  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index /*count*/) {
    return state.sum<Out>();
  }

  HALF_LAZY static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    Index i = 0;
    if (count >= kWidestVector) dispatch([&](auto target) { i = target.addExactly(data, count, state); });
    double rest = 0;
    for (; i < count; ++i) rest += static_cast<double>(data[i]);
    state.addPartial(rest);
  }

  struct Lanes : DoubleLanes<Fold::Sum> {
    static constexpr Index kMaxRows = ExactSum::kTermsInDouble;
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const { state.addPartial(totals[lane]); }
  };

  static constexpr Index kConcludesUpTo = Lanes::kMaxRows;
  static constexpr Conclusion kConclusion = Conclusion::Total;
};

struct MeanReducer : SumReducer {
  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index count) {
    return state.mean<Out>(count);
  }

  /// The mean of so few halves is either a tie of half or float, or too far from one for double to round onto it.
  static constexpr Index kConcludesUpTo = 2048;
  static constexpr Conclusion kConclusion = Conclusion::Mean;
};

/// The sum of products of halves, in a double; long runs go through floats in stretches.
struct ProductSum {
  double total;

  HALF_FUNC void add(half a, half b) { total += static_cast<float>(a) * static_cast<float>(b); }
  HALF_FUNC void merge(const ProductSum& other) { total += other.total; }

  HALF_LAZY void addRun(const half* a, const half* b, Index count) {
    Index i = 0;
    if (count >= kWidestVector) dispatch([&](auto target) { i = target.addProducts(a, b, count, total); });
    for (; i < count; ++i) add(a[i], b[i]);
  }
};

template <Conclusion What>
struct TalliedSquares {
  using Tally = SquareTally<half>;

  template <class Out>
  HALF_FUNC Out finish(const Tally& tally, Index /*count*/) const {
    return strict::narrow<Out>(concluded<What>(tally.squares.total().value().value, 0));
  }
};

template <Conclusion What>
struct SquaresReducer {
  using State = ProductSum;
  HALF_FUNC static TalliedSquares<What> underGuard() { return {}; }
  HALF_FUNC static State start() { return {}; }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.add(value, value); }
  static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    state.addRun(data, data, count);
  }

  struct Lanes : DoubleLanes<Fold::SumOfSquares> {
    static constexpr Index kMaxRows = Index{1} << 24;
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const { state.total += totals[lane]; }
  };

  static constexpr Index kConcludesUpTo = Lanes::kMaxRows;
  static constexpr Conclusion kConclusion = What;

  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index /*count*/) {
    return static_cast<Out>(concluded<What>(state.total, 0));
  }
};

using SquaredNormReducer = SquaresReducer<Conclusion::Total>;
using NormReducer = SquaresReducer<Conclusion::Root>;

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_SUMS_H
