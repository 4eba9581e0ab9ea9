# SPDX-License-Identifier: MPL-2.0
if(NOT HALF_BUILD_PROGRAMS OR HALF_GPU STREQUAL "HIP")
  return()
endif()
find_package(ZLIB REQUIRED)
half_add_test(demo Demo.cpp)
target_link_libraries(demo PRIVATE ZLIB::ZLIB)
target_compile_definitions(demo PRIVATE HALF_DEMO_PROGRAM="$<TARGET_FILE:half_demo>")
add_dependencies(demo half_demo)
