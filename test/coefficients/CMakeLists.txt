# SPDX-License-Identifier: MPL-2.0
# Tests of Eigen's coefficient-wise operations on half.

half_add_test(coefficients Arrays.cpp Dense.cpp Tensors.cpp)
half_optimise_unless_sanitized(coefficients)

if(HALF_LONG_TESTS)
  include(../scalar/Variants.cmake)
  half_add_variants(coefficients FLAGS -isystem${HALF_EIGEN_INCLUDE_DIR} SOURCES Arrays.cpp Dense.cpp Tensors.cpp)
endif()
