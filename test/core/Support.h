// SPDX-License-Identifier: MPL-2.0
// Types and comparisons for the tests of matrices and arrays.

#ifndef HALF_TEST_CORE_SUPPORT_H
#define HALF_TEST_CORE_SUPPORT_H

#include <Half/Core>

#include "support/Cpu.h"

namespace test {

using Eigen::Dynamic;
using Matrix = Eigen::Matrix<half, Dynamic, Dynamic>;
using RowMatrix = Eigen::Matrix<half, Dynamic, Dynamic, Eigen::RowMajor>;
using Vector = Eigen::Matrix<half, Dynamic, 1>;

/// The oracle's matrix. It uses nothing of Half's, and little of Eigen's so that the tests compile quickly.
using Exact = Eigen::MatrixXd;

template <class Xpr>
Exact exactly(const Xpr& xpr) {
  const auto& values = xpr.eval();
  Exact result(values.rows(), values.cols());
  for (Index j = 0; j < result.cols(); ++j) {
    for (Index i = 0; i < result.rows(); ++i) result(i, j) = static_cast<double>(values(i, j));
  }
  return result;
}

inline Exact times(const Exact& a, const Exact& b) {
  Exact c = Exact::Zero(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) {
      const double *column = a.data() + k * a.rows(), factor = b(k, j);
      double* sums = c.data() + j * a.rows();
      for (Index i = 0, rows = a.rows(); i < rows; ++i) sums[i] += column[i] * factor;
    }
  }
  return c;
}

/// How many halves are not the nearest to the exact values, give or take a relative `slack`.
template <class Xpr>
Index countWrong(const Xpr& xpr, const Exact& exact, double slack = 0) {
  const auto& actual = xpr.eval();
  REQUIRE((actual.rows() == exact.rows() && actual.cols() == exact.cols()));
  Index wrong = 0;
  for (Index j = 0; j < exact.cols(); ++j) {
    for (Index i = 0; i < exact.rows(); ++i) wrong += !roundsFrom(actual(i, j), exact(i, j), slack);
  }
  return wrong;
}

inline double relativeError(const Exact& actual, const Exact& exact) { return (actual - exact).norm() / exact.norm(); }

template <class Plain = Matrix>
Plain uniform(Generator& random, Index rows, Index columns, double low = -1, double high = 1) {
  Plain values;
  values.resize(rows, columns);
  random.fill(values, low, high);
  return values;
}

template <class Plain = Matrix>
Plain integers(Generator& random, Index rows, Index columns, int limit = 30) {
  Plain values;
  values.resize(rows, columns);
  random.fillIntegers(values, limit);
  return values;
}

}  // namespace test

#endif  // HALF_TEST_CORE_SUPPORT_H
