// SPDX-License-Identifier: MPL-2.0
// Must not compile with nvcc, whose host pass takes this lambda to return int.

#define EIGEN_USE_GPU
#include <Half/Tensor>

void assign(const Eigen::GpuDevice& gpu, Half::DeviceTensor<Half::half, 2>& x) {
  x.device(gpu) = x.unaryExpr([] __device__(Half::half a) { return a * a; });
}
