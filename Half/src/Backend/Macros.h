// SPDX-License-Identifier: MPL-2.0
// Which compiler and which pass this is, and the function attributes that follow from that.

#ifndef HALF_BACKEND_MACROS_H
#define HALF_BACKEND_MACROS_H

#include "InstructionSet.h"

#if defined(__HIP__)
#define HALF_HIP
#elif defined(__CUDACC__)
#define HALF_CUDA
#endif

#if defined(HALF_HIP)
#include <hip/hip_runtime.h>
#endif

#if defined(HALF_CUDA) || defined(HALF_HIP)
#define HALF_GPU_COMPILER
#define HALF_HOST_DEVICE __host__ __device__
#define HALF_DEVICE __device__
#else
#define HALF_HOST_DEVICE
#define HALF_DEVICE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define HALF_DEVICE_PASS
#endif

#define HALF_FUNC HALF_TAGGED HALF_HOST_DEVICE inline

// For functions on long double. nvcc would make a constexpr one a device function too, and then warn about the type.
#if defined(HALF_CUDA)
#define HALF_HOST_CONSTEXPR HALF_TAGGED inline
#else
#define HALF_HOST_CONSTEXPR HALF_TAGGED constexpr
#endif

// Includes `inline`; put HALF_HOST_DEVICE or HALF_DEVICE beside it where needed.
#define HALF_ALWAYS_INLINE inline __attribute__((always_inline))

// Does not include `inline`, which a function defined in a header still needs.
#define HALF_NOINLINE __attribute__((noinline))

// Makes a function a template, so that only a file that calls it compiles the templates that it uses. Without this,
// including our headers would instantiate a thousand of them. It goes first, and its callers need it too. A public
// function cannot have it, since a program may deduce its type.
#define HALF_LAZY template <class = void>

#endif  // HALF_BACKEND_MACROS_H
