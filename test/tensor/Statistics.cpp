// SPDX-License-Identifier: MPL-2.0
// variance, standardDeviation and logSumExp on the CPU.

#include "Support.h"
#include "support/Statistics.h"

namespace test::statistics {
namespace {

TEST_CASE("statistics along an axis are within their bounds, on every target and on threads") {
  forEachTarget([] {
    checkSeededShapes(30, 20000, [](const Cube& x, const auto& make) {
      Eigen::Tensor<typename decltype(make(x))::Scalar, 2> result(x.dimension(0), x.dimension(2));
      result.device(threads(3)) = make(x);
      return result;
    });
  });
}

TEST_CASE("statistics of a row-major expression drop the axis that is named, and refuse another") {
  Eigen::Tensor<half, 2, Eigen::RowMajor> x(2, 2);
  x.setValues({{half(1), half(2)}, {half(5), half(2)}});
  const Eigen::Tensor<half, 1, Eigen::RowMajor> variance = Half::variance(x + x, 0);
  CHECK(variance(0) == 16);
  CHECK(variance(1) == 0);
  using Result = Eigen::Tensor<half, 1, Eigen::RowMajor>;
  CHECK_THROWS_AS(Result(Half::variance(x + x, 2)), std::invalid_argument);
}

TEST_CASE("statistics of a whole matrix or array do not overflow on the way") {
  const Eigen::Matrix<half, 2, 1> apart(half(-300), half(300));
  CHECK(Half::variance(apart.cast<float>()) == 90000);
  CHECK(Half::standardDeviation(apart) == 300);
  CHECK(isNaN(Half::variance(apart, Half::Correction{2})));
  CHECK(Half::logSumExp(Eigen::Array<half, 2, 1>::Constant(half(1000))) == 1000.5);

  Generator random(15);
  Eigen::Array<half, Eigen::Dynamic, Eigen::Dynamic> x(301, 77);
  random.fill(x, 900, 1100);
  const Eigen::ArrayXXd part = x.topRows(299).cast<double>();
  const Line line(part.data(), part.data() + part.size());
  CHECK(isClose(Half::variance(x.topRows(299), Half::Correction{1}), varianceOf(line, 1)));
  CHECK(isClose(Half::logSumExp(x.topRows(299).cast<float>()), logSumExpOf(line)));
  CHECK(Half::logSumExp(x.topRows(0)) == kMinusInfinity);
}

TEST_CASE("moments stay exact beyond 2^31 values") {
  // 2^40 values 2047, and one 2046.
  const double each = 0x1p20, count = each * each + 1;
  Half::internal::Moments moments = {2046, 2046.0 * 2046, 0};
  for (int part = 0; part < 1 << 20; ++part) moments.merge({each * 2047, each * 2047 * 2047, 0});
  CHECK(moments.spread(count) == doctest::Approx(count - 1).epsilon(1e-7));
}

}  // namespace
}  // namespace test::statistics
