// SPDX-License-Identifier: MPL-2.0
// Must not compile: TEST_EXPRESSION puts a wider number beside a tensor of half.

#include <Half/Tensor>

void assign(Eigen::Tensor<Half::half, 2>& x) { x = TEST_EXPRESSION; }
