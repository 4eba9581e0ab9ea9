// SPDX-License-Identifier: MPL-2.0
// The variables that an example without an #include may take for granted. Nothing is linked, so nothing is defined.

#ifndef HALF_TEST_DOCS_CONTEXT_H
#define HALF_TEST_DOCS_CONTEXT_H

#include <Half/Tensor>

namespace context {

using Half::half;

extern Eigen::TensorMap<Eigen::Tensor<half, 2>> a, b, c, bias, gate;
extern Eigen::TensorMap<Eigen::Tensor<half, 3>> x, y, out;
extern Eigen::TensorMap<Eigen::Tensor<half, 4, Eigen::RowMajor>> q, k, v, mask, attended, images, filters, features;
extern Eigen::TensorMap<Eigen::Tensor<float, 2>> wide;
extern Eigen::array<Eigen::IndexPair<int>, 1> dims;
extern Eigen::array<Eigen::Index, 2> rows;

#if defined(EIGEN_USE_GPU)
extern Eigen::GpuDevice gpu;
#endif

}  // namespace context

#endif  // HALF_TEST_DOCS_CONTEXT_H
