// SPDX-License-Identifier: MPL-2.0
// The main kernels, as a user's assignments instantiate them. Kernels.cmake reads the assembly.

#define EIGEN_USE_GPU
#include <Half/Tensor>

namespace test {

using Matrix = Eigen::TensorMap<Eigen::Tensor<Half::half, 2>>;
using Vector = Eigen::TensorMap<Eigen::Tensor<Half::half, 1>>;

void assign(const Eigen::GpuDevice& gpu, const Matrix& a, const Matrix& b, Matrix& c, Vector& v, int axis) {
  const Eigen::array<Eigen::IndexPair<int>, 1> dims = {Eigen::IndexPair<int>(axis, 0)};
  c.device(gpu) = (a.contract(b, dims) + a).tanh();
  const auto heads = a.reshape(Eigen::array<int, 4>{axis, 1, 1, 1});
  c.reshape(Eigen::array<int, 4>{axis, 1, 1, 1}).device(gpu) = Half::attention(heads, heads, heads);
#if !defined(TEST_CONTRACTION_ONLY)
  c.reshape(Eigen::array<int, 4>{axis, 1, 1, 1}).device(gpu) = Half::attention(heads, heads, heads, heads);
  c.device(gpu) = a * b + c;
  c.device(gpu) = (a.cast<float>() * 0.1F + b.cast<float>()).cast<Half::half>();
  c.device(gpu) = a.shuffle(Eigen::array<int, 2>{1, 0});
  c.device(gpu) = a.cumsum(axis);
  c.device(gpu) = Half::softmax(a, axis);
  v.device(gpu) = a.sum(Eigen::array<int, 1>{axis});
  c.device(gpu) = a.convolve(v, Eigen::array<int, 1>{axis});
  c.device(gpu) = a.inflate(Eigen::array<Eigen::Index, 2>{2, 2});
#endif
}

}  // namespace test
