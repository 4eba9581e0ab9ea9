// SPDX-License-Identifier: MPL-2.0
// One of our tensors or matrices as a DLManagedTensor.

#ifndef HALF_DLPACK_EXPORT_H
#define HALF_DLPACK_EXPORT_H

#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "Description.h"

namespace Half {

/// Calls a managed tensor's deleter, if it has one.
struct DLPackDeleter {
  template <class Managed>
  void operator()(Managed* managed) const {
    if (managed->deleter != nullptr) managed->deleter(managed);
  }
};

/// Owns a managed tensor, ours or another library's. `release()` it to hand it to a consumer.
template <class Managed = DLManagedTensor>
using DLPackPointer = std::unique_ptr<Managed, DLPackDeleter>;

namespace HALF_ISA::internal::dlpack {

/// `Values` is a reference where the caller keeps the tensor.
template <class Managed, class Values>
struct Exported {
  Values values;
  std::vector<std::int64_t> shape, strides;
  Managed managed;

  void describeLayout() {
    using X = std::decay_t<Values>;
    if constexpr (!kIsMatrix<X>) {
      for (const Index extent : entriesOf(values.dimensions())) shape.push_back(extent);
      strides.resize(shape.size());
      std::int64_t stride = 1;
      for (std::size_t i = 0; i < shape.size(); ++i) {
        const std::size_t axis = kIsRowMajor<X> ? shape.size() - 1 - i : i;
        strides[axis] = stride;
        stride *= shape[axis];
      }
    } else if constexpr (X::IsVectorAtCompileTime != 0) {
      shape.push_back(values.size());
      strides.push_back(values.innerStride());
    } else {
      shape = {values.rows(), values.cols()};
      strides = {values.rowStride(), values.colStride()};
    }
  }
};

template <class Managed, class Values>
DLPackPointer<Managed> exportFrom(Values&& values, const DLDevice& device) {
  using State = Exported<Managed, Values>;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the device is set below.
  std::unique_ptr<State> state(new State{std::forward<Values>(values), {}, {}, {}});
  state->describeLayout();
  auto* const data = state->values.data();
  using Element = std::remove_pointer_t<decltype(data)>;
  using Scalar = std::remove_const_t<Element>;
  if (data == nullptr && state->values.size() != 0) throw std::invalid_argument("toDLPack: the tensor has no memory");

  Managed& managed = state->managed;
  managed.dl_tensor = {
      const_cast<Scalar*>(data), device, static_cast<int>(state->shape.size()), typeOf<Scalar>(), state->shape.data(),
      state->strides.data(),     0};
#if defined(DLPACK_MAJOR_VERSION)
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    // A TensorMap gives a pointer to changeable elements even if it is const itself.
    constexpr bool kReadOnly = std::is_const_v<Element> || std::is_const_v<std::remove_reference_t<Values>>;
    managed.flags = kReadOnly ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
#endif
  managed.deleter = [](Managed* self) { delete static_cast<State*>(self->manager_ctx); };
  managed.manager_ctx = state.release();
  return DLPackPointer<Managed>(&managed);
}

template <class X>
DLDevice deviceOf(const X& /*values*/) {
  return hostDevice();
}

#if defined(EIGEN_USE_GPU)
template <class T, int Rank, int Layout>
DLDevice deviceOf(const DeviceTensor<T, Rank, Layout>& values) {
  return gpuNumbered(gpuHolding(values).number);
}
#endif

}  // namespace HALF_ISA::internal::dlpack

/// Shares a Tensor, Matrix, Array, map or block in host memory, or a DeviceTensor. What is moved in
/// lives until the consumer is done with it. Anything else, and the memory of a map, must outlive that use.
/// `Managed` may also be DLManagedTensorVersioned, which marks const data as read-only.
template <class Managed = DLManagedTensor, class Values>
HALF_TAGGED DLPackPointer<Managed> toDLPack(Values&& values) {
  const DLDevice device = internal::dlpack::deviceOf(values);
  return internal::dlpack::exportFrom<Managed>(std::forward<Values>(values), device);
}

#if defined(EIGEN_USE_GPU)
/// The same for a map of memory on a GPU. The consumer must use the device's stream, or wait for it.
template <class Managed = DLManagedTensor, class Values>
HALF_TAGGED DLPackPointer<Managed> toDLPack(Values&& values, const Eigen::GpuDevice& device) {
  const int number = internal::gpu::deviceHolding(values.data(), internal::gpu::deviceOf(device.stream()));
  return internal::dlpack::exportFrom<Managed>(std::forward<Values>(values), internal::dlpack::gpuNumbered(number));
}
#endif

}  // namespace Half

#endif  // HALF_DLPACK_EXPORT_H
