// SPDX-License-Identifier: MPL-2.0
// The fake runtime under CUDA's names.

#ifndef HALF_TEST_RUNTIME_CUDA_RUNTIME_H
#define HALF_TEST_RUNTIME_CUDA_RUNTIME_H

#define FAKE(name) cuda##name
#include "FakeRuntime.h"

using cudaDeviceProp = fake::Properties;
using cudaPointerAttributes = fake::PointerAttributes;
enum { cudaDevAttrMemoryPoolsSupported, cudaEnableDefault };

inline cudaError_t cudaDeviceReset() { return fake::reset(false), cudaSuccess; }

/// The driver's functions on contexts. A stream stands for its own context.
inline cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, int /*flags*/) {
  static thread_local void* pushed = nullptr;
  const auto offer = [&](const char* known, auto* body) {
    if (std::strcmp(name, known) == 0) *function = reinterpret_cast<void*>(body);
  };
  offer("cuStreamGetCtx", +[](cudaStream_t stream, void** context) { return *context = stream, 0; });
  offer("cuCtxPushCurrent", +[](void* context) { return pushed = context, 0; });
  offer("cuCtxGetDevice", +[](int* device) { return *device = static_cast<cudaStream_t>(pushed)->device, 0; });
  offer("cuCtxPopCurrent", +[](void** context) { return *context = std::exchange(pushed, nullptr), 0; });
  return cudaSuccess;
}

#endif  // HALF_TEST_RUNTIME_CUDA_RUNTIME_H
