// SPDX-License-Identifier: MPL-2.0
// numext, generators, integer scalars on matrices, and the packet operations that only move coefficients.

#include <cmath>
#include <cstdlib>

#include "Support.h"

namespace test {
namespace {

namespace numext = Eigen::numext;
using Matrix = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>;

TEST_CASE("numext gives the scalar's results") {
#define evaluate(expression)                                                                                      \
  operands()                                                                                                      \
      .first                                                                                                      \
      .binaryExpr(operands().second, []([[maybe_unused]] half x, [[maybe_unused]] half y) { return expression; }) \
      .eval()
  CHECK_MAP(numext::rsqrt(x), rsqrt(a));
  CHECK_MAP(numext::hypot(x, y), hypot(a, b));
  CHECK_MAP(numext::pow(x, y), pow(a, b));
  CHECK_MAP(numext::pow(x, 5), pow(a, 5));
  CHECK_MAP(numext::fmod(x, y), fmod(a, b));
  CHECK_MAP(numext::absdiff(x, y), abs(a - b));
  CHECK_MAP(numext::mini(x, y) - numext::maxi(y, x), min(a, b) - max(b, a));
  CHECK_MAP(numext::exp(x) + numext::expm1(y), exp(a) + expm1(b));
  CHECK_MAP(numext::log(x) + numext::log1p(y), log(a) + log1p(b));
  CHECK_MAP(numext::sqrt(x) + numext::abs(y), sqrt(a) + abs(b));
  CHECK_MAP(numext::sin(x) * numext::cos(x) + numext::tan(y), sin(a) * cos(a) + tan(b));
  CHECK_MAP(numext::asin(x) * numext::acos(x) + numext::atan(y), asin(a) * acos(a) + atan(b));
  CHECK_MAP(numext::sinh(x) / numext::cosh(x) + numext::tanh(y), sinh(a) / cosh(a) + tanh(b));
  CHECK_MAP(numext::asinh(x) * numext::acosh(x) + numext::atanh(y), asinh(a) * acosh(a) + atanh(b));
  CHECK_MAP(numext::floor(x) - numext::ceil(y), floor(a) - ceil(b));
  CHECK_MAP(numext::round(x) - numext::rint(y), round(a) - rint(b));
  CHECK_MAP(numext::isnan(x) || numext::isinf(y), isnan(a) || isinf(b));
  CHECK_MAP(numext::isfinite(x), isfinite(a));
  // The tolerance, 0.01 of the value, is far below the smallest half.
  CHECK(Eigen::internal::isMuchSmallerThan(half(0), half(1e-7)));
  CHECK(!Eigen::internal::isApprox(half::fromBits(60), half::fromBits(61)));
}

TEST_CASE("LinSpaced rounds each point once, at any length and span") {
  for (const Index size : {2, 3, 7, 2050, 100001}) {
    const Array points = Array::LinSpaced(size, half(-60000), half(65504));
    int wrong = 0;
    for (Index i = 0; i < size; ++i) {
      const volatile long double steps = size - 1;
      wrong += points(i) != half((-60000.0L * (size - 1) + 125504.0L * i) / steps);
    }
    CHECK(wrong == 0);
  }
  CHECK(Array::LinSpaced(1, half(1), half(5))(0) == 5);
  CHECK(Array::LinSpaced(0, half(1), half(5)).size() == 0);
#if defined(HALF_EIGEN_5)
  CHECK(Array::EqualSpaced(100001, half(1), half(0.125)).eval()(100000) == half(12501));
#endif
}

TEST_CASE("Random fills [-1, 1] evenly") {
  std::srand(1);
  const Eigen::ArrayXd values = Array::Random(100000).cast<double>();
  CHECK(values.abs().maxCoeff() <= 1);
  // Five standard deviations.
  CHECK(std::fabs(values.mean()) < 0.0092);
  CHECK(std::fabs(values.square().mean() - 1.0 / 3) < 0.0048);
  CHECK(isfinite(Eigen::internal::random(half(-60000), half(60000))));
}

TEST_CASE("matrices, blocks and compound assignments take integers") {
  Matrix m = Matrix::Constant(19, 19, half(60000));
  CHECK((m / 120000).eval()(18, 18) == 0.5);
  m /= m.size() * 1000U;
  CHECK(m(3, 4) == half(60000.0 / 361000));
  m.setOnes();
  m.row(2) *= 2049;
  m.col(3).array() += 2;
  m.array() -= 1;
  CHECK(m(2, 0) == 2047);
  CHECK(m(5, 3) == 2);
  m.setIdentity();
  CHECK(Matrix(2 * m * (m * 3))(7, 7) == 6);
  const Eigen::Array<half, 2, 2> small = 7 - Eigen::Array<half, 2, 2>::Ones();
  CHECK((small == 6).all());
}

TEST_CASE("packets move coefficients without changing a bit") {
  for (const Index n : {4, 8, 16, 37}) {
    // Signalling NaNs, which any arithmetic would change.
    const auto original = [](Index row, Index column) { return half::fromBits(0x7C01 + (row * 13 + column) % 500); };
    const Matrix m = Matrix::NullaryExpr(n, n, original);
    Matrix transposed = m, swapped = m;
    transposed.transposeInPlace();
    swapped.col(0).swap(swapped.col(n - 1));
    const Matrix reversed = m.reverse(), negated = -m, tiled = m.replicate(2, 1);
    int wrong = 0;
    for (Index i = 0; i < n; ++i) {
      wrong += swapped(i, 0).bits() != original(i, n - 1).bits();
      for (Index j = 0; j < n; ++j) {
        const unsigned bits = original(i, j).bits();
        wrong += transposed(j, i).bits() != bits || reversed(n - 1 - i, n - 1 - j).bits() != bits;
        wrong += negated(i, j).bits() != (bits ^ 0x8000) || tiled(n + i, j).bits() != bits;
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("visitors find a position beyond what half can count") {
  Array values = Array::Zero(70001);
  values(69999) = half(3);
  values(4099) = half(-3);
  Index at = 0;
  CHECK(values.maxCoeff(&at) == 3);
  CHECK(at == 69999);
  CHECK(values.minCoeff(&at) == -3);
  CHECK(at == 4099);
}

TEST_CASE("small fixed sizes and blocks cast like large arrays") {
  const Eigen::Matrix<half, 4, 3> small = Eigen::Map<const Eigen::Matrix<half, 4, 3>>(&operands().first(0x3C00));
  const Eigen::Matrix<float, 4, 3> wide = small.cast<float>();
  const Eigen::Vector4f column = small.col(2).cast<float>();
  CHECK(wide(3, 2) == 1 + 11 * 0x1p-10F);
  CHECK(column(1) == 1 + 9 * 0x1p-10F);
  CHECK(Eigen::Matrix<half, 4, 3>(wide.cast<half>()) == small);
}

TEST_CASE("Eigen::half is exchanged bit for bit, and its arrays are viewed in place") {
  CHECK(half(Half::convert<Eigen::half>(half::fromBits(0x7C15))).bits() == 0x7C15);
  Eigen::Array<Eigen::half, 20, 1> theirs = Eigen::Array<Eigen::half, 20, 1>::Constant(Eigen::half(3.0F));
  Eigen::Map<Array>(Half::view<half>(theirs.data()), 20) *= 2;
  CHECK(static_cast<float>(theirs(19)) == 6);
}

}  // namespace
}  // namespace test
