// SPDX-License-Identifier: MPL-2.0
// Eigen's other modules and less common expressions keep working on top of our members and evaluators.

#include "Support.h"

#include <Eigen/Dense>
#include <Eigen/SparseCore>

namespace test {
namespace {

using Matrix3 = Eigen::Matrix<half, 3, 3>;
using Vector3 = Eigen::Matrix<half, 3, 1>;

TEST_CASE("array() and matrix() can be assigned, kept and passed on") {
  Matrix a = Matrix::Ones(40, 3), b = a + a;
  a.array() = b.array();
  a.array() += half(1);
  a.col(0).array() *= b.col(0).array();
  auto kept = a.array();
  kept(0, 1) = half(9);
  const Eigen::Array<half, Dynamic, Dynamic> copy(kept);
  CHECK(copy.sum() == 40 * 12 + 6);
  b.array().rowwise() /= copy.row(1);
  CHECK(b(5, 0) == half(1.0 / 3));
  CHECK((copy.matrix().transpose() * b.array().matrix()).rows() == 3);
  const Eigen::Ref<const Eigen::Array<half, Dynamic, Dynamic>> reference = a.array();
  CHECK(reference.data() == a.data());
  a.swap(b);
  a.col(0).swap(a.col(1));
  a.colwise() = Vector::Ones(40);
  Index rows = 0;
  for (const auto& row : a.rowwise()) rows += row.sum() == 3;
  CHECK(rows == 40);
}

TEST_CASE("minima and maxima take integer bounds") {
  const Vector3 x(half(-2), half(0.5), half(9));
  const Vector3 clamped(half(0), half(0.5), half(6));
  CHECK(x.array().max(0).min(6L).matrix() == clamped);
  CHECK(x.cwiseMax(0).cwiseMin(half(6)) == clamped);
  CHECK(x.array().cwiseMin(6U).max(clamped.array()).matrix() == clamped);
}

TEST_CASE("diagonal, permutation and sparse products are Eigen's") {
  const Matrix a = Matrix::Constant(3, 3, half(2));
  const Vector3 x(half(1), half(2), half(3));
  CHECK((x.asDiagonal() * a * a)(2, 0) == 36);
  CHECK((Eigen::PermutationMatrix<3>(Eigen::Vector3i(1, 2, 0)) * x)(0) == 3);
  const Eigen::SparseMatrix<half> sparse = a.sparseView(half(0), half(0));
  CHECK(Vector(sparse * x)(1) == 12);
}

TEST_CASE("what Eigen has a hook for is right through a reference to its base") {
  const Matrix3 a = Vector3(half(1024), half(512), half(0x1p-10)).asDiagonal();
  const Eigen::MatrixBase<Matrix3>& small = a;
  CHECK(small.determinant() == 512);
  CHECK(Matrix3(small.inverse()).diagonal() == Vector3(half(0x1p-10), half(0x1p-9), half(1024)));
  const Vector x = Vector::Constant(4096, half(100));
  const Eigen::MatrixBase<Vector>& vector = x;
  CHECK(vector.lpNorm<3>() == 1600);
  CHECK(vector.hypotNorm() == 6400);
  CHECK((x / 100).cwiseAbs2().sum() == 4096);
  auto total = x.head(4).redux(Eigen::internal::scalar_sum_op<half>());
  CHECK(total == 400);
  CHECK(sqrt(total) == 20);
  CHECK((total += 1) == 401);
}

TEST_CASE("geometry works") {
  const Vector3 x(half(300), half(0), half(400));
  const Eigen::Quaternion<half> turn(Eigen::AngleAxis<half>(half(1.5708), Vector3::UnitZ()));
  CHECK((turn * x).isApprox(Vector3(half(0), half(300), half(400))));
  CHECK(x.normalized().cross(Vector3::UnitY()).norm() == 1);
  Eigen::Transform<half, 3, Eigen::Affine> move(Eigen::Translation<half, 3>(half(1), half(2), half(3)));
  move.scale(half(2));
  CHECK((move * x)(2) == 803);
  CHECK((move.inverse() * (move * x)).isApprox(x));
  CHECK((move.matrix() * x.homogeneous()).hnormalized()(0) == 601);
}

TEST_CASE("decompositions take fixed sizes, row-major matrices and references") {
  Matrix3 a;
  a << half(4), half(1), half(0), half(1), half(3), half(1), half(0), half(1), half(2);
  const Vector3 x(half(1), half(-2), half(3)), b = a * x;
  CHECK(a.lu().solve(b).isApprox(x));
  CHECK(a.llt().solve(b).isApprox(x));
  CHECK(a.fullPivLu().transpose().solve(b).eval().isApprox(x));
  CHECK(RowMatrix(a).colPivHouseholderQr().solve(b).isApprox(x));
  Matrix storage = a;
  const Eigen::PartialPivLU<Eigen::Ref<Matrix>> inPlace(storage);
  CHECK(inPlace.solve(b).isApprox(x));

  const Matrix ones = Matrix::Ones(4, 4);
  const auto lu = ones.fullPivLu();
  const auto image = lu.image(ones);
  CHECK(Matrix(image) == Matrix::Ones(4, 1));
  CHECK((ones * Matrix(lu.kernel())).isZero());
  CHECK(Matrix(ones.completeOrthogonalDecomposition().pseudoInverse()).isApprox(ones / half(16)));
  CHECK(std::fabs(Eigen::JacobiSVD<Matrix>(Matrix::Ones(4, 9)).singularValues()(0) - 6.0) < 0.02);
}

}  // namespace
}  // namespace test
