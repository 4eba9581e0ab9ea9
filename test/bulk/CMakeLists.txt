# SPDX-License-Identifier: MPL-2.0
# Tests of <Half/Bulk>.

half_add_test(bulk Convert.cpp)

if(HALF_LONG_TESTS)
  include(../scalar/Variants.cmake)
  half_add_variants(bulk FLAGS -I${PROJECT_SOURCE_DIR}/test SOURCES Convert.cpp)
endif()
