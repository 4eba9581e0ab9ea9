// SPDX-License-Identifier: MPL-2.0
// The checks of variance, standardDeviation and logSumExp that every device must pass, against two passes in long
// double.

#ifndef HALF_TEST_SUPPORT_STATISTICS_H
#define HALF_TEST_SUPPORT_STATISTICS_H

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include <Half/Tensor>

#include "support/Cpu.h"

namespace test::statistics {

using Cube = Eigen::Tensor<half, 3>;
using Line = std::vector<double>;

inline double varianceOf(const Line& line, double correction) {
  const auto count = static_cast<long double>(line.size());
  long double mean = 0, squares = 0;
  for (const double x : line) mean += x;
  for (const double x : line) squares += (x - mean / count) * (x - mean / count);
  return count > correction && !line.empty() ? static_cast<double>(squares / (count - correction)) : NAN;
}

inline double logSumExpOf(const Line& line) {
  if (std::any_of(line.begin(), line.end(), isWideNaN)) return NAN;
  const double top = line.empty() ? -HUGE_VAL : *std::max_element(line.begin(), line.end());
  long double sum = 0;
  for (const double x : line) sum += std::exp(x - top);
  return isWideInfinity(top) ? top : top + static_cast<double>(std::log(sum));
}

/// Within 1 ulp for a half, and 2^-20 relative for a float; or else within `absolute`.
template <class T>
bool isClose(T actual, double exact, double absolute = 0) {
  if (isWideNaN(exact)) return isWideNaN(static_cast<double>(actual));
  if (isWideInfinity(static_cast<double>(static_cast<T>(exact)))) return actual == static_cast<T>(exact);
  const double ulp = std::ldexp(1.0, std::max(exact == 0 ? -14 : std::ilogb(exact), -14) - 10);
  return std::abs(actual - exact) <= std::max(absolute, std::is_same_v<T, half> ? ulp : 0x1p-20 * std::abs(exact));
}

inline constexpr double kNearZero = 0x1p-20;

/// `run(x, make)` evaluates `make(x on the device)` and returns the result on the host.
template <class Run>
void checkAlongTheMiddle(const Cube& x, int correction, const Run& run) {
  INFO(x.dimension(0), " x ", x.dimension(1), " x ", x.dimension(2), ", correction ", correction);
  const Half::Correction less{correction};
  const auto variance = run(x, [&](const auto& a) { return Half::variance(a.template cast<float>(), 1, less); });
  const auto deviation = run(x, [&](const auto& a) { return Half::standardDeviation(a, 1, less); });
  const auto logarithm = run(x, [](const auto& a) { return Half::logSumExp(a.template cast<float>(), 1); });
  int wrongVariances = 0, wrongDeviations = 0, wrongLogarithms = 0;
  for (Index outer = 0; outer < x.dimension(2); ++outer) {
    for (Index inner = 0; inner < x.dimension(0); ++inner) {
      Line line;
      for (Index i = 0; i < x.dimension(1); ++i) line.push_back(x(inner, i, outer));
      wrongVariances += !isClose(variance(inner, outer), varianceOf(line, correction));
      wrongDeviations += !isClose(deviation(inner, outer), std::sqrt(varianceOf(line, correction)));
      wrongLogarithms += !isClose(logarithm(inner, outer), logSumExpOf(line), kNearZero);
    }
  }
  CHECK(wrongVariances == 0);
  CHECK(wrongDeviations == 0);
  CHECK(wrongLogarithms == 0);
}

/// Ordinary values; the whole range; two neighbours of a large value; a sum of powers near 1; and some not finite.
inline void fillInOneOfFiveWays(Generator& random, Cube& x, int way) {
  const double level = -std::log(static_cast<double>(x.dimension(1)));
  if (way == 0 || way == 4) random.fill(x, -3, 3);
  if (way == 1) random.fillBits(x);
  if (way == 2) random.fill(x, 60000 - 16.5, 60000 + 15);
  if (way == 3) random.fill(x, level - 0.5, level + 0.5);
  for (Index i = 0; way == 4 && i < x.size() / x.dimension(1); ++i) {
    const half special[] = {kMinusInfinity, kMinusInfinity, kInfinity, kNaN};
    x.data()[random.between(0, x.size() - 1)] = special[random.between(0, 3)];
  }
}

template <class Run>
void checkSeededShapes(int cases, Index longest, const Run& run) {
  Generator random(14);
  for (int turn = 0; turn < cases; ++turn) {
    const Index length = random.size(turn % 3 == 0 ? 40 : longest), inner = turn % 2 == 0 ? 1 : random.size(70);
    Cube x(inner, length, random.size(std::max<Index>(1, 2 * longest / (inner * length))));
    fillInOneOfFiveWays(random, x, turn % 5);
    checkAlongTheMiddle(x, static_cast<int>(random.between(0, 2)), run);
  }
  checkAlongTheMiddle(Cube(2, 0, 3), 0, run);
  checkAlongTheMiddle(Cube(Cube(3, 90, 2).setConstant(kMinusInfinity)), 0, run);
}

}  // namespace test::statistics

#endif  // HALF_TEST_SUPPORT_STATISTICS_H
