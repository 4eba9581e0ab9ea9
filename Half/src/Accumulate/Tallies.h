// SPDX-License-Identifier: MPL-2.0
// What reductions and row operations gather from a line under a `Reproducible`. A tally is the same in any order, so
// every kernel may share a line among threads as it likes. It has
//
//   Input, empty(), neutral()    its elements, the tally of none, and an element that changes no result
//   add(x), merge(other)

#ifndef HALF_ACCUMULATE_TALLIES_H
#define HALF_ACCUMULATE_TALLIES_H

#include <cstdint>
#include <limits>

#include "ExactProducts.h"
#include "WideProduct.h"

namespace Half::HALF_ISA::internal {

template <class T>
struct SquareTally {
  using Input = T;
  ExactProducts<T> squares;

  HALF_FUNC static SquareTally empty() { return {ExactProducts<T>::empty()}; }
  HALF_FUNC static T neutral() { return T(0); }
  HALF_FUNC void add(T x) { squares.add(x, x); }
  HALF_FUNC void merge(const SquareTally& other) { squares.merge(other.squares); }
};

template <class T>
struct MomentTally {
  using Input = T;
  ExactProducts<T> sum, squares;

  HALF_FUNC static MomentTally empty() { return {ExactProducts<T>::empty(), ExactProducts<T>::empty()}; }
  HALF_FUNC static T neutral() { return T(0); }
  HALF_FUNC void add(T x) { sum.add(x, T(1)), squares.add(x, x); }
  HALF_FUNC void merge(const MomentTally& other) { sum.merge(other.sum), squares.merge(other.squares); }

  /// count * squares - sum^2, or NaN if an element is not finite. The products that may cancel are exact.
  HALF_FUNC strict::Double spread(double count) const {
    const TwoDoubles s = sum.total(), q = squares.total();
    if (!isFiniteDouble(q.head)) return strict::notANumber();
    const Halves n = Halves::of(count), x = Halves::of(s.head), y = Halves::of(q.head);
    const strict::Double whole =
        (n.high * y.high - x.high * x.high) + (n.high * y.low + n.low * y.high - 2.0 * x.high * x.low) +
        (n.low * y.low - x.low * x.low) + (strict::Double(count) * q.rest - strict::Double(2) * s.head * s.rest);
    return whole.value > 0 ? whole : 0.0;
  }

 private:
  /// The first 26 bits of a double, and the others.
  struct Halves {
    strict::Double high, low;

    HALF_FUNC static Halves of(double x) {
      constexpr int kLowBits = 27;
      const strict::Double high = strict::doubleOf(strict::bitsOf(x) >> kLowBits << kLowBits);
      return {high, x - high};
    }
  };
};

/// The sum of e^x, and the largest x.
template <class T>
struct PowerTally {
  using Input = T;
  BinnedSum sum;
  /// As `rankOf` gives it.
  std::int32_t highest;

  /// e^x as significand * 2^exponent, to a float's precision.
  struct Term {
    std::int32_t significand;
    std::int64_t exponent;
  };

  HALF_FUNC static Term termOf(float x) {
    constexpr int kDegree = 7, kBits = std::numeric_limits<float>::digits;
    // From here on, only whether two floats are equal matters. They are counted in their steps at this size.
    constexpr float kFar = 0x1p31F;
    constexpr double kFarStep = 256;
    const std::uint32_t bits = strict::bitsOf(x), magnitude = bits & ~strict::kFloatSign, far = strict::bitsOf(kFar);
    const double near =
        magnitude < far ? double{x} : (bits == magnitude ? 1 : -1) * (kFar + kFarStep * (magnitude - far));
    const auto power = strict::Rounded::of(strict::Double(near) * strict::kLog2E);
    const strict::Float fraction = strict::smallPower<kDegree>(strict::Float(static_cast<float>(power.rest)));
    return {static_cast<std::int32_t>((fraction * float{1 << kBits}).value), power.whole - kBits};
  }

  HALF_FUNC static PowerTally empty() { return {BinnedSum::empty(), rankOf(neutral())}; }
  HALF_FUNC static T neutral() { return ResultFormat<T>::make(true, ResultFormat<T>::kInfinity); }

  HALF_FUNC void add(T x) {
    const Term term = termOf(x);
    sum.add(term.significand, term.exponent);
    highest = rankOf(x) > highest ? rankOf(x) : highest;
  }

  HALF_FUNC void merge(const PowerTally& other) {
    sum.merge(other.sum);
    highest = other.highest > highest ? other.highest : highest;
  }

  /// NaN if there is one.
  HALF_FUNC float maximum() const { return strict::floatOf(highest < 0 ? strict::kFloatSign - highest : highest); }
  HALF_FUNC bool hasFiniteMaximum() const { return Decoded<float>::of(maximum()).isFinite(); }

  /// ln(sum) - maximum, for a finite maximum. Its own term is taken out first, since 1 + rest would lose a small rest.
  HALF_FUNC strict::Double logOverMaximum() const {
    const Term top = termOf(maximum());
    BinnedSum rest = sum;
    rest.add(-top.significand, top.exponent);
    return strict::logOnePlus(rest.over(top.exponent).value() * strict::reciprocal(top.significand));
  }

 private:
  /// Orders as the values do, with every NaN last.
  HALF_FUNC static std::int32_t rankOf(float x) {
    const auto decoded = Decoded<float>::of(x);
    const auto magnitude = static_cast<std::int32_t>(decoded.bits & ~strict::kFloatSign);
    return decoded.negative() && !decoded.isNaN() ? -magnitude : magnitude;
  }
};

/// A product, as the sum of its factors' logarithms.
struct ProductTally {
  using Input = half;
  /// log2, in units of 2^-kPlaces. Its flags are WideProduct's.
  ExactSum logarithm;
  bool negative;

  HALF_FUNC static ProductTally empty() { return {}; }
  HALF_FUNC static half neutral() { return half(1); }

  HALF_LAZY HALF_FUNC void add(half x) {
    const auto decoded = Decoded<half>::of(x);
    negative ^= decoded.negative();
    if (!decoded.isFinite()) logarithm.nonFinite |= decoded.isNaN() ? WideProduct::kNaN : WideProduct::kInfinity;
    if (decoded.magnitude() == 0) logarithm.nonFinite |= WideProduct::kZero;
    if (logarithm.nonFinite != 0) return;
    const auto factor = strict::NearOne::of(strict::widen(abs(x)));
    const strict::Double fraction = strict::smallLogarithm(factor.excess) * strict::kLog2E;
    logarithm.addUnits(factor.exponent * kOne + strict::Rounded::of(fraction * double{kOne}).whole);
  }

  HALF_FUNC void merge(const ProductTally& other) { logarithm.merge(other.logarithm), negative ^= other.negative; }

  template <class Out>
  HALF_FUNC Out product() const {
    // Rounding to so many bits first restores a product that is exact, and so one that lies midway between two results.
    constexpr int kTrustedBits = 40, kWord = 64;
    if (logarithm.nonFinite != 0) return WideProduct{negative ? -1.0 : 1.0, 0, logarithm.nonFinite}.product<Out>();
    ExactSum centred = logarithm;
    centred.addUnits(kOne / 2);
    const auto whole = static_cast<std::int64_t>(centred.high << (kWord - kPlaces) | centred.low >> kPlaces);
    const strict::Double rest = strict::Double(static_cast<double>(centred.low % kOne)) * strict::twoTo(-kPlaces) - 0.5;
    const auto power = strict::smallPower<strict::kDoubleDegree>(rest);
    return roundScaled<Out>(negative, strict::Rounded::of(power * strict::twoTo(kTrustedBits)).whole,
                            whole - kTrustedBits);
  }

 private:
  static constexpr int kPlaces = 51;
  static constexpr std::int64_t kOne = std::int64_t{1} << kPlaces;
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_TALLIES_H
