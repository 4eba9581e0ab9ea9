# SPDX-License-Identifier: MPL-2.0
# What this repository's programs and tests need beyond Half::Half. The installed package asks for none of it.

find_path(HALF_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_path(HALF_CXXOPTS_INCLUDE_DIR cxxopts.hpp REQUIRED)

# Link half_io for <Half/IO>, and half_flags for cxxopts.
add_library(half_io INTERFACE)
target_include_directories(half_io SYSTEM INTERFACE ${HALF_JSON_INCLUDE_DIR})
add_library(half_flags INTERFACE)
target_include_directories(half_flags SYSTEM INTERFACE ${HALF_CXXOPTS_INCLUDE_DIR})

# half_dlpack and half_mpi exist only where those libraries do.
find_path(HALF_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(HALF_DLPACK_INCLUDE_DIR)
  add_library(half_dlpack INTERFACE)
  target_include_directories(half_dlpack SYSTEM INTERFACE ${HALF_DLPACK_INCLUDE_DIR})
endif()

set(MPI_CXX_SKIP_MPICXX ON)
if(NOT HALF_CXX_IS_HIPCC)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_FOUND)
  add_library(half_mpi INTERFACE)
  target_link_libraries(half_mpi INTERFACE MPI::MPI_CXX)
endif()

# half_add_program(name GPU_SOURCE STAND_IN sources...): the stand-in replaces the GPU's source where nothing compiles that.
function(half_add_program name gpu_source stand_in)
  if(NOT HALF_GPU)
    set(gpu_source ${stand_in})
  endif()
  half_add_executable(${name} ${gpu_source} ${ARGN})
endfunction()

# half_add_subdirectories(): every subfolder that has a CMakeLists.txt.
function(half_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
