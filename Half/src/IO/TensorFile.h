// SPDX-License-Identifier: MPL-2.0
// What the files of several named tensors have in common.

#ifndef HALF_IO_TENSOR_FILE_H
#define HALF_IO_TENSOR_FILE_H

#include "HostArray.h"
#include "Load.h"

namespace Half {

/// What a file says about one tensor.
struct TensorInfo {
  std::string name;
  /// As safetensors spells it: "F16", "BF16", "I64" and so on.
  std::string dtype;
  std::vector<Eigen::Index> shape;
};

/// Named tensors, open for reading: the base of `SafetensorsFile` and `NpzFile`.
class TensorFile {
 public:
  virtual ~TensorFile() = default;

  /// Every tensor, sorted by name.
  virtual std::vector<TensorInfo> list() const = 0;

  virtual bool contains(const std::string& name) const = 0;

  /// Throws `FileError` if there is no such tensor.
  virtual TensorInfo info(const std::string& name) const = 0;

  /// The tensor of that name, with the template arguments and the conversions of `loadNpy`. Throws `FileError`.
  template <int Rank, class T = half, int Layout = Eigen::ColMajor>
  Eigen::Tensor<T, Rank, Layout> load(const std::string& name, const LoadOptions& options = {}) const {
    return internal::io::load<Rank, T, Layout>(openArray(name), options);
  }

  /// The same with the layout first, as in `load<2, Eigen::RowMajor>(name)`.
  template <int Rank, int Layout, class T = half>
  Eigen::Tensor<T, Rank, Layout> load(const std::string& name, const LoadOptions& options = {}) const {
    return load<Rank, T, Layout>(name, options);
  }

#if defined(EIGEN_USE_GPU)
  /// The same on a GPU. The copies are queued on its stream, and the host never holds the whole tensor.
  template <int Rank, class T = half, int Layout = Eigen::ColMajor>
  DeviceTensor<T, Rank, Layout> load(const std::string& name, const Eigen::GpuDevice& device,
                                     const LoadOptions& options = {}) const {
    return internal::io::load<Rank, T, Layout>(openArray(name), device, options);
  }

  /// The same with the layout first.
  template <int Rank, int Layout, class T = half>
  DeviceTensor<T, Rank, Layout> load(const std::string& name, const Eigen::GpuDevice& device,
                                     const LoadOptions& options = {}) const {
    return load<Rank, T, Layout>(name, device, options);
  }
#endif

 protected:
  TensorFile() = default;
  TensorFile(const TensorFile&) = default;
  TensorFile& operator=(const TensorFile&) = default;

 private:
  virtual internal::io::OpenArray openArray(const std::string& name) const = 0;
};

/// A name, and anything that `saveNpy` takes. Like an Eigen expression, it refers to a variable or a map's memory,
/// which must outlive it. A temporary, an expression or a DeviceTensor is evaluated at once and kept.
class NamedTensor {
 public:
  template <class TensorOrMatrix>
  NamedTensor(std::string name, TensorOrMatrix&& values)
      : name_(std::move(name)), array_(internal::io::hostArray(std::forward<TensorOrMatrix>(values))) {}

  const std::string& name() const { return name_; }

  /// For the functions that save it.
  const internal::io::HostArray& array() const { return array_; }

 private:
  std::string name_;
  internal::io::HostArray array_;
};

}  // namespace Half

#endif  // HALF_IO_TENSOR_FILE_H
