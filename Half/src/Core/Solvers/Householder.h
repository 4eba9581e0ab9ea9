// SPDX-License-Identifier: MPL-2.0
// Single Householder reflections, with their norms and projections carried wide.

#ifndef HALF_CORE_SOLVERS_HOUSEHOLDER_H
#define HALF_CORE_SOLVERS_HOUSEHOLDER_H

#include <Eigen/Core>
#include <cmath>

#include "../Reductions/Whole.h"

namespace Half::HALF_ISA::internal::dense {

/// Finds H = I - tau v v^T, with v = (1, essential), that takes x to (beta, 0, ...). `essential` may be x's tail.
template <class Vector, class Essential>
HALF_FUNC void makeReflection(const Vector& x, Essential& essential, half& tau, half& beta) {
  const auto tail = x.template segment<Essential::SizeAtCompileTime>(1, x.size() - 1);
  const double head = x.coeff(0), tailSquared = wideSquaredNorm(tail.derived());
  const double length = std::sqrt(head * head + tailSquared), image = head >= 0 ? -length : length;
  if (tailSquared == 0) {
    tau = half(0);
    beta = half(head);
    essential.setZero();
  } else {
    essential = (tail.template cast<float>() / static_cast<float>(head - image)).template cast<half>();
    tau = half(1 - head / image);
    beta = half(image);
  }
}

template <class Matrix, class Essential>
HALF_FUNC void reflectColumns(Matrix&& matrix, const Essential& essential, half tau) {
  if (tau == 0) return;
  for (Index j = 0; j < matrix.cols(); ++j) {
    auto tail = matrix.col(j).tail(matrix.rows() - 1);
    const double head = matrix.coeff(0, j), projection = tau * (head + wideDot(essential.derived(), tail.derived()));
    matrix.coeffRef(0, j) = half(head - projection);
    tail = (tail.template cast<float>() - static_cast<float>(projection) * essential.template cast<float>())
               .template cast<half>();
  }
}

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_SOLVERS_HOUSEHOLDER_H
