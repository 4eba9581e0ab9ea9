// SPDX-License-Identifier: MPL-2.0
// Every operation against the tables that Oracle.cpp wrote.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "HardwareModel.h"
#include "Mismatches.h"
#include "Operations.h"

namespace test {
namespace {

namespace math = Half::internal::math;

std::vector<std::uint64_t> oracle(const std::string& name, std::size_t count) {
  std::vector<std::uint64_t> words(count);
  std::ifstream file(HALF_ORACLE_FOLDER "/" + name, std::ios::binary);
  file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(count * sizeof words[0]));
  REQUIRE_MESSAGE(file.good(), "cannot read the oracle's table for ", name);
  return words;
}

void checkScalar(const Description& tested) {
  const std::vector<Input> all = inputs(tested.domain);
  const std::vector<std::uint64_t> expected = oracle(tested.name, all.size());
  CHECK(mismatches(
            tested.name, all, [&](std::size_t i) { return run(tested.operation, all[i]); },
            [&](std::size_t i) { return expected[i]; }) == "");
}

TEST_CASE("arithmetic and math are correctly rounded") {
  for (const Description& tested : kLaneOperations) checkScalar(tested);
}

TEST_CASE("conversions, comparisons and operations with integers are exact or rounded once") {
  for (const Description& tested : kScalarOperations) checkScalar(tested);
}

TEST_CASE("half2 is correctly rounded in each lane") {
  for (const Description& tested : kLaneOperations) {
    const std::vector<Input> all = inputs(tested.domain);
    const std::vector<std::uint64_t> expected = oracle(tested.name, all.size());
    const std::size_t last = all.size() - 1;
    CHECK(mismatches(
              tested.name, all, [&](std::size_t i) { return runOnPair(tested.operation, all[last - i], all[i]); },
              [&](std::size_t i) { return expected[last - i] << 16 | expected[i]; }) == "");
  }
}

// The model of the hardware relies on infinities and on the order of its own operations.
#if !defined(__FAST_MATH__)
template <class F>
void checkNudges(const char* name) {
  const std::vector<Input> all = inputs(Domain::Halves);
  const std::vector<std::uint64_t> expected = oracle(name, all.size());
  const auto atBothEnds = [&](std::size_t i) {
    return pack(half2::fromBits(math::evaluateNudged<F, LowHardware>(all[i].a)).low(),
                half2::fromBits(math::evaluateNudged<F, HighHardware>(all[i].a * 0x10000U)).high());
  };
  CHECK(mismatches(name, all, atBothEnds, [&](std::size_t i) { return expected[i] * 0x10001; }) == "");
}

TEST_CASE("the nudged functions are right on any GPU that keeps its documented error") {
  checkNudges<math::Exp>("exp");
  checkNudges<math::Tanh>("tanh");
  checkNudges<math::Sigmoid>("sigmoid");
}
#endif

/// The largest error of F's estimate, as a share of its tolerance.
template <class F>
double usedTolerance(double (*truth)(double)) {
  double worst = 0;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    if (!isfinite(half::fromBits(bits))) continue;
    const float x = half::fromBits(math::reduce<F>(bits));
    const float estimate = F::estimate(x);
    if (estimate == math::unsure<float>() || estimate == 0) continue;
    worst = std::max(worst, std::fabs(estimate / truth(x) - 1));
  }
  return worst / F::kTolerance;
}

// An estimate that only just fitted would round wrongly under some other compiler's order of evaluation.
TEST_CASE("every estimate leaves room in its tolerance") {
#define CHECK_ROOM(F, expression) CHECK(usedTolerance<math::F>([](double x) { return expression; }) < 0.7)
  CHECK_ROOM(Exp, std::exp(x));
  CHECK_ROOM(Exp2, std::exp2(x));
  CHECK_ROOM(Exp10, std::pow(10, x));
  CHECK_ROOM(Expm1, std::expm1(x));
  CHECK_ROOM(Log, std::log(x));
  CHECK_ROOM(Log2, std::log2(x));
  CHECK_ROOM(Log10, std::log10(x));
  CHECK_ROOM(Log1p, std::log1p(x));
  CHECK_ROOM(Sqrt, std::sqrt(x));
  CHECK_ROOM(Rsqrt, 1 / std::sqrt(x));
  CHECK_ROOM(Cbrt, std::cbrt(x));
  CHECK_ROOM(Sin, std::sin(x));
  CHECK_ROOM(Cos, std::cos(x));
  CHECK_ROOM(Tan, std::tan(x));
  CHECK_ROOM(Asin, std::asin(x));
  CHECK_ROOM(Acos, std::acos(x));
  CHECK_ROOM(Atan, std::atan(x));
  CHECK_ROOM(Sinh, std::sinh(x));
  CHECK_ROOM(Cosh, std::cosh(x));
  CHECK_ROOM(Tanh, std::tanh(x));
  CHECK_ROOM(Asinh, std::asinh(x));
  CHECK_ROOM(Acosh, std::acosh(x));
  CHECK_ROOM(Atanh, std::atanh(x));
  CHECK_ROOM(Erf, std::erf(x));
  CHECK_ROOM(Erfc, std::erfc(x));
  CHECK_ROOM(Sigmoid, 1 / (1 + std::exp(-x)));
}

}  // namespace
}  // namespace test
