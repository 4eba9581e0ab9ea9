// SPDX-License-Identifier: MPL-2.0
// Another library's tensor as an Eigen::TensorMap.

#ifndef HALF_DLPACK_IMPORT_H
#define HALF_DLPACK_IMPORT_H

#include <limits>
#include <stdexcept>

#include "Description.h"

namespace Half {
namespace HALF_ISA::internal::dlpack {

template <class T, int Rank, int Layout>
using Map =
    Eigen::TensorMap<std::conditional_t<std::is_const_v<T>, const Eigen::Tensor<std::remove_const_t<T>, Rank, Layout>,
                                        Eigen::Tensor<std::remove_const_t<T>, Rank, Layout>>>;

[[noreturn]] inline void reject(const std::string& cause) { throw std::invalid_argument("fromDLPack: " + cause); }

inline DLTensor contentsOf(const DLTensor& tensor, bool /*writes*/) { return tensor; }
inline DLTensor contentsOf(const DLManagedTensor& managed, bool /*writes*/) { return managed.dl_tensor; }

#if defined(DLPACK_MAJOR_VERSION)
inline DLTensor contentsOf(const DLManagedTensorVersioned& managed, bool writes) {
  if (managed.version.major != DLPACK_MAJOR_VERSION) {
    reject("the tensor has version " + std::to_string(managed.version.major) + " of DLPack, and dlpack.h version " +
           std::to_string(DLPACK_MAJOR_VERSION));
  }
  if (writes && (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    reject("the tensor is read-only, so ask for a const scalar");
  }
  return managed.dl_tensor;
}
#endif

/// Throws unless the elements lie one after another in that order. Returns whether there are any.
inline bool checkContiguous(const DLTensor& tensor, bool rowMajor) {
  // No strides means row-major.
  Extents strides;
  Index size = 1;
  bool empty = false;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    const Index extent = tensor.shape[axis];
    if (extent < 0 || (extent > 0 && size > std::numeric_limits<Index>::max() / extent)) {
      reject("axis " + std::to_string(axis) + " has the impossible extent " + std::to_string(extent));
    }
    strides.push(tensor.strides != nullptr ? tensor.strides[axis] : size);
    empty |= extent == 0;
    size *= extent == 0 ? 1 : extent;
  }
  Index needed = 1;
  for (int i = 0; i < tensor.ndim && !empty; ++i) {
    const int axis = rowMajor ? tensor.ndim - 1 - i : i;
    const Index stride = strides[tensor.ndim - 1 - axis];
    // Producers give any stride to an axis of extent 1.
    if (tensor.shape[axis] != 1 && stride != needed) {
      reject("axis " + std::to_string(axis) + " has the stride " + std::to_string(stride) + ", but a contiguous " +
             (rowMajor ? "RowMajor" : "ColMajor") + " tensor has " + std::to_string(needed));
    }
    needed *= tensor.shape[axis];
  }
  return !empty;
}

template <int Rank, class T, int Layout, class Source>
Map<T, Rank, Layout> mapOf(const Source& source, const DLDevice& user) {
  static_assert(Rank <= kMaxRank, "the rank is too high");
  const DLTensor tensor = contentsOf(source, !std::is_const_v<T>);
  constexpr DLDataType kType = typeOf<std::remove_const_t<T>>();
  if (tensor.dtype.code != kType.code || tensor.dtype.bits != kType.bits || tensor.dtype.lanes != kType.lanes) {
    reject("the tensor holds " + spell(tensor.dtype) + ", but " + spell(kType) + " was asked for");
  }
  if (tensor.ndim != Rank) {
    reject("the tensor has rank " + std::to_string(tensor.ndim) + ", but " + std::to_string(Rank) + " was asked for");
  }
  if (!canReach(user, tensor.device)) {
    reject("the tensor is on " + spell(tensor.device) + ", but is to be used on " + spell(user));
  }
  char* data = nullptr;
  if (checkContiguous(tensor, (Layout & Eigen::RowMajor) != 0)) {
    if (tensor.data == nullptr) reject("the tensor has elements but no memory");
    data = static_cast<char*>(tensor.data) + tensor.byte_offset;
    if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0) reject("the tensor's elements are not aligned");
  }
  Eigen::array<Eigen::Index, Rank> dimensions{};
  if constexpr (Rank > 0) {
    for (int axis = 0; axis < Rank; ++axis) dimensions[axis] = tensor.shape[axis];
  }
  return Map<T, Rank, Layout>(reinterpret_cast<T*>(data), dimensions);
}

}  // namespace HALF_ISA::internal::dlpack

/// A TensorMap of the memory of a DLTensor, DLManagedTensor or DLManagedTensorVersioned, for use on the host. It owns
/// nothing. `T` may be const. Throws std::invalid_argument unless the type, the rank and the device are these, and the
/// elements are contiguous in this layout.
template <int Rank, class T = half, int Layout = Eigen::RowMajor, class Source>
HALF_TAGGED internal::dlpack::Map<T, Rank, Layout> fromDLPack(const Source& source) {
  return internal::dlpack::mapOf<Rank, T, Layout>(source, internal::dlpack::hostDevice());
}

#if defined(EIGEN_USE_GPU)
/// The same for use on the device's GPU. The producer's work must be on the device's stream, or be done.
template <int Rank, class T = half, int Layout = Eigen::RowMajor, class Source>
HALF_TAGGED internal::dlpack::Map<T, Rank, Layout> fromDLPack(const Source& source, const Eigen::GpuDevice& device) {
  return internal::dlpack::mapOf<Rank, T, Layout>(source, internal::dlpack::gpuOf(device));
}
#endif

}  // namespace Half

#endif  // HALF_DLPACK_IMPORT_H
