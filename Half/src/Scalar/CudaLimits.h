// SPDX-License-Identifier: MPL-2.0
// cuda::std::numeric_limits, which CUB asks where a minimum or maximum starts. Unspecialised, it answers 0.

#ifndef HALF_SCALAR_CUDA_LIMITS_H
#define HALF_SCALAR_CUDA_LIMITS_H

#include "Limits.h"

#if defined(__NVCC__) && __has_include(<cuda/std/version>)

// <cuda/std/limits> may bring <cuda_fp16.h>, and with it the global name `half`. In CUDA 12 so may every header of
// libcu++, so there its inline namespace is spelled out: __4, unless the program chooses an older ABI.
#if __has_include(<cuda/std/detail/libcxx/include/__config>)
#if !defined(_LIBCUDACXX_CUDA_ABI_VERSION) || _LIBCUDACXX_CUDA_ABI_VERSION == 4
#define HALF_CUDA_STD_ABI __4
#elif _LIBCUDACXX_CUDA_ABI_VERSION == 3
#define HALF_CUDA_STD_ABI __3
#else
#define HALF_CUDA_STD_ABI __2
#endif
#define HALF_IN_CUDA_STD(...)          \
  namespace cuda::std {                \
  inline namespace HALF_CUDA_STD_ABI { \
  __VA_ARGS__                          \
  }                                    \
  }
#else
#include <cuda/std/version>
#if defined(_CCCL_BEGIN_NAMESPACE_CUDA_STD)
#define HALF_IN_CUDA_STD(...) _CCCL_BEGIN_NAMESPACE_CUDA_STD __VA_ARGS__ _CCCL_END_NAMESPACE_CUDA_STD
#else
#define HALF_IN_CUDA_STD(...) _LIBCUDACXX_BEGIN_NAMESPACE_STD __VA_ARGS__ _LIBCUDACXX_END_NAMESPACE_STD
#endif
#endif

HALF_IN_CUDA_STD(template <class T> class numeric_limits;)
HALF_IN_CUDA_STD(template <> class numeric_limits<::Half::half> : public ::std::numeric_limits<::Half::half>{};)

#undef HALF_IN_CUDA_STD
#undef HALF_CUDA_STD_ABI
#endif

#endif  // HALF_SCALAR_CUDA_LIMITS_H
