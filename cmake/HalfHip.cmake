# SPDX-License-Identifier: MPL-2.0
# Finds ROCm and this machine's AMD GPUs, and builds .cu files with hipcc.
#
# CMake's own HIP language does not find Debian's layout of ROCm. So these files count as C++, and a launcher puts hipcc
# in the place of the C++ compiler for them and for linking.

set(HALF_HIP_ARCHITECTURES "" CACHE STRING "AMD architectures to build for; if empty, this machine's or else gfx90a")
if(CMAKE_CXX_COMPILER MATCHES "hipcc$")
  set(HALF_CXX_IS_HIPCC ON)
  set(HALF_HIPCC ${CMAKE_CXX_COMPILER})
endif()
set(half_rocm_paths $ENV{ROCM_PATH} /opt/rocm)
find_program(HALF_HIPCC hipcc PATHS ${half_rocm_paths} PATH_SUFFIXES bin)
find_program(HALF_ROCM_AGENTS rocm_agent_enumerator PATHS ${half_rocm_paths} PATH_SUFFIXES bin)

# half_local_hip_architectures(variable): empty if there is no GPU.
function(half_local_hip_architectures variable)
  execute_process(COMMAND ${HALF_ROCM_AGENTS} OUTPUT_VARIABLE listing ERROR_QUIET)
  # gfx000 stands for the CPU.
  string(REGEX MATCHALL "gfx[1-9][0-9a-f][0-9a-f]+" found "${listing}")
  list(REMOVE_DUPLICATES found)
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# half_compiler_knows(variable command architecture): whether it has the code generator and the device library for it.
function(half_compiler_knows variable command architecture)
  execute_process(COMMAND ${command} -xhip --offload-arch=${architecture} --cuda-device-only -S -o - /dev/null
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${failed}" 0 known)
  set(${variable} ${known} PARENT_SCOPE)
endfunction()

# half_usable_hip_architectures(variable): those asked for, or else those of this machine that hipcc knows. Empty without
# hipcc.
function(half_usable_hip_architectures variable)
  set(usable "")
  if(HALF_HIPCC AND HALF_HIP_ARCHITECTURES)
    set(usable ${HALF_HIP_ARCHITECTURES})
  elseif(HALF_HIPCC)
    half_local_hip_architectures(wanted)
    if(NOT wanted)
      set(wanted gfx90a)
    endif()
    foreach(architecture IN LISTS wanted)
      half_compiler_knows(known ${HALF_HIPCC} ${architecture})
      if(known)
        list(APPEND usable ${architecture})
      else()
        message(WARNING "${HALF_HIPCC} cannot build for ${architecture}. That GPU needs a newer ROCm.")
      endif()
    endforeach()
  endif()
  set(${variable} "${usable}" PARENT_SCOPE)
endfunction()

macro(half_enable_hip)
  set(half_offload ${ARGN})
  list(TRANSFORM half_offload PREPEND --offload-arch=)
  # hipcc takes every file for device code, and guesses the architecture if it is given none.
  if(HALF_CXX_IS_HIPCC)
    add_compile_options(${half_offload})
    add_link_options(${half_offload})
  endif()
endmacro()

# half_route_to_hipcc(target): in a HIP build, if the target has .cu sources.
function(half_route_to_hipcc target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  if(NOT HALF_GPU STREQUAL "HIP" OR NOT sources)
    return()
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xhip;${half_offload}")
  if(NOT HALF_CXX_IS_HIPCC)
    set(launcher ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/HalfHipLauncher.sh ${HALF_HIPCC})
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}" CXX_LINKER_LAUNCHER "${launcher}"
      POSITION_INDEPENDENT_CODE ON)
    target_link_options(${target} PRIVATE ${half_offload})
  endif()
endfunction()
