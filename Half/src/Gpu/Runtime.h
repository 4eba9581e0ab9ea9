// SPDX-License-Identifier: MPL-2.0
// Checked calls to the GPU runtime.

#ifndef HALF_GPU_RUNTIME_H
#define HALF_GPU_RUNTIME_H

#include "../Shape/Message.h"
#include "DeviceError.h"
#include "Vendor.h"
#include HALF_GPU_API_HEADER

#include <cstdint>

namespace Half::HALF_ISA::internal::gpu {

using Stream = HALF_GPU_API(Stream_t);
using Status = HALF_GPU_API(Error_t);

/// For a call whose failure is not reported. The runtime would keep the error, and the program's next call be blamed.
inline bool succeeded(Status status) noexcept {
  if (status != HALF_GPU_API(Success)) static_cast<void>(HALF_GPU_API(GetLastError)());
  return status == HALF_GPU_API(Success);
}

[[noreturn]] inline void fail(Status status, const char* action) {
  succeeded(status);
  throw DeviceError(messageOf({action, " failed: ", HALF_GPU_API(GetErrorString)(status)}), static_cast<int>(status));
}

HALF_NOINLINE inline void check(Status status, const char* action) {
  if (status != HALF_GPU_API(Success)) fail(status, action);
}

inline int currentDevice() {
  int device = 0;
  // HIP's own words for this are "invalid device ordinal", or only the name of that error.
  check(HALF_GPU_API(GetDevice)(&device), "no GPU is available, or its driver is not accessible: looking for a GPU");
  return device;
}

inline bool hasSeveralDevices() {
  static const bool several = [] {
    int count = 0;
    return succeeded(HALF_GPU_API(GetDeviceCount)(&count)) && count > 1;
  }();
  return several;
}

/// The GPU that runs a stream's work. The default stream is the current GPU's.
inline int deviceOf(Stream stream) {
  const int owner = stream != nullptr && hasSeveralDevices() ? deviceOwning(stream) : -1;
  return owner >= 0 ? owner : currentDevice();
}

/// The GPU that has this memory, or else `otherwise`.
inline int deviceHolding(const void* memory, int otherwise) {
  PointerAttributes attributes = {};
  const bool known = memory != nullptr && succeeded(HALF_GPU_API(PointerGetAttributes)(&attributes, memory));
  return known && attributes.devicePointer != nullptr && attributes.device >= 0 ? attributes.device : otherwise;
}

/// Makes a GPU the thread's current one while it lives. If that fails, so do the checked calls that needed it.
class OnDevice {
 public:
  explicit OnDevice(int device) noexcept {
    switched_ = hasSeveralDevices() && succeeded(HALF_GPU_API(GetDevice)(&before_)) && before_ != device &&
                succeeded(HALF_GPU_API(SetDevice)(device));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (switched_) succeeded(HALF_GPU_API(SetDevice)(before_));
  }

 private:
  int before_ = 0;
  bool switched_;
};

/// While a graph is captured, the runtime forbids every thread the calls that a graph could not replay. This allows
/// them for set-up that no graph has to replay.
class BesideCapture {
 public:
  BesideCapture() noexcept { exchange(); }
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;
  ~BesideCapture() { exchange(); }

 private:
  void exchange() noexcept { succeeded(HALF_GPU_API(ThreadExchangeStreamCaptureMode)(&mode_)); }

  HALF_GPU_API(StreamCaptureMode) mode_ = HALF_GPU_API(StreamCaptureModeRelaxed);
};

inline bool isCapturing(Stream stream) noexcept {
  auto status = HALF_GPU_API(StreamCaptureStatusNone);
  return succeeded(HALF_GPU_API(StreamIsCapturing)(stream, &status)) && status != HALF_GPU_API(StreamCaptureStatusNone);
}

inline void copyBytes(void* to, const void* from, std::size_t bytes, Stream stream, const char* action) {
  if (bytes > 0) check(HALF_GPU_API(MemcpyAsync)(to, from, bytes, HALF_GPU_API(MemcpyDefault), stream), action);
}

inline void synchronize(Stream stream) { check(HALF_GPU_API(StreamSynchronize)(stream), "waiting for the GPU"); }

/// The shape of a launch. Kernels use one dimension only.
struct Grid {
  std::int64_t blocks;
  int threads;
  std::size_t sharedBytes = 0;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_RUNTIME_H
