// SPDX-License-Identifier: MPL-2.0
// The constructions and distances of a Hyperplane, computed in double and rounded once.

#ifndef HALF_CORE_GEOMETRY_HYPERPLANE_H
#define HALF_CORE_GEOMETRY_HYPERPLANE_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Eigen {

/// It derives from Eigen's own class for the same plane, which it reaches by naming DontAlign.
template <int Dimension>
class Hyperplane<Half::half, Dimension, AutoAlign> : public Hyperplane<Half::half, Dimension, DontAlign> {
  using Below = Hyperplane<Half::half, Dimension, DontAlign>;
  using Wide = Hyperplane<double, Dimension>;
  using Point = Matrix<Half::half, Dimension, 1>;

 public:
  using Below::Below;
  Hyperplane() = default;
  HALF_FUNC Hyperplane(const Below& plane) : Below(plane) {}

  template <class... Points>
  HALF_FUNC static Hyperplane Through(const Points&... points) {
    return Hyperplane(Wide::Through(widen(points)...));
  }

  HALF_FUNC Half::half signedDistance(const Point& point) const {
    return Half::half(wide().signedDistance(widen(point)));
  }
  HALF_FUNC Half::half absDistance(const Point& point) const { return abs(signedDistance(point)); }
  HALF_FUNC Point projection(const Point& point) const {
    return Half::internal::rounded(wide().projection(widen(point)));
  }

  /// Eigen's would take lines within half a degree of each other for parallel.
  HALF_FUNC Point intersection(const Hyperplane& other) const {
    return Half::internal::rounded(wide().intersection(other.wide()));
  }

 private:
  HALF_FUNC static auto widen(const Point& point) { return Half::internal::valueIn<double>(point); }
  HALF_FUNC Wide wide() const { return Wide(static_cast<const Below&>(*this)); }
};

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_HYPERPLANE_H
