// SPDX-License-Identifier: MPL-2.0
// Geometry with large, long and ordinary inputs.

#include "Support.h"

#include <Eigen/Geometry>

namespace test {
namespace {

using Vector3 = Eigen::Matrix<half, 3, 1>;
using Quaternion = Eigen::Quaternion<half>;

Vector3 point(double x, double y, double z) { return {half(x), half(y), half(z)}; }

TEST_CASE("homogeneous vectors and cross products do not overflow on the way") {
  CHECK(point(300, 400, 0).homogeneous().norm() == 500);
  CHECK(point(300, 300, 0).cross(point(300, 301, 0)) == point(0, 0, 300));
  CHECK(point(3e4, 4e4, 0).unitOrthogonal() == point(-0.8, 0.6, 0));

  const Matrix points = Matrix::Constant(3, 5, half(4e4));
  CHECK(points.colwise().homogeneous().colwise().mean()(4) == 30000);
  Eigen::Matrix<half, 1, 4> row;
  row << half(1), half(1), half(0), half(-4e4);
  CHECK((row * points.col(0).head<3>().homogeneous()).value() == 40000);
}

TEST_CASE("quaternions are computed wide") {
  const Quaternion large(half(0), half(300), half(400), half(0));
  const Eigen::Matrix<half, 4, 1>* const coefficients = &large.coeffs();
  CHECK(coefficients->norm() == 500);
  CHECK(large.inverse().x() == half(-300.0 / 250000));

  Generator random(1);
  for (int i = 0; i < 200; ++i) {
    Quaternion a, b;
    a = Quaternion(uniform<Eigen::Matrix<half, 4, 1>>(random, 4, 1)).normalized();
    b = Eigen::AngleAxis<half>(half(0.01), Vector3::UnitX()) * a;
    const Vector3 x = uniform<Vector3>(random, 3, 1, -3.5e4, 3.5e4);
    const Eigen::Quaterniond p = a.cast<double>(), q = b.cast<double>();
    CHECK(worstError(exactly(a * x), p * x.cast<double>()) < 5e-4);
    CHECK(worstError(exactly((a * b).coeffs()), (p * q).coeffs()) < 5e-4);
    CHECK(worstError(exactly(a.slerp(half(0.25), b).coeffs()), p.slerp(0.25, q).coeffs()) < 5e-4);
    CHECK(roundsFrom(a.angularDistance(b), p.angularDistance(q), 1e-4));
  }
}

TEST_CASE("a quaternion is computed wide wherever it lies, and through its base") {
  half stored[] = {half(300), half(400), half(0), half(0)};
  Eigen::Map<Quaternion> mapped(stored);
  const Eigen::Quaternion<half, Eigen::DontAlign> unaligned = Eigen::Map<const Quaternion>(stored);
  const Quaternion plain = unaligned;
  const Eigen::QuaternionBase<Quaternion>& base = plain;
  for (const Quaternion& inverse : {mapped.inverse(), unaligned.inverse(), base.inverse()})
    CHECK(inverse.x() == half(-300.0 / 250000));

  mapped = Quaternion::FromTwoVectors(point(600, 0, 0), point(0, 800, 0));
  CHECK(worstError(exactly(mapped * point(6e4, 0, 0)), exactly(point(0, 6e4, 0))) < 1e-3);
  mapped *= mapped.conjugate();
  CHECK(Quaternion(mapped.toRotationMatrix()).isApprox(Quaternion::Identity()));
  mapped.setIdentity().vec() = point(1, 2, 3);
  mapped.w() = half(4);
  CHECK(doctest::toString(Quaternion(stored)) == "1i + 2j + 3k + 4");
}

TEST_CASE("a box far from the origin has its centre, distances and image") {
  using Box = Eigen::AlignedBox<half, 3>;
  Box box;
  CHECK(box.isEmpty());
  box.extend(point(4e4, 0, 0)).extend(point(6e4, 2, 0.25));
  CHECK(box.center() == point(5e4, 1, 0.125));
  CHECK(box.volume() == 10000);
  CHECK(box.corner(Box::BottomRightCeil) == point(6e4, 0, 0.25));
  CHECK(box.exteriorDistance(point(5e4, -300, -400)) == 500);
  CHECK(box.exteriorDistance(box.translated(point(0, 902, 0))) == 900);
  CHECK((box.contains(box.sample()) && !box.intersects(Box(point(0, 0, 0)))));
  box.transform(Eigen::Transform<half, 3, Eigen::Affine>(Eigen::UniformScaling<half>(half(-1))));
  CHECK(box.isApprox(Box(point(-6e4, -2, -0.25), point(-4e4, 0, 0))));
  CHECK(box.intersection(Box(point(-6e4, -1, -1), point(0, 1, 1))).cast<float>().sizes().y() == 1);
}

TEST_CASE("the distance from a line does not overflow") {
  const auto line = Eigen::ParametrizedLine<half, 3>::Through(point(0, 0, 0), point(0, 0, 900));
  CHECK(line.distance(point(3000, 4000, 7)) == 5000);
  CHECK(Eigen::ParametrizedLine<half, 3, Eigen::DontAlign>(line).distance(point(3000, 4000, 7)) == 5000);
}

TEST_CASE("planes through small triangles, and nearly parallel lines, are right") {
  const auto plane =
      Eigen::Hyperplane<half, 3>::Through(point(0, 0, 0), point(0, 0, 0x1p-11), point(0x3p-12, 0x4p-12, 0));
  CHECK(exactly(plane.normal().cwiseAbs()) == exactly(point(0.8, 0.6, 0)));

  using Line = Eigen::Hyperplane<half, 2>;
  using Vector2 = Eigen::Matrix<half, 2, 1>;
  const Line level(Vector2(half(0), half(1)), half(0)), sloping(Vector2(half(0x1p-8), half(1)), half(-1));
  CHECK(level.intersection(sloping) == Vector2(half(256), half(0)));
}

TEST_CASE("a Jacobi rotation of large entries has the right angle") {
  Eigen::JacobiRotation<half> rotation;
  rotation.makeJacobi(half(-3e4), half(4e4), half(3e4));
  // The tangent of twice the angle is 4 / 3.
  CHECK(roundsFrom(rotation.c(), 2 / std::sqrt(5)));
  CHECK(roundsFrom(abs(rotation.s()), 1 / std::sqrt(5)));
  Matrix column = point(300, 400, 0);
  rotation.makeGivens(column(0), column(1));
  column.applyOnTheLeft(0, 1, rotation.adjoint());
  CHECK(worstError(exactly(column), exactly(point(500, 0, 0))) < 1e-3);
}

TEST_CASE("lines and planes have the members and the storage of Eigen's") {
  using Point = Eigen::Matrix<half, 2, 1>;
  using Line = Eigen::ParametrizedLine<half, 2>;
  using Plane = Eigen::Hyperplane<half, 2>;
  const auto at = [](int x, int y) { return Point(half(x), half(y)); };
  Line line(at(0, 0), at(1, 0));
  Point& origin = line.origin();
  origin = at(-60000, 2);
  Plane plane(at(300, 0), at(100, 7));
  plane.normalize();
  Eigen::Matrix<half, 3, 1>& coefficients = plane.coeffs();
  CHECK(coefficients(2) == -100);
  CHECK(line.intersectionPoint(plane) == at(100, 2));
  CHECK(line.intersection(plane) == half(60100));
  CHECK(line.pointAt(half(60000)) == at(0, 2));
  CHECK(Plane(line).absDistance(at(5, 6)) == 4);
  CHECK(Line(plane).distance(at(5, 6)) == 95);
  Eigen::Transform<half, 2, Eigen::Affine> shift(Eigen::Translation<half, 2>(at(32, 1)));
  CHECK(line.transform(shift).origin() == at(-59968, 3));
  CHECK(plane.transform(shift).transform(-shift.linear()).isApprox(Plane(at(-1, 0), half(-132))));
  CHECK(plane.cast<half>().cast<float>().offset() == -132);
  CHECK(line.cast<half>().isApprox(Eigen::ParametrizedLine<half, 2, Eigen::DontAlign>(line)));
}

TEST_CASE("umeyama finds the motion of many distant points") {
  Generator random(2);
  using Points = Eigen::Matrix<half, 2, Dynamic>;
  const Points from = uniform<Points>(random, 2, 5000, 500, 1500);
  Eigen::Matrix3d motion;
  motion << 1.2, -1.6, 700, 1.6, 1.2, -900, 0, 0, 1;
  const Points to = times(motion, exactly(from).colwise().homogeneous()).topRows(2).cast<half>();
  const Exact found = exactly(Eigen::umeyama(from, to));
  CHECK(worstError(found.leftCols(2), motion.leftCols(2)) < 1e-3);
  CHECK(worstError(found.col(2), motion.col(2)) < 1e-3);
}

}  // namespace
}  // namespace test
