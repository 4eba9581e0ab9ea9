// SPDX-License-Identifier: MPL-2.0
// What one assignment runs with: a device, a stream, and scratch memory that lasts until its work is done.

#ifndef HALF_GPU_CONTEXT_H
#define HALF_GPU_CONTEXT_H

#include "../Shape/ShortList.h"
#include "Resources.h"

#include <vector>

namespace Half::HALF_ISA::internal::gpu {

class Context {
 public:
  HALF_NOINLINE explicit Context(Stream stream)
      : device_(Device::of(stream)), current_(device_.number), stream_(stream) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  HALF_NOINLINE ~Context() {
    for (void* memory : scratch_) device_.release(memory, stream_);
  }

  const Device& device() const { return device_; }
  Stream stream() const { return stream_; }
  int multiprocessors() const { return device_.properties.multiProcessorCount; }
  int warpWidth() const { return device_.properties.warpSize; }

  /// Uninitialised, and aligned for any access.
  template <class T>
  T* scratch(Index count) {
    // The entry comes first, so that a failure to grow the list cannot leak device memory.
    void*& memory = scratch_.emplace_back();
    memory = device_.allocate(static_cast<std::size_t>(count) * sizeof(T), stream_);
    return static_cast<T*>(memory);
  }

 private:
  const Device& device_;
  OnDevice current_;
  Stream stream_;
  std::vector<void*> scratch_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CONTEXT_H
