# SPDX-License-Identifier: MPL-2.0
# Tests of the paths for small, short and skinny work on the CPU, and of casts and shuffles.

set(sources Copies.cpp Small.cpp)
set(joined ${sources})
half_join(joined)
half_add_test(short_work ${joined})
half_optimise_unless_sanitized(short_work)

if(HALF_LONG_TESTS)
  include(../core/Variants.cmake)
  half_add_eigen_variants(short_work ${sources})
endif()

# The computed math functions exist only with these flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  half_add_test(short_computed Computed.cpp)
  target_compile_options(short_computed PRIVATE -march=native)
else()
  half_skip_test(short_computed "it needs x86-64")
endif()
