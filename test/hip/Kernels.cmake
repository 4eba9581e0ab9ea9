# SPDX-License-Identifier: MPL-2.0
# Checks the instructions that Kernels.cu becomes on an AMD GPU. PRODUCT is the one that contractions must run on.

cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../support/Assembly.cmake)

compile_to_assembly(${CMAKE_CURRENT_LIST_DIR}/Kernels.cu)
string(REGEX MATCHALL "\\.amdhsa_kernel [A-Za-z0-9_]+" symbols "${assembly}")
list(TRANSFORM symbols REPLACE "^[^ ]+ " "")

# As expect(), for every kernel whose symbol matches `name`. There must be one.
function(expect_all name count pattern)
  list(FILTER symbols INCLUDE REGEX "${name}")
  if(NOT symbols)
    message(SEND_ERROR "${OUTPUT} has no kernel like ${name}")
  endif()
  foreach(symbol IN LISTS symbols)
    expect(${symbol} ${count} "${pattern}")
  endforeach()
endfunction()

set(wide_load "global_load_(dwordx4|b128)")
set(wide_store "global_store_(dwordx4|b128)")
set(packed pk_)
if(ARCH STREQUAL "gfx803")
  # It has neither global nor packed instructions.
  set(wide_load flat_load_dwordx4)
  set(wide_store flat_store_dwordx4)
  set(packed "")
endif()

expect_all(HipCore SOME "${PRODUCT}")
if(PRODUCT MATCHES "mfma|wmma")
  expect_all(HipAttentionCore SOME "${PRODUCT}")
endif()
expect_all(HipCore SOME "${wide_load}")
expect_all(HipCore SOME "${wide_store}")
if(NOT ARCH STREQUAL "gfx803")
  # Waiting for shared memory would also wait for these.
  expect_all(HipCore 0 "flat_load")
endif()
expect_all(HipCore SOME "ds_(write|store)_b128")
# The two stages take all of the shared memory, at the launch.
expect_all(HipCore 1 "amdhsa_group_segment_fixed_size 0\n")
if("-DHALF_HIP_KEEP_SUBNORMALS" IN_LIST FLAGS)
  expect_all(HipCore 0 "v_mfma[a-z0-9_]*f16|v_dot2")
endif()

# The host launches whole waves of the width that the runtime reports.
if(NOT assembly MATCHES "\\.wavefront_size: +${WAVE}\n")
  message(SEND_ERROR "${OUTPUT} is not for waves of ${WAVE}")
endif()

expect_all(Kernel 1 "amdhsa_private_segment_fixed_size 0\n")
# A kernel keeps only half of its registers across a call.
expect_all("HipCore|HipAttentionCore" 0 s_swappc)
if(assembly MATCHES "\\.vgpr_spill_count: +[1-9]")
  message(SEND_ERROR "a kernel in ${OUTPUT} spills registers")
endif()

if("-DTEST_CONTRACTION_ONLY" IN_LIST FLAGS)
  return()
endif()

foreach(name MapKernel.*Load PermuteKernel ScanRowsKernel ScanColumnsKernel NormaliseRowsKernel)
  expect_all(${name} SOME "${wide_load}")
  expect_all(${name} SOME "${wide_store}")
endforeach()
expect_all("Reduce(Rows|Columns)Kernel" SOME "${wide_load}")
# The map that has no Cast to float.
set(half_map "MapKernel[^C]*scalar_product_op")
expect_all(${half_map} SOME "v_${packed}mul_f16")
expect_all(${half_map} SOME "v_${packed}add_f16")
expect_all(MapKernel.*scalar_product_op 0 "${amd_fused}")
