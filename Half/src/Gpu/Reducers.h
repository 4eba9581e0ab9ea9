// SPDX-License-Identifier: MPL-2.0
// What the reduction and scan kernels compute. A reducer has the types Input, State and Output, and
//
//   identity()                          the state of no elements
//   neutral()                           an input that changes no state, for the lanes outside a line
//   add(state, values, position, step)  takes elements that lie `step` apart from `position` on, in rising order
//   merge(state, other)
//   finish(state, length)               the only one that may need the reducer itself

#ifndef HALF_GPU_REDUCERS_H
#define HALF_GPU_REDUCERS_H

#include "../Accumulate/ExactSum.h"
#include "../Accumulate/Extremum.h"
#include "../Accumulate/Strict.h"
#include "../Accumulate/WideProduct.h"
#include "Pack.h"

#include <limits>
#include <type_traits>

namespace Half::HALF_ISA::internal::gpu {

template <class T>
inline constexpr bool kIsFloating = std::is_floating_point_v<T> || std::is_same_v<T, half>;

/// The exact sum or mean of halves, rounded once to `Out`.
template <class Out, bool Mean>
struct ExactSumReducer {
  using Input = half;
  using Output = Out;
  struct State {
    /// The two counts of `splitSum`. Neither overflows before 2^43 elements.
    std::int64_t coarse, fine;
    /// Only whether this is finite, an infinity or NaN matters.
    float nonFinite;
  };

  static HALF_FUNC State identity() { return {0, 0, 0.0F}; }
  static HALF_FUNC half neutral() { return half::fromBits(0); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<half, N>& values, Index, Index) {
    constexpr float kCoarse = splitSum::kCoarse, kFine = splitSum::kFine;
    constexpr int kTerms = splitSum::kTerms;
    HALF_UNROLL
    for (int group = 0; group < N; group += kTerms) {
      float coarse = kCoarse, fine = kFine;
      HALF_UNROLL
      for (int j = group; j < lesser(group + kTerms, N); ++j) {
        const float value = values[j];
        const float next = opaque(coarse + value);
        fine = opaque(fine + opaque(value - opaque(next - coarse)));
        coarse = next;
      }
      state.coarse += static_cast<std::int32_t>(bitCast<std::uint32_t>(coarse) - bitCast<std::uint32_t>(kCoarse));
      state.fine += static_cast<std::int32_t>(bitCast<std::uint32_t>(fine) - bitCast<std::uint32_t>(kFine));
      state.nonFinite += coarse;
    }
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) {
    state = {state.coarse + other.coarse, state.fine + other.fine, state.nonFinite + other.nonFinite};
  }

  static HALF_FUNC Out finish(const State& state, Index length) {
    const std::uint32_t bits = keepNonFinite(bitCast<std::uint32_t>(state.nonFinite));
    const std::uint32_t magnitude = bits & ~strict::kFloatSign;
    const auto within = [](std::int64_t n, int e) { return n > -(std::int64_t{1} << e) && n < std::int64_t{1} << e; };
    constexpr int kShift = splitSum::kCoarseShift, kExactBits = strict::kDoubleFractionBits;
    if (!Mean && magnitude < strict::kFloatExponent && within(state.coarse, kExactBits - kShift) &&
        within(state.fine, kExactBits)) {
      // A double holds these units exactly, so the hardware can do the one rounding.
      return static_cast<Out>(static_cast<double>(state.coarse * (1 << kShift) + state.fine) * 0x1p-24);
    }
    ExactSum sum = ExactSum::ofShifted(state.coarse, kShift);
    sum.addUnits(state.fine);
    if (magnitude > strict::kFloatExponent) sum.noteNaN();
    if (magnitude == strict::kFloatExponent) sum.noteInfinity(bits != magnitude);
    return Mean ? sum.mean<Out>(length) : sum.sum<Out>();
  }
};

struct Plus {
  static constexpr int kIdentity = 0;
  template <class T>
  static HALF_FUNC T apply(T a, T b) {
    return static_cast<T>(a + b);
  }
};

struct Times {
  static constexpr int kIdentity = 1;
  template <class T>
  static HALF_FUNC T apply(T a, T b) {
    if constexpr (std::is_same_v<T, bool>) {
      return a && b;
    } else {
      return static_cast<T>(a * b);
    }
  }
};

/// Sums or multiplies floating values in double, and integers in their own type. On bool it is `any` or `all`.
template <class In, class Out, class Operation, bool Mean = false>
struct WideReducer {
  using Input = In;
  using Output = Out;
  using State = std::conditional_t<kIsFloating<In>, double, In>;

  static HALF_FUNC State identity() { return static_cast<State>(Operation::kIdentity); }
  static HALF_FUNC In neutral() { return static_cast<In>(Operation::kIdentity); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<In, N>& values, Index, Index) {
    HALF_UNROLL
    for (int j = 0; j < N; ++j) merge(state, static_cast<State>(values[j]));
  }

  static HALF_KERNEL_FUNC void merge(State& state, State other) { state = Operation::apply(state, other); }

  static HALF_FUNC Out finish(State state, [[maybe_unused]] Index length) {
    if constexpr (Mean) {
      return static_cast<Out>(state / static_cast<State>(kIsFloating<In> ? length : greater<Index>(length, 1)));
    } else {
      return static_cast<Out>(state);
    }
  }
};

template <class Out>
struct ProductReducer {
  using Input = half;
  using Output = Out;
  using State = WideProduct;

  static HALF_FUNC State identity() { return WideProduct::one(); }
  static HALF_FUNC half neutral() { return half(1); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<half, N>& values, Index, Index) {
    static_assert(N <= WideProduct::kFactorsInDouble);
    double product = 1;
    WideReducer<half, double, Times>::add(product, values, 0, 0);
    state.multiplyPartial(product);
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) { state.merge(other); }
  static HALF_FUNC Out finish(const State& state, Index) { return state.product<Out>(); }
};

/// The value that loses against every other.
template <class T, Extreme Which>
HALF_FUNC T worst() {
  using Limits = std::numeric_limits<T>;
  if constexpr (kIsFloating<T>) {
    return Which == Extreme::Max ? -Limits::infinity() : Limits::infinity();
  } else {
    return Which == Extreme::Max ? Limits::lowest() : (Limits::max)();
  }
}

template <Extreme Which, class T>
HALF_FUNC bool beats(T a, T b) {
  return Which == Extreme::Max ? a > b : a < b;
}

/// Follows the rules of `Extremum`, which for halves the hardware has as one instruction.
template <class In, class Out, Extreme Which, NaNs Rule>
struct ExtremumReducer {
  using Input = In;
  using Output = Out;
  using State = In;

  static HALF_FUNC In neutral() {
    return kIsFloating<In> && Rule == NaNs::Ignore ? std::numeric_limits<In>::quiet_NaN() : worst<In, Which>();
  }
  static HALF_FUNC State identity() { return neutral(); }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<In, N>& values, Index, Index) {
    HALF_UNROLL
    for (int j = 0; j < N; ++j) merge(state, values[j]);
  }

  static HALF_KERNEL_FUNC void merge(State& state, State other) {
    if constexpr (std::is_same_v<In, half> && Rule == NaNs::Ignore) {
      state = Which == Extreme::Max ? fmax(state, other) : fmin(state, other);
    } else if constexpr (std::is_same_v<In, half>) {
      state = Which == Extreme::Max ? fmaximum(state, other) : fminimum(state, other);
    } else {
      const In judge = Rule == NaNs::Ignore ? state : other;
      if (beats<Which>(other, state) || judge != judge) state = other;  // NOLINT(misc-redundant-expression)
    }
  }

  static HALF_FUNC Out finish(State state, Index length) {
    if constexpr (std::is_same_v<In, half>) {
      if (isnan(state)) state = half::fromBits(0x7E00);
    }
    return static_cast<Out>(length == 0 ? worst<In, Which>() : state);
  }
};

/// The lowest position of the extreme value, by the rules of `ArgExtremum`.
template <class In, class Out, Extreme Which>
struct ArgExtremumReducer {
  using Input = In;
  using Output = Out;
  static constexpr bool kHalf = std::is_same_v<In, half>;
  /// A half's key is built so that the greatest wins in either search.
  static constexpr Extreme kWinner = kHalf ? Extreme::Max : Which;
  using Key = std::conditional_t<kHalf, int, In>;
  struct State {
    Index position;
    Key key;
  };

  static HALF_FUNC In neutral() { return kHalf ? std::numeric_limits<In>::quiet_NaN() : worst<In, Which>(); }
  static HALF_FUNC State identity() { return {0, keyOf(neutral())}; }

  static HALF_FUNC Key keyOf(In value) {
    if constexpr (kHalf) {
      return ArgExtremum<Which>::keyOf(value);
    } else {
      return value;
    }
  }

  template <int N>
  static HALF_KERNEL_FUNC void add(State& state, const Array<In, N>& values, Index position, Index step) {
    int winner = -1;
    HALF_UNROLL
    for (int j = 0; j < N; ++j) {
      const Key key = keyOf(values[j]);
      if (beats<kWinner>(key, state.key)) state.key = key, winner = j;
    }
    if (winner >= 0) state.position = position + winner * step;
  }

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) {
    if (beats<kWinner>(other.key, state.key) || (other.key == state.key && other.position < state.position)) {
      state = other;
    }
  }

  static HALF_FUNC Out finish(const State& state, Index) { return static_cast<Out>(state.position); }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_REDUCERS_H
