# SPDX-License-Identifier: MPL-2.0
# Tests of <Half/IO> and <Half/Npz>.

set(sources Files.cpp Archives.cpp Checkpoints.cpp)
half_join(sources)
half_add_test(io ${sources})
target_link_libraries(io PRIVATE half_npz)
target_compile_definitions(io PRIVATE $<$<BOOL:${HALF_SANITIZE}>:HALF_TEST_SANITIZED>)
half_add_gpu_test(gpu_io Device.cu)
if(HALF_GPU)
  target_link_libraries(gpu_io PRIVATE half_io)
endif()

half_add_executable(io_copy Copy.cpp)
target_link_libraries(io_copy PRIVATE half_npz)
target_compile_options(io_copy PRIVATE -O0)
if(HALF_SANITIZE OR HALF_CXX_IS_HIPCC)
  # The target stays, for clang-tidy.
  set_target_properties(io_copy PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  foreach(format npy npz safetensors)
    half_add_python_test(io_interop_${format} interop.py ${format} $<TARGET_FILE:io_copy>)
  endforeach()
endif()

if(HALF_SANITIZE AND HALF_LONG_TESTS)
  half_add_executable(io_fuzzer Fuzzer.cpp)
  target_link_libraries(io_fuzzer PRIVATE half_npz half_test_support -fsanitize=fuzzer)
  target_compile_options(io_fuzzer PRIVATE -fsanitize=fuzzer)
  file(COPY seeds DESTINATION .)
  add_test(NAME io_fuzzer COMMAND io_fuzzer -seed=1 -max_total_time=120 -max_len=1024 -malloc_limit_mb=72 seeds)
endif()
