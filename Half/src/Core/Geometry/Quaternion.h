// SPDX-License-Identifier: MPL-2.0
// Stands in for Eigen's QuaternionBase. What takes several steps is computed in float and rounded once.

#ifndef HALF_CORE_GEOMETRY_QUATERNION_H
#define HALF_CORE_GEOMETRY_QUATERNION_H

#include <Eigen/Core>
#include <iosfwd>

#include "../Wide.h"

namespace Half::HALF_ISA::internal::geometry {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses): Eigen's class stands between this
// and Derived, and the macro's argument is a name.
#define HALF_PART(name)                                             \
  HALF_FUNC decltype(auto) name() const { return coeffs().name(); } \
  HALF_FUNC decltype(auto) name() { return coeffs().name(); }

template <class Derived>
class QuaternionMembers : public Eigen::RotationBase<Derived, 3> {
  template <class Other>
  using Any = Eigen::QuaternionBase<Other>;

 public:
  using Base = Eigen::RotationBase<Derived, 3>;
  using Scalar = ScalarOf<Derived>;
  using RealScalar = Scalar;
  using Coefficients = typename Eigen::internal::traits<Derived>::Coefficients;
  using Vector3 = Eigen::Matrix<Scalar, 3, 1>;
  using Matrix3 = Eigen::Matrix<Scalar, 3, 3>;
  using AngleAxisType = Eigen::AngleAxis<Scalar>;
  using Plain = Eigen::Quaternion<Scalar>;
  enum { Flags = Eigen::internal::traits<Derived>::Flags };
  using Base::derived;
  using Base::operator*;

  HALF_FUNC const Coefficients& coeffs() const { return derived().coeffs(); }
  HALF_FUNC auto& coeffs() { return derived().coeffs(); }
  HALF_PART(x)
  HALF_PART(y)
  HALF_PART(z)
  HALF_PART(w)
  HALF_FUNC decltype(auto) vec() const { return coeffs().template head<3>(); }
  HALF_FUNC decltype(auto) vec() { return coeffs().template head<3>(); }
  HALF_FUNC auto coeffsScalarFirst() const { return Eigen::Matrix<Scalar, 4, 1>(w(), x(), y(), z()); }
  HALF_FUNC auto coeffsScalarLast() const { return Eigen::Matrix<Scalar, 4, 1>(coeffs()); }

  template <class Other>
  HALF_FUNC Derived& operator=(const Any<Other>& other) {
    coeffs() = other.coeffs();
    return derived();
  }
  HALF_FUNC Derived& operator=(const AngleAxisType& turn) { return set(Wide<float>(turn.template cast<float>())); }
  template <class Matrix>
  HALF_FUNC Derived& operator=(const Eigen::MatrixBase<Matrix>& matrix) {
    static_assert(kIsHalf<Matrix>, "cast the matrix to half");
    return set(Wide<float>(valueIn<float>(matrix.derived())));
  }

  HALF_FUNC static Plain Identity() { return Plain(Scalar(1), Scalar(0), Scalar(0), Scalar(0)); }
  HALF_FUNC Derived& setIdentity() { return *this = Identity(); }

  /// In double, because the angle between nearly opposite vectors is found from its cosine.
  template <class From, class To>
  Derived& setFromTwoVectors(const Eigen::MatrixBase<From>& from, const Eigen::MatrixBase<To>& to) {
    return set(Wide<double>::FromTwoVectors(valueIn<double>(from.derived()), valueIn<double>(to.derived())));
  }

  template <class Axis>
  HALF_FUNC Derived& setFromScaledAxis(const Eigen::MatrixBase<Axis>& axis) {
    return set(Wide<float>().setFromScaledAxis(valueIn<float>(axis.derived())));
  }

  HALF_FUNC Scalar squaredNorm() const { return coeffs().squaredNorm(); }
  HALF_FUNC Scalar norm() const { return coeffs().norm(); }
  HALF_FUNC void normalize() { coeffs().normalize(); }
  HALF_FUNC Plain normalized() const { return Plain(coeffs().normalized()); }
  HALF_FUNC Plain conjugate() const { return Plain(w(), -x(), -y(), -z()); }
  HALF_FUNC Plain inverse() const { return Plain(cast<float>().inverse()); }
  HALF_FUNC Matrix3 toRotationMatrix() const { return rounded(cast<float>().toRotationMatrix()); }
  HALF_FUNC Vector3 toScaledAxis() const { return rounded(cast<float>().toScaledAxis()); }
  HALF_FUNC Vector3 _transformVector(const Vector3& v) const { return rounded(cast<float>() * valueIn<float>(v)); }

  template <class Other>
  HALF_FUNC Scalar dot(const Any<Other>& other) const {
    return coeffs().dot(other.coeffs());
  }

  template <class Other>
  HALF_FUNC Scalar angularDistance(const Any<Other>& other) const {
    return Scalar(cast<float>().angularDistance(other.template cast<float>()));
  }

  template <class Other>
  HALF_FUNC Plain slerp(const Scalar& t, const Any<Other>& other) const {
    return Plain(cast<float>().slerp(t, other.template cast<float>()));
  }

  template <class Other>
  HALF_FUNC Plain operator*(const Any<Other>& other) const {
    static_assert(kIsHalf<Other>, "cast both quaternions to one type");
    return Plain(cast<float>() * other.template cast<float>());
  }

  template <class Other>
  HALF_FUNC Derived& operator*=(const Any<Other>& other) {
    return *this = *this * other;
  }

  template <class Other>
  HALF_FUNC bool operator==(const Any<Other>& other) const {
    return coeffs() == other.coeffs();
  }

  template <class Other>
  HALF_FUNC bool operator!=(const Any<Other>& other) const {
    return coeffs() != other.coeffs();
  }

  template <class Other>
  HALF_FUNC bool isApprox(const Any<Other>& other,
                          const Scalar& precision = Eigen::NumTraits<Scalar>::dummy_precision()) const {
    return coeffs().isApprox(other.coeffs(), precision);
  }

  template <class T>
  HALF_FUNC std::conditional_t<std::is_same_v<T, Scalar>, const Derived&, Eigen::Quaternion<T>> cast() const {
    if constexpr (std::is_same_v<T, Scalar>) {
      return derived();
    } else {
      return Eigen::Quaternion<T>(coeffs().template cast<T>());
    }
  }

  template <class Char>
  friend std::basic_ostream<Char>& operator<<(std::basic_ostream<Char>& stream, const QuaternionMembers& q) {
    return stream << q.x() << "i + " << q.y() << "j + " << q.z() << "k + " << q.w();
  }

 private:
  template <class Real>
  using Wide = Eigen::Quaternion<WithParts<Real, Scalar>>;

  template <class Real>
  HALF_FUNC Derived& set(const Eigen::Quaternion<Real>& wide) {
    coeffs() = rounded(wide.coeffs());
    return derived();
  }
};

#undef HALF_PART
// NOLINTEND(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses)

}  // namespace Half::HALF_ISA::internal::geometry

namespace Eigen {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type.
#define HALF_QUATERNION_BASE(...)                                                                       \
  template <int Options>                                                                                \
  class QuaternionBase<__VA_ARGS__> : public Half::internal::geometry::QuaternionMembers<__VA_ARGS__> { \
   public:                                                                                              \
    using Half::internal::geometry::QuaternionMembers<__VA_ARGS__>::operator=;                          \
    HALF_FUNC QuaternionBase& operator=(const QuaternionBase& other) {                                  \
      this->coeffs() = other.coeffs();                                                                  \
      return *this;                                                                                     \
    }                                                                                                   \
                                                                                                        \
   protected:                                                                                           \
    QuaternionBase() = default;                                                                         \
    QuaternionBase(const QuaternionBase&) = default;                                                    \
    ~QuaternionBase() = default;                                                                        \
  };
// NOLINTEND(bugprone-macro-parentheses)
HALF_QUATERNION_BASE(Quaternion<Half::half, Options>)
HALF_QUATERNION_BASE(Map<Quaternion<Half::half>, Options>)
HALF_QUATERNION_BASE(Map<const Quaternion<Half::half>, Options>)
#undef HALF_QUATERNION_BASE

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_QUATERNION_H
