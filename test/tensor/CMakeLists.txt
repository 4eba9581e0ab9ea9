# SPDX-License-Identifier: MPL-2.0
# Tests of <Half/Tensor> on the CPU.

set(sources Attention.cpp Contraction.cpp Functions.cpp Patches.cpp Reductions.cpp Statistics.cpp)
set(joined ${sources})
half_join(joined)
half_add_test(tensor ${joined})

if(HALF_LONG_TESTS)
  include(../core/Variants.cmake)
  half_add_eigen_variants(tensor ${sources})
  half_add_test(tensor_huge Huge.cpp)
endif()
