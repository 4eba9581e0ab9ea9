// SPDX-License-Identifier: MPL-2.0
// Refuses a GPU toolkit that cannot build the kernels. Backend/NeedsCompiler.h explains HALF_REFUSED.

#ifndef HALF_GPU_NEEDS_TOOLKIT_H
#define HALF_GPU_NEEDS_TOOLKIT_H

#if defined(HALF_REFUSED) || !defined(EIGEN_USE_GPU)
#elif defined(__HIP__)
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR < 502
#define HALF_REFUSED
#error "Half's GPU tensors need ROCm 5.2 or later"
#endif
#elif defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ < 12
#define HALF_REFUSED
#error "Half's GPU tensors need CUDA 12.0 or later"
#endif

#endif  // HALF_GPU_NEEDS_TOOLKIT_H
