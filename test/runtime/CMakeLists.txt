# SPDX-License-Identifier: MPL-2.0
# Streams and device memory on a fake runtime, under each vendor's names; and on a real GPU.

half_add_gpu_test(gpu_lifetime Lifetime.cu)

foreach(vendor cuda hip)
  half_add_test(runtime_${vendor} Runtime.cpp)
  target_include_directories(runtime_${vendor} BEFORE PRIVATE include)
  target_compile_options(runtime_${vendor} PRIVATE -O0)
  if(TARGET half_dlpack)
    target_link_libraries(runtime_${vendor} PRIVATE half_dlpack)
    target_compile_definitions(runtime_${vendor} PRIVATE TEST_DLPACK)
  endif()
endforeach()
target_compile_definitions(runtime_hip PRIVATE EIGEN_USE_HIP)
