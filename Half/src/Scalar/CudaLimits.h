// SPDX-License-Identifier: MPL-2.0
// cuda::std::numeric_limits, which CUB asks where a minimum or maximum starts. Unspecialised, it answers 0.

#ifndef HALF_SCALAR_CUDA_LIMITS_H
#define HALF_SCALAR_CUDA_LIMITS_H

#include "Limits.h"

// Not <cuda/std/limits>, which in some releases brings <cuda_fp16.h> and with it the global name `half`.
#if defined(__NVCC__) && __has_include(<cuda/std/version>)
#include <cuda/std/version>

#if defined(_CCCL_BEGIN_NAMESPACE_CUDA_STD)
#define HALF_IN_CUDA_STD(...) _CCCL_BEGIN_NAMESPACE_CUDA_STD __VA_ARGS__ _CCCL_END_NAMESPACE_CUDA_STD
#else
#define HALF_IN_CUDA_STD(...) _LIBCUDACXX_BEGIN_NAMESPACE_STD __VA_ARGS__ _LIBCUDACXX_END_NAMESPACE_STD
#endif

HALF_IN_CUDA_STD(template <class T> class numeric_limits;)
HALF_IN_CUDA_STD(template <> class numeric_limits<::Half::half> : public ::std::numeric_limits<::Half::half>{};)

#undef HALF_IN_CUDA_STD
#endif

#endif  // HALF_SCALAR_CUDA_LIMITS_H
