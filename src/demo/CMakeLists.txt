# SPDX-License-Identifier: MPL-2.0
half_add_program(half_demo GpuSearch.cu NoGpuSearch.cpp Main.cpp CpuSearch.cpp)
target_link_libraries(half_demo PRIVATE half_common)

foreach(scalar float Eigen::half)
  string(MAKE_C_IDENTIFIER demo_${scalar} peer)
  add_library(${peer} OBJECT Peer.cpp)
  if(HALF_GPU)
    target_sources(${peer} PRIVATE GpuPeer.cu)
  endif()
  half_route_to_hipcc(${peer})
  target_link_libraries(${peer} PRIVATE half_development half_common)
  target_compile_definitions(${peer} PRIVATE DEMO_SCALAR=${scalar})
  # g++ 13 sees an index out of bounds in Eigen's own contraction.
  target_compile_options(${peer} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=,>-Wno-array-bounds)
  target_link_libraries(half_demo PRIVATE ${peer})
endforeach()

# scripts/demo prints the same text before anything is built.
file(READ usage.txt usage)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS usage.txt)
file(CONFIGURE OUTPUT Usage.inc CONTENT "R\"(${usage})\"\n")
target_include_directories(half_demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
