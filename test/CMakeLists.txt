# SPDX-License-Identifier: MPL-2.0
include(HalfTesting)

file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(area IN LISTS areas)
  get_filename_component(area ${area} DIRECTORY)
  add_subdirectory(${area})
endforeach()
