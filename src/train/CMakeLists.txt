# SPDX-License-Identifier: MPL-2.0
half_add_program(half_train Gpu.cu NoGpu.cpp Main.cpp Settings.cpp Checkpoint.cpp Cpu.cpp)
target_link_libraries(half_train PRIVATE half_common half_io half_flags)
# These compile slowly, and their speed does not matter.
# g++ 13 sees an index out of bounds in Eigen's own contraction of floats.
set_source_files_properties(Cpu.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)
set_source_files_properties(Settings.cpp Checkpoint.cpp PROPERTIES COMPILE_OPTIONS -O0)
