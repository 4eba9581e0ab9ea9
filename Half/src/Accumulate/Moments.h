// SPDX-License-Identifier: MPL-2.0
// The variance of halves in one pass, from their sum and the sum of their squares.
//
// That difference cancels badly only if the values are alike in size, and then a double holds both sums exactly.

#ifndef HALF_ACCUMULATE_MOMENTS_H
#define HALF_ACCUMULATE_MOMENTS_H

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../../Scalar"

namespace Half {

/// What `variance` takes from the count before it divides: `Correction{1}` gives the unbiased estimate.
struct Correction {
  Correction() = default;
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  HALF_FUNC constexpr explicit Correction(Number number) : value(static_cast<double>(number)) {}

  double value = 0;
};

namespace HALF_ISA::internal {

struct Moments {
  double sum, squares;
  /// What `merge` has rounded away from `squares`, which is exact for only 2^31 values.
  double squaresRest;

  HALF_FUNC void add(double value) {
    sum += value;
    squares += value * value;
  }

  HALF_FUNC void merge(const Moments& other) {
    // Knuth's two-sum.
    const double total = opaque(squares + other.squares), theirs = opaque(total - squares);
    squaresRest +=
        other.squaresRest + opaque(opaque(squares - opaque(total - theirs)) + opaque(other.squares - theirs));
    squares = total;
    sum += other.sum;
  }

  /// The sum of the squared distances from the mean, times `count`.
  HALF_FUNC double spread(double count) const {
    // count * squares - sum^2, by Kahan's method for a difference of products.
    const double square = opaque(sum * sum);
    const double difference = opaque(opaque(::fma(count, squares, -square)) - opaque(::fma(sum, sum, -square)));
    const double whole = difference + count * squaresRest;
    return whole < 0 ? 0 : whole;
  }
};

/// What layerNorm needs of a line of halves or floats. An element x becomes ((x - mean) - meanRest) * scale.
template <class T>
struct Standardisation {
  /// The square of a float may not fit one.
  using Wide = std::conditional_t<std::is_same_v<T, half>, float, double>;

  /// The mean in two floats: one would leave too little of an element that lies close to it.
  float mean, meanRest;
  /// The variance, until `completed` makes it the reciprocal of the deviation.
  Wide scale;

  /// From the moments of the elements less `origin`, and their count and its reciprocal.
  HALF_FUNC static Standardisation of(const Moments& moments, double count, double reciprocal, double origin = 0) {
    const auto mean = opaque(static_cast<float>(origin + moments.sum * reciprocal));
    return {mean, static_cast<float>(::fma(-count, opaque(mean - origin), moments.sum) * reciprocal),
            static_cast<Wide>(moments.spread(count) * reciprocal * reciprocal)};
  }

  HALF_FUNC Standardisation completed(Wide epsilon) const { return {mean, meanRest, 1 / std::sqrt(scale + epsilon)}; }
};

/// Finishes `Moments` as a variance, or with Root as a standard deviation.
template <bool Root>
struct Dispersion {
  Correction correction;

  template <class Out>
  HALF_FUNC Out of(const Moments& moments, std::int64_t terms) const {
    const auto count = static_cast<double>(terms);
    if (terms == 0 || count <= correction.value || !isFiniteDouble(moments.squares)) {
      return static_cast<Out>(std::numeric_limits<half>::quiet_NaN());
    }
    const double variance = moments.spread(count) / opaque(count * (count - correction.value));
    return static_cast<Out>(Root ? ::sqrt(variance) : variance);
  }
};

}  // namespace HALF_ISA::internal
}  // namespace Half

#endif  // HALF_ACCUMULATE_MOMENTS_H
