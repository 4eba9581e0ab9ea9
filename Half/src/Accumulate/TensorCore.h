// SPDX-License-Identifier: MPL-2.0
// The arithmetic of a Hopper GPU's tensor cores, which defines a product under `Across::Devices`, in plain C++. The
// model follows Khattak and Mikaitis (arXiv 2512.07004); doc/reproducible.md states it.

#ifndef HALF_ACCUMULATE_TENSOR_CORE_H
#define HALF_ACCUMULATE_TENSOR_CORE_H

#include <cstdint>

#include "../Shape/Multiples.h"
#include "Strict.h"

namespace Half::HALF_ISA::internal::tensorCore {

/// The products that join an accumulator at once, and the bits that each keeps below the largest exponent.
inline constexpr int kStep = 16, kKeptBits = 25;

/// The exponent field, as a float's, of half's least normal number, which also stands for every subnormal one.
inline constexpr std::uint32_t kLeastFactorField = strict::kFloatBias - 14;

/// That of 2^-95. A step whose exponents are all smaller has only products of 0, and counts as having this one.
inline constexpr std::uint32_t kLeastField = 32;

/// The only NaN that comes out.
inline constexpr std::uint32_t kNaN = 0x7FFFFFFF;

HALF_FUNC float withOneNaN(float x) {
  const std::uint32_t bits = strict::bitsOf(x);
  return strict::floatOf((bits & ~strict::kFloatSign) > strict::kFloatExponent ? kNaN : bits);
}

/// How the depth is cut into slices, each with an accumulator of its own. gpu::Schedule cuts it in the same way.
struct Slices {
  static constexpr Index kBlock = 64, kMostBlocks = 256;
  Index depth;

  Index count() const { return divideUp(depth, kBlock * kMostBlocks); }

  /// For a slice, or for the one after the last.
  Index start(Index slice) const {
    const Index blocks = divideUp(depth, kBlock), longer = blocks % count();
    return slice == count() ? depth : (slice * (blocks / count()) + (slice < longer ? slice : longer)) * kBlock;
  }
};

/// One operand's part in a step.
struct Factors {
  /// Each half, and 2 to its exponent; or 0, for a half that is 0.
  float values[kStep], powers[kStep];

  HALF_FUNC void set(int k, half factor) {
    constexpr std::uint32_t kLeast = kLeastFactorField << strict::kFloatFractionBits;
    values[k] = factor;
    const std::uint32_t power = strict::bitsOf(values[k]) & strict::kFloatExponent;
    powers[k] = strict::floatOf(power == 0 || power > kLeast ? power : kLeast);
  }
};

HALF_FUNC float addStep(float sum, const Factors& a, const Factors& b) {
  constexpr int kShift = strict::kFloatFractionBits, kWord = 64;
  std::uint32_t top = strict::bitsOf(sum) & strict::kFloatExponent;
  float products[kStep], plain = sum;
  for (int k = 0; k < kStep; ++k) {
    const std::uint32_t power = strict::bitsOf(a.powers[k] * b.powers[k]);
    top = power > top ? power : top;
    products[k] = opaque(a.values[k] * b.values[k]);
    plain += products[k];
  }
  if ((strict::bitsOf(plain) & strict::kFloatExponent) == strict::kFloatExponent) return withOneNaN(plain);

  const std::uint32_t field = (top >> kShift > kLeastField ? top >> kShift : kLeastField) - kKeptBits;
  const float unit = strict::floatOf(field << kShift),
              units = strict::floatOf((2 * strict::kFloatBias - field) << kShift);
  // Each product is under 2^27 units, so all of them fit; with the accumulator they may not.
  std::int32_t terms = 0;
  for (const float product : products) terms += static_cast<std::int32_t>(product * units);
  const std::int64_t total = std::int64_t{terms} + static_cast<std::int32_t>(sum * units);
  if (total == 0) return 0;
  const auto magnitude = static_cast<std::uint32_t>(total < 0 ? -total : total);
  const int excess = kWord - leadingZeros(magnitude) - (kShift + 1), dropped = excess > 0 ? excess : 0;
  return static_cast<float>(magnitude >> dropped << dropped) * (total < 0 ? -unit : unit);
}

}  // namespace Half::HALF_ISA::internal::tensorCore

#endif  // HALF_ACCUMULATE_TENSOR_CORE_H
