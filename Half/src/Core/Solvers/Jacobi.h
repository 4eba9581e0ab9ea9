// SPDX-License-Identifier: MPL-2.0
// Plane rotations, whose angles are found in float.

#ifndef HALF_CORE_SOLVERS_JACOBI_H
#define HALF_CORE_SOLVERS_JACOBI_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Half::HALF_ISA::internal::dense {

/// The members of Eigen's JacobiRotation<T>.
template <class T>
class PlaneRotation {
  using Derived = Eigen::JacobiRotation<T>;
  using Wide = Eigen::JacobiRotation<WithParts<float, T>>;

 public:
  using RealScalar = half;

  PlaneRotation() = default;
  HALF_FUNC PlaneRotation(const T& cosine, const T& sine) : cosine_(cosine), sine_(sine) {}

  HALF_FUNC T& c() { return cosine_; }
  HALF_FUNC T& s() { return sine_; }
  HALF_FUNC T c() const { return cosine_; }
  HALF_FUNC T s() const { return sine_; }
  HALF_FUNC Derived transpose() const { return {cosine_, -Eigen::numext::conj(sine_)}; }
  HALF_FUNC Derived adjoint() const { return {Eigen::numext::conj(cosine_), -sine_}; }

  HALF_FUNC Derived operator*(const Derived& other) const {
    Derived product;
    product.set(widened() * other.widened());
    return product;
  }

  HALF_FUNC bool makeJacobi(const half& x, const T& y, const half& z) {
    Wide wide;
    const bool rotates = wide.makeJacobi(float{x}, scalarIn<float>(y), float{z});
    set(wide);
    return rotates;
  }

  template <class Matrix>
  HALF_FUNC bool makeJacobi(const Eigen::MatrixBase<Matrix>& matrix, Eigen::Index p, Eigen::Index q) {
    return makeJacobi(Eigen::numext::real(matrix.coeff(p, p)), matrix.coeff(p, q),
                      Eigen::numext::real(matrix.coeff(q, q)));
  }

  HALF_FUNC void makeGivens(const T& p, const T& q, T* length = nullptr) {
    Wide wide;
    WithParts<float, T> wideLength = 0;
    wide.makeGivens(scalarIn<float>(p), scalarIn<float>(q), &wideLength);
    set(wide);
    if (length != nullptr) *length = rounded(wideLength);
  }

 private:
  HALF_FUNC Wide widened() const { return {scalarIn<float>(cosine_), scalarIn<float>(sine_)}; }

  HALF_FUNC void set(const Wide& wide) {
    cosine_ = rounded(wide.c());
    sine_ = rounded(wide.s());
  }

  T cosine_, sine_;
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

template <>
class JacobiRotation<Half::half> : public Half::internal::dense::PlaneRotation<Half::half> {
 public:
  using PlaneRotation::PlaneRotation;
};

template <>
class JacobiRotation<Half::internal::ComplexHalf>
    : public Half::internal::dense::PlaneRotation<Half::internal::ComplexHalf> {
 public:
  using PlaneRotation::PlaneRotation;
};

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_JACOBI_H
