// SPDX-License-Identifier: MPL-2.0
// The seeded systems that every sparse solver must solve.

#ifndef HALF_TEST_MODULES_SPARSE_SYSTEMS_H
#define HALF_TEST_MODULES_SPARSE_SYSTEMS_H

#include "Support.h"

#include <Eigen/Sparse>

namespace test {

using Sparse = Eigen::SparseMatrix<half>;

/// Symmetric, with a band and a dominant diagonal, and no entry larger than those of `a`.
inline Matrix bandedLike(const Matrix& a) {
  Exact band = Exact::Zero(a.rows(), a.rows());
  for (Index k = 1; k < 4 && k < a.rows(); ++k) band.diagonal(k) = band.diagonal(-k) = exactly(a.diagonal(k)) / 8;
  band.diagonal().setConstant(exactly(a).cwiseAbs().maxCoeff());
  return band.cast<half>();
}

template <class Solver>
void checkSparseSystems() {
  forEachMatrix(7, [](Generator& random, const Matrix& general) {
    const Matrix a = bandedLike(general);
    const Vector b = uniform<Vector>(random, a.rows(), 1, -a(0, 0), a(0, 0));
    const Solver solver(Sparse(a.sparseView(half(0), half(0))));
    CHECK(residualOf(exactly(a), exactly(Vector(solver.solve(b))), exactly(b)) < 1e-3);
    CHECK(solver.info() == Eigen::Success);
  });
}

}  // namespace test

#endif  // HALF_TEST_MODULES_SPARSE_SYSTEMS_H
