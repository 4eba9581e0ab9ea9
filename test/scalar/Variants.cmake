# SPDX-License-Identifier: MPL-2.0
# Tests that are built by another compiler than the project's, or with flags of their own.

include_guard()

find_program(HALF_GXX g++)
find_program(HALF_CLANG NAMES clang++-19 clang++)
find_program(HALF_AARCH64_GXX aarch64-linux-gnu-g++)
find_program(HALF_QEMU_AARCH64 qemu-aarch64)
find_program(HALF_QEMU_X86 qemu-x86_64)

# Compiles `source` to the object `output` in the current build folder. The other arguments are the compiler and flags.
function(half_foreign_object output source)
  add_custom_command(OUTPUT ${output}
    COMMAND ${ARGN} -I${PROJECT_SOURCE_DIR} -MD -MF ${output}.d -c ${source} -o ${output}
    DEPENDS ${source} DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${output}.d VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# half_add_variant(name COMPILER variable [RUNNER variable] [NEEDS cpu_flag] FLAGS flags... SOURCES files...)
# The variables hold the paths of programs. The test is skipped if one is missing, or the CPU lacks the flag.
function(half_add_variant name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "COMPILER;RUNNER;NEEDS" "FLAGS;SOURCES")
  foreach(tool ${arg_COMPILER} ${arg_RUNNER})
    if(NOT ${tool})
      half_skip_test(${name} "${tool} was not found")
      return()
    endif()
  endforeach()
  set(compile ${${arg_COMPILER}} -std=c++17 -Wall -Wextra -Werror -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
    -idirafter ${HALF_DOCTEST_INCLUDE_DIR})
  # GCC 12 takes the undefined vectors in its own AVX-512 intrinsics for uninitialised ones.
  file(STRINGS /proc/cpuinfo native_avx512 REGEX "^flags.* avx512f" LIMIT_COUNT 1)
  if(arg_COMPILER STREQUAL "HALF_GXX" AND (arg_NEEDS MATCHES avx512 OR (native_avx512 AND -march=native IN_LIST arg_FLAGS)))
    list(APPEND arg_FLAGS -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()

  # doctest's runner takes long to compile, so variants share it where they share a compiler and a standard library.
  set(library ${arg_FLAGS})
  list(FILTER library INCLUDE REGEX "^-stdlib=")
  file(RELATIVE_PATH area ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER "${area}_${arg_COMPILER}${library}" runner)
  if(NOT TARGET ${runner})
    half_foreign_object(${runner}.o ${PROJECT_SOURCE_DIR}/test/support/Runner.cpp ${compile} ${library})
    add_custom_target(${runner} DEPENDS ${runner}.o)
  endif()

  set(objects)
  foreach(source ${arg_SOURCES} ../support/Main.cpp)
    get_filename_component(stem ${source} NAME_WE)
    half_foreign_object(${name}_${stem}.o ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${compile} ${arg_FLAGS})
    list(APPEND objects ${name}_${stem}.o)
  endforeach()
  add_custom_command(OUTPUT ${name}.out COMMAND ${${arg_COMPILER}} ${arg_FLAGS} ${objects} ${runner}.o -pthread -o ${name}.out
    DEPENDS ${objects} VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${name}.out)
  add_dependencies(${name} ${runner})

  file(STRINGS /proc/cpuinfo supported REGEX "^flags.* ${arg_NEEDS}" LIMIT_COUNT 1)
  if(arg_NEEDS AND NOT supported)
    half_skip_test(${name} "compiled, but this CPU has no ${arg_NEEDS}")
  else()
    add_test(NAME ${name} COMMAND ${${arg_RUNNER}} ${CMAKE_CURRENT_BINARY_DIR}/${name}.out)
  endif()
endfunction()

# The matrix of compilers, flags and CPUs on which the bits must be the same. The arguments are half_add_variant's.
function(half_add_variants prefix)
  set(aarch64 COMPILER HALF_AARCH64_GXX RUNNER HALF_QEMU_AARCH64 FLAGS -static)
  half_add_variant(${prefix}_O0 COMPILER HALF_GXX FLAGS -O0 ${ARGN})
  half_add_variant(${prefix}_native COMPILER HALF_GXX FLAGS -O3 -march=native ${ARGN})
  half_add_variant(${prefix}_fast_math COMPILER HALF_GXX FLAGS -O2 -ffast-math ${ARGN})
  half_add_variant(${prefix}_native_fast_math COMPILER HALF_GXX FLAGS -O3 -march=native -ffast-math ${ARGN})
  half_add_variant(${prefix}_no_native COMPILER HALF_GXX FLAGS -O2 -march=native -DHALF_NO_NATIVE ${ARGN})
  half_add_variant(${prefix}_clang_fast_math COMPILER HALF_CLANG FLAGS -O2 -ffast-math -Wno-nan-infinity-disabled ${ARGN})
  half_add_variant(${prefix}_clang_native_fast_math COMPILER HALF_CLANG
    FLAGS -O3 -march=native -ffast-math -Wno-nan-infinity-disabled ${ARGN})
  set(x86_without_f16c ${HALF_QEMU_X86})
  if(HALF_QEMU_X86)
    list(APPEND x86_without_f16c -cpu Nehalem)
  endif()
  half_add_variant(${prefix}_without_f16c COMPILER HALF_GXX RUNNER x86_without_f16c FLAGS -O2 ${ARGN})
  half_add_variant(${prefix}_avx512 COMPILER HALF_GXX NEEDS avx512bw FLAGS -O2 -march=x86-64-v4 ${ARGN})
  half_add_variant(${prefix}_avx512_fp16 COMPILER HALF_GXX NEEDS avx512_fp16 FLAGS -O2 -march=sapphirerapids ${ARGN})
  half_add_variant(${prefix}_aarch64 ${aarch64} -O2 ${ARGN})
  half_add_variant(${prefix}_aarch64_fp16_fast_math ${aarch64} -O2 -march=armv8.2-a+fp16 -ffast-math ${ARGN})
endfunction()
