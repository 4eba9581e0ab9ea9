// SPDX-License-Identifier: MPL-2.0
// Chooses `internal::backend`, once for each compilation pass.

#ifndef HALF_BACKEND_SELECT_H
#define HALF_BACKEND_SELECT_H

#include "Constant.h"
#include "Macros.h"
#include "Portable.h"

#if defined(HALF_NO_NATIVE)
namespace Half::HALF_ISA::internal {
struct Software : Portable<Software> {};
using backend = Software;
}  // namespace Half::HALF_ISA::internal
#elif !defined(HALF_DEVICE_PASS)
#include "Cpu.h"
#elif defined(HALF_CUDA)
#include "Cuda.h"
#else
#include "Hip.h"
#endif

// Both passes of a GPU compiler read device functions.
#if defined(HALF_CUDA)
#include "CudaThreads.h"
#elif defined(HALF_HIP)
#include "HipThreads.h"
#endif

/// Calls a primitive from a constexpr function: `HALF_PRIMITIVE(add(a, b))`.
#define HALF_PRIMITIVE(...) \
  (__builtin_is_constant_evaluated() ? ::Half::internal::Constant::__VA_ARGS__ : ::Half::internal::backend::__VA_ARGS__)

#endif  // HALF_BACKEND_SELECT_H
