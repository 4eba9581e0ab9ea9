# SPDX-License-Identifier: MPL-2.0
# How this repository's own programs are built: warnings, sanitizers and the choice of GPU compiler.

option(HALF_WERROR "Treat warnings as errors" OFF)
option(HALF_SANITIZE "Build host code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(HALF_GPU AUTO CACHE STRING "GPU compiler: CUDA, HIP, OFF, or AUTO for the one that suits this machine")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# The presets set this whether or not there is an nvcc, and CMake warns of a setting that nothing reads.
set(half_unread "${CMAKE_CUDA_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)
get_target_property(HALF_EIGEN_INCLUDE_DIR Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)

include(HalfHip)

# A compiler whose GPU is here comes first, and then one that can only compile.
if(HALF_GPU STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  half_local_cuda_architectures(nvidia_gpus)
  half_local_hip_architectures(amd_gpus)
  set(hip_architectures "")
  if(NOT CMAKE_CUDA_COMPILER OR (amd_gpus AND NOT nvidia_gpus))
    half_usable_hip_architectures(hip_architectures)
  endif()
  if(hip_architectures)
    set(HALF_GPU HIP)
  elseif(CMAKE_CUDA_COMPILER)
    set(HALF_GPU CUDA)
  else()
    set(HALF_GPU OFF)
  endif()
elseif(HALF_GPU STREQUAL "HIP")
  half_usable_hip_architectures(hip_architectures)
  if(NOT hip_architectures)
    message(FATAL_ERROR "HALF_GPU is HIP, but no hipcc was found that can build for the GPU. "
      "Install ROCm, or set HALF_HIPCC and HALF_HIP_ARCHITECTURES.")
  endif()
endif()
if(HALF_GPU STREQUAL "HIP")
  message(STATUS "GPU code is built by ${HALF_HIPCC} for ${hip_architectures}")
  half_enable_hip(${hip_architectures})
endif()

if(HALF_GPU STREQUAL "CUDA")
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    half_local_cuda_architectures(architectures)
    if(NOT architectures)
      set(architectures 90a)
    endif()
    list(TRANSFORM architectures APPEND -real)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "NVIDIA architectures to build for")
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
endif()

add_library(half_development INTERFACE)
target_link_libraries(half_development INTERFACE Half::Half Threads::Threads)
target_compile_options(half_development INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
  # Eigen marks its host-only tensor code as device code too, which draws these for any scalar.
  "$<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=20014,20208>")
if(HALF_WERROR)
  target_compile_options(half_development INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(HALF_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(half_development INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitize}>")
  target_link_options(half_development INTERFACE ${sanitize})
endif()

# half_add_executable(name sources...): a program on Half. Its .cu sources go to the chosen GPU compiler.
function(half_add_executable name)
  add_executable(${name} ${ARGN})
  half_route_to_hipcc(${name})
  target_link_libraries(${name} PRIVATE half_development)
endfunction()
