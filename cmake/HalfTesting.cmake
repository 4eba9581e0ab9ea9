# SPDX-License-Identifier: MPL-2.0
# The functions that the folders under test/ declare their tests with.

option(HALF_LONG_TESTS "Add the long matrix: other flags, emulated CPUs, huge tensors and exhaustive suites" OFF)
option(HALF_CHECK_CUDA_TESTS_ONLY "Have nvcc check the device tests without generating their code, and skip them" OFF)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(few_cores OFF)
if(cores LESS_EQUAL 4)
  set(few_cores ON)
endif()
option(HALF_JOIN_TESTS "Compile a test's files together, which takes less CPU time but uses fewer cores" ${few_cores})
find_path(HALF_DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)

# Link half_npz for <Half/Npz>.
find_path(HALF_ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(HALF_ZIP_LIBRARY zip REQUIRED)
add_library(half_npz INTERFACE)
target_include_directories(half_npz SYSTEM INTERFACE ${HALF_ZIP_INCLUDE_DIR})
target_link_libraries(half_npz INTERFACE half_io ${HALF_ZIP_LIBRARY})

add_library(half_test_support INTERFACE)
target_include_directories(half_test_support INTERFACE ${PROJECT_SOURCE_DIR}/test)
target_include_directories(half_test_support SYSTEM INTERFACE ${HALF_DOCTEST_INCLUDE_DIR})
# Cuts the compile time of every assertion.
target_compile_definitions(half_test_support INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_library(half_test_runner OBJECT ${PROJECT_SOURCE_DIR}/test/support/Runner.cpp)
add_library(half_test_main OBJECT ${PROJECT_SOURCE_DIR}/test/support/Main.cpp)
target_link_libraries(half_test_runner PUBLIC half_test_support half_development)
target_link_libraries(half_test_main PUBLIC half_test_support half_development)
if(HALF_GPU)
  add_library(half_gpu_test_main OBJECT ${PROJECT_SOURCE_DIR}/test/support/GpuMain.cu)
  half_route_to_hipcc(half_gpu_test_main)
  target_link_libraries(half_gpu_test_main PUBLIC half_test_support half_development)
endif()

# What the tests with the labels `gpu` and `hip` need.
add_custom_target(half_gpu_tests)

# half_join(list): with HALF_JOIN_TESTS, replaces a list of sources by one that includes them all, so their names must
# not clash. Much of the compiler's work is the same in each.
function(half_join list)
  if(NOT HALF_JOIN_TESTS)
    return()
  endif()
  set(includes "")
  foreach(source IN LISTS ${list})
    get_filename_component(source ${source} ABSOLUTE)
    get_filename_component(extension ${source} LAST_EXT)
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${list}${extension})
  file(CONFIGURE OUTPUT ${joined} CONTENT "${includes}")
  set(${list} ${joined} PARENT_SCOPE)
endfunction()

# half_optimise_unless_sanitized(target): for a test that computes little. Optimising the sanitizers' checks would take
# longer than running them.
function(half_optimise_unless_sanitized target)
  target_compile_options(${target} PRIVATE $<$<BOOL:${HALF_SANITIZE}>:-O0>)
endfunction()

# half_skip_test(name reason): records a test that this build cannot run.
function(half_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# half_add_test(name sources...): a doctest program, the target and the CTest test both called `name`.
# A build with hipcc as its C++ compiler is for device code only, so there the target exists but is neither built nor run.
function(half_add_test name)
  half_add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE half_test_runner half_test_main)
  add_test(NAME ${name} COMMAND ${name})
  if(HALF_CXX_IS_HIPCC)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# half_add_gpu_test(name sources...): the same for device code, with the label `gpu`; skipped without a GPU.
# Without a GPU compiler there is no target, so guard further settings with if(HALF_GPU).
function(half_add_gpu_test name)
  if(HALF_GPU)
    half_add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE half_test_runner half_gpu_test_main)
    add_dependencies(half_gpu_tests ${name})
  endif()
  if(NOT HALF_GPU)
    half_skip_test(${name} "this build has no GPU compiler")
  elseif(HALF_GPU STREQUAL "CUDA" AND HALF_CHECK_CUDA_TESTS_ONLY)
    target_compile_options(${name} PRIVATE -fdevice-syntax-only -Xcompiler=-O0)
    half_skip_test(${name} "this build generates no code for its device tests")
  else()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS gpu)
endfunction()
