// SPDX-License-Identifier: MPL-2.0
// The reducer that multiplies.

#ifndef HALF_CPU_REDUCE_PRODUCTS_H
#define HALF_CPU_REDUCE_PRODUCTS_H

#include "../../Accumulate/WideProduct.h"
#include "Lanes.h"
#include "Tallied.h"

namespace Half::HALF_ISA::internal::cpu {

struct ProductReducer {
  using State = WideProduct;
  HALF_FUNC static tallied::Product underGuard() { return {}; }
  HALF_FUNC static State start() { return WideProduct::one(); }
  HALF_FUNC static void add(State& state, half value, Index /*position*/) { state.multiply(value); }

  template <class Out>
  HALF_FUNC static Out finish(const State& state, Index /*count*/) {
    return state.product<Out>();
  }

  struct Lanes : DoubleLanes<Fold::Product> {
    static constexpr Index kMaxRows = WideProduct::kFactorsInDouble;
    void drain(Index lane, State& state, Index /*position*/, Index /*step*/) const {
      state.multiplyPartial(totals[lane]);
    }
  };

  static constexpr Index kConcludesUpTo = 0;

  HALF_LAZY static void addRun(State& state, const half* data, Index count, Index /*position*/) {
    constexpr Index kWidth = 16;
    static_assert(2 * kWidth <= Lanes::kMaxRows, "the rest must fit in one double");
    while (count >= 2 * kWidth) {
      const Index rows = lesser(Lanes::kMaxRows, count / kWidth);
      Lanes lanes;
      lanes.reset(kWidth);
      lanes.add({data, kWidth, rows, kWidth}, 0);
      for (Index lane = 0; lane < kWidth; ++lane) lanes.drain(lane, state, 0, 0);
      data += rows * kWidth;
      count -= rows * kWidth;
    }
    double rest = 1;
    for (Index i = 0; i < count; ++i) rest *= static_cast<double>(data[i]);
    state.multiplyPartial(rest);
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_PRODUCTS_H
