// SPDX-License-Identifier: MPL-2.0
// Succeeds if a product whose depth would stall a half accumulator comes out right.

#include <Half/Core>

int main() {
  using Matrix = Eigen::Matrix<Half::half, Eigen::Dynamic, Eigen::Dynamic>;
  const Matrix product = Matrix::Ones(3, 4096) * Matrix::Ones(4096, 2);
  return product(2, 1) == 4096 ? 0 : 1;
}
