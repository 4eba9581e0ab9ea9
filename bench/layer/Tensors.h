// SPDX-License-Identifier: MPL-2.0
// What the functions for layer.py share: PyTorch's memory as tensors, on the default stream.

#ifndef HALF_BENCH_LAYER_TENSORS_H
#define HALF_BENCH_LAYER_TENSORS_H

#define EIGEN_USE_GPU
#include <Half/Tensor>

namespace bench {

using Eigen::Index;
using Half::half;

template <class T, class... Extents>
auto tensor(T* data, Extents... extents) {
  return Eigen::TensorMap<Eigen::Tensor<T, sizeof...(Extents), Eigen::RowMajor>>(data, extents...);
}

inline const Eigen::GpuDevice& gpu() {
  static const auto* const stream = new Eigen::GpuStreamDevice;
  static const Eigen::GpuDevice device(stream);
  return device;
}

inline auto forEachRow(half* vector, Index rows, Index length) {
  return tensor(vector, 1, length).broadcast(Eigen::array<Index, 2>{rows, 1});
}

}  // namespace bench

#endif  // HALF_BENCH_LAYER_TENSORS_H
