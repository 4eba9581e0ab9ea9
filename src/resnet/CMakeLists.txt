# SPDX-License-Identifier: MPL-2.0
half_add_program(half_resnet Gpu.cu NoGpu.cpp Main.cpp Cpu.cpp)
target_link_libraries(half_resnet PRIVATE half_io half_flags)
