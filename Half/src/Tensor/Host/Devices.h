// SPDX-License-Identifier: MPL-2.0
// Eigen's two CPU devices, as the kernels see them.

#ifndef HALF_TENSOR_HOST_DEVICES_H
#define HALF_TENSOR_HOST_DEVICES_H

#if defined(EIGEN_USE_THREADS)
#include "../../Cpu/PoolWorkers.h"
#endif

#include "../../Cpu/Workers.h"
#include "../Traits.h"

/// A specialisation has to name its device to be more specific than Eigen's own.
#define HALF_FOR_HOST_DEVICES(SPECIALISE) SPECIALISE(DefaultDevice) SPECIALISE(ThreadPoolDevice)

namespace Half::internal::host {

inline cpu::Workers workersOf(const Eigen::DefaultDevice&) { return {}; }

#if defined(EIGEN_USE_THREADS)
inline cpu::Workers workersOf(const Eigen::ThreadPoolDevice& device) {
  return cpu::poolWorkers(device.getPool(), device.numThreads());
}
#endif

}  // namespace Half::internal::host

#endif  // HALF_TENSOR_HOST_DEVICES_H
