# SPDX-License-Identifier: MPL-2.0
# Tensors on GpuDevice. Most of these also run without a GPU, on the executor in ../executor.
half_add_gpu_test(gpu_tensors
  Contractions.cu Devices.cu Fusion.cu Hardware.cu Lines.cu Maps.cu Operations.cu Reductions.cu Views.cu)

if(HALF_GPU STREQUAL "CUDA")
  target_sources(gpu_tensors PRIVATE Hopper.cu)
endif()

# Hopper would otherwise run nearly every contraction on wgmma, and leave the engine of all other GPUs untested.
if(HALF_GPU STREQUAL "CUDA" AND HALF_LONG_TESTS)
  foreach(architecture 75 80)
    half_add_gpu_test(gpu_contractions_sm${architecture} Contractions.cu Fusion.cu)
    set_target_properties(gpu_contractions_sm${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  endforeach()
endif()
