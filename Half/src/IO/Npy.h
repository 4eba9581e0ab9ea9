// SPDX-License-Identifier: MPL-2.0
// Loads and saves NumPy's .npy files.

#ifndef HALF_IO_NPY_H
#define HALF_IO_NPY_H

#include "NpyHeader.h"

namespace Half {
namespace HALF_ISA::internal::io {

inline OpenArray openNpy(const std::filesystem::path& path) {
  const auto file = std::make_shared<const InputFile>(path);
  file->rejectIfLfsPointer();
  return {file, reportingMemory(path, "its header", [&] { return readNpyHeader(*file); }), "its array"};
}

}  // namespace HALF_ISA::internal::io

/// The array in a .npy file. Element (i, j, ...) is NumPy's [i, j, ...], whatever the file's order. As half, float or
/// double, each value is rounded once; an integer type must be the file's own. Throws `FileError`.
template <int Rank, class T = half, int Layout = Eigen::ColMajor>
HALF_TAGGED Eigen::Tensor<T, Rank, Layout> loadNpy(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return internal::io::load<Rank, T, Layout>(internal::io::openNpy(path), options);
}

/// The same with the layout first, as in `loadNpy<2, Eigen::RowMajor>(path)`.
template <int Rank, int Layout, class T = half>
HALF_TAGGED Eigen::Tensor<T, Rank, Layout> loadNpy(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return loadNpy<Rank, T, Layout>(path, options);
}

#if defined(EIGEN_USE_GPU)
/// The same on a GPU. The copies are queued on its stream, and the host never holds the whole array.
template <int Rank, class T = half, int Layout = Eigen::ColMajor>
HALF_TAGGED DeviceTensor<T, Rank, Layout> loadNpy(const std::filesystem::path& path, const Eigen::GpuDevice& device,
                                                  const LoadOptions& options = {}) {
  return internal::io::load<Rank, T, Layout>(internal::io::openNpy(path), device, options);
}

/// The same with the layout first.
template <int Rank, int Layout, class T = half>
HALF_TAGGED DeviceTensor<T, Rank, Layout> loadNpy(const std::filesystem::path& path, const Eigen::GpuDevice& device,
                                                  const LoadOptions& options = {}) {
  return loadNpy<Rank, T, Layout>(path, device, options);
}
#endif

/// Saves a matrix, array, tensor, DeviceTensor or host expression, in its own scalar type and order. What is a vector
/// at compile time gets one axis. Throws `FileError`, and then leaves any earlier file as it was.
template <class TensorOrMatrix>
HALF_TAGGED void saveNpy(const std::filesystem::path& path, const TensorOrMatrix& values) {
  namespace io = internal::io;
  const io::HostArray array = io::reportingMemory(path, "the values to save", [&] { return io::hostArray(values); });
  io::OutputFile file(path);
  file.write(io::npyHeader(array));
  file.write(array.data, array.bytes());
  file.commit();
}

}  // namespace Half

#endif  // HALF_IO_NPY_H
