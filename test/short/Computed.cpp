// SPDX-License-Identifier: MPL-2.0
// The math functions that packets compute without a table, on every input.

#include "core/Support.h"

namespace {

using namespace test;

template <class Function>
Index countMisrounded(const Vector& inputs, const Vector& results, Function function) {
  Index wrong = 0;
  for (Index i = 0; i < inputs.size(); ++i) {
    const double exact = function(static_cast<double>(inputs(i)));
    wrong += (std::isnan(exact) ? !isNaN(results(i)) : results(i).bits() != nearestBits(exact)) ? 1 : 0;
  }
  return wrong;
}

TEST_CASE("exp, log, tanh and logistic of arrays are correctly rounded for every half") {
  Vector x(1 << 16);
  for (Index i = 0; i < x.size(); ++i) x(i) = half::fromBits(static_cast<std::uint16_t>(i));
  CHECK(countMisrounded(x, x.array().exp(), [](double v) { return std::exp(v); }) == 0);
  CHECK(countMisrounded(x, x.array().log(), [](double v) { return std::log(v); }) == 0);
  CHECK(countMisrounded(x, x.array().tanh(), [](double v) { return std::tanh(v); }) == 0);
  CHECK(countMisrounded(x, x.array().logistic(), [](double v) { return 1 / (1 + std::exp(-v)); }) == 0);
}

}  // namespace
