# SPDX-License-Identifier: MPL-2.0
# Tests of <Half/Core>.

set(sources Accumulators.cpp Products.cpp Reductions.cpp Solvers.cpp)
set(joined ${sources})
half_join(joined)
half_add_test(core ${joined} Modules.cpp)
half_optimise_unless_sanitized(core)
# It instantiates much of Eigen and computes little.
set_source_files_properties(Modules.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(NOT HALF_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  target_compile_definitions(core PRIVATE TEST_FULL_SIZE)
endif()

half_add_gpu_test(core_gpu Device.cu)

if(HALF_LONG_TESTS)
  include(Variants.cmake)
  half_add_eigen_variants(core ${sources})
endif()

find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  half_add_test(core_openmp OpenMp.cpp)
  half_optimise_unless_sanitized(core_openmp)
  target_link_libraries(core_openmp PRIVATE OpenMP::OpenMP_CXX)
else()
  half_skip_test(core_openmp "OpenMP was not found")
endif()

foreach(module Core Tensor)
  add_test(NAME missing_${module}_header COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -DTEST_WITHOUT_${module}
    -I${PROJECT_SOURCE_DIR} "-I$<JOIN:${HALF_EIGEN_INCLUDE_DIR},;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/MissingHeader.cpp
    COMMAND_EXPAND_LISTS)
  set_tests_properties(missing_${module}_header PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*Include_Half_${module}")
  if(HALF_CXX_IS_HIPCC)
    set_tests_properties(missing_${module}_header PROPERTIES DISABLED ON)
  endif()
endforeach()
