// SPDX-License-Identifier: MPL-2.0
// Uninitialised scratch memory.

#ifndef HALF_CPU_BUFFER_H
#define HALF_CPU_BUFFER_H

#include <cstddef>
#include <cstdint>

#include "Kernels/Common.h"

namespace Half::HALF_ISA::internal::cpu {

/// An array of a trivial type that starts on a cache line.
template <class T>
class Buffer {
 public:
  // Aligned by hand: the aligned operator new is several times slower, which small products notice.
  explicit Buffer(Index count) : bytes_(count > 0 ? new char[count * sizeof(T) + kLine] : nullptr) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { delete[] bytes_; }

  T* data() const { return reinterpret_cast<T*>(bytes_ + (0 - reinterpret_cast<std::uintptr_t>(bytes_)) % kLine); }

 private:
  static constexpr std::size_t kLine = kCacheLineBytes;
  char* bytes_;
};

/// Hands out consecutive arrays of a block of memory. Without a block it only counts the bytes that they need.
class Carver {
 public:
  explicit Carver(char* block = nullptr) : block_(block) {}

  template <class T>
  T* take(Index count) {
    T* array = block_ != nullptr ? reinterpret_cast<T*>(block_ + used_) : nullptr;
    used_ += roundUp(count * static_cast<Index>(sizeof(T)), kCacheLineBytes);
    return array;
  }

  Index used() const { return used_; }

 private:
  char* block_;
  Index used_ = 0;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_BUFFER_H
