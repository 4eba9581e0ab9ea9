// SPDX-License-Identifier: MPL-2.0
// The distance of a point from a ParametrizedLine, which Eigen takes as the root of its square.

#ifndef HALF_CORE_GEOMETRY_LINE_H
#define HALF_CORE_GEOMETRY_LINE_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Eigen {

/// It derives from Eigen's own class for the same line, which it reaches by naming DontAlign.
template <int Dimension>
class ParametrizedLine<Half::half, Dimension, AutoAlign> : public ParametrizedLine<Half::half, Dimension, DontAlign> {
  using Below = ParametrizedLine<Half::half, Dimension, DontAlign>;
  using Point = Matrix<Half::half, Dimension, 1>;

 public:
  using VectorType = Point;
  using Below::Below;
  ParametrizedLine() = default;
  HALF_FUNC ParametrizedLine(const Below& line) : Below(line) {}

  HALF_FUNC static ParametrizedLine Through(const Point& from, const Point& to) {
    return ParametrizedLine(from, Half::internal::rounded((widen(to) - widen(from)).normalized()));
  }

  HALF_FUNC Half::half distance(const Point& point) const { return Half::half(wide().distance(widen(point))); }
  HALF_FUNC Half::half squaredDistance(const Point& point) const {
    return Half::half(wide().squaredDistance(widen(point)));
  }
  HALF_FUNC Point projection(const Point& point) const {
    return Half::internal::rounded(wide().projection(widen(point)));
  }

 private:
  template <class Vector>
  HALF_FUNC static auto widen(const Vector& vector) {
    return Half::internal::valueIn<float>(vector);
  }

  /// The direction is made a unit vector again, or its rounding would grow with the distance along the line.
  HALF_FUNC auto wide() const {
    return ParametrizedLine<float, Dimension>(widen(this->origin()), widen(this->direction()).normalized());
  }
};

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_LINE_H
