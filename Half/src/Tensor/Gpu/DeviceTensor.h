// SPDX-License-Identifier: MPL-2.0
// A tensor that owns its memory on the GPU.

#ifndef HALF_TENSOR_GPU_DEVICE_TENSOR_H
#define HALF_TENSOR_GPU_DEVICE_TENSOR_H

#include "../../Gpu/Resources.h"
#include "../Axes.h"

#include <limits>
#include <new>
#include <type_traits>

namespace Half {

/// Usable wherever a TensorMap is. It is move-only and starts uninitialised. Its memory is on the GPU of the device's
/// stream, and is taken and returned in the order of that stream, which must outlive it.
template <class T, int Rank, int Layout = Eigen::ColMajor>
class DeviceTensor : public Eigen::TensorMap<Eigen::Tensor<T, Rank, Layout>> {
  static_assert(std::is_trivially_copyable_v<T>, "a DeviceTensor holds trivial scalars");

 public:
  using HostTensor = Eigen::Tensor<T, Rank, Layout>;
  using Map = Eigen::TensorMap<HostTensor>;
  using Dimensions = typename Map::Dimensions;
  /// An expression refers to it, as it does to an Eigen::Tensor.
  using Nested = const DeviceTensor&;

  /// Throws `DeviceError` if the memory cannot be had, and std::invalid_argument for an impossible shape.
  HALF_TAGGED DeviceTensor(const Eigen::GpuDevice& device, const Eigen::array<Eigen::Index, Rank>& dimensions)
      : Map(allocate(device, dimensions), dimensions),
        gpu_(&internal::gpu::Device::of(device.stream())),
        stream_(device.stream()) {}

  template <class... Extents,
            std::enable_if_t<sizeof...(Extents) == Rank && (std::is_integral_v<Extents> && ...), int> = 0>
  HALF_TAGGED explicit DeviceTensor(const Eigen::GpuDevice& device, Extents... extents)
      : DeviceTensor(device, Eigen::array<Eigen::Index, Rank>{static_cast<Eigen::Index>(extents)...}) {}

  /// A copy of a tensor on the host.
  HALF_TAGGED DeviceTensor(const Eigen::GpuDevice& device, const HostTensor& host)
      : DeviceTensor(device, arrayOf(host.dimensions())) {
    upload(host);
  }

  HALF_TAGGED DeviceTensor(DeviceTensor&& other) noexcept
      : Map(other.take()), gpu_(other.gpu_), stream_(other.stream_) {}

  HALF_TAGGED DeviceTensor& operator=(DeviceTensor&& other) noexcept {
    const Map taken = other.take();
    gpu_->release(this->data(), stream_);
    rebind(taken);
    gpu_ = other.gpu_;
    stream_ = other.stream_;
    return *this;
  }

  HALF_TAGGED ~DeviceTensor() { gpu_->release(this->data(), stream_); }

  /// Eigen's binary operators name their right operand by its own type, and fetch it through this.
  HALF_TAGGED const DeviceTensor& derived() const { return *this; }

  /// Queues a copy of `size()` elements from the host. Ordinary memory may be reused at once; page-locked memory only
  /// when the stream has done the copy.
  HALF_TAGGED void upload(const T* host) {
    const internal::gpu::OnDevice there(gpu_->number);
    internal::gpu::copyBytes(this->data(), host, bytes(), stream_, "copying to the GPU");
  }

  /// The same for a Tensor or TensorMap, whose shape must be this one's.
  template <class Host, class = typename Host::Dimensions>
  HALF_TAGGED void upload(const Host& host) {
    checkShape("upload", host);
    upload(host.data());
  }

  /// Copies `size()` elements to the host after all queued work, and waits for them.
  HALF_TAGGED void download(T* host) const {
    const internal::gpu::OnDevice there(gpu_->number);
    internal::gpu::copyBytes(host, this->data(), bytes(), stream_, "copying from the GPU");
    internal::gpu::synchronize(stream_);
  }

  template <class Host, class = typename std::remove_reference_t<Host>::Dimensions>
  HALF_TAGGED void download(Host&& host) const {
    checkShape("download", host);
    download(host.data());
  }

  HALF_TAGGED HostTensor download() const {
    HostTensor host(this->dimensions());
    download(host.data());
    return host;
  }

 private:
  friend HALF_ALWAYS_INLINE const internal::gpu::Device& gpuHolding(const DeviceTensor& tensor) { return *tensor.gpu_; }

  template <class List>
  HALF_TAGGED static Eigen::array<Eigen::Index, Rank> arrayOf([[maybe_unused]] const List& list) {
    Eigen::array<Eigen::Index, Rank> array{};
    if constexpr (Rank > 0) {
      for (int axis = 0; axis < Rank; ++axis) array[axis] = list[axis];
    }
    return array;
  }

  HALF_TAGGED static T* allocate(const Eigen::GpuDevice& device, const Eigen::array<Eigen::Index, Rank>& dimensions) {
    const internal::Extents extents = internal::entriesOf(dimensions);
    const internal::Operation operation = {"DeviceTensor", extents, false};
    internal::Index size = sizeof(T);
    for (const internal::Index extent : extents) {
      if (extent < 0 || (extent > 0 && size > (std::numeric_limits<internal::Index>::max)() / extent)) {
        operation.reject("no tensor has the shape ", operation.spell(extents));
      }
      size *= extent;
    }
    return static_cast<T*>(
        internal::gpu::Device::of(device.stream()).allocate(static_cast<std::size_t>(size), device.stream()));
  }

  template <class Host>
  HALF_TAGGED void checkShape(const char* name, const Host& host) const {
    static_assert(internal::kIsRowMajor<Host> == internal::kIsRowMajor<Map>, "both tensors must have the same layout");
    const internal::Extents ours = internal::entriesOf(this->dimensions()),
                            theirs = internal::entriesOf(host.dimensions());
    const internal::Operation operation = {name, ours, false};
    if (ours != theirs)
      operation.reject("the tensor is ", operation.spell(ours), " on the GPU and ", operation.spell(theirs),
                       " on the host");
  }

  HALF_TAGGED std::size_t bytes() const {
    return this->data() == nullptr ? 0 : static_cast<std::size_t>(this->size()) * sizeof(T);
  }

  /// Assigning to a TensorMap would copy its elements, so it is made anew.
  HALF_TAGGED void rebind(const Map& map) noexcept { new (static_cast<Map*>(this)) Map(map); }

  /// Leaves this tensor empty.
  HALF_TAGGED Map take() noexcept {
    const Map map = *this;
    rebind(Map(static_cast<T*>(nullptr), Dimensions()));
    return map;
  }

  const internal::gpu::Device* gpu_;
  internal::gpu::Stream stream_;
};

}  // namespace Half

namespace Eigen {

template <class T, int Rank, int Layout>
struct internal::traits<Half::DeviceTensor<T, Rank, Layout>> : internal::traits<TensorMap<Tensor<T, Rank, Layout>>> {};

template <class T, int Rank, int Layout, class Device>
struct TensorEvaluator<const Half::DeviceTensor<T, Rank, Layout>, Device>
    : TensorEvaluator<const TensorMap<Tensor<T, Rank, Layout>>, Device> {
  using TensorEvaluator<const TensorMap<Tensor<T, Rank, Layout>>, Device>::TensorEvaluator;
};

template <class T, int Rank, int Layout, class Device>
struct TensorEvaluator<Half::DeviceTensor<T, Rank, Layout>, Device>
    : TensorEvaluator<TensorMap<Tensor<T, Rank, Layout>>, Device> {
  using TensorEvaluator<TensorMap<Tensor<T, Rank, Layout>>, Device>::TensorEvaluator;
};

}  // namespace Eigen

#endif  // HALF_TENSOR_GPU_DEVICE_TENSOR_H
