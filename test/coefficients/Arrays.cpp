// SPDX-License-Identifier: MPL-2.0
// Every coefficient-wise method of Array gives the scalar's bits.

#include <algorithm>
#include <cmath>

#include "Support.h"

#include <unsupported/Eigen/SpecialFunctions>

namespace test {
namespace {

#define evaluate(expression) (expression).eval()
const Array& x = operands().first;
const Array& y = operands().second;

TEST_CASE("arithmetic rounds at every node") {
  CHECK_MAP(x + y, a + b);
  CHECK_MAP(x - y, a - b);
  CHECK_MAP(x * y, a * b);
  CHECK_MAP(x / y, a / b);
  CHECK_MAP(x - x, a - +a);
  CHECK_MAP(half(0.3) * x + y, half(0.3) * a + b);
  CHECK_MAP(x / half(6), a / half(6));
  CHECK_MAP(x * half(0), a * half(0));
  CHECK_MAP(-x, -a);
  CHECK_MAP(x.inverse(), reciprocal(a));
  CHECK_MAP(x.square(), a * a);
  CHECK_MAP(x.abs2(), a * a);
  CHECK_MAP(x.cube(), pow(a, 3));
  CHECK_MAP(x.absolute_difference(y), abs(a - b));
  CHECK_MAP(x.sign(), isnan(a) ? a : half((a > 0) - (a < 0)));
  CHECK_MAP(x.arg(), half(a < 0 ? 3.14159 : 0));
  CHECK_MAP(x.conjugate().real(), a);
  CHECK_METHOD(abs);
}

TEST_CASE("math functions are correctly rounded") {
  CHECK_METHOD(exp);
  CHECK_METHOD(expm1);
  CHECK_METHOD(log);
  CHECK_METHOD(log2);
  CHECK_METHOD(log10);
  CHECK_METHOD(log1p);
  CHECK_METHOD(sqrt);
  CHECK_METHOD(rsqrt);
  CHECK_METHOD(sin);
  CHECK_METHOD(cos);
  CHECK_METHOD(tan);
  CHECK_METHOD(asin);
  CHECK_METHOD(acos);
  CHECK_METHOD(atan);
  CHECK_METHOD(sinh);
  CHECK_METHOD(cosh);
  CHECK_METHOD(tanh);
  CHECK_METHOD(asinh);
  CHECK_METHOD(acosh);
  CHECK_METHOD(atanh);
  CHECK_METHOD(erf);
  CHECK_METHOD(erfc);
  CHECK_METHOD(lgamma);
  CHECK_METHOD(floor);
  CHECK_METHOD(ceil);
  CHECK_METHOD(round);
  CHECK_METHOD(rint);
  CHECK_MAP(x.logistic(), sigmoid(a));
  CHECK_MAP(x.pow(y), pow(a, b));
  CHECK_MAP(x.pow(half(1.5)), pow(a, half(1.5)));
  CHECK_MAP(Eigen::pow(half(0.7), x), pow(half(0.7), a));
#if defined(HALF_EIGEN_5)
  CHECK_METHOD(exp2);
  CHECK_METHOD(cbrt);
  CHECK_METHOD(trunc);
  CHECK_MAP(x.atan2(y), atan2(a, b));
#endif
}

TEST_CASE("comparisons, minimum, maximum and select treat NaN and zero as the scalar does") {
  CHECK_MAP(x == y, a == b);
  CHECK_MAP(x != y, a != b);
  CHECK_MAP(x < y, a < b);
  CHECK_MAP(x >= y, a >= b);
  CHECK_MAP(x.isNaN(), isnan(a));
  CHECK_MAP(x.isInf(), isinf(a));
  CHECK_MAP(x.isFinite(), isfinite(a));
  CHECK_MAP(x.min(y), std::min(a, b));
  CHECK_MAP(x.max(y), std::max(a, b));
  CHECK_MAP((x < y).select(x, y + y), a < b ? a : b + b);
  CHECK_MAP((x <= y).select(x, y), a <= b ? a : b);
  CHECK_MAP((x == y).select(-x, y), a == b ? -a : b);
#if defined(HALF_EIGEN_5)
  CHECK_MAP(x.min<Eigen::PropagateNaN>(y), isnan(b) ? b : std::min(a, b));
  CHECK_MAP(x.max<Eigen::PropagateNumbers>(y), isnan(a) ? b : std::max(a, b));
  CHECK_MAP(x.cwiseTypedGreater(y), half(a > b));
  CHECK_MAP(x && y, half(a && b));
  CHECK_MAP(!x, half(!a));
#endif
}

TEST_CASE("casts round once") {
  CHECK_MAP(x.cast<float>(), static_cast<float>(a));
  CHECK_MAP(x.cast<int>(), static_cast<int>(a));
  CHECK_MAP(x.cast<bool>(), a != 0);
  CHECK_MAP((x.cast<float>() * y.cast<float>()).cast<half>(), a * b);
  CHECK_MAP((x.cast<double>() * 1.0009765625001).cast<half>(), half(a * 1.0009765625001));
  CHECK_MAP(x.cast<int>().cast<half>(), half(static_cast<int>(a)));
  CHECK_MAP((x.cast<int>() / 2 + 2049).cast<half>(), half(static_cast<int>(a) / 2 + 2049));
  CHECK_MAP(x.cast<Eigen::half>().cast<half>(), a);
}

TEST_CASE("integer scalars are not rounded first") {
  static std::int64_t n;
  for (const std::int64_t next : {0L, 2L, -3L, 2049L, 11891L, -8783L, 120000L, 16777217L, INT64_MAX}) {
    n = next;
    CAPTURE(n);
    CHECK_MAP(x + n, a + n);
    CHECK_MAP(n - x, n - a);
    CHECK_MAP(n * x, n * a);
    CHECK_MAP(x / n, a / n);
    CHECK_MAP(n / x, n / a);
    CHECK_MAP(x.pow(n), pow(a, n));
    CHECK_MAP(x == n, a == n);
    CHECK_MAP(x != n, a != n);
    CHECK_MAP(x < n, a < n);
    CHECK_MAP(x <= n, a <= n);
    CHECK_MAP(n < x, n < a);
    CHECK_MAP(n <= x, n <= a);
  }
  CHECK_MAP(Eigen::pow(2, x), exp2(a));
}

}  // namespace
}  // namespace test
