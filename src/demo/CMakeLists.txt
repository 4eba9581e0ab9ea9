# SPDX-License-Identifier: MPL-2.0
half_add_program(half_demo GpuSearch.cu NoGpuSearch.cpp Main.cpp CpuSearch.cpp)
target_link_libraries(half_demo PRIVATE half_common)
# g++ 13 sees an index out of bounds in Eigen's own contraction, which the demo runs for comparison.
target_compile_options(half_demo PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=,>-Wno-array-bounds)

# scripts/demo prints the same text before anything is built.
file(READ usage.txt usage)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS usage.txt)
file(CONFIGURE OUTPUT Usage.inc CONTENT "R\"(${usage})\"\n")
target_include_directories(half_demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
