# SPDX-License-Identifier: MPL-2.0
# Half::Reproducible, which a whole program must be compiled for. ../executor also runs Gpu.cu.
set(recorded "HALF_RECORDED_RESULTS=\"${CMAKE_CURRENT_SOURCE_DIR}/hopper.txt\"")

half_add_test(reproducible Matrices.cpp Tensors.cpp)
target_compile_definitions(reproducible PRIVATE HALF_REPRODUCIBLE ${recorded})

half_add_gpu_test(gpu_reproducible Gpu.cu)
if(HALF_GPU)
  target_compile_definitions(gpu_reproducible PRIVATE HALF_REPRODUCIBLE ${recorded})
endif()

if(HALF_LONG_TESTS)
  include(../core/Variants.cmake)
  half_add_eigen_variants(reproducible Matrices.cpp Tensors.cpp FLAGS -DHALF_REPRODUCIBLE "-D${recorded}")
endif()

# On Hopper, the first takes mma.sync, and the second the model with which all other GPUs compute.
if(HALF_GPU STREQUAL "CUDA" AND HALF_LONG_TESTS)
  foreach(architecture 80 75)
    half_add_gpu_test(gpu_reproducible_sm${architecture} Gpu.cu)
    target_compile_definitions(gpu_reproducible_sm${architecture} PRIVATE HALF_REPRODUCIBLE ${recorded})
    target_compile_options(gpu_reproducible_sm${architecture} PRIVATE --use_fast_math)
    set_target_properties(gpu_reproducible_sm${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  endforeach()
endif()

if(NOT HALF_CXX_IS_HIPCC)
  add_library(reproducible_unaware OBJECT Mixed.cpp)
  target_link_libraries(reproducible_unaware PRIVATE half_development)
  half_add_executable(reproducible_mixed Mixed.cpp $<TARGET_OBJECTS:reproducible_unaware>)
  target_compile_definitions(reproducible_mixed PRIVATE HALF_REPRODUCIBLE MAKES_GUARD)
  add_test(NAME reproducible_mixed COMMAND reproducible_mixed)
  set_tests_properties(reproducible_mixed PROPERTIES PASS_REGULAR_EXPRESSION "includes Half without HALF_REPRODUCIBLE")
endif()
