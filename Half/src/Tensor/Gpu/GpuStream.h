// SPDX-License-Identifier: MPL-2.0
// A stream for Eigen::GpuDevice that throws on failure and allocates without synchronising.

#ifndef HALF_TENSOR_GPU_GPU_STREAM_H
#define HALF_TENSOR_GPU_GPU_STREAM_H

#include "../../Gpu/Runtime.h"
#include "../Traits.h"

namespace Half {

/// Works on the GPU that is current when it is made. It must outlive the devices and tensors that use it.
///
///     Half::GpuStream stream;
///     Eigen::GpuDevice gpu(&stream);
class GpuStream : public Eigen::StreamInterface {
 public:
  /// `cudaStream_t` or `hipStream_t`.
  using Handle = internal::gpu::Stream;

  /// Makes a stream of its own, which waits for the default stream as any ordinary one does. Throws `DeviceError` if
  /// there is no GPU.
  GpuStream() : device_(internal::gpu::Device::current()), owned_(true) {
    internal::gpu::check(HALF_GPU_API(StreamCreate)(&stream_), "creating a GPU stream");
  }

  /// Uses a stream that belongs to someone else.
  explicit GpuStream(Handle stream) : device_(internal::gpu::Device::current()), stream_(stream), owned_(false) {}

  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;

  /// Work that is already queued still runs.
  ~GpuStream() override {
    internal::gpu::release(scratchpad_, stream_);
    if (owned_) static_cast<void>(HALF_GPU_API(StreamDestroy)(stream_));
  }

  /// Waits for all queued work, and throws if any of it failed.
  void synchronize() const { internal::gpu::synchronize(stream_); }

  const Handle& stream() const override { return stream_; }
  const internal::gpu::DeviceProperties& deviceProperties() const override { return device_.properties; }
  void* allocate(std::size_t bytes) const override { return device_.allocate(bytes, stream_); }
  void deallocate(void* memory) const override { internal::gpu::release(memory, stream_); }

  void* scratchpad() const override {
    if (scratchpad_ == nullptr) {
      constexpr std::size_t kBytes = Eigen::kGpuScratchSize + sizeof(unsigned);
      scratchpad_ = allocate(kBytes);
      internal::gpu::check(HALF_GPU_API(MemsetAsync)(scratchpad_, 0, kBytes, stream_), "clearing GPU memory");
    }
    return scratchpad_;
  }

  unsigned* semaphore() const override {
    return reinterpret_cast<unsigned*>(static_cast<char*>(scratchpad()) + Eigen::kGpuScratchSize);
  }

 private:
  const internal::gpu::Device& device_;
  Handle stream_ = nullptr;
  bool owned_;
  mutable void* scratchpad_ = nullptr;
};

}  // namespace Half

#endif  // HALF_TENSOR_GPU_GPU_STREAM_H
