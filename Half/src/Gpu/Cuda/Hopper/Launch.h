// SPDX-License-Identifier: MPL-2.0
// The host's side of the Hopper engine: whether it can run, and the launch.

#ifndef HALF_GPU_CUDA_HOPPER_LAUNCH_H
#define HALF_GPU_CUDA_HOPPER_LAUNCH_H

#include "Entry.h"
#include "TanhTable.h"
#include "TensorMaps.h"
#include "Tiling.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Not copyable, because the configuration points at the attributes.
class LaunchShape {
 public:
  LaunchShape(Index clusters, int clusterSize, int sharedBytes, Stream stream, int threads = kThreads) {
    attributes_[0].id = cudaLaunchAttributeClusterDimension;
    attributes_[0].val.clusterDim = {static_cast<unsigned>(clusterSize), 1, 1};
    attributes_[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes_[1].val.programmaticStreamSerializationAllowed = 1;
    config_ = {dim3(static_cast<unsigned>(clusters * clusterSize)),
               dim3(static_cast<unsigned>(threads)),
               static_cast<std::size_t>(sharedBytes),
               stream,
               attributes_,
               2};
  }
  LaunchShape(const LaunchShape&) = delete;
  LaunchShape& operator=(const LaunchShape&) = delete;

  const cudaLaunchConfig_t* config() const { return &config_; }

  /// A reset of the device forgets that a kernel may have all the shared memory. Asking again at each launch would slow
  /// small products, so that waits for a refusal, except in a capture, which a refusal would spoil.
  void launch(const void* kernel, void** arguments, const Device& device) const {
    if (!isCapturing(config_.stream) && succeeded(cudaLaunchKernelExC(&config_, kernel, arguments))) return;
    allowAllSharedMemory(kernel, device);
    check(cudaLaunchKernelExC(&config_, kernel, arguments), "launching a kernel");
  }

 private:
  cudaLaunchAttribute attributes_[2] = {};
  cudaLaunchConfig_t config_ = {};
};

/// The kernel is kept with what was learnt of it, because two files built for different architectures each have their
/// own.
struct Engine {
  /// Null if this device's image of it is the empty one, or the device has no room for a block.
  const void* kernel = nullptr;
  Capacity capacity = {};

  Engine(const void* entry, const Device& device, int threads = kThreads) {
    cudaFuncAttributes attributes = {};
    check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
    if (attributes.maxThreadsPerBlock != threads) return;
    allowAllSharedMemory(entry, device);
    capacity = {static_cast<int>(sharedBytesPerBlock(device.properties)), device.properties.l2CacheSize, {}};
    for (int size = 1; size <= kLargestCluster; ++size) {
      const LaunchShape shape(device.properties.multiProcessorCount, size, capacity.sharedBytes, nullptr, threads);
      // A part of a GPU may refuse a size of cluster, or have room for none.
      if (!succeeded(cudaOccupancyMaxActiveClusters(&capacity.clusters[size], entry, shape.config()))) {
        capacity.clusters[size] = 0;
      }
    }
    if (capacity.clusters[1] > 0) kernel = entry;
  }
};

template <class Epilogue>
const Engine& engineFor(const Device& device) {
  static PerDevice<Engine> engines;
  return engines.get(device.number, reinterpret_cast<const void*>(entry<Epilogue>), device);
}

template <class Epilogue>
bool available(const Device& device) {
  return architectureOf(device.properties) == kHopper && engineFor<Epilogue>(device).kernel != nullptr;
}

/// TMA needs aligned lines, and has 32-bit coordinates. The units of work have 32-bit numbers too.
HALF_NOINLINE inline bool accepts(const Problem& problem) {
  constexpr Index kLimit = (Index{1} << 31) - 1024, kLeastSide = TileWidths::kValues[0];
  const Index mostTiles =
      divideUp(problem.a.width, kLeastSide) * divideUp(problem.b.width, kLeastSide) * problem.batches;
  return problem.a.aligned && problem.b.aligned && problem.a.width < kLimit && problem.b.width < kLimit &&
         problem.depth < kLimit && problem.blocks() < kLimit &&
         mostTiles < kLimit / divideUp(problem.blocks(), kMaxBlocksPerSum);
}

/// What the main loop needs to know of an epilogue.
struct EpilogueFacts {
  bool floatProduct;
  /// The clocks that the finishers take for a column, beside wgmma.
  int columnClocks;
  int tableBytes;
  /// Set for a bare product that TMA can store.
  ResultShape result;
};

/// The consumers' share of the `urgent` columns, which the finishers cannot do while the next tile is multiplied.
inline int helpedColumns(const SharedPlan& shared, int width, Index urgent) {
  // They take a group of columns at a step, and one more for a rest of this many.
  constexpr int kLeastRest = kColumnGroup / 4;
  const auto fair = static_cast<int>(greater<Index>(urgent, 0) * kConsumerWarps / (kConsumerWarps + kFinisherWarps));
  const int share = (fair + kColumnGroup - kLeastRest) / kColumnGroup * kColumnGroup;
  return lesser(greater(share, shared.borrowedColumns), width);
}

/// Has TMA store the tiles, if it can.
HALF_LAZY inline void planStoring(MainLoop& loop, Tiling& tiling, const EpilogueFacts& facts) {
  if (stagesFloats(tiling, facts.floatProduct)) return;
  if (const auto& matrices = facts.result.matrices) {
    loop.storing = Storing::Boxes;
    loop.resultMap = tensorMapOf(matrices->data, 5, matrices->extents, matrices->strides, kColumnGroup);
    for (int i = 0; i < 2; ++i) loop.resultBatches[i] = Divider::by(matrices->extents[2 + i]);
  } else if (const auto& interleaved = facts.result.interleaved; interleaved) {
    loop.storing = Storing::Interleaved;
    loop.interleaved = *interleaved;
    tiling.tileRows = static_cast<int>(interleaved->height.divisor * interleaved->perTile.divisor);
  }
}

/// Whether an operand that the tiles of a batch read once is also each batch's own, and too large to stay in the cache.
inline bool isStreamed(const Problem& problem, const Operand& operand, const Capacity& capacity) {
  Index matrices = 1;
  for (int i = 0; i < operand.outerCount; ++i)
    matrices *= operand.outer[i].summed ? 1 : operand.outer[i].extent.divisor;
  const Index elements = operand.width * problem.depth * problem.terms * matrices;
  // The lines of a large result would push a stream out before it is used.
  constexpr Index kResultsInCache = 4, kQuartersThatStay = 3;
  const Index resultBytes = problem.a.width * problem.b.width * problem.batches * Index{sizeof(half)};
  return resultBytes * kResultsInCache <= capacity.l2Bytes && matrices == problem.batches &&
         elements * Index{sizeof(half)} > capacity.l2Bytes * kQuartersThatStay / 4;
}

HALF_LAZY inline void planCopies(MainLoop& loop, const Tiling& tiling, const Capacity& capacity) {
  const Problem& problem = loop.problem;
  loop.streamed[0] = problem.b.width <= tiling.tileColumns && isStreamed(problem, problem.a, capacity);
  loop.streamed[1] =
      problem.a.width <= Index{tiling.tileRows} * tiling.clusterM && isStreamed(problem, problem.b, capacity);
  const int aLines = boxLinesOf(problem.a, kPanelLines, 1);
  loop.aMap = operandMapOf(problem, problem.a, aLines, loop.streamed[0]);
  loop.aBoxBytes = aLines * kLineBytes;
  for (int tail = 0; tail < (tiling.tailColumns > 0 ? 2 : 1); ++tail) {
    const int bLines = boxLinesOf(problem.b, tail == 1 ? tiling.tailColumns : tiling.tileColumns, tiling.clusterM);
    loop.bMaps[tail] = problem.windows != nullptr ? windowMapOf(*problem.windows, bLines)
                                                  : operandMapOf(problem, problem.b, bLines, loop.streamed[1]);
    loop.bBoxBytes[tail] = bLines * kLineBytes;
  }
  if (problem.windows == nullptr) return;
  loop.windows = *problem.windows;
  loop.tapsAcross = Divider::by(loop.windows.across.taps);
}

HALF_LAZY inline MainLoop planMainLoop(const Problem& problem, Tiling tiling, const EpilogueFacts& facts,
                                       const Capacity& capacity) {
  MainLoop loop = {};
  loop.problem = problem;
  planStoring(loop, tiling, facts);
  planCopies(loop, tiling, capacity);
  loop.shared =
      planShared(problem, tiling, facts.floatProduct, loop.storing != Storing::Epilogue, facts.tableBytes, capacity);
  for (int rank = 0; rank <= tiling.clusterK; ++rank)
    loop.peerColumns[rank] =
        rank * static_cast<int>(lesser<Index>(problem.b.width, tiling.tileColumns)) / tiling.clusterK;
  const Index wideColumns = tiling.tailColumns > 0 ? tiling.tailStart : problem.b.width;
  const int widths[] = {tiling.tileColumns, tiling.tailColumns, 0};
  for (int tail = 0; widths[tail] > 0; ++tail) {
    tiling.tileColumns = widths[tail];
    Problem part = problem;
    part.b.width = tail == 1 ? problem.b.width - wideColumns : wideColumns;
    loop.schedules[tail] = Schedule::of(part, tiling);
    loop.units += loop.schedules[tail].units;
    for (int next = tail; next < 3; ++next) {
      const Index multiplying = loop.schedules[tail].blocksPerSlice * kColumnClocks * widths[next];
      const Index leisure = (multiplying + kFinishingCosts.helping) / facts.columnClocks;
      loop.helpedColumns[tail][next] =
          helpedColumns(loop.shared, widths[tail], widths[tail] - (next < 2 ? leisure : 0));
    }
  }
  return loop;
}

HALF_NOINLINE inline void launchEngine(Context& context, const Engine& engine, MainLoop loop, const void* epilogue) {
  const int clusterSize = loop.tiling().clusterM * loop.tiling().clusterK;
  const Index clusters =
      loop.tiling().clusterK > 1 ? loop.units : lesser<Index>(loop.units, engine.capacity.clusters[clusterSize]);
  const LaunchShape shape(clusters, clusterSize, loop.shared.totalBytes(), context.stream());
  void* arguments[] = {&loop, const_cast<void*>(epilogue)};
  shape.launch(engine.kernel, arguments, context.device());
}

template <class Epilogue>
inline constexpr bool kFloatProduct = std::is_same_v<typename Epilogue::Product, float>;

template <class Epilogue>
EpilogueFacts factsOf(const Problem& problem, const Epilogue& epilogue) {
  const bool steps = epilogue.canStep();
  constexpr FinishingCosts kCost = kFinishingCosts;
  const int clocks = steps ? kCost.stepping + kCost.perInstruction * kSteppingInstructions<Epilogue>
                           : kCost.indexing + kCost.perInstruction * Epilogue::kInstructions;
  return {kFloatProduct<Epilogue>, clocks + (kFloatProduct<Epilogue> ? kCost.floatProduct : 0),
          steps && kLookUps<Epilogue> > 0 ? TanhTable::kBytes : 0,
          Epilogue::kBare && !kFloatProduct<Epilogue> ? ResultShape::of(problem, epilogue.destination) : ResultShape()};
}

template <class Epilogue>
TilingSearch searchFor(const Context& context, const Problem& problem) {
  return {problem, kFloatProduct<Epilogue>, Epilogue::kBare, engineFor<Epilogue>(context.device()).capacity};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue, const Tiling& tiling) {
  withSplits(context, epilogue, problem.batches, tiling.splits, [&](const Epilogue& routed) {
    const Engine& engine = engineFor<Epilogue>(context.device());
    launchEngine(context, engine, planMainLoop(problem, tiling, factsOf(problem, routed), engine.capacity), &routed);
  });
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_LAUNCH_H
