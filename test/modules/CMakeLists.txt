# SPDX-License-Identifier: MPL-2.0
# Tests of half in Eigen's modules other than Core.

half_add_test(modules Complex.cpp Factorisations.cpp Geometry.cpp Sparse.cpp Spectra.cpp Unsupported.cpp)
# They instantiate much of Eigen, which takes longer to optimise than to run.
target_compile_options(modules PRIVATE -O0)
if(NOT HALF_SANITIZE)
  target_compile_definitions(modules PRIVATE TEST_FULL_SIZE)
endif()
