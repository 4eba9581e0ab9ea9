# SPDX-License-Identifier: MPL-2.0

# half_cuda_architectures(variable): the architectures of this machine's NVIDIA GPUs, or Hopper if it has none.
# Hopper is given as 90a, the only target that has wgmma.
function(half_cuda_architectures variable)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${listing}")
  if(failed OR NOT found)
    set(found 9.0)
  endif()
  list(REMOVE_DUPLICATES found)
  list(TRANSFORM found REPLACE "\\." "")
  list(TRANSFORM found REPLACE "^90$" "90a")
  list(TRANSFORM found APPEND "-real")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
