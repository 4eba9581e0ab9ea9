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

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/gpu/*.cu)
list(FILTER sources EXCLUDE REGEX "/(Hardware|Hopper)\\.cu$")
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
half_add_executable(executor Fibers.cpp ${sources})
target_link_libraries(executor PRIVATE half_test_runner half_test_main)
target_include_directories(executor BEFORE PRIVATE include)
target_compile_options(executor PRIVATE -fno-strict-aliasing)
# The blocked engine on the plain core is what an AMD GPU gets too.
target_compile_definitions(executor PRIVATE
  HALF_GPU_API_HEADER="Cuda/Api.h" HALF_GPU_DEVICE_HEADER="executor/Device.h" HALF_GPU_ENGINES_HEADER="../Hip/Engines.h")

foreach(width 32 64)
  add_test(NAME executor_warp${width} COMMAND executor)
  set_tests_properties(executor_warp${width} PROPERTIES ENVIRONMENT HALF_EXECUTOR_WARP=${width})
endforeach()
