// SPDX-License-Identifier: MPL-2.0
// Chooses the GPU vendor's layer. Each one defines the same names, and no other file asks which it is.
//
//   HALF_GPU_API_HEADER      HALF_GPU_API(name), the runtime's spelling of a name; needs only a host compiler
//   HALF_GPU_DEVICE_HEADER   launch(), and what a kernel may use: barriers, shared memory, shuffles, a few instructions
//   HALF_GPU_ENGINES_HEADER  the engines of contractions and of attention
//
// The paths are relative to the files that include them. The tests name a layer of their own, which runs the kernels on
// a CPU.

#ifndef HALF_GPU_VENDOR_H
#define HALF_GPU_VENDOR_H

#include "../Backend/Macros.h"

#if defined(HALF_GPU_COMPILER) || defined(HALF_GPU_API_HEADER)
#define HALF_GPU_KERNELS
#endif

#if defined(HALF_GPU_API_HEADER)
#elif defined(HALF_HIP) || defined(EIGEN_USE_HIP)
#define HALF_GPU_API_HEADER "Hip/Api.h"
#define HALF_GPU_DEVICE_HEADER "Hip/Device.h"
#define HALF_GPU_ENGINES_HEADER "../Hip/Engines.h"
#else
#define HALF_GPU_API_HEADER "Cuda/Api.h"
#define HALF_GPU_DEVICE_HEADER "Cuda/Device.h"
#define HALF_GPU_ENGINES_HEADER "../Cuda/Engines.h"
#endif

/// Marks a function that only kernels call. On a CPU, inlining them all would double the compile time.
#ifdef HALF_GPU_COMPILER
#define HALF_KERNEL_FUNC HALF_DEVICE HALF_ALWAYS_INLINE
#else
#define HALF_KERNEL_FUNC inline
#endif

#endif  // HALF_GPU_VENDOR_H
