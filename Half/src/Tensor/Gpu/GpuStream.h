// SPDX-License-Identifier: MPL-2.0
// A stream for Eigen::GpuDevice that throws on failure and allocates without synchronising.

#ifndef HALF_TENSOR_GPU_GPU_STREAM_H
#define HALF_TENSOR_GPU_GPU_STREAM_H

#include "../../Gpu/Resources.h"
#include "../Traits.h"

namespace Half {

/// Keeps to its GPU, whichever is current later. It must outlive the devices and tensors that use it.
///
///     Half::GpuStream stream;
///     Eigen::GpuDevice gpu(&stream);
class GpuStream : public Eigen::StreamInterface {
 public:
  /// `cudaStream_t` or `hipStream_t`.
  using Handle = internal::gpu::Stream;

  /// Makes a stream of its own on the current GPU, which waits for the default stream as any ordinary one does. Throws
  /// `DeviceError` if there is no GPU.
  HALF_TAGGED GpuStream() : device_(internal::gpu::Device::current()), owned_(true) {
    internal::gpu::check(HALF_GPU_API(StreamCreate)(&stream_), "creating a GPU stream");
  }

  /// Uses a stream that belongs to someone else.
  HALF_TAGGED explicit GpuStream(Handle stream)
      : device_(internal::gpu::Device::of(stream)), stream_(stream), owned_(false) {}

  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;

  /// Work that is already queued still runs.
  ~GpuStream() override {
    device_.release(scratchpad_, stream_);
    if (owned_) internal::gpu::succeeded(HALF_GPU_API(StreamDestroy)(stream_));
  }

  /// Waits for all queued work, and throws if any of it failed.
  HALF_TAGGED void synchronize() const { internal::gpu::synchronize(stream_); }

  const Handle& stream() const override { return stream_; }
  const internal::gpu::DeviceProperties& deviceProperties() const override { return device_.properties; }
  void* allocate(std::size_t bytes) const override { return device_.allocate(bytes, stream_); }
  void deallocate(void* memory) const override { device_.release(memory, stream_); }

  void* scratchpad() const override {
    if (scratchpad_ != nullptr) return scratchpad_;
    if (internal::gpu::isCapturing(stream_)) {
      // It outlives the graph, so it must not belong to it.
      const internal::gpu::OnDevice here(device_.number);
      const internal::gpu::BesideCapture allowed;
      Handle aside = nullptr;
      internal::gpu::check(HALF_GPU_API(StreamCreateWithFlags)(&aside, HALF_GPU_API(StreamNonBlocking)),
                           "creating a GPU stream");
      GpuStream owner(aside);
      owner.owned_ = true;
      makeScratchpad(aside);
      owner.synchronize();
    } else {
      makeScratchpad(stream_);
    }
    return scratchpad_;
  }

  unsigned* semaphore() const override {
    return reinterpret_cast<unsigned*>(static_cast<char*>(scratchpad()) + Eigen::kGpuScratchSize);
  }

 private:
  HALF_TAGGED void makeScratchpad(Handle stream) const {
    constexpr std::size_t kBytes = Eigen::kGpuScratchSize + sizeof(unsigned);
    scratchpad_ = device_.allocate(kBytes, stream);
    internal::gpu::check(HALF_GPU_API(MemsetAsync)(scratchpad_, 0, kBytes, stream), "clearing GPU memory");
  }

  const internal::gpu::Device& device_;
  Handle stream_ = nullptr;
  bool owned_;
  mutable void* scratchpad_ = nullptr;
};

}  // namespace Half

#endif  // HALF_TENSOR_GPU_GPU_STREAM_H
