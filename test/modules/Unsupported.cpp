// SPDX-License-Identifier: MPL-2.0
// Matrix functions, polynomials, splines and Kronecker products, against closed forms.

#include "Support.h"

#include <unsupported/Eigen/KroneckerProduct>
#include <unsupported/Eigen/MatrixFunctions>
#include <unsupported/Eigen/Polynomials>
#include <unsupported/Eigen/Splines>

namespace test {
namespace {

TEST_CASE("the exponential of a generator of rotations is the rotation") {
  for (const double angle : {0.5, 300.0}) {
    Eigen::Matrix<half, 2, 2> generator;
    generator << half(0), half(-angle), half(angle), half(0);
    Eigen::Matrix2d rotation;
    rotation << std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle);
    CHECK(countWrong(generator.exp(), rotation, 1e-6) == 0);
  }
}

TEST_CASE("polynomials are built, evaluated and solved wide") {
  // Each power of x overflows half, and the terms cancel.
  Eigen::Matrix<half, 3, 1> quadratic(half(1), half(-1000), half(1));
  CHECK(Eigen::poly_eval(quadratic, half(1000)) == 1);
  CHECK(Eigen::poly_eval(Vector(Vector::Ones(5000)), half(1)) == 5000);

  Eigen::roots_to_monicPolynomial(Eigen::Matrix<half, 2, 1>(half(0.5), half(300)), quadratic);
  CHECK(exactly(quadratic) == Eigen::Vector3d(150, -300.5, 1));
  const Eigen::PolynomialSolver<half, 2> solver(quadratic);
  bool exists = false;
  CHECK(solver.greatestRealRoot(exists) == 300);
  CHECK(solver.smallestRoot() == Complex(half(0.5)));
}

TEST_CASE("a spline far from the origin has the derivative of its Bezier curve") {
  using Spline = Eigen::Spline<half, 1>;
  Spline::KnotVectorType knots(8);
  knots << half(0), half(0), half(0), half(0), half(1), half(1), half(1), half(1);
  Spline::ControlPointVectorType points(1, 4);
  points << half(40000), half(40032), half(40128), half(40160);
  // At the middle, the Bernstein polynomials of degree 2 are 1/4, 1/2 and 1/4.
  const auto values = Spline(knots, points).derivatives(half(0.5), 1);
  CHECK(values(0) == half(40080));
  CHECK(values(1) == 3 * (32 / 4 + 96 / 2 + 32 / 4));

  Eigen::Array<half, 1, Dynamic> zigzag(5001);
  for (Index i = 0; i < zigzag.size(); ++i) zigzag(i) = half(i % 2);
  Eigen::ChordLengths(zigzag, knots);
  CHECK(knots(3750) == 0.75);
}

TEST_CASE("a Kronecker product rounds each entry once") {
  Generator random(1);
  const Matrix a = uniform(random, 3, 2, -250, 250), b = uniform(random, 4, 5, -250, 250);
  CHECK(countWrong(Matrix(Eigen::kroneckerProduct(a, b)), Eigen::kroneckerProduct(exactly(a), exactly(b))) == 0);
}

}  // namespace
}  // namespace test
