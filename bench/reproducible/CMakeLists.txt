# SPDX-License-Identifier: MPL-2.0
# Programs of their own, since all of their files must be compiled for guards.
half_add_executable(bench_guards_cpu Cpu.cpp)
target_compile_definitions(bench_guards_cpu PRIVATE HALF_REPRODUCIBLE)
target_link_libraries(bench_guards_cpu PRIVATE half_bench_harness)

if(HALF_GPU STREQUAL "CUDA")
  find_package(CUDAToolkit REQUIRED)
  half_add_executable(bench_guards_gpu Gpu.cu ../gpu/Support.cu)
  target_compile_definitions(bench_guards_gpu PRIVATE HALF_REPRODUCIBLE)
  target_compile_options(bench_guards_gpu PRIVATE --extended-lambda)
  target_link_libraries(bench_guards_gpu PRIVATE half_bench_harness CUDA::cublas)
endif()
