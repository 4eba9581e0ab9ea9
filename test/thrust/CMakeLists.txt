# SPDX-License-Identifier: MPL-2.0
# Thrust and CUB on half, or with hipcc rocThrust and hipCUB.

if(HALF_GPU STREQUAL "HIP")
  find_path(HALF_HIPCUB_INCLUDE_DIR hipcub/hipcub.hpp PATHS ${half_rocm_paths} PATH_SUFFIXES include)
  if(NOT HALF_HIPCUB_INCLUDE_DIR)
    half_skip_test(gpu_thrust "hipCUB was not found")
    set_tests_properties(gpu_thrust PROPERTIES LABELS gpu)
    return()
  endif()
endif()
half_add_gpu_test(gpu_thrust Algorithms.cu)
if(HALF_GPU STREQUAL "CUDA")
  # At -O0, g++ takes CUB's empty objects for uninitialised.
  target_compile_options(gpu_thrust PRIVATE -Xcompiler=-Wno-maybe-uninitialized)
endif()

# The rocPRIM of ROCm 6.4 stops with an error on gfx950, which it does not know.
if(HALF_GPU STREQUAL "HIP")
  file(STRINGS ${HALF_HIPCUB_INCLUDE_DIR}/rocprim/config.hpp knows_gfx950 REGEX gfx950)
  if(NOT knows_gfx950)
    target_compile_options(gpu_thrust PRIVATE --no-offload-arch=gfx950)
  endif()
endif()
