// SPDX-License-Identifier: MPL-2.0
// The results of reductions and row operations under a `Reproducible`, for the CPU and the GPU alike.

#ifndef HALF_ACCUMULATE_FROM_TALLIES_H
#define HALF_ACCUMULATE_FROM_TALLIES_H

#include <cstdint>

#include "Moments.h"
#include "Tallies.h"

namespace Half::HALF_ISA::internal::tallied {

// A reduction has a `Tally`, and `finish<Out>(tally, count)`.

template <bool Root>
struct Dispersion {
  using Tally = MomentTally<half>;
  Correction correction;

  template <class Out>
  HALF_FUNC Out finish(const Tally& tally, std::int64_t terms) const {
    const auto count = static_cast<double>(terms);
    if (terms == 0 || count <= correction.value) return strict::narrow<Out>(strict::notANumber());
    const strict::Double variance =
        tally.spread(count) * strict::reciprocal(count * (strict::Double(count) - correction.value));
    const bool zero = strict::bitsOf(variance.value) == 0;
    return strict::narrow<Out>(Root && !zero ? variance * strict::inverseRoot(variance) : variance);
  }
};

struct LogSumExp {
  using Tally = PowerTally<half>;

  template <class Out>
  HALF_FUNC Out finish(const Tally& tally, std::int64_t /*terms*/) const {
    const strict::Double maximum = strict::widen(tally.maximum());
    return strict::narrow<Out>(tally.hasFiniteMaximum() ? maximum + tally.logOverMaximum() : maximum);
  }
};

struct Product {
  using Tally = ProductTally;

  template <class Out>
  HALF_FUNC Out finish(const Tally& tally, std::int64_t /*terms*/) const {
    return tally.product<Out>();
  }
};

// A row operation has a `Tally`. `lineOf(tally, count)` gives a `Line`, `complete(line)` adds the operation's own
// parameters to that, and `apply(x, line)` gives an element's result.

template <class T>
struct Softmax {
  using Tally = PowerTally<T>;
  struct Line {
    /// The sum is 2^unit / scale.
    std::int64_t unit;
    double scale;
  };

  HALF_FUNC static Line lineOf(const Tally& tally, std::int64_t /*count*/) {
    const std::int64_t unit = tally.sum.unit();
    return {unit,
            tally.hasFiniteMaximum() ? strict::reciprocal(tally.sum.over(unit).value()).value : strict::notANumber()};
  }

  HALF_FUNC Line complete(const Line& line) const { return line; }

  HALF_FUNC static T apply(T x, const Line& line) {
    // Far below any float, and far above the least double.
    constexpr std::int64_t kVanishing = -400;
    const auto term = Tally::termOf(x);
    const double unit = strict::twoTo(term.exponent - line.unit > kVanishing ? term.exponent - line.unit : kVanishing);
    return strict::narrow<T>(strict::Double(term.significand) * unit * line.scale);
  }
};

template <class T>
struct LogSoftmax {
  using Tally = PowerTally<T>;
  struct Line {
    double maximum, logarithm;
  };

  HALF_FUNC static Line lineOf(const Tally& tally, std::int64_t /*count*/) {
    return {strict::widen(tally.maximum()),
            tally.hasFiniteMaximum() ? tally.logOverMaximum().value : strict::notANumber()};
  }

  HALF_FUNC Line complete(const Line& line) const { return line; }

  HALF_FUNC static T apply(T x, const Line& line) {
    return strict::narrow<T>(strict::Double(strict::widen(x)) - line.maximum - line.logarithm);
  }
};

/// Everything is kept as a multiple of the count, so that the distance from the mean is exact where it is small.
template <class T>
struct LayerNorm {
  using Tally = MomentTally<T>;
  struct Line {
    double count, sum;
    /// The spread, until `complete` makes it the reciprocal of count times the deviation.
    double scale;
  };

  float epsilon;

  HALF_FUNC static Line lineOf(const Tally& tally, std::int64_t count) {
    const auto n = static_cast<double>(count);
    return {n, tally.sum.total().value().value, tally.spread(n).value};
  }

  HALF_FUNC Line complete(const Line& line) const {
    const strict::Double n = line.count;
    return {line.count, line.sum, strict::inverseRoot(line.scale + n * n * strict::widen(epsilon)).value};
  }

  HALF_FUNC static T apply(T x, const Line& line) {
    return strict::narrow<T>((strict::Double(line.count) * strict::widen(x) - line.sum) * line.scale);
  }
};

template <class T>
struct RmsNorm {
  using Tally = SquareTally<T>;
  /// The mean square, until `complete` makes it the reciprocal of the root.
  using Line = double;

  float epsilon;

  HALF_FUNC static Line lineOf(const Tally& tally, std::int64_t count) {
    return (tally.squares.total().value() * strict::reciprocal(static_cast<double>(count))).value;
  }

  HALF_FUNC Line complete(Line line) const {
    return strict::inverseRoot(strict::Double(line) + strict::widen(epsilon)).value;
  }

  HALF_FUNC static T apply(T x, Line line) { return strict::narrow<T>(strict::Double(strict::widen(x)) * line); }
};

}  // namespace Half::HALF_ISA::internal::tallied

#endif  // HALF_ACCUMULATE_FROM_TALLIES_H
