// SPDX-License-Identifier: MPL-2.0
// Everything for GpuDevice. A host compiler gets the stream and the tensor, but cannot evaluate expressions.

#ifndef HALF_TENSOR_GPU_ALL_H
#define HALF_TENSOR_GPU_ALL_H

#if defined(EIGEN_USE_GPU)
#include "DeviceTensor.h"
#include "GpuStream.h"
#if defined(HALF_GPU_KERNELS)
#include "Executor.h"
#endif
#endif

#endif  // HALF_TENSOR_GPU_ALL_H
