# SPDX-License-Identifier: MPL-2.0
# Builds the GPU tests as ordinary C++, on a vendor layer that runs the kernels' own source on the CPU.
# It belongs to the sanitized build, where an access outside a tensor is caught.
if(NOT HALF_SANITIZE)
  return()
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  half_skip_test(executor "its fibers need x86-64")
  return()
endif()

file(GLOB early CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/gpu/*.cu)
list(FILTER early EXCLUDE REGEX "/(Hardware|Hopper)\\.cu$")
# Two lists of about the same cost.
set(late ${early})
list(FILTER early INCLUDE REGEX "/[A-L][a-z]+\\.cu$")
list(REMOVE_ITEM late ${early})
half_join(early)
half_join(late)
set(sources ${early} ${late})
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
# This stands for hardware, and touches only registers.
set_source_files_properties(Instructions.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

function(add_executor name)
  half_add_executable(${name} AttentionEngines.cpp Engines.cpp Fibers.cpp Gpus.cpp Instructions.cpp Layouts.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE half_test_runner half_test_main)
  target_include_directories(${name} BEFORE PRIVATE ../runtime/include)
  target_compile_options(${name} PRIVATE -fno-strict-aliasing)
  target_compile_definitions(${name} PRIVATE
    HALF_GPU_API_HEADER="Cuda/Api.h" HALF_GPU_DEVICE_HEADER="executor/Device.h" HALF_GPU_ENGINES_HEADER="executor/Engines.h")
endfunction()
add_executor(executor HopperPlans.cpp ${sources})

set_source_files_properties(../reproducible/Gpu.cu PROPERTIES LANGUAGE CXX)
add_executor(executor_reproducible ../reproducible/Gpu.cu)
target_compile_definitions(executor_reproducible PRIVATE
  HALF_REPRODUCIBLE "HALF_RECORDED_RESULTS=\"${PROJECT_SOURCE_DIR}/test/reproducible/hopper.txt\"")
foreach(gpu pascal gfx90a gfx1100)
  add_test(NAME executor_reproducible_${gpu} COMMAND executor_reproducible)
  set_tests_properties(executor_reproducible_${gpu} PROPERTIES ENVIRONMENT HALF_EXECUTOR_GPU=${gpu})
endforeach()

# add_run(name gpu filter [variable=value...])
function(add_run name gpu filter)
  add_test(NAME executor_${name} COMMAND executor ${filter})
  set_tests_properties(executor_${name} PROPERTIES ENVIRONMENT "HALF_EXECUTOR_GPU=${gpu};${ARGN}")
endfunction()

set(everything --source-file=*)
set(contractions --source-file=*/Attention.cu,*/Contractions.cu,*/Cores.cu,*/Fusion.cu,*/Patches.cu)
set(cores --source-file=*/Cores.cu)
if(HALF_LONG_TESTS)
  set(contractions ${everything})
  set(cores ${everything})
endif()
add_run(warp32 nvidia ${everything})
add_run(warp64 gfx90a ${everything})
add_run(gfx1100 gfx1100 ${everything})
# The others differ from those only in their contractions,
add_run(pascal pascal ${contractions},*/Views.cu)
foreach(gpu gfx803 gfx906 gfx942 gfx1201)
  add_run(${gpu} ${gpu} ${contractions})
endforeach()
# and these share their lanes with one of those.
foreach(gpu gfx908 gfx950 gfx1030 gfx11-generic)
  add_run(${gpu} ${gpu} ${cores})
endforeach()
add_run(gfx90a_keep_subnormals gfx90a ${cores} HALF_EXECUTOR_KEEP_SUBNORMALS=1)

# These pass only if the tests that they run report wrong elements.
foreach(gpu gfx90a gfx1100 gfx1201)
  foreach(part input output)
    add_run(${gpu}_wrong_${part}_layout ${gpu} "--test-case=every lane*;--abort-after=1" HALF_EXECUTOR_WRONG_LAYOUT=${part})
    set_tests_properties(executor_${gpu}_wrong_${part}_layout PROPERTIES
      PASS_REGULAR_EXPRESSION "element [0-9]+ of [0-9]+ is .*Status: FAILURE")
  endforeach()
endforeach()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  half_add_test(executor_scalar Scalar.cpp)
else()
  half_skip_test(executor_scalar "needs clang's __fp16")
endif()
