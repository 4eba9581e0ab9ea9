// SPDX-License-Identifier: MPL-2.0
// DLPack's names for our scalars and devices.

#ifndef HALF_DLPACK_DESCRIPTION_H
#define HALF_DLPACK_DESCRIPTION_H

#include "../../../../Half/src/Backend/InstructionSet.h"

#include <cstdint>
#include <string>
#include <type_traits>

namespace Half::HALF_ISA::internal::dlpack {

/// kDLBool, which headers before 0.8 lack.
inline constexpr std::uint8_t kBool = 6;

template <class T>
constexpr DLDataType typeOf() {
  constexpr bool kFloating = kIsOneOf<T, half, float, double>;
  static_assert(kFloating || std::is_integral_v<T>, "DLPack exchanges half, float, double, integers and bool");
  constexpr std::uint8_t kCode = kFloating ? kDLFloat : std::is_signed_v<T> ? kDLInt : kDLUInt;
  return {std::is_same_v<T, bool> ? kBool : kCode, 8 * sizeof(T), 1};
}

inline std::string spell(const DLDataType& type) {
  constexpr const char* kNames[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string name = type.code <= kBool ? kNames[type.code] : "type " + std::to_string(type.code) + " of width ";
  return name + std::to_string(type.bits) + (type.lanes == 1 ? "" : "x" + std::to_string(type.lanes));
}

inline std::string spell(const DLDevice& device) {
  if (device.device_type == kDLCPU) return "the host";
  const std::string kind = device.device_type == kDLCUDA   ? "CUDA"
                           : device.device_type == kDLROCM ? "ROCm"
                                                           : "type " + std::to_string(device.device_type);
  return kind + " device " + std::to_string(device.device_id);
}

inline DLDevice hostDevice() { return {kDLCPU, 0}; }

#if defined(EIGEN_USE_GPU)
inline DLDevice gpuNumbered(int number) {
#if defined(EIGEN_USE_HIP)
  return {kDLROCM, number};
#else
  return {kDLCUDA, number};
#endif
}

/// The GPU that an assignment through `device` runs on.
inline DLDevice gpuOf(const Eigen::GpuDevice& device) { return gpuNumbered(gpu::deviceOf(device.stream())); }
#endif

/// Page-locked and managed memory serve both the host and their vendor's GPUs.
inline bool canReach(const DLDevice& user, const DLDevice& memory) {
  const bool cuda = memory.device_type == kDLCUDAHost || memory.device_type == kDLCUDAManaged;
  const bool rocm = memory.device_type == kDLROCMHost;
  if (user.device_type == kDLCPU) return memory.device_type == kDLCPU || cuda || rocm;
  if (user.device_type == memory.device_type) return user.device_id == memory.device_id;
  return user.device_type == kDLCUDA ? cuda : rocm;
}

}  // namespace Half::HALF_ISA::internal::dlpack

#endif  // HALF_DLPACK_DESCRIPTION_H
