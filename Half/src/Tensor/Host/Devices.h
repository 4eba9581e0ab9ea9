// SPDX-License-Identifier: MPL-2.0
// Eigen's two CPU devices, as the kernels see them.

#ifndef HALF_TENSOR_HOST_DEVICES_H
#define HALF_TENSOR_HOST_DEVICES_H

#if defined(EIGEN_USE_THREADS)
#include "../../Cpu/PoolWorkers.h"
#endif

#include "../../Cpu/Workers.h"
#include "../Traits.h"

/// Makes `host::Evaluator<Op, ..., Device>` Eigen's evaluator of `Op` on the CPU, wherever the type `condition` exists.
/// A specialisation has to name its device to be more specific than Eigen's own.
#define HALF_HOST_EVALUATOR(parameters, Op, condition, Evaluator, ...)                       \
  HALF_EVALUATOR_ON(Eigen::DefaultDevice, parameters, Op, condition, Evaluator, __VA_ARGS__) \
  HALF_EVALUATOR_ON(Eigen::ThreadPoolDevice, parameters, Op, condition, Evaluator, __VA_ARGS__)
#if defined(HALF_DEVICE_PASS)
#define HALF_EVALUATOR_ON(Device, parameters, Op, condition, ...)                                           \
  template <HALF_UNPACK parameters>                                                                         \
  struct Eigen::TensorEvaluator<const HALF_UNPACK Op, Half::internal::First<Device, HALF_UNPACK condition>> \
      : Half::internal::host::HostOnlyEvaluator<HALF_UNPACK Op, Device> {                                   \
    using Half::internal::host::HostOnlyEvaluator<HALF_UNPACK Op, Device>::HostOnlyEvaluator;               \
  };
#else
#define HALF_EVALUATOR_ON(Device, parameters, Op, condition, Evaluator, ...)                                \
  template <HALF_UNPACK parameters>                                                                         \
  struct Eigen::TensorEvaluator<const HALF_UNPACK Op, Half::internal::First<Device, HALF_UNPACK condition>> \
      : Half::internal::host::Evaluator<HALF_UNPACK Op, __VA_ARGS__, Device> {                              \
    HALF_TAGGED TensorEvaluator(const HALF_UNPACK Op& op, const Device& device)                             \
        : Half::internal::host::Evaluator<HALF_UNPACK Op, __VA_ARGS__, Device>(op, device) {}               \
  };
#endif

namespace Half::HALF_ISA::internal::host {

inline cpu::Workers workersOf(const Eigen::DefaultDevice&) { return {}; }

#if defined(EIGEN_USE_THREADS)
inline cpu::Workers workersOf(const Eigen::ThreadPoolDevice& device) {
  return cpu::poolWorkers(device.getPool(), device.numThreads());
}
#endif

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_DEVICES_H
