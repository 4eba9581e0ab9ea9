// SPDX-License-Identifier: MPL-2.0
// Plane rotations, whose angles are found in float.

#ifndef HALF_CORE_SOLVERS_JACOBI_H
#define HALF_CORE_SOLVERS_JACOBI_H

#include <Eigen/Core>

#include "../Traits.h"

namespace Eigen {

// `Real` is a parameter only so that <Eigen/Jacobi> is not needed until these are called.
template <>
class JacobiRotation<Half::half> {
 public:
  using RealScalar = Half::half;

  JacobiRotation() = default;
  HALF_FUNC JacobiRotation(const RealScalar& cosine, const RealScalar& sine) : cosine_(cosine), sine_(sine) {}

  HALF_FUNC RealScalar& c() { return cosine_; }
  HALF_FUNC RealScalar& s() { return sine_; }
  HALF_FUNC RealScalar c() const { return cosine_; }
  HALF_FUNC RealScalar s() const { return sine_; }
  HALF_FUNC JacobiRotation transpose() const { return {cosine_, -sine_}; }
  HALF_FUNC JacobiRotation adjoint() const { return transpose(); }

  template <class Real = float>
  HALF_FUNC JacobiRotation operator*(const JacobiRotation& other) const {
    return rounded(JacobiRotation<Real>(cosine_, sine_) * JacobiRotation<Real>(other.cosine_, other.sine_));
  }

  template <class Real = float>
  HALF_FUNC bool makeJacobi(const RealScalar& x, const RealScalar& y, const RealScalar& z) {
    JacobiRotation<Real> wide;
    const bool rotates = wide.makeJacobi(Real{x}, Real{y}, Real{z});
    *this = rounded(wide);
    return rotates;
  }

  template <class Derived>
  HALF_FUNC bool makeJacobi(const MatrixBase<Derived>& matrix, Index p, Index q) {
    return makeJacobi(matrix.coeff(p, p), matrix.coeff(p, q), matrix.coeff(q, q));
  }

  template <class Real = float>
  HALF_FUNC void makeGivens(const RealScalar& p, const RealScalar& q, RealScalar* length = nullptr) {
    JacobiRotation<Real> wide;
    Real wideLength = 0;
    wide.makeGivens(p, q, &wideLength);
    *this = rounded(wide);
    if (length != nullptr) *length = RealScalar(wideLength);
  }

 private:
  template <class Real>
  HALF_FUNC static JacobiRotation rounded(const JacobiRotation<Real>& wide) {
    return {RealScalar(wide.c()), RealScalar(wide.s())};
  }

  RealScalar cosine_, sine_;
};

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_JACOBI_H
