// SPDX-License-Identifier: MPL-2.0
// Every coefficient-wise method of Tensor gives the scalar's bits.

#include <Half/Tensor>
#include <algorithm>

#include "Support.h"

namespace test {
namespace {

using Map = Eigen::TensorMap<const Eigen::Tensor<half, 1>>;
const Map x(operands().first.data(), operands().first.size());
const Map y(operands().second.data(), operands().second.size());

template <class Expression>
Eigen::Tensor<std::remove_const_t<typename Expression::Scalar>, 1> evaluate(const Expression& expression) {
  return expression;
}

TEST_CASE("tensor arithmetic rounds at every node") {
  CHECK_MAP(x * y + x / y - y, a * b + a / b - b);
  CHECK_MAP(half(3) - x * half(0.3), half(3) - a * half(0.3));
  CHECK_MAP(half(3) / -x, half(3) / -a);
  CHECK_MAP(x.inverse(), reciprocal(a));
  CHECK_MAP(x.square(), a * a);
  CHECK_MAP(x.cube(), pow(a, 3));
  CHECK_MAP(x.sign(), isnan(a) ? a : half((a > 0) - (a < 0)));
  CHECK_METHOD(abs);
}

TEST_CASE("tensor math is correctly rounded") {
  CHECK_METHOD(exp);
  CHECK_METHOD(expm1);
  CHECK_METHOD(log);
  CHECK_METHOD(log2);
  CHECK_METHOD(log1p);
  CHECK_METHOD(sqrt);
  CHECK_METHOD(rsqrt);
  CHECK_METHOD(tanh);
  CHECK_METHOD(sigmoid);
  CHECK_METHOD(erf);
  CHECK_METHOD(erfc);
  CHECK_METHOD(lgamma);
  CHECK_METHOD(floor);
  CHECK_METHOD(ceil);
  CHECK_METHOD(round);
  CHECK_METHOD(rint);
  CHECK_MAP(x.pow(half(-2.5)), pow(a, half(-2.5)));
}

TEST_CASE("tensor comparisons, select and casts") {
  CHECK_MAP(x < y, a < b);
  CHECK_MAP(x == half(2), a == 2);
  CHECK_MAP(x.isnan(), isnan(a));
  CHECK_MAP(x.isinf(), isinf(a));
  CHECK_MAP(x.isfinite(), isfinite(a));
  CHECK_MAP((x >= y).select(x, -y), a >= b ? a : -b);
  CHECK_MAP(x.cwiseMax(y), std::max(a, b));
  CHECK_MAP(x.cwiseMin<Eigen::PropagateNaN>(y), isnan(b) ? b : std::min(a, b));
  CHECK_MAP(x.cwiseMax<Eigen::PropagateNumbers>(y), isnan(a) ? b : std::max(a, b));
  CHECK_MAP(x.clip(half(-1), half(6)), std::min(std::max(a, half(-1)), half(6)));
  CHECK_MAP(x.cast<float>(), static_cast<float>(a));
  CHECK_MAP(x.cast<int>(), static_cast<int>(a));
  CHECK_MAP(x.cast<int>().cast<half>(), half(static_cast<int>(a)));
  CHECK_MAP((x.cast<float>() * y.cast<float>()).cast<half>(), a * b);
}

// Eigen's own code for double relies on infinities and NaNs.
#if !defined(__FAST_MATH__)
TEST_CASE("Eigen's special functions are those for double, rounded once") {
#define CHECK_SPECIAL(name) CHECK_MAP(x.name(), half(Eigen::numext::name(static_cast<double>(a))))
  CHECK_SPECIAL(digamma);
  CHECK_SPECIAL(ndtri);
  CHECK_SPECIAL(bessel_i0);
  CHECK_SPECIAL(bessel_i0e);
  CHECK_SPECIAL(bessel_i1);
  CHECK_SPECIAL(bessel_i1e);
  CHECK_SPECIAL(bessel_j0);
  CHECK_SPECIAL(bessel_j1);
  CHECK_SPECIAL(bessel_k0);
  CHECK_SPECIAL(bessel_k0e);
  CHECK_SPECIAL(bessel_k1);
  CHECK_SPECIAL(bessel_k1e);
  CHECK_SPECIAL(bessel_y0);
  CHECK_SPECIAL(bessel_y1);

  // Closed forms: 1 - 1/e, 1/e, pi^2/6 twice, and 1/4.
  Eigen::Tensor<half, 1> one(1);
  one.setConstant(half(1));
  const Eigen::Tensor<half, 1> two = one + one, oneHalf = one / two;
  CHECK(evaluate(one.igamma(one))(0) == half(0.6321205588));
  CHECK(evaluate(one.igammac(one))(0) == half(0.3678794412));
  CHECK(evaluate(two.zeta(one))(0) == half(1.6449340668));
  CHECK(evaluate(one.polygamma(one))(0) == half(1.6449340668));
  CHECK(evaluate(Eigen::betainc(two, one, oneHalf))(0) == 0.25);
  CHECK(evaluate(one.igamma_der_a(two))(0) == half(Eigen::numext::igamma_der_a(1.0, 2.0)));
  CHECK(evaluate(one.gamma_sample_der_alpha(two))(0) == half(Eigen::numext::gamma_sample_der_alpha(1.0, 2.0)));
}
#endif

}  // namespace
}  // namespace test
