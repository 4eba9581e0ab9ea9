# SPDX-License-Identifier: MPL-2.0
# Tensors on GpuDevice. Most of these also run without a GPU, on the executor in ../executor.
set(products Batches.cu Contractions.cu Cores.cu Fusion.cu Hardware.cu Lines.cu Reductions.cu)
set(others Attention.cu Devices.cu Maps.cu Operations.cu Patches.cu Rows.cu Statistics.cu Views.cu)
half_join(products)
half_join(others)
half_add_gpu_test(gpu_tensors ${products} ${others})

if(HALF_GPU STREQUAL "CUDA")
  target_sources(gpu_tensors PRIVATE Hopper.cu)
endif()

# Hopper would otherwise run nearly every contraction on wgmma, and leave the engine of all other GPUs untested.
if(HALF_GPU STREQUAL "CUDA" AND HALF_LONG_TESTS)
  foreach(architecture 75 80)
    half_add_gpu_test(gpu_contractions_sm${architecture} Attention.cu Batches.cu Contractions.cu Cores.cu Fusion.cu Patches.cu)
    set_target_properties(gpu_contractions_sm${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  endforeach()
endif()
