// SPDX-License-Identifier: MPL-2.0
// The operations of a quaternion that take several steps, computed in float and rounded once.

#ifndef HALF_CORE_GEOMETRY_QUATERNION_H
#define HALF_CORE_GEOMETRY_QUATERNION_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Half::HALF_ISA::internal::geometry {

/// Eigen's own class for the same quaternion, which ours derives from. Four halves need no alignment.
template <class T>
using PlainQuaternion = Eigen::Quaternion<T, Eigen::DontAlign>;

template <class Derived>
HALF_FUNC auto inFloat(const Eigen::QuaternionBase<Derived>& q) {
  return q.template cast<float>();
}

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Derived inherits the constructors.

template <class Derived, class T>
class QuaternionMembers : public PlainQuaternion<T> {
  using Below = PlainQuaternion<T>;
  using Vector = Eigen::Matrix<T, 3, 1>;

 public:
  using Below::Below;
  QuaternionMembers() = default;

  using Below::operator*;
  template <class Other, Require<Other::IsVectorAtCompileTime != 0> = 0>
  HALF_FUNC Vector operator*(const Eigen::MatrixBase<Other>& vector) const {
    return rounded(inFloat(*this) * valueIn<float>(vector.derived()));
  }

  HALF_FUNC Derived inverse() const { return Derived(inFloat(*this).inverse().template cast<T>()); }
  HALF_FUNC auto toRotationMatrix() const { return rounded(inFloat(*this).toRotationMatrix()); }
  HALF_FUNC auto matrix() const { return toRotationMatrix(); }

  template <class Other>
  HALF_FUNC T angularDistance(const Eigen::QuaternionBase<Other>& other) const {
    return T(inFloat(*this).angularDistance(inFloat(other)));
  }

  template <class Other>
  HALF_FUNC Derived slerp(const T& t, const Eigen::QuaternionBase<Other>& other) const {
    return Derived(inFloat(*this).slerp(t, inFloat(other)).template cast<T>());
  }

  static Derived UnitRandom() {
    return Derived(Eigen::Quaternion<WithParts<float, T>>::UnitRandom().template cast<T>());
  }

  template <class From, class To>
  static Derived FromTwoVectors(const Eigen::MatrixBase<From>& from, const Eigen::MatrixBase<To>& to) {
    // Double, because the angle between nearly opposite vectors is found from its cosine.
    using Wide = Eigen::Quaternion<WithParts<double, T>>;
    return Derived(
        Wide::FromTwoVectors(valueIn<double>(from.derived()), valueIn<double>(to.derived())).template cast<T>());
  }

  template <class From, class To>
  Derived& setFromTwoVectors(const Eigen::MatrixBase<From>& from, const Eigen::MatrixBase<To>& to) {
    return static_cast<Derived&>(*this) = FromTwoVectors(from, to);
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::geometry

namespace Eigen {

// The scalar is deduced so that this stays a template, whose base need not be defined yet.
template <class T>
class Quaternion<Half::internal::First<T, std::enable_if_t<std::is_same_v<T, Half::half>>>, AutoAlign>
    : public Half::internal::geometry::QuaternionMembers<Quaternion<T, AutoAlign>, T> {
 public:
  using Quaternion::QuaternionMembers::QuaternionMembers;
  Quaternion() = default;

  /// From another quaternion, an angle and axis, or a matrix.
  template <class Rotation, class = decltype(std::declval<Half::internal::geometry::PlainQuaternion<T>&>() =
                                                 std::declval<const Rotation&>())>
  HALF_FUNC Quaternion& operator=(const Rotation& rotation) {
    Half::internal::geometry::PlainQuaternion<T>::operator=(rotation);
    return *this;
  }
};

namespace internal {

/// So that coeffs() is a plain vector of four halves, although it comes from the base.
template <class T>
struct traits<Quaternion<Half::internal::First<T, std::enable_if_t<std::is_same_v<T, Half::half>>>, DontAlign>>
    : traits<Quaternion<T, AutoAlign>> {};

template <int Architecture, class Lhs, class Rhs, class Scalar>
struct quat_product;

template <int Architecture, class Lhs, class Rhs>
struct quat_product<Architecture, Lhs, Rhs, Half::half> {
  HALF_FUNC static auto run(const QuaternionBase<Lhs>& a, const QuaternionBase<Rhs>& b) {
    using Half::internal::geometry::inFloat;
    return (inFloat(a) * inFloat(b)).template cast<Half::half>();
  }
};

}  // namespace internal
}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_QUATERNION_H
