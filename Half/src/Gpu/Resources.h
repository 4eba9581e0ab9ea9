// SPDX-License-Identifier: MPL-2.0
// What we keep for each GPU: its properties, and the source of its memory.

#ifndef HALF_GPU_RESOURCES_H
#define HALF_GPU_RESOURCES_H

#include "Runtime.h"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace Half::HALF_ISA::internal::gpu {

/// Holds one value for each GPU, made at its first use. It is never destroyed, so static destructors may use it.
template <class T>
class PerDevice {
 public:
  template <class... Arguments>
  const T& get(int device, const Arguments&... arguments) {
    if (const T* const known = find(device)) return *known;
    const std::lock_guard<std::mutex> lock(mutex_);
    if (const T* const known = find(device)) return *known;
    const OnDevice there(device);
    const BesideCapture allowed;
    const Entry* const made = new Entry{newest_, device, T(arguments...)};
    newest_ = made;
    return made->value;
  }

 private:
  struct Entry {
    const Entry* older;
    int device;
    T value;
  };

  /// Every launch asks several times, so this takes no lock.
  const T* find(int device) const {
    const Entry* entry = newest_;
    while (entry != nullptr && entry->device != device) entry = entry->older;
    return entry != nullptr ? &entry->value : nullptr;
  }

  std::mutex mutex_;
  std::atomic<const Entry*> newest_ = nullptr;
};

/// A pool of our own, because the default one returns its memory at every synchronisation, and that setting belongs to
/// the program.
class OwnPool {
 public:
  /// The GPU must be current.
  MemoryPool handle(int device, const DeviceProperties& properties) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (pool_ == nullptr || (kResetDestroysPools && allocationNumberOf(witness_) != witnessNumber_)) {
      create(device, properties.totalGlobalMem / kKeptShare);
    }
    return pool_;
  }

 private:
  /// The pool keeps one part in so many of the GPU's memory for reuse.
  static constexpr int kKeptShare = 8;

  void create(int device, std::uint64_t keptBytes) {
    const BesideCapture allowed;
    pool_ = nullptr;
    if (kResetDestroysPools) {
      check(HALF_GPU_API(Malloc)(&witness_, 1), "creating a GPU memory pool");
      witnessNumber_ = allocationNumberOf(witness_);
    }
    HALF_GPU_API(MemPoolProps) wanted = {};
    wanted.allocType = HALF_GPU_API(MemAllocationTypePinned);
    wanted.location.type = HALF_GPU_API(MemLocationTypeDevice);
    wanted.location.id = device;
    check(HALF_GPU_API(MemPoolCreate)(&pool_, &wanted), "creating a GPU memory pool");
    check(HALF_GPU_API(MemPoolSetAttribute)(pool_, HALF_GPU_API(MemPoolAttrReleaseThreshold), &keptBytes),
          "configuring a GPU memory pool");
  }

  std::mutex mutex_;
  MemoryPool pool_ = nullptr;
  /// An allocation that a reset destroys along with the pool, and whose absence can safely be asked about.
  void* witness_ = nullptr;
  std::uint64_t witnessNumber_ = 0;
};

class Device {
 public:
  const int number;
  const DeviceProperties properties;
  /// Virtual GPUs have no pools, and the environment can turn them off.
  const bool usesPool;

  explicit Device(int ordinal) : number(ordinal), properties(readProperties()), usesPool(mayUsePool()) {}

  static const Device& numbered(int number) {
    static PerDevice<Device> devices;
    return devices.get(number, number);
  }
  static const Device& current() { return numbered(currentDevice()); }
  static const Device& of(Stream stream) { return numbered(deviceOf(stream)); }

  /// The memory may be used by work queued on `stream` from now on.
  HALF_NOINLINE void* allocate(std::size_t bytes, Stream stream) const {
    void* memory = nullptr;
    if (bytes == 0) return memory;
    const OnDevice here(number);
    if (!usesPool && isCapturing(stream)) {
      fail(HALF_GPU_API(ErrorStreamCaptureUnsupported), "without memory pools, allocating in a graph");
    }
    Status status = HALF_GPU_API(Success);
    if (usesPool) {
      status = HALF_GPU_API(MallocFromPoolAsync)(&memory, bytes, pool_.handle(number, properties), stream);
    } else {
      const BesideCapture allowed;
      status = HALF_GPU_API(Malloc)(&memory, bytes);
    }
    if (status != HALF_GPU_API(Success)) fail(status, messageOf({"allocating ", bytes, " bytes on the GPU"}).c_str());
    return memory;
  }

  /// Frees memory once the work queued so far is done; without a pool it waits for that. Destructors call this, so it
  /// cannot throw. A device that has failed reports that again at the next checked call.
  HALF_NOINLINE void release(void* memory, Stream stream) const noexcept {
    if (memory == nullptr) return;
    const OnDevice here(number);
    if (usesPool) {
      succeeded(HALF_GPU_API(FreeAsync)(memory, stream));
    } else if (!isCapturing(stream)) {
      const BesideCapture allowed;
      succeeded(HALF_GPU_API(StreamSynchronize)(stream));
      succeeded(HALF_GPU_API(Free)(memory));
    }
  }

 private:
  DeviceProperties readProperties() const {
    DeviceProperties read = {};
    check(HALF_GPU_API(GetDeviceProperties)(&read, number), "reading the GPU's properties");
    return read;
  }

  bool mayUsePool() const {
    const char* const setting = std::getenv("HALF_MEMORY_POOLS");
    int offered = 0;
    if (!succeeded(HALF_GPU_API(DeviceGetAttribute)(&offered, kHasPoolsAttribute, number)) || offered == 0)
      return false;
    return setting != nullptr && *setting != '\0' ? std::strcmp(setting, "0") != 0 : poolsAreSound(properties);
  }

  mutable OwnPool pool_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_RESOURCES_H
