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

namespace HALF_ISA::internal::io {

/// What a format does for a TensorFile.
class Catalogue {
 public:
  virtual ~Catalogue() = default;
  virtual std::vector<TensorInfo> list() const = 0;
  virtual bool contains(const std::string& name) const = 0;
  virtual TensorInfo info(const std::string& name) const = 0;
  /// The result must not outlive this.
  virtual OpenArray open(const std::string& name) const = 0;
};

}  // namespace HALF_ISA::internal::io

/// Named tensors, open for reading: all that `SafetensorsFile` and `NpzFile` have in common. Copies share the open
/// files.
class TensorFile {
 public:
  /// Every tensor, sorted by name.
  HALF_TAGGED std::vector<TensorInfo> list() const { return catalogue_->list(); }

  HALF_TAGGED bool contains(const std::string& name) const { return catalogue_->contains(name); }

  /// Throws `FileError` if there is no such tensor.
  HALF_TAGGED TensorInfo info(const std::string& name) const { return catalogue_->info(name); }

  /// The tensor of that name, with the template arguments and the conversions of `loadNpy`. Throws `FileError`.
  template <int Rank, class T = half, int Layout = Eigen::ColMajor>
  HALF_TAGGED Eigen::Tensor<T, Rank, Layout> load(const std::string& name, const LoadOptions& options = {}) const {
    return internal::io::load<Rank, T, Layout>(catalogue_->open(name), options);
  }

  /// The same with the layout first, as in `load<2, Eigen::RowMajor>(name)`.
  template <int Rank, int Layout, class T = half>
  HALF_TAGGED Eigen::Tensor<T, Rank, Layout> load(const std::string& name, const LoadOptions& options = {}) const {
    return load<Rank, T, Layout>(name, options);
  }

#if defined(EIGEN_USE_GPU)
  /// The same on a GPU. The copies are queued on its stream, and the host never holds the whole tensor.
  template <int Rank, class T = half, int Layout = Eigen::ColMajor>
  HALF_TAGGED DeviceTensor<T, Rank, Layout> load(const std::string& name, const Eigen::GpuDevice& device,
                                                 const LoadOptions& options = {}) const {
    return internal::io::load<Rank, T, Layout>(catalogue_->open(name), device, options);
  }

  /// The same with the layout first.
  template <int Rank, int Layout, class T = half>
  HALF_TAGGED DeviceTensor<T, Rank, Layout> load(const std::string& name, const Eigen::GpuDevice& device,
                                                 const LoadOptions& options = {}) const {
    return load<Rank, T, Layout>(name, device, options);
  }
#endif

 protected:
  HALF_TAGGED explicit TensorFile(std::shared_ptr<const internal::io::Catalogue> catalogue)
      : catalogue_(std::move(catalogue)) {}

  std::shared_ptr<const internal::io::Catalogue> catalogue_;
};

/// A name, and anything that `saveNpy` takes. Like an Eigen expression, it refers to a variable or a map's memory,
/// which must outlive it. A temporary, an expression or a DeviceTensor is evaluated at once and kept.
class NamedTensor {
 public:
  template <class TensorOrMatrix>
  HALF_TAGGED NamedTensor(std::string name, TensorOrMatrix&& values)
      : name_(std::move(name)), array_(internal::io::hostArray(std::forward<TensorOrMatrix>(values))) {}

  HALF_TAGGED const std::string& name() const { return name_; }

  /// For the functions that save it.
  HALF_TAGGED const internal::io::HostArray& array() const { return array_; }

 private:
  std::string name_;
  internal::io::HostArray array_;
};

}  // namespace Half

#endif  // HALF_IO_TENSOR_FILE_H
