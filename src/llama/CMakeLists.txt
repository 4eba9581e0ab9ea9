# SPDX-License-Identifier: MPL-2.0
half_add_program(half_llama Gpu.cu NoGpu.cpp Main.cpp Config.cpp Cpu.cpp)
target_link_libraries(half_llama PRIVATE half_io half_flags)
