// SPDX-License-Identifier: MPL-2.0
// The host's side of the Hopper engine: whether it can run, the tensor maps, and the launch.

#ifndef HALF_GPU_CUDA_HOPPER_LAUNCH_H
#define HALF_GPU_CUDA_HOPPER_LAUNCH_H

#include "Tiling.h"

namespace Half::internal::gpu::hopper {

/// Not copyable, because the configuration points at the attributes.
class LaunchShape {
 public:
  LaunchShape(Index clusters, int clusterSize, int threads, int sharedBytes, Stream stream) {
    attributes_[0].id = cudaLaunchAttributeClusterDimension;
    attributes_[0].val.clusterDim = {static_cast<unsigned>(clusterSize), 1, 1};
    attributes_[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes_[1].val.programmaticStreamSerializationAllowed = 1;
    config_ = {dim3(static_cast<unsigned>(clusters * clusterSize)),
               dim3(threads),
               static_cast<std::size_t>(sharedBytes),
               stream,
               attributes_,
               2};
  }
  LaunchShape(const LaunchShape&) = delete;
  LaunchShape& operator=(const LaunchShape&) = delete;

  const cudaLaunchConfig_t* config() const { return &config_; }

 private:
  cudaLaunchAttribute attributes_[2] = {};
  cudaLaunchConfig_t config_ = {};
};

/// The kernel is kept with what was learnt of it, because two files built for different architectures each have their
/// own.
struct Engine {
  /// Null if this device's image of it is the empty one.
  const void* kernel;
  int threads;
  Capacity capacity;
};

inline Engine examine(const void* kernel, int threads, const Device& device) {
  cudaFuncAttributes attributes = {};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  if (attributes.maxThreadsPerBlock != threads) return {};
  allowAllSharedMemory(kernel, device);
  Capacity capacity = {static_cast<int>(sharedBytesPerBlock(device.properties)), {}};
  for (int size = 1; size <= kLargestCluster; ++size) {
    const LaunchShape shape(device.properties.multiProcessorCount, size, threads, capacity.sharedBytes, nullptr);
    check(cudaOccupancyMaxActiveClusters(&capacity.clusters[size], kernel, shape.config()), "sizing a kernel");
  }
  return {kernel, threads, capacity};
}

template <class Epilogue>
const Engine& engineFor(const Device& device) {
  static PerDevice<Engine> engines;
  return engines.get(device.number, [&] {
    return examine(reinterpret_cast<const void*>(entry<Epilogue>), kThreads<Epilogue>, device);
  });
}

template <class Epilogue>
bool available(const Device& device) {
  return device.properties.major == 9 && engineFor<Epilogue>(device).kernel != nullptr;
}

/// The copy engine needs aligned lines, and has 32-bit coordinates.
inline bool accepts(const Problem& problem) {
  constexpr Index kLimit = (Index{1} << 31) - 1024;
  return problem.a.aligned && problem.b.aligned && problem.a.width < kLimit && problem.b.width < kLimit &&
         problem.depth < kLimit && problem.terms < kLimit && problem.batches < kLimit;
}

/// Describes an operand to the copy engine, in boxes of 64 elements by `lines`. What a box has outside it reads as 0.
inline CUtensorMap tensorMapOf(const Problem& problem, const Operand& operand, int lines) {
  const Index depth = problem.depth;
  // Looked up through the runtime, so that programs need not link the driver's library.
  static const auto encode = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    const Status status =
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
    const Status status = cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    check(function != nullptr ? status : cudaErrorSymbolNotFound, "finding cuTensorMapEncodeTiled");
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const auto natural = [](Index n) { return static_cast<cuuint64_t>(n); };
  cuuint64_t extents[] = {natural(operand.depthMajor ? depth : operand.width),
                          natural(operand.depthMajor ? operand.width : depth), 1, 1, 1};
  cuuint64_t strides[] = {natural(operand.pitch * 2), 16, 16, 16};
  for (int i = 0; i < operand.outerCount; ++i) {
    extents[2 + i] = natural(operand.outer[i].extent.divisor);
    strides[1 + i] = natural(operand.outer[i].stride * 2);
  }
  const cuuint32_t box[] = {64, static_cast<cuuint32_t>(lines), 1, 1, 1}, steps[] = {1, 1, 1, 1, 1};
  // Fetching ahead helps to stream from memory, but wastes the L2 cache's bandwidth on lines that straddle its own.
  const bool wholeLines = operand.pitch % 128 == 0;
  CUtensorMap map;
  const CUresult result =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, problem.hasOuter() ? 5 : 2, const_cast<half*>(operand.data),
             extents, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             wholeLines ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(static_cast<Status>(result), "describing an operand to the copy engine");
  return map;
}

inline void launchEngine(Context& context, const Engine& engine, const Problem& problem, const Tiling& tiling,
                         bool floatProduct, const void* epilogue) {
  const int bLines = (problem.b.depthMajor ? tiling.tileColumns : kBlockDepth) / tiling.sharers;
  MainLoop loop = {tensorMapOf(problem, problem.a, problem.a.depthMajor ? kTileRows : kBlockDepth),
                   tensorMapOf(problem, problem.b, bLines), problem, Schedule::of(problem, tiling),
                   planShared(problem, tiling, floatProduct, engine.capacity)};
  const int clusterSize = tiling.sharers * tiling.peers;
  const Index units = loop.schedule.units;
  const LaunchShape shape(tiling.peers > 1 ? units : lesser<Index>(units, engine.capacity.clusters[clusterSize]),
                          clusterSize, engine.threads, loop.shared.barrierOffset() + SharedPlan::kBarrierBytes,
                          context.stream());
  void* arguments[] = {&loop, const_cast<void*>(epilogue)};
  check(cudaLaunchKernelExC(shape.config(), engine.kernel, arguments), "launching a kernel");
}

template <class Epilogue>
inline constexpr bool kFloatProduct = std::is_same_v<typename Epilogue::Product, float>;

template <class Epilogue>
TilingSearch searchFor(const Context& context, const Problem& problem) {
  return {problem, kFloatProduct<Epilogue>, engineFor<Epilogue>(context.device()).capacity};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue, const Tiling& tiling) {
  withSplits(context, epilogue, problem.batches, tiling.splits, [&](const Epilogue& routed) {
    launchEngine(context, engineFor<Epilogue>(context.device()), problem, tiling, kFloatProduct<Epilogue>, &routed);
  });
}

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_LAUNCH_H
