// SPDX-License-Identifier: MPL-2.0
// The math functions that packets compute without a table, on every input.

#include "core/Support.h"

namespace {

using namespace test;

/// The first stands in for infinity; e to the second is far beyond half.
constexpr double kBeyond = 1e30, kSaturated = 100;

template <class Function>
Index countMisrounded(const Vector& inputs, const Vector& results, Function function, int lastDefined = 0xFFFF) {
  Index wrong = 0;
  for (Index i = 0; i < inputs.size(); ++i) {
    // Decided by the bits, so that this also holds under -ffast-math.
    const half x = inputs(i);
    const bool infinite = (x.bits() & 0x7FFF) == 0x7C00, undefined = isNaN(x) || x.bits() > lastDefined;
    const double exact = undefined ? 0 : function(infinite ? std::copysign(kBeyond, valueOf(x)) : valueOf(x));
    wrong += (undefined ? !isNaN(results(i)) : results(i).bits() != (exact == 0 && !x ? x.bits() : nearestBits(exact)))
                 ? 1
                 : 0;
  }
  return wrong;
}

TEST_CASE("exp, log, tanh and logistic of arrays are correctly rounded for every half") {
  Vector x(1 << 16);
  for (Index i = 0; i < x.size(); ++i) x(i) = half::fromBits(static_cast<std::uint16_t>(i));
  CHECK(countMisrounded(x, x.array().exp(), [](double v) { return std::exp(std::fmin(v, kSaturated)); }) == 0);
  CHECK(countMisrounded(
            x, x.array().log(), [](double v) { return v == 0         ? -kBeyond
                                                      : v == kBeyond ? v
                                                                     : std::log(v); },
            kMinusZero.bits()) == 0);
  CHECK(countMisrounded(x, x.array().tanh(), [](double v) { return std::tanh(v); }) == 0);
  CHECK(countMisrounded(x, x.array().logistic(),
                        [](double v) { return 1 / (1 + std::exp(std::fmin(-v, kSaturated))); }) == 0);
}

}  // namespace
