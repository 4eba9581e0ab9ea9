// SPDX-License-Identifier: MPL-2.0
// softmax, logSoftmax, layerNorm and rmsNorm as reducers. The Output is a line's statistics, and `apply` turns an
// element into its result.

#ifndef HALF_GPU_NORMALISERS_H
#define HALF_GPU_NORMALISERS_H

#include "../Accumulate/Moments.h"
#include "../Accumulate/Strict.h"
#include "Pack.h"

#include <cmath>
#include <limits>

namespace Half::HALF_ISA::internal::gpu {

template <class T, bool Logarithm>
struct Softmax {
  using Input = T;
  struct State {
    float maximum;
    /// The sum of exp(x - maximum). For the logarithm the elements at the maximum are counted in `ties` instead,
    /// because the result there is log1p of a rest that a sum near 1 would round away.
    float sum, ties;
  };
  struct Output {
    float maximum;
    /// The logarithm of the sum, or its reciprocal.
    float scale;
  };

  // A finite start keeps -inf - maximum from being NaN while only masked elements have been seen.
  static HALF_FUNC State identity() { return {std::numeric_limits<float>::lowest(), 0, 0}; }
  static HALF_FUNC T neutral() { return -std::numeric_limits<T>::infinity(); }

  static HALF_KERNEL_FUNC float quickExp(float x) { return quickExp2(x * static_cast<float>(strict::kLog2E)); }

  static HALF_KERNEL_FUNC void raise(State& state, float maximum) {
    if (Logarithm && maximum > state.maximum) state.sum += state.ties, state.ties = 0;
    state.sum *= quickExp(state.maximum - maximum);
    state.maximum = maximum;
  }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<T, N>& values, Index, Index) {
    float maximum = state.maximum;
    HALF_UNROLL
    for (int j = 0; j < N; ++j) maximum = fmaxf(maximum, values[j]);
    raise(state, maximum);
    float sum = 0;
    HALF_UNROLL
    for (int j = 0; j < N; ++j) {
      const float below = static_cast<float>(values[j]) - maximum;
      const bool tie = Logarithm && below == 0;
      sum += tie ? 0.0F : quickExp(below);
      if (tie) state.ties += 1;
    }
    state.sum += sum;
  }

  static HALF_KERNEL_FUNC void merge(State& state, State other) {
    const float maximum = fmaxf(state.maximum, other.maximum);
    raise(state, maximum);
    raise(other, maximum);
    state.sum += other.sum;
    if (Logarithm) state.ties += other.ties;
  }

  static HALF_KERNEL_FUNC Output finish(const State& state, Index) {
    return {state.maximum, Logarithm ? log1pf(state.sum + opaque(state.ties - 1)) : 1 / state.sum};
  }

  HALF_KERNEL_FUNC Output complete(const Output& line) const { return line; }

  static HALF_KERNEL_FUNC T apply(T value, const Output& line) {
    const float below = opaque(static_cast<float>(value) - line.maximum);
    return static_cast<T>(Logarithm ? below - line.scale : quickExp(below) * line.scale);
  }
};

/// The moments of halves, widened or not. No line is long enough to need their rest, which every team would merge.
struct SummingHalves {
  struct State {
    double sum, squares;
  };

  template <class T, int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<T, N>& values, Index, Index) {
    HALF_UNROLL
    for (int j = 0; j < N; ++j) {
      const double value = values[j];
      state = {state.sum + value, ::fma(value, value, state.squares)};
    }
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) {
    state = {state.sum + other.sum, state.squares + other.squares};
  }

  static HALF_KERNEL_FUNC Moments momentsOf(const State& state) { return {state.sum, state.squares, 0}; }
};

/// The moments of any floats. A square has 48 bits, so a double sums only a few alike ones exactly.
struct SummingFloats {
  using State = Moments;
  static constexpr int kExactSquares = 16;

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<float, N>& values, Index, Index) {
    static_assert(N <= kExactSquares);
    Moments few = {};
    HALF_UNROLL
    for (int j = 0; j < N; ++j) few.add(values[j]);
    state.merge(few);
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) { state.merge(other); }
  static HALF_KERNEL_FUNC Moments momentsOf(const State& state) { return state; }
};

template <class T, class Summing>
struct LayerNorm : Summing {
  using Input = T;
  using State = typename Summing::State;
  using Output = Standardisation<T>;

  float epsilon;
  /// Of a line's elements. Working them out would take a thread of a short line a twentieth of its time.
  double count, reciprocal;

  static LayerNorm of(float epsilon, Index length) {
    const auto count = static_cast<double>(greater<Index>(length, 1));
    return {{}, epsilon, count, 1 / count};
  }

  static HALF_FUNC State identity() { return {}; }
  static HALF_FUNC T neutral() { return T(0); }

  HALF_KERNEL_FUNC Output finish(const State& state, Index) const {
    return Output::of(Summing::momentsOf(state), count, reciprocal);
  }

  HALF_KERNEL_FUNC Output complete(const Output& line) const { return line.completed(epsilon); }

  static HALF_KERNEL_FUNC T apply(T value, const Output& line) {
    return static_cast<T>(opaque(opaque(static_cast<float>(value) - line.mean) - line.meanRest) *
                          static_cast<float>(line.scale));
  }
};

template <class T>
struct RmsNorm {
  using Input = T;
  using State = typename Standardisation<T>::Wide;
  /// The mean square, until `complete` makes it the reciprocal of the root.
  using Output = State;

  float epsilon;

  static HALF_FUNC State identity() { return 0; }
  static HALF_FUNC T neutral() { return T(0); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<T, N>& values, Index, Index) {
    State squares = 0;
    HALF_UNROLL
    for (int j = 0; j < N; ++j) squares += State{values[j]} * State{values[j]};
    state += squares;
  }

  static HALF_KERNEL_FUNC void merge(State& state, State other) { state += other; }
  static HALF_KERNEL_FUNC Output finish(State state, Index length) { return state / static_cast<State>(length); }
  HALF_KERNEL_FUNC Output complete(Output line) const { return 1 / std::sqrt(line + epsilon); }
  static HALF_KERNEL_FUNC T apply(T value, Output line) {
    return static_cast<T>(opaque(float{value} * static_cast<float>(line)));
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_NORMALISERS_H
