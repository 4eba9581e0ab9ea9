// SPDX-License-Identifier: MPL-2.0
// The problems and the measures of error that the tests of Eigen's modules share.

#ifndef HALF_TEST_MODULES_SUPPORT_H
#define HALF_TEST_MODULES_SUPPORT_H

#include <complex>

#include "core/Support.h"

namespace test {

using Complex = std::complex<half>;

/// The sanitizers slow unoptimised Eigen down too much for the largest size.
#if defined(TEST_FULL_SIZE)
inline constexpr Index kLargestSize = 200;
#else
inline constexpr Index kLargestSize = 50;
#endif

inline constexpr double kLargestHalf = 65504, kSmallestNormal = 0x1p-14;

/// Entries of either sign whose magnitudes are spread evenly over the binades from `low` to `high`.
inline Matrix spread(Generator& random, Index rows, Index columns, double low, double high) {
  Matrix values(rows, columns);
  for (Index i = 0; i < values.size(); ++i)
    values(i) = half((random.next() % 2 == 0 ? low : -low) * std::pow(high / low, random.uniform(0, 1)));
  return values;
}

/// Calls `check` with square matrices of sizes from 2 to kLargestSize, with entries from 1e-3 to 3e4.
inline void forEachMatrix(std::uint64_t seed, const std::function<void(Generator&, const Matrix&)>& check) {
  Generator random(seed);
  const auto run = [&](Index size, double low, double high) {
    INFO("size ", size, ", entries from ", low, " to ", high);
    check(random, spread(random, size, size, low, high));
  };
  for (const Index size : {2, 2, 2, 3, 3, 4, 7, 16, 33}) {
    run(size, 1e-3, 4e-3);
    run(size, 0.1, 2);
    run(size, 1e4, 3e4);
    run(size, 1e-3, 3e4);
  }
  run(kLargestSize, 1e-3, 1e3);
}

/// |Ax - b| over |A| |x| + |b|.
inline double residualOf(const Exact& a, const Exact& x, const Exact& b) {
  return (times(a, x) - b).norm() / (a.norm() * x.norm() + b.norm());
}

/// The largest difference, relative to the largest exact value. A NaN gives NaN.
inline double worstError(const Exact& actual, const Exact& exact) {
  REQUIRE((actual.rows() == exact.rows() && actual.cols() == exact.cols()));
  return (actual - exact).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() / exact.cwiseAbs().maxCoeff();
}

inline std::complex<double> exactly(const Complex& z) { return {valueOf(z.real()), valueOf(z.imag())}; }

}  // namespace test

#endif  // HALF_TEST_MODULES_SUPPORT_H
