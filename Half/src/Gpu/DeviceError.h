// SPDX-License-Identifier: MPL-2.0
// The exception that reports a failed GPU call.

#ifndef HALF_GPU_DEVICE_ERROR_H
#define HALF_GPU_DEVICE_ERROR_H

#include <stdexcept>
#include <string>

namespace Half {

/// Thrown when the GPU runtime refuses a call or a launch. The message says what was being done and why it failed.
class DeviceError : public std::runtime_error {
 public:
  DeviceError(const std::string& message, int code) : std::runtime_error(message), code_(code) {}

  /// The runtime's own number for the error: a `cudaError_t` or a `hipError_t`.
  int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace Half

#endif  // HALF_GPU_DEVICE_ERROR_H
