// SPDX-License-Identifier: MPL-2.0
// A GPU, for a model that is written once for every device. CpuMachine.h has the same members.

#ifndef HALF_COMMON_GPU_MACHINE_H
#define HALF_COMMON_GPU_MACHINE_H

#define EIGEN_USE_GPU
#include <Half/IO>

#include <cstdio>
#include <memory>
#include <string>

namespace common {

struct GpuMachine {
  template <int Rank, class T = Half::half>
  using Tensor = Half::DeviceTensor<T, Rank, Eigen::RowMajor>;

  Half::GpuStream stream;
  Eigen::GpuDevice device{&stream};

  /// Null if there is no GPU, after writing why to `log`.
  static std::unique_ptr<GpuMachine> open(std::FILE* log) {
    try {
      return std::make_unique<GpuMachine>();
    } catch (const Half::DeviceError& error) {
      std::fprintf(log, "no GPU: %s\n", error.what());
      return nullptr;
    }
  }

  /// Its values are not set.
  template <class T = Half::half, class... Extents>
  Tensor<sizeof...(Extents), T> make(Extents... extents) const {
    return Tensor<sizeof...(Extents), T>(device, extents...);
  }
  template <int Rank>
  Tensor<Rank> load(const Half::TensorFile& file, const std::string& name, const Half::LoadOptions& options) const {
    return file.load<Rank, Eigen::RowMajor>(name, device, options);
  }
  template <class T, int Rank>
  Tensor<Rank, T> hold(const Eigen::Tensor<T, Rank, Eigen::RowMajor>& tensor) const {
    return {device, tensor};
  }
  template <class T, int Rank>
  static Eigen::Tensor<T, Rank, Eigen::RowMajor> fetch(const Tensor<Rank, T>& tensor) {
    return tensor.download();
  }
  void wait() const { stream.synchronize(); }
  std::string name() const { return std::string("GPU, ") + stream.deviceProperties().name; }
};

}  // namespace common

#endif  // HALF_COMMON_GPU_MACHINE_H
