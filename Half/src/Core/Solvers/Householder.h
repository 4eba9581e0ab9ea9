// SPDX-License-Identifier: MPL-2.0
// Single Householder reflections, with their norms and projections carried wide.

#ifndef HALF_CORE_SOLVERS_HOUSEHOLDER_H
#define HALF_CORE_SOLVERS_HOUSEHOLDER_H

#include <Eigen/Core>
#include <cmath>

#include "../Reductions/Whole.h"
#include "../Wide.h"

namespace Half::HALF_ISA::internal::dense {

/// The dot product of two vectors, real or complex, in double.
template <class A, class B>
HALF_FUNC auto innerProduct(const A& a, const B& b) {
  if constexpr (kIsHalf<A>) {
    return wideDot(a, b);
  } else {
    return a.template cast<std::complex<double>>().dot(b.template cast<std::complex<double>>());
  }
}

/// Finds H = I - tau v v*, with v = (1, essential), that takes x to (beta, 0, ...). `essential` may be x's tail.
template <class Vector, class Essential, class T>
HALF_FUNC void makeReflection(const Vector& x, Essential& essential, T& tau, half& beta) {
  namespace numext = Eigen::numext;
  const auto tail = x.template segment<Essential::SizeAtCompileTime>(1, x.size() - 1);
  const auto head = scalarIn<double>(x.coeff(0));
  const double tailSquared = numext::real(innerProduct(tail.derived(), tail.derived()));
  const double length = std::sqrt(numext::abs2(head) + tailSquared), image = numext::real(head) >= 0 ? -length : length;
  if (tailSquared == 0 && numext::imag(head) == 0) {
    tau = T(0);
    beta = half(numext::real(head));
    essential.setZero();
  } else {
    essential = (tail.template cast<WithParts<float, T>>() / scalarIn<float>(head - image)).template cast<T>();
    tau = rounded(numext::conj(1.0 - head / image));
    beta = half(image);
  }
}

template <class Matrix, class Essential, class T>
HALF_FUNC void reflectColumns(Matrix&& matrix, const Essential& essential, const T& tau) {
  using Float = WithParts<float, T>;
  if (tau == T(0)) return;
  for (Index j = 0; j < matrix.cols(); ++j) {
    auto tail = matrix.col(j).tail(matrix.rows() - 1);
    const auto head = scalarIn<double>(matrix.coeff(0, j));
    const auto projection = scalarIn<double>(tau) * (head + innerProduct(essential.derived(), tail.derived()));
    matrix.coeffRef(0, j) = rounded(head - projection);
    tail = (tail.template cast<Float>() - scalarIn<float>(projection) * essential.template cast<Float>())
               .template cast<T>();
  }
}

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_SOLVERS_HOUSEHOLDER_H
