// SPDX-License-Identifier: MPL-2.0
// A ParametrizedLine that computes in float and rounds once. Eigen takes a distance as the root of its square.

#ifndef HALF_CORE_GEOMETRY_LINE_H
#define HALF_CORE_GEOMETRY_LINE_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Eigen {

/// The members of Eigen's class, over the same storage.
template <int Dimension, int Alignment>
class ParametrizedLine<Half::half, Dimension, Alignment> {
  using Wide = ParametrizedLine<float, Dimension>;

 public:
  enum { AmbientDimAtCompileTime = Dimension, Options = Alignment };
  using Scalar = Half::half;
  using RealScalar = Scalar;
  using Index = Eigen::Index;
  using VectorType = Matrix<Scalar, Dimension, 1, Alignment>;

  ParametrizedLine() = default;
  HALF_FUNC explicit ParametrizedLine(Index size) : origin_(size), direction_(size) {}
  HALF_FUNC ParametrizedLine(const VectorType& start, const VectorType& along) : origin_(start), direction_(along) {}
  template <int OtherOptions>
  HALF_FUNC ParametrizedLine(const ParametrizedLine<Scalar, Dimension, OtherOptions>& line)
      : origin_(line.origin()), direction_(line.direction()) {}
  template <class Other, int OtherOptions>
  HALF_FUNC explicit ParametrizedLine(const ParametrizedLine<Other, Dimension, OtherOptions>& line)
      : origin_(line.origin().template cast<Scalar>()), direction_(line.direction().template cast<Scalar>()) {}
  template <int OtherOptions>
  HALF_FUNC explicit ParametrizedLine(const Hyperplane<Scalar, Dimension, OtherOptions>& plane)
      : ParametrizedLine(Wide(plane.template cast<float>())) {}

  HALF_FUNC static ParametrizedLine Through(const VectorType& from, const VectorType& to) {
    return ParametrizedLine(Wide::Through(widen(from), widen(to)));
  }

  HALF_FUNC Index dim() const { return direction_.size(); }
  HALF_FUNC const VectorType& origin() const { return origin_; }
  HALF_FUNC VectorType& origin() { return origin_; }
  HALF_FUNC const VectorType& direction() const { return direction_; }
  HALF_FUNC VectorType& direction() { return direction_; }

  HALF_FUNC Scalar distance(const VectorType& point) const { return Scalar(unit().distance(widen(point))); }
  HALF_FUNC Scalar squaredDistance(const VectorType& point) const {
    return Scalar(unit().squaredDistance(widen(point)));
  }
  HALF_FUNC VectorType projection(const VectorType& point) const {
    return Half::internal::rounded(unit().projection(widen(point)));
  }
  HALF_FUNC VectorType pointAt(const Scalar& t) const { return Half::internal::rounded(Wide(*this).pointAt(t)); }

  template <int OtherOptions>
  HALF_FUNC Scalar intersectionParameter(const Hyperplane<Scalar, Dimension, OtherOptions>& plane) const {
    return Scalar(Wide(*this).intersectionParameter(plane.template cast<float>()));
  }
  template <int OtherOptions>
  HALF_FUNC Scalar intersection(const Hyperplane<Scalar, Dimension, OtherOptions>& plane) const {
    return intersectionParameter(plane);
  }
  template <int OtherOptions>
  HALF_FUNC VectorType intersectionPoint(const Hyperplane<Scalar, Dimension, OtherOptions>& plane) const {
    return Half::internal::rounded(Wide(*this).intersectionPoint(plane.template cast<float>()));
  }

  /// By a matrix or an affine transform.
  template <class Map>
  HALF_FUNC ParametrizedLine& transform(const Map& map, TransformTraits traits = Affine) {
    return *this = ParametrizedLine(Wide(*this).transform(map.template cast<float>(), traits));
  }

  template <class Other>
  HALF_FUNC ParametrizedLine<Other, Dimension, Alignment> cast() const {
    return ParametrizedLine<Other, Dimension, Alignment>(*this);
  }

  HALF_FUNC bool isApprox(const ParametrizedLine& line,
                          const Scalar& precision = NumTraits<Scalar>::dummy_precision()) const {
    return origin_.isApprox(line.origin_, precision) && direction_.isApprox(line.direction_, precision);
  }

 private:
  HALF_FUNC static Matrix<float, Dimension, 1> widen(const VectorType& vector) {
    return Half::internal::valueIn<float>(vector);
  }

  /// The direction is made a unit vector again, or its rounding would grow with the distance along the line.
  HALF_FUNC Wide unit() const { return Wide(widen(origin_), widen(direction_).normalized()); }

  VectorType origin_, direction_;
};

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_LINE_H
