# SPDX-License-Identifier: MPL-2.0
# Finds out which NVIDIA GPUs this machine has. Hopper is given as 90a, the only target that has wgmma.

# half_local_cuda_architectures(variable): empty if there is no GPU.
function(half_local_cuda_architectures variable)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
  set(found "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${listing}")
    list(REMOVE_DUPLICATES found)
    list(TRANSFORM found REPLACE "\\." "")
    list(TRANSFORM found REPLACE "^90$" "90a")
  endif()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# half_offer_hopper(target): on a machine with a Hopper GPU, makes the target's users build for sm_90a as well.
function(half_offer_hopper target)
  if(NOT DEFINED HALF_HOPPER)
    half_local_cuda_architectures(local)
    string(REGEX MATCH "90a" HALF_HOPPER "${local}")
  endif()
  if(HALF_HOPPER)
    set(capable "$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<VERSION_GREATER_EQUAL:$<CUDA_COMPILER_VERSION>,12>>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<BUILD_INTERFACE:$<${capable}:--generate-code=arch=compute_90a$<COMMA>code=sm_90a>>")
  endif()
endfunction()
