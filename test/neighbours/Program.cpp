// SPDX-License-Identifier: MPL-2.0
// A little of each host module, for the tests that compile it in unusual surroundings. It returns 0 if it is right.

#include <Half/Bulk>
#include <Half/Core>
#include <Half/Format>
#include <Half/Scalar>
#if defined(__cpp_exceptions)
#include <Half/Random>
#include <Half/Tensor>
#endif

#include <sstream>

namespace {

using Half::half;

bool scalarsAreRight(half one) {
  char text[16] = {};
  std::stringstream stream;
  half read{};
  stream << exp(one);
  stream >> read;
  Half::from_chars(text, Half::to_chars(text, text + sizeof text, read).ptr, read);
  const Half::half2 pair = Half::half2(one) * Half::half2(read);
#if __cplusplus >= 202002L
  if (!std::is_lt(one <=> read) || !std::is_gt(65505 <=> half(65504)) || !std::is_eq(one <=> 1.0) ||
      (one / 0 * 0 <=> one) != std::partial_ordering::unordered) {
    return false;
  }
#endif
  return read.bits() == 0x4170 && pair == Half::half2(read) && (Half::isnan)(one / 0 * 0) &&
         (std::numeric_limits<half>::max)() == 65504 && std::hash<half>()(one) != 0;
}

bool matricesAreRight(half one) {
  using Matrix = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>;
  const Matrix ones = Matrix::Constant(60, 50, one), product = ones.transpose() * ones;
  const Matrix mapped = (ones.array().tanh() * 0 + 2).matrix();
  float widened[2] = {};
  Half::convert(mapped.data(), 2, widened);
  return ones.sum() == 3000 && product(49, 49) == 60 && product.maxCoeff() == 60 && ones.colwise().sum()(7) == 60 &&
         ones.col(0).dot(mapped.col(1)) == 120 && widened[1] == 2;
}

#if defined(__cpp_exceptions)
bool tensorsAreRight(half one) {
  Eigen::Tensor<half, 2> a(40, 4), b(40, 4);
  a.setConstant(one);
  b.setConstant(std::numeric_limits<half>::quiet_NaN());
  const Eigen::array<Eigen::IndexPair<int>, 1> dims = {Eigen::IndexPair<int>(0, 0)};
  const Eigen::Tensor<half, 2> larger = a.cwiseMax<Eigen::PropagateNaN>(b),
                               smaller = b.cwiseMin<Eigen::PropagateNumbers>(a),
                               product = Half::softmax(a.contract(a, dims), 0);
  const Eigen::Tensor<half, 0> sum = a.cumsum(1).sum();
  const auto heads = a.reshape(Eigen::array<int, 4>{40, 4, 1, 1});
  const Eigen::Tensor<half, 4> attended = Half::topK(Half::attention(heads, heads, heads), 2, 0);
  std::mt19937 engine(1);
  return (Half::isnan)(larger(0, 0)) && (Half::isnan)(larger(39, 3)) && smaller(0, 0) == 1 && smaller(39, 3) == 1 &&
         product(3, 3) == 0.25 && sum() == 400 && attended(1, 3, 0, 0) == 1 && Half::UniformDistribution()(engine) < 1;
}
#else
bool tensorsAreRight(half) { return true; }
#endif

}  // namespace

int main(int argc, char**) {
  const half one(argc);
  return scalarsAreRight(one) && matricesAreRight(one) && tensorsAreRight(one) ? 0 : 1;
}
