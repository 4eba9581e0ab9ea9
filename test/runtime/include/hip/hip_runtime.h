// SPDX-License-Identifier: MPL-2.0
// The fake runtime under HIP's names.

#ifndef HALF_TEST_RUNTIME_HIP_RUNTIME_H
#define HALF_TEST_RUNTIME_HIP_RUNTIME_H

#define FAKE(name) hip##name
#include "../FakeRuntime.h"

#define HIP_VERSION_MAJOR 7

using hipDeviceProp_t = fake::Properties;
using hipPointerAttribute_t = fake::PointerAttributes;
enum { hipDeviceAttributeMemoryPoolsSupported, HIP_POINTER_ATTRIBUTE_BUFFER_ID };

inline hipError_t hipDeviceReset() { return fake::reset(true), hipSuccess; }
inline int hipGetStreamDeviceId(hipStream_t stream) { return stream->device; }

inline hipError_t hipPointerGetAttribute(std::uint64_t* number, int /*attribute*/, void* memory) {
  const auto found = fake::state.allocations.find(memory);
  if (found == fake::state.allocations.end()) return fake::refuse(hipErrorInvalidValue);
  return *number = found->second.number, hipSuccess;
}

#endif  // HALF_TEST_RUNTIME_HIP_RUNTIME_H
