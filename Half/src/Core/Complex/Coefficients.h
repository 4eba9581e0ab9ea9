// SPDX-License-Identifier: MPL-2.0
// Casts and functions of complex halves, where Eigen does not reach ours by argument-dependent lookup.

#ifndef HALF_CORE_COMPLEX_COEFFICIENTS_H
#define HALF_CORE_COMPLEX_COEFFICIENTS_H

#include <Eigen/Core>

#include "Functions.h"

namespace Eigen::internal {

/// std::complex<float> and its kin convert only from each other.
template <class Real>
struct cast_impl<Half::internal::ComplexHalf, std::complex<Real>> {
  HALF_FUNC static std::complex<Real> run(const Half::internal::ComplexHalf& z) {
    return Half::internal::scalarIn<Real>(z);
  }
};

template <>
struct abs2_impl<Half::internal::ComplexHalf> {
  HALF_FUNC static Half::half run(const Half::internal::ComplexHalf& z) {
    const double x = z.real(), y = z.imag();
    return Half::half(x * x + y * y);
  }
};

template <>
struct sqrt_impl<Half::internal::ComplexHalf> {
  HALF_LAZY HALF_FUNC static Half::internal::ComplexHalf run(const Half::internal::ComplexHalf& z) {
    return Half::internal::rounded(numext::sqrt(Half::internal::scalarIn<double>(z)));
  }
};

template <>
struct rsqrt_impl<Half::internal::ComplexHalf> {
  HALF_LAZY HALF_FUNC static Half::internal::ComplexHalf run(const Half::internal::ComplexHalf& z) {
    return Half::internal::rounded(numext::rsqrt(Half::internal::scalarIn<double>(z)));
  }
};

/// Eigen's multiplies by the reciprocal of the magnitude, and either can overflow.
template <>
struct scalar_sign_op<Half::internal::ComplexHalf> {
  HALF_LAZY HALF_FUNC Half::internal::ComplexHalf operator()(const Half::internal::ComplexHalf& z) const {
    return Half::internal::rounded(scalar_sign_op<std::complex<double>>()(Half::internal::scalarIn<double>(z)));
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_COMPLEX_COEFFICIENTS_H
