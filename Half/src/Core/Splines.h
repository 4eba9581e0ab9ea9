// SPDX-License-Identifier: MPL-2.0
// Eigen's Splines module on halves. A spline holds Eigen's own for double, and rounds each result once.

#ifndef HALF_CORE_SPLINES_H
#define HALF_CORE_SPLINES_H

#include <Eigen/Core>

#include "Wide.h"

namespace Eigen {

template <class Scalar, int Dimension, int Degree>
class Spline;
template <class SplineType>
struct SplineFitting;

template <int Dim, int FixedDegree>
class Spline<Half::half, Dim, FixedDegree> {
  using Wide = Spline<double, Dim, FixedDegree>;
  template <class Plain>
  using Narrow = Half::internal::PlainIn<Half::half, Plain>;

 public:
  using Scalar = Half::half;
  enum { Dimension = Dim, Degree = FixedDegree };
  using PointType = Narrow<typename Wide::PointType>;
  using KnotVectorType = Narrow<typename Wide::KnotVectorType>;
  using ParameterVectorType = Narrow<typename Wide::ParameterVectorType>;
  using BasisVectorType = Narrow<typename Wide::BasisVectorType>;
  using BasisDerivativeType = Narrow<typename Wide::BasisDerivativeType>;
  using ControlPointVectorType = Narrow<typename Wide::ControlPointVectorType>;

  Spline() : Spline(Wide()) {}
  explicit Spline(const Wide& wide) : wide_(wide), knots_(narrow(wide.knots())), points_(narrow(wide.ctrls())) {}

  template <class Knots, class Points>
  Spline(const Knots& knotVector, const Points& points) : Spline(Wide(widen(knotVector), widen(points))) {}

  template <int OtherDegree>
  Spline(const Spline<Scalar, Dim, OtherDegree>& other) : Spline(Wide(other.wide_)) {}

  const KnotVectorType& knots() const { return knots_; }
  const ControlPointVectorType& ctrls() const { return points_; }
  Index degree() const { return wide_.degree(); }
  Index span(Scalar u) const { return wide_.span(u); }

  PointType operator()(Scalar u) const { return narrow(wide_(u)); }
  BasisVectorType basisFunctions(Scalar u) const { return narrow(wide_.basisFunctions(u)); }
  auto derivatives(Scalar u, Index order) const { return narrow(wide_.derivatives(u, order)); }
  auto basisFunctionDerivatives(Scalar u, Index order) const {
    return narrow(wide_.basisFunctionDerivatives(u, order));
  }

  template <int Order>
  auto derivatives(Scalar u, Index order = Order) const {
    return narrow(wide_.template derivatives<Order>(u, order));
  }

  template <int Order>
  auto basisFunctionDerivatives(Scalar u, Index order = Order) const {
    return narrow(wide_.template basisFunctionDerivatives<Order>(u, order));
  }

  static Index Span(Scalar u, Index p, const KnotVectorType& knotVector) { return Wide::Span(u, p, widen(knotVector)); }

  static BasisVectorType BasisFunctions(Scalar u, Index p, const KnotVectorType& knotVector) {
    return narrow(Wide::BasisFunctions(u, p, widen(knotVector)));
  }

  static BasisDerivativeType BasisFunctionDerivatives(Scalar u, Index order, Index p,
                                                      const KnotVectorType& knotVector) {
    return narrow(Wide::BasisFunctionDerivatives(u, order, p, widen(knotVector)));
  }

 private:
  template <class, int, int>
  friend class Spline;

  template <class Xpr>
  static auto widen(const Xpr& xpr) {
    return Half::internal::valueIn<double>(xpr);
  }

  template <class Xpr>
  static auto narrow(const Xpr& xpr) {
    return Half::internal::rounded(xpr);
  }

  Wide wide_;
  KnotVectorType knots_;
  ControlPointVectorType points_;
};

template <int Dim, int Degree>
struct SplineFitting<Spline<Half::half, Dim, Degree>> {
  using Result = Spline<Half::half, Dim, Degree>;
  using KnotVectorType = typename Result::KnotVectorType;
  using ParameterVectorType = typename Result::ParameterVectorType;

  /// The points' parameters may follow.
  template <class Points, class... Parameters>
  static Result Interpolate(const Points& points, Index degree, const Parameters&... parameters) {
    using Half::internal::valueIn;
    return Result(SplineFitting<Spline<double, Dim, Degree>>::Interpolate(valueIn<double>(points), degree,
                                                                          valueIn<double>(parameters)...));
  }

  template <class Points, class Indices, class... Parameters>
  static Result InterpolateWithDerivatives(const Points& points, const Points& derivatives, const Indices& indices,
                                           unsigned degree, const Parameters&... parameters) {
    using Half::internal::valueIn;
    return Result(SplineFitting<Spline<double, Dim, Degree>>::InterpolateWithDerivatives(
        valueIn<double>(points), valueIn<double>(derivatives), indices, degree, valueIn<double>(parameters)...));
  }
};

/// More specific than Eigen's, whose running sum would stall in half.
template <class Points, int R, int C, int Options, int MaxR, int MaxC>
void ChordLengths(const Points& points, Array<Half::half, R, C, Options, MaxR, MaxC>& lengths) {
  Array<double, R, C, Options, MaxR, MaxC> wide;
  ChordLengths(Half::internal::valueIn<double>(points), wide);
  lengths = Half::internal::rounded(wide);
}

}  // namespace Eigen

#endif  // HALF_CORE_SPLINES_H
