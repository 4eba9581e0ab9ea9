// SPDX-License-Identifier: MPL-2.0
// The reducers and normalisers of a `Reproducible`. Reducers.h and Normalisers.h say what those have.

#ifndef HALF_GPU_TALLIED_H
#define HALF_GPU_TALLIED_H

#include "../Accumulate/FromTallies.h"
#include "../Shape/Reproducible.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Tally>
struct Tallying {
  using Input = typename Tally::Input;
  using State = Tally;

  static HALF_FUNC State identity() { return Tally::empty(); }
  static HALF_FUNC Input neutral() { return Tally::neutral(); }

  /// An element takes dozens of instructions, so the loop stays rolled.
  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, Array<Input, N> values, Index, Index) {
    HALF_NO_UNROLL
    for (int j = 0; j < N; ++j) state.add(values[0]), values.rotateIn(values[0]);
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) { state.merge(other); }
};

template <class Reduction, class Out>
struct TalliedReducer : Tallying<typename Reduction::Tally> {
  using Output = Out;
  Reduction reduction;

  HALF_FUNC Out finish(const typename Reduction::Tally& tally, Index length) const {
    return reduction.template finish<Out>(tally, length);
  }
};

template <class Operation>
struct TalliedNormaliser : Operation, Tallying<typename Operation::Tally> {
  using Output = typename Operation::Line;

  static HALF_KERNEL_FUNC Output finish(const typename Operation::Tally& tally, Index length) {
    return Operation::lineOf(tally, length);
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_TALLIED_H
