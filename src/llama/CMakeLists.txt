# SPDX-License-Identifier: MPL-2.0
half_add_program(half_llama Gpu.cu NoGpu.cpp Main.cpp Config.cpp Cpu.cpp)
target_link_libraries(half_llama PRIVATE half_io half_flags)
target_compile_definitions(half_llama PRIVATE HALF_REPRODUCIBLE)
# A guard does not cover the model's own float arithmetic, which a host with fused multiply-adds would round differently.
target_compile_options(half_llama PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off>)
