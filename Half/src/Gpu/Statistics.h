// SPDX-License-Identifier: MPL-2.0
// The reducers of variance, standardDeviation and logSumExp. Reducers.h says what a reducer has.

#ifndef HALF_GPU_STATISTICS_H
#define HALF_GPU_STATISTICS_H

#include "../Accumulate/Moments.h"
#include "../Accumulate/PowerSum.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Out, bool Root>
struct DispersionReducer {
  using Input = half;
  using Output = Out;
  using State = Moments;

  Dispersion<Root> dispersion;

  static HALF_FUNC State identity() { return {0, 0, 0}; }
  static HALF_FUNC half neutral() { return half::fromBits(0); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<half, N>& values, Index, Index) {
    HALF_UNROLL
    for (int j = 0; j < N; ++j) state.add(values[j]);
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) { state.merge(other); }
  HALF_FUNC Out finish(const State& state, Index length) const { return dispersion.template of<Out>(state, length); }
};

template <class Out>
struct LogSumExpReducer {
  using Input = half;
  using Output = Out;
  using State = PowerSum;

  static HALF_FUNC State identity() { return PowerSum::empty(); }
  static HALF_FUNC half neutral() { return -std::numeric_limits<half>::infinity(); }

  /// A term's whole power is left in the argument of the exponential. That rounds only for terms far below this
  /// thread's greatest, and a thread has too few of them to matter.
  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<half, N>& values, Index, Index) {
    half greatest = neutral();
    HALF_UNROLL
    for (int j = 0; j < N; ++j) greatest = fmax(greatest, values[j]);
    state.raise(PowerSum::termOf(greatest).whole);
    float sum = 0;
    HALF_UNROLL
    for (int j = 0; j < N; ++j) {
      const float x = values[j];
      sum += quickExp2(fmaf(x, PowerSum::kLog2ELow, opaque(fmaf(x, PowerSum::kLog2EHigh, -state.top))));
    }
    state.sum += sum;
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) { state.merge(other); }
  static HALF_FUNC Out finish(const State& state, Index) { return state.logarithm<Out>(); }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_STATISTICS_H
