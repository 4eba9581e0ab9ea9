// SPDX-License-Identifier: MPL-2.0
// More coefficients than a 32-bit index can count. Needs 4.3 GB of memory.

#include "Support.h"

namespace test {
namespace {

TEST_CASE("an output of 46341 by 46341 is right to its last element, and so are its reductions") {
  constexpr Index kSide = 46341;
  Eigen::Tensor<half, 2> a(kSide, 2), c(kSide, kSide);
  a.setConstant(half(1));
  a(kSide - 1, 1) = half(5);
  c.device(threads(2)) = a.contract(a, Eigen::array<Eigen::IndexPair<Index>, 1>{Eigen::IndexPair<Index>(1, 1)});
  CHECK(c(kSide - 1, kSide - 1) == 26);
  CHECK(c(kSide - 2, kSide - 1) == 6);
  CHECK(Eigen::Tensor<Index, 0>(c.argmax())() == kSide * kSide - 1);
  const Index sum = 2 * (kSide - 1) * (kSide - 1) + 12 * (kSide - 1) + 26;
  CHECK(Eigen::Tensor<float, 0>(c.cast<float>().sum())() == static_cast<float>(sum));

  using Matrix = Eigen::Map<Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>>;
  const Matrix factor(a.data(), kSide, 2);
  Matrix product(c.data(), kSide, kSide);
  product.noalias() += factor * factor.transpose();
  CHECK(product(kSide - 1, kSide - 1) == 52);
  CHECK(product.mean() == 4);
}

}  // namespace
}  // namespace test
