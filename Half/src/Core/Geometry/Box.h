// SPDX-License-Identifier: MPL-2.0
// An AlignedBox whose centre, distances and transforms are computed in double and rounded once.

#ifndef HALF_CORE_GEOMETRY_BOX_H
#define HALF_CORE_GEOMETRY_BOX_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Eigen {

/// The members of Eigen's class, over the same storage.
template <int Dimension>
class AlignedBox<Half::half, Dimension> {
  using Wide = AlignedBox<double, Dimension>;

 public:
  enum { AmbientDimAtCompileTime = Dimension };
  using Scalar = Half::half;
  using RealScalar = Scalar;
  using NonInteger = Scalar;
  using ScalarTraits = NumTraits<Scalar>;
  using Index = Eigen::Index;
  using VectorType = Matrix<Scalar, Dimension, 1>;

  /// Bit d of a corner says that it has the maximum along axis d.
  // clang-format off
  enum CornerType {
    Min, Max,
    BottomLeft = 0, BottomRight, TopLeft, TopRight,
    BottomLeftFloor = 0, BottomRightFloor, TopLeftFloor, TopRightFloor,
    BottomLeftCeil, BottomRightCeil, TopLeftCeil, TopRightCeil
  };
  // clang-format on

  HALF_FUNC AlignedBox() { setEmpty(); }
  HALF_FUNC explicit AlignedBox(Index size) : m_min(size), m_max(size) { setEmpty(); }
  template <class Low, class High>
  HALF_FUNC AlignedBox(const Low& low, const High& high) : m_min(low), m_max(high) {}
  template <class Point>
  HALF_FUNC explicit AlignedBox(const MatrixBase<Point>& point) : m_min(point), m_max(m_min) {}
  template <class Other>
  HALF_FUNC explicit AlignedBox(const AlignedBox<Other, Dimension>& box)
      : m_min(box.min().template cast<Scalar>()), m_max(box.max().template cast<Scalar>()) {}

  HALF_FUNC Index dim() const { return m_min.size(); }
  HALF_FUNC const VectorType& min() const { return m_min; }
  HALF_FUNC VectorType& min() { return m_min; }
  HALF_FUNC const VectorType& max() const { return m_max; }
  HALF_FUNC VectorType& max() { return m_max; }

  HALF_FUNC bool isEmpty() const { return (m_max.array() < m_min.array()).any(); }
  HALF_FUNC bool isNull() const { return isEmpty(); }
  HALF_FUNC void setNull() { setEmpty(); }
  HALF_FUNC void setEmpty() {
    m_min.fill(ScalarTraits::highest());
    m_max = -m_min;
  }

  HALF_FUNC auto sizes() const { return m_max - m_min; }
  HALF_FUNC auto diagonal() const { return sizes(); }
  HALF_FUNC Scalar volume() const { return Scalar(Wide(*this).volume()); }
  HALF_FUNC VectorType center() const { return Half::internal::rounded(Wide(*this).center()); }
  VectorType sample() const { return Half::internal::rounded(Wide(*this).sample()); }
  HALF_FUNC VectorType corner(CornerType which) const {
    return Half::internal::rounded(Wide(*this).corner(static_cast<typename Wide::CornerType>(which)));
  }

  template <class Point>
  HALF_FUNC bool contains(const MatrixBase<Point>& point) const {
    return contains(AlignedBox(point));
  }
  HALF_FUNC bool contains(const AlignedBox& box) const { return below(m_min, box.m_min) && below(box.m_max, m_max); }
  HALF_FUNC bool intersects(const AlignedBox& box) const { return below(m_min, box.m_max) && below(box.m_min, m_max); }

  HALF_FUNC AlignedBox merged(const AlignedBox& box) const {
    return {m_min.cwiseMin(box.m_min), m_max.cwiseMax(box.m_max)};
  }
  HALF_FUNC AlignedBox intersection(const AlignedBox& box) const {
    return {m_min.cwiseMax(box.m_min), m_max.cwiseMin(box.m_max)};
  }
  HALF_FUNC AlignedBox& clamp(const AlignedBox& box) { return *this = intersection(box); }
  HALF_FUNC AlignedBox& extend(const AlignedBox& box) { return *this = merged(box); }
  template <class Point>
  HALF_FUNC AlignedBox& extend(const MatrixBase<Point>& point) {
    return extend(AlignedBox(point));
  }

  template <class Step>
  HALF_FUNC AlignedBox translated(const MatrixBase<Step>& step) const {
    const VectorType shift = step;
    return {m_min + shift, m_max + shift};
  }
  template <class Step>
  HALF_FUNC AlignedBox& translate(const MatrixBase<Step>& step) {
    return *this = translated(step);
  }

  template <int Mode, int Options>
  HALF_FUNC AlignedBox transformed(const Transform<Scalar, Dimension, Mode, Options>& map) const {
    return AlignedBox(Wide(*this).transformed(map.template cast<double>()));
  }
  template <int Mode, int Options>
  HALF_FUNC void transform(const Transform<Scalar, Dimension, Mode, Options>& map) {
    *this = transformed(map);
  }

  /// From a point or another box.
  template <class Other>
  HALF_FUNC Scalar squaredExteriorDistance(const Other& other) const {
    return Scalar(Wide(*this).squaredExteriorDistance(other.template cast<double>()));
  }
  template <class Other>
  HALF_FUNC Scalar exteriorDistance(const Other& other) const {
    return Scalar(Wide(*this).exteriorDistance(other.template cast<double>()));
  }

  template <class Other>
  HALF_FUNC AlignedBox<Other, Dimension> cast() const {
    return AlignedBox<Other, Dimension>(*this);
  }

  HALF_FUNC bool isApprox(const AlignedBox& box, const Scalar& precision = ScalarTraits::dummy_precision()) const {
    return m_min.isApprox(box.m_min, precision) && m_max.isApprox(box.m_max, precision);
  }

 protected:
  /// Named as Eigen's, for derived classes.
  VectorType m_min, m_max;

 private:
  HALF_FUNC static bool below(const VectorType& a, const VectorType& b) { return (a.array() <= b.array()).all(); }
};

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_BOX_H
