// SPDX-License-Identifier: MPL-2.0
// Attention's running softmax under a `Reproducible`: its order, which depends only on each key's index, and the
// arithmetic of `Across::Devices`. doc/reproducible.md states both.

#ifndef HALF_ACCUMULATE_ORDERED_SOFTMAX_H
#define HALF_ACCUMULATE_ORDERED_SOFTMAX_H

#include <cstdint>
#include <limits>

#include "TensorCore.h"

namespace Half::HALF_ISA::internal::ordered {

/// A segment's keys have a softmax of their own, so that segments can be worked on side by side.
inline constexpr int kSegmentKeys = 1024;

/// The maximum is raised once for each block of keys. Larger heads leave a GPU registers for fewer scores.
inline constexpr int kLargestSmallHead = 128, kSmallHeadKeys = 128, kLargeHeadKeys = 64;

constexpr int blockKeysFor(int size, int valueSize) {
  return size <= kLargestSmallHead && valueSize <= kLargestSmallHead ? kSmallHeadKeys : kLargeHeadKeys;
}

/// A key's weight is added to total number key % kTotals. In the end they are added in pairs of neighbours.
inline constexpr int kTotals = 8;

/// The maximum's weight is 2^14, so that small ones do not underflow half. That leaves room to pass it a little.
inline constexpr int kTopExponent = 14;
inline constexpr float kSlack = 1.5F;

/// Finite, so that a hidden score less the maximum is never NaN.
inline constexpr float kNoMaximum = std::numeric_limits<float>::lowest();

/// Weights are powers of 2^rate, with the exponent score * prescale + mask * maskScale. The rate is positive, and holds
/// the scale wherever it can, since that saves a multiplication.
struct Scaling {
  float prescale, maskScale, rate;

  static Scaling of(float scale) {
    constexpr float kTiny = 0x1p-60F, kHuge = 0x1p60F, kLog2E = strict::kLog2E;
    if (scale <= kTiny || scale >= kHuge) return {scale, 1, kLog2E};
    return {1, static_cast<float>(strict::reciprocal(scale).value), (strict::Float(scale) * kLog2E).value};
  }

  HALF_FUNC float scaled(strict::Float score) const { return (score * prescale).value; }
  HALF_FUNC float masked(strict::Float score, strict::Float mask) const {
    return (score * prescale + mask * maskScale).value;
  }
};

/// Whether the highest score so far, `top`, takes the place of the maximum.
HALF_FUNC bool rises(float maximum, strict::Float top, float rate) { return ((top - maximum) * rate).value > kSlack; }

/// 2^(x + Offset) to 1.1e-4, which is less than rounding it to half loses; or 0 where that would be subnormal.
template <int Offset>
HALF_FUNC float powerOfTwo(strict::Float x) {
  // The cubic through (0, 1) with the least relative error on [-1/2, 1/2], by Lawson's iteration.
  constexpr float kLinear = 0x1.62F5FCp-1F, kSquare = 0x1.F00C5Ap-3F, kCubic = 0x1.C2A22Cp-5F;
  constexpr float kVanishing = -(strict::kFloatBias + Offset), kRounder = strict::kFloatRounder - kVanishing;
  // The bits of negative floats rise as they fall.
  const std::uint32_t bits = strict::bitsOf(x.value), floor = strict::bitsOf(kVanishing);
#if defined(__CUDA_ARCH__)
  // Here no operation makes a negative NaN.
  x = strict::floatOf(bits > floor ? floor : bits);
#else
  x = strict::floatOf(bits > floor && bits <= (strict::kFloatSign | strict::kFloatExponent) ? floor : bits);
#endif
  const strict::Float shifted = x + kRounder;
  const float whole = strict::floatOf(strict::bitsOf(shifted.value) << strict::kFloatFractionBits);
  const strict::Float rest = x - (shifted - kRounder);
  return ((1.0F + rest * (kLinear + rest * (kSquare + rest * kCubic))) * whole).value;
}

HALF_LAZY HALF_FUNC float weightOf(strict::Float score, float maximum, float rate) {
  return powerOfTwo<kTopExponent>((score - maximum) * rate);
}

/// Turns the weights under one maximum into those under a larger one.
HALF_LAZY HALF_FUNC float factorBetween(strict::Float from, float to, float rate) {
  return powerOfTwo<0>((from - to) * rate);
}

/// The sum of `Count` totals, in pairs of neighbours.
template <int Count>
HALF_FUNC float sumInPairs(const float* totals) {
  if constexpr (Count == 1) {
    return *totals;
  } else {
    return (strict::Float(sumInPairs<Count / 2>(totals)) + sumInPairs<Count / 2>(totals + Count / 2)).value;
  }
}

/// What brings the sums of the earlier segments, and those of the next, to their common maximum.
struct Joining {
  float earlier, next;

  HALF_FUNC float operator()(strict::Float before, strict::Float own) const {
    return (before * earlier + own * next).value;
  }
};

/// Divides a query's sums by the total of its weights.
class Averaging {
 public:
  HALF_FUNC explicit Averaging(float total)
      : seesKeys_(strict::bitsOf(total) != 0), reciprocal_(static_cast<float>(strict::reciprocal(total).value)) {}

  /// What would round to a half of 0 is +0, as the sign may depend on how many hidden keys were gone through.
  HALF_FUNC float operator()(strict::Float sum) const {
    constexpr float kVanishing = 0x1p-25F;
    const float average = (sum * reciprocal_).value;
    const bool shows = (strict::bitsOf(average) & ~strict::kFloatSign) > strict::bitsOf(kVanishing);
    return seesKeys_ && shows ? tensorCore::withOneNaN(average) : 0;
  }

 private:
  bool seesKeys_;
  float reciprocal_;
};

}  // namespace Half::HALF_ISA::internal::ordered

#endif  // HALF_ACCUMULATE_ORDERED_SOFTMAX_H
