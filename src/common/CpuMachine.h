// SPDX-License-Identifier: MPL-2.0
// The CPU's cores, for a model that is written once for every device. GpuMachine.h has the same members.

#ifndef HALF_COMMON_CPU_MACHINE_H
#define HALF_COMMON_CPU_MACHINE_H

#define EIGEN_USE_THREADS
#include <Half/IO>

#include <algorithm>
#include <string>
#include <thread>

namespace common {

struct CpuMachine {
  template <int Rank, class T = Half::half>
  using Tensor = Eigen::Tensor<T, Rank, Eigen::RowMajor>;

  Eigen::ThreadPool pool{static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U))};
  Eigen::ThreadPoolDevice device{&pool, pool.NumThreads()};

  /// Its values are not set.
  template <class T = Half::half, class... Extents>
  static Tensor<sizeof...(Extents), T> make(Extents... extents) {
    return Tensor<sizeof...(Extents), T>(extents...);
  }
  template <int Rank>
  static Tensor<Rank> load(const Half::TensorFile& file, const std::string& name, const Half::LoadOptions& options) {
    return file.load<Rank, Eigen::RowMajor>(name, options);
  }
  template <class T, int Rank>
  static Tensor<Rank, T> hold(const Tensor<Rank, T>& tensor) {
    return tensor;
  }
  template <class T, int Rank>
  static Tensor<Rank, T> fetch(const Tensor<Rank, T>& tensor) {
    return tensor;
  }
  static void wait() {}
  std::string name() const { return "CPU, " + std::to_string(pool.NumThreads()) + " threads"; }
};

}  // namespace common

#endif  // HALF_COMMON_CPU_MACHINE_H
