# SPDX-License-Identifier: MPL-2.0
# Half's headers among other programs' macros, flags and objects.
if(HALF_CXX_IS_HIPCC)
  return()
endif()

# Without half_development, whose sanitizers would only slow these down.
add_library(neighbours_flags INTERFACE)
target_link_libraries(neighbours_flags INTERFACE Half::Half)
target_compile_options(neighbours_flags INTERFACE -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${HALF_WERROR}>:-Werror>)

function(add_surroundings name)
  add_executable(neighbours_${name} Program.cpp)
  target_link_libraries(neighbours_${name} PRIVATE neighbours_flags)
  target_compile_options(neighbours_${name} PRIVATE ${ARGN})
  set_target_properties(neighbours_${name} PROPERTIES CXX_EXTENSIONS ON)
  add_test(NAME neighbours_${name} COMMAND neighbours_${name})
endfunction()

set(levels 1)
if(HALF_LONG_TESTS)
  set(levels 0 1 2 3 s g)
endif()
foreach(level IN LISTS levels)
  add_surroundings(macros_O${level} -O${level} --include=${CMAKE_CURRENT_SOURCE_DIR}/Macros.h)
endforeach()
add_surroundings(no_exceptions -O0 -fno-exceptions)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  foreach(processor x86-64 haswell)
    add_library(neighbours_${processor} OBJECT Program.cpp)
    target_link_libraries(neighbours_${processor} PRIVATE neighbours_flags)
    target_compile_options(neighbours_${processor} PRIVATE -O0 -march=${processor})
  endforeach()
  add_test(NAME neighbours_instruction_sets COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DFIRST=$<TARGET_OBJECTS:neighbours_haswell> -DSECOND=$<TARGET_OBJECTS:neighbours_x86-64>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/InstructionSets.cmake)
else()
  half_skip_test(neighbours_instruction_sets "it names x86's processors")
endif()

list(TRANSFORM HALF_EIGEN_INCLUDE_DIR PREPEND -isystem= OUTPUT_VARIABLE nvcc_eigen)
list(TRANSFORM HALF_EIGEN_INCLUDE_DIR PREPEND -isystem OUTPUT_VARIABLE eigen)
set(compiler ${CMAKE_CXX_COMPILER} ${eigen} -fsyntax-only -xc++)
set(alone ON)

# add_refusal(name file message flags...), with `compiler`. If `alone` is set, there must be no other error.
function(add_refusal name file message)
  set(command ${compiler} -std=c++17 -I${PROJECT_SOURCE_DIR} ${ARGN} ${PROJECT_SOURCE_DIR}/${file})
  add_test(NAME refuses_${name} COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" "-DMESSAGE=${message}" -DALONE=${alone}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/Refusal.cmake)
endfunction()
foreach(header Half/Random Half/Tensor Half/IO Half/Npz unsupported/Half/DLPack)
  get_filename_component(module ${header} NAME)
  add_refusal(${module}_without_exceptions ${header} "needs? exceptions" -fno-exceptions)
endforeach()
add_refusal(cxx14 Half/Tensor "needs C..17" -std=c++14)
add_refusal(cuda11 Half/Tensor "need CUDA 12.0" -DEIGEN_USE_GPU -D__CUDACC_VER_MAJOR__=11)
add_refusal(eigen33 Half/Tensor "needs Eigen 3.4.0" -I${CMAKE_CURRENT_SOURCE_DIR}/eigen33)
add_refusal(float_factor test/neighbours/WideScalar.cpp "write half.x." -DTEST_EXPRESSION=x*0.125F)
add_refusal(guard_without_macro test/reproducible/Mixed.cpp "needs HALF_REPRODUCIBLE" -DMAKES_GUARD)
set(alone OFF)
add_refusal(integer_bound test/neighbours/WideScalar.cpp "write half.x." "-DTEST_EXPRESSION=x.cwiseMax(0)")

if(HALF_GPU STREQUAL "CUDA")
  set(compiler ${CMAKE_CUDA_COMPILER} ${nvcc_eigen} --expt-relaxed-constexpr --extended-lambda -w -cuda)
  add_refusal(device_lambda test/neighbours/DeviceLambda.cu "write the lambda as")
endif()
