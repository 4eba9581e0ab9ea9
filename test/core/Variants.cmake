# SPDX-License-Identifier: MPL-2.0
# The flags and CPUs that change which packets and kernels Eigen code runs on.

include_guard()
include(${PROJECT_SOURCE_DIR}/test/scalar/Variants.cmake)

function(half_add_eigen_variants prefix)
  list(TRANSFORM HALF_EIGEN_INCLUDE_DIR PREPEND -isystem OUTPUT_VARIABLE eigen)
  set(rest ${eigen} -I${PROJECT_SOURCE_DIR}/test SOURCES ${ARGN})
  half_add_variant(${prefix}_native COMPILER HALF_GXX FLAGS -O3 -march=native ${rest})
  half_add_variant(${prefix}_fast_math COMPILER HALF_GXX FLAGS -O2 -ffast-math ${rest})
  half_add_variant(${prefix}_aarch64 COMPILER HALF_AARCH64_GXX RUNNER HALF_QEMU_AARCH64 FLAGS -static -O2 ${rest})
endfunction()
