# SPDX-License-Identifier: MPL-2.0
# Tests of half in Eigen's modules other than Core.

set(solvers Factorisations.cpp Sparse.cpp Spectra.cpp)
set(others Complex.cpp Geometry.cpp Unsupported.cpp)
half_join(solvers)
half_join(others)
half_add_test(modules ${solvers} ${others})
if(HALF_LONG_TESTS)
  target_sources(modules PRIVATE RareSolvers.cpp)
endif()
# They instantiate much of Eigen, which takes longer to optimise than to run.
target_compile_options(modules PRIVATE -O0)
if(NOT HALF_SANITIZE)
  target_compile_definitions(modules PRIVATE TEST_FULL_SIZE)
endif()

if(NOT HALF_CXX_IS_HIPCC)
  # As system headers, whose warnings compilers usually drop.
  set(folders ${PROJECT_SOURCE_DIR} ${HALF_EIGEN_INCLUDE_DIR})
  list(TRANSFORM folders PREPEND -isystem)
  add_test(NAME modules_warn COMMAND ${CMAKE_COMMAND} "-DCOMPILER=${CMAKE_CXX_COMPILER};${folders}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/Warnings.cmake)
endif()
