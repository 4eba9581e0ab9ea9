// SPDX-License-Identifier: MPL-2.0
// Must not compile: half in an Eigen container without the header that makes it right.

#if defined(TEST_WITHOUT_Tensor)
#include <Half/Core>
#include <unsupported/Eigen/CXX11/Tensor>
Eigen::Tensor<Half::half, 2> tensor;
#else
#include <Eigen/Core>
#include <Half/Scalar>
Eigen::Matrix<Half::half, 2, 2> matrix;
#endif
