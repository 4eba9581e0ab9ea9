// SPDX-License-Identifier: MPL-2.0
// The sum of e^x over halves, for logSumExp.
//
// Each term is written as 2^whole * 2^fraction. Scaling by a whole power is exact, so the only errors are those of one
// small exponential for each term. Subtracting the maximum from x instead would round where x is far below it.

#ifndef HALF_ACCUMULATE_POWER_SUM_H
#define HALF_ACCUMULATE_POWER_SUM_H

#include <cmath>
#include <cstdint>
#include <limits>

#include "../../Scalar"

namespace Half::HALF_ISA::internal {

struct PowerSum {
  /// In units of 2^top, where `top` is the greatest whole power so far. A NaN term makes it NaN.
  double sum;
  float top;

  /// log2(e) in two parts, the first so short that its product with a half is exact.
  static constexpr float kLog2EHigh = 0x1.715p0F, kLog2ELow = 0x1.1D94AEp-14F;
  static constexpr double kLn2 = 0.69314718055994530942;
  /// Adding this to a float rounds it to an integer, and leaves that in the low bits.
  static constexpr float kRounder = 0x1.8p23F;
  /// An infinity counts as 2^17. Its power is then further out than any finite half's, by more than a float spans.
  static constexpr std::uint32_t kInfinityBits = 0x7F800000, kFarBits = 0x48000000;
  static constexpr float kFarPower = 0x1p17F, kBelowAll = -0x1p18F;
  static constexpr int kFloatBias = 127, kFloatFractionBits = 23;

  struct Term {
    float whole, fraction;
  };

  HALF_FUNC static PowerSum empty() { return {0, kBelowAll}; }

  HALF_FUNC static Term termOf(half value) {
    const std::uint32_t nearer = (isinf)(value) ? kInfinityBits - kFarBits : 0;
    const auto x = bitCast<float>(keepNonFinite(bitCast<std::uint32_t>(static_cast<float>(value))) - nearer);
    const float whole = opaque(opaque(x * (kLog2EHigh + kLog2ELow) + kRounder) - kRounder);
    return {whole, opaque(x * kLog2EHigh - whole) + x * kLog2ELow};
  }

  /// 2^n for a whole n that is at most 0; or 0, where that is no normal float.
  HALF_FUNC static float scale(float n) {
    const float field = opaque((n > -kFloatBias ? n : -kFloatBias) + (kRounder + kFloatBias));
    return bitCast<float>(bitCast<std::uint32_t>(field) << kFloatFractionBits);
  }

  HALF_FUNC void raise(float whole) {
    if (!(whole > top)) return;
    sum *= scale(top - whole);
    top = whole;
  }

  HALF_FUNC void merge(PowerSum other) {
    raise(other.top);
    sum += other.sum * scale(other.top - top);
  }

  template <class Out>
  HALF_FUNC Out logarithm() const {
    using Limits = std::numeric_limits<half>;
    if (!isFiniteDouble(sum)) return static_cast<Out>(sum);
    if (top > kFarPower || top < -kFarPower)
      return static_cast<Out>(top > 0 ? Limits::infinity() : -Limits::infinity());
    return static_cast<Out>(top * kLn2 + ::log(sum));
  }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_ACCUMULATE_POWER_SUM_H
