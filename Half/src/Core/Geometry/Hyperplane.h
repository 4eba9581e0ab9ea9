// SPDX-License-Identifier: MPL-2.0
// The constructions and distances of a Hyperplane, computed in double and rounded once.

#ifndef HALF_CORE_GEOMETRY_HYPERPLANE_H
#define HALF_CORE_GEOMETRY_HYPERPLANE_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Eigen {

/// The members of Eigen's class, over the same storage.
template <int Dimension, int Alignment>
class Hyperplane<Half::half, Dimension, Alignment> {
  using Wide = Hyperplane<double, Dimension>;

 public:
  enum { AmbientDimAtCompileTime = Dimension, Options = Alignment };
  using Scalar = Half::half;
  using RealScalar = Scalar;
  using Index = Eigen::Index;
  using VectorType = Matrix<Scalar, Dimension, 1>;
  using Coefficients = Matrix<Scalar, Dimension == Dynamic ? Dynamic : Dimension + 1, 1, Alignment>;
  using NormalReturnType = Block<Coefficients, Dimension, 1>;
  using ConstNormalReturnType = const Block<const Coefficients, Dimension, 1>;

  Hyperplane() = default;
  HALF_FUNC explicit Hyperplane(Index size) : coefficients_(size + 1) {}
  HALF_FUNC Hyperplane(const VectorType& across, const VectorType& point)
      : Hyperplane(Wide(widen(across), widen(point))) {}
  HALF_FUNC Hyperplane(const VectorType& across, const Scalar& shift)
      : Hyperplane(Wide(widen(across), double{shift})) {}
  template <int OtherOptions>
  HALF_FUNC Hyperplane(const Hyperplane<Scalar, Dimension, OtherOptions>& plane) : coefficients_(plane.coeffs()) {}
  template <class Other, int OtherOptions>
  HALF_FUNC explicit Hyperplane(const Hyperplane<Other, Dimension, OtherOptions>& plane)
      : coefficients_(plane.coeffs().template cast<Scalar>()) {}
  HALF_FUNC explicit Hyperplane(const ParametrizedLine<Scalar, Dimension>& line)
      : Hyperplane(Wide(line.template cast<double>())) {}

  template <class... Points>
  HALF_FUNC static Hyperplane Through(const Points&... points) {
    return Hyperplane(Wide::Through(widen(points)...));
  }

  HALF_FUNC Index dim() const { return coefficients_.size() - 1; }
  HALF_FUNC const Coefficients& coeffs() const { return coefficients_; }
  HALF_FUNC Coefficients& coeffs() { return coefficients_; }
  HALF_FUNC ConstNormalReturnType normal() const { return {coefficients_, 0, 0, dim(), 1}; }
  HALF_FUNC NormalReturnType normal() { return {coefficients_, 0, 0, dim(), 1}; }
  HALF_FUNC const Scalar& offset() const { return coefficients_.data()[dim()]; }
  HALF_FUNC Scalar& offset() { return coefficients_.data()[dim()]; }

  HALF_FUNC void normalize() {
    Wide wide(*this);
    wide.normalize();
    *this = Hyperplane(wide);
  }

  HALF_FUNC Scalar signedDistance(const VectorType& point) const {
    return Scalar(Wide(*this).signedDistance(widen(point)));
  }
  HALF_FUNC Scalar absDistance(const VectorType& point) const { return abs(signedDistance(point)); }
  HALF_FUNC VectorType projection(const VectorType& point) const {
    return Half::internal::rounded(Wide(*this).projection(widen(point)));
  }

  /// Eigen's would take lines within half a degree of each other for parallel.
  HALF_FUNC VectorType intersection(const Hyperplane& other) const {
    return Half::internal::rounded(Wide(*this).intersection(Wide(other)));
  }

  /// By a matrix or an affine transform.
  template <class Map>
  HALF_FUNC Hyperplane& transform(const Map& map, TransformTraits traits = Affine) {
    return *this = Hyperplane(Wide(*this).transform(map.template cast<double>(), traits));
  }

  template <class Other>
  HALF_FUNC Hyperplane<Other, Dimension, Alignment> cast() const {
    return Hyperplane<Other, Dimension, Alignment>(*this);
  }

  template <int OtherOptions>
  HALF_FUNC bool isApprox(const Hyperplane<Scalar, Dimension, OtherOptions>& plane,
                          const Scalar& precision = NumTraits<Scalar>::dummy_precision()) const {
    return coefficients_.isApprox(plane.coeffs(), precision);
  }

 private:
  HALF_FUNC static auto widen(const VectorType& point) { return Half::internal::valueIn<double>(point); }

  Coefficients coefficients_;
};

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_HYPERPLANE_H
