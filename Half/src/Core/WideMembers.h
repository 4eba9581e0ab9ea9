// SPDX-License-Identifier: MPL-2.0
// Members of a matrix that belong to Eigen's other modules. Most call Eigen's own on a wide copy, and round once.

#ifndef HALF_CORE_WIDE_MEMBERS_H
#define HALF_CORE_WIDE_MEMBERS_H

#include <Eigen/Core>

#include "Layer.h"
#include "Solvers/Householder.h"
#include "Sparse/Members.h"
#include "Wide.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses): Eigen's classes stand between this
// and Derived, and the macro's argument is a name.
#define HALF_MATRIX_FUNCTION(name) \
  auto name() const { return rounded(valueIn<double>(this->derived()).name().eval()); }

template <class Derived, class Root, class Below>
class WideMembers : public Below {
  HALF_PASS_THROUGH(WideMembers, Below)

 public:
  /// Wrapped, so that its sum is not taken for one of Eigen's norms.
  HALF_FUNC decltype(auto) cwiseAbs2() const {
    return asConstant(Wrapped<SquaresOf<Derived>>(SquaresOf<Derived>(this->derived())));
  }

  // <Eigen/Householder>

  template <class Essential>
  HALF_FUNC void makeHouseholder(Essential& essential, ScalarOf<Derived>& tau, half& beta) const {
    makeReflection(this->derived(), essential, tau, beta);
  }

  HALF_FUNC void makeHouseholderInPlace(ScalarOf<Derived>& tau, half& beta) {
    auto essential = this->tail(this->size() - 1);
    makeHouseholder(essential, tau, beta);
  }

  template <class Essential>
  HALF_FUNC void applyHouseholderOnTheLeft(const Essential& essential, const ScalarOf<Derived>& tau,
                                           ScalarOf<Derived>* /*workspace*/) {
    reflectColumns(this->derived(), essential, tau);
  }

  template <class Essential>
  HALF_FUNC void applyHouseholderOnTheRight(const Essential& essential, const ScalarOf<Derived>& tau,
                                            ScalarOf<Derived>* /*workspace*/) {
    reflectColumns(this->transpose(), essential.conjugate(), tau);
  }

  // <Eigen/Geometry>

  HALF_FUNC auto homogeneous() const { return Wrapped<Bare<decltype(Root::homogeneous())>>(Root::homogeneous()); }

  template <class Other>
  HALF_FUNC auto cross(const Eigen::MatrixBase<Other>& other) const {
    return rounded(inFloat().cross(valueIn<float>(other.derived())));
  }

  template <class Other>
  HALF_FUNC auto cross3(const Eigen::MatrixBase<Other>& other) const {
    return rounded(inFloat().cross3(valueIn<float>(other.derived())));
  }

  HALF_FUNC auto unitOrthogonal() const { return rounded(inFloat().unitOrthogonal()); }
  HALF_FUNC auto eulerAngles(Eigen::Index a, Eigen::Index b, Eigen::Index c) const {
    return rounded(inFloat().eulerAngles(a, b, c));
  }
  HALF_FUNC auto canonicalEulerAngles(Eigen::Index a, Eigen::Index b, Eigen::Index c) const {
    return rounded(inFloat().canonicalEulerAngles(a, b, c));
  }

  // <Eigen/SparseCore>

  template <class... Tolerance>
  decltype(auto) sparseView(const Tolerance&... tolerance) const {
    return asConstant(sparse::withMembers(Root::sparseView(tolerance...)));
  }

  // <Eigen/Eigenvalues>

  half operatorNorm() const { return half(inFloat().operatorNorm()); }

  // <unsupported/Eigen/MatrixFunctions>

  HALF_MATRIX_FUNCTION(exp)
  HALF_MATRIX_FUNCTION(log)
  HALF_MATRIX_FUNCTION(sqrt)
  HALF_MATRIX_FUNCTION(sin)
  HALF_MATRIX_FUNCTION(cos)
  HALF_MATRIX_FUNCTION(sinh)
  HALF_MATRIX_FUNCTION(cosh)

  template <class Exponent>
  auto pow(const Exponent& exponent) const {
    return rounded(valueIn<double>(this->derived()).pow(scalarIn<double>(exponent)).eval());
  }

 private:
  HALF_FUNC auto inFloat() const { return valueIn<float>(this->derived()); }
};

#undef HALF_MATRIX_FUNCTION
// NOLINTEND(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses)

/// What colwise() and rowwise() of a real matrix take from <Eigen/Geometry>.
template <class Below>
class GeometricLines : public Below {
 public:
  using Below::Below;
  using Below::operator=;

  HALF_FUNC auto homogeneous() const { return Wrapped<Bare<decltype(Below::homogeneous())>>(Below::homogeneous()); }

  template <class Other>
  HALF_FUNC auto cross(const Eigen::MatrixBase<Other>& other) const {
    const auto lines = valueIn<float>(this->_expression());
    if constexpr (Below::isVertical) {
      return rounded(lines.colwise().cross(valueIn<float>(other.derived())));
    } else {
      return rounded(lines.rowwise().cross(valueIn<float>(other.derived())));
    }
  }
};

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_WIDE_MEMBERS_H
