// SPDX-License-Identifier: MPL-2.0
// The host's side of Hopper's attention kernel: the choice of its tile, and the launch.

#ifndef HALF_GPU_CUDA_HOPPER_ATTENTION_LAUNCH_H
#define HALF_GPU_CUDA_HOPPER_ATTENTION_LAUNCH_H

#include "Launch.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

HALF_LAZY inline void launchAttention(Context& context, const void* kernel, const attention::Job& job, int blockKeys,
                                      int threads, int sharedBytes) {
  const AttentionProblem& p = job.problem;
  const attention::Schedule& schedule = job.schedule;
  const bool streamed = schedule.tilesDown.divisor == 1 && schedule.tileHeads.divisor == p.group();
  const auto mapOf = [&](const Heads<const half>& x, int size) {
    return tensorMapOf(x.data, 5, {size, p.keys, p.keyHeads, p.sequences, 1},
                       {x.tokenStride, x.headStride, x.sequenceStride, kPackSize}, blockKeys, streamed);
  };
  const int works = schedule.works(),
            run = p.causal && schedule.tilesDown.divisor > 1 && works > context.multiprocessors() ? 2 : 1;
  AttentionLaunch launch = {tensorMapOf(p.q.data, 5, {p.size, p.heads, p.queries, p.sequences, 1},
                                        {p.q.headStride, p.q.tokenStride, p.q.sequenceStride, kPackSize},
                                        static_cast<int>(schedule.tileHeads.divisor), false, schedule.tileQueries),
                            mapOf(p.k, p.size),
                            mapOf(p.v, p.valueSize),
                            job,
                            static_cast<int>(divideUp(schedule.rows(), kWarpgroupRows)),
                            run,
                            streamed};
  const LaunchShape shape(lesser<Index>(divideUp(works, run), context.multiprocessors()), 1, sharedBytes,
                          context.stream(), threads);
  void* arguments[] = {&launch};
  shape.launch(kernel, arguments, context.device());
}

/// Returns false if this device's image of the kernel is the empty one.
template <class Tile, bool Masked>
bool attendInTiles(Context& context, const AttentionProblem& problem) {
  const auto* const kernel = reinterpret_cast<const void*>(attentionEntry<Tile, Masked>);
  // nvcc 12.0 overlooks its use.
  [[maybe_unused]] static PerDevice<Engine> engines;
  if (engines.get(context.device().number, kernel, context.device(), Tile::kThreads).kernel == nullptr) return false;
  attention::runInBands<Tile::kOrdered>(
      context, problem, {Tile::kRows, Tile::kKeys, context.multiprocessors()}, [&](const attention::Job& job) {
        launchAttention(context, kernel, job, Tile::kKeys, Tile::kThreads, Tile::kSharedBytes);
      });
  return true;
}

/// Returns false if the engine cannot run here.
template <bool Masked, bool Ordered>
bool attend(Context& context, const AttentionProblem& problem) {
  if (architectureOf(context.device().properties) != kHopper) return false;
  const int size = greater(problem.size, problem.valueSize);
  // Small heads spend more on softmax than on products, and so get a third warpgroup.
  if (size <= 64) return attendInTiles<AttentionTile<64, 3, 128, Ordered>, Masked>(context, problem);
  if (size <= 96) return attendInTiles<AttentionTile<96, 2, 128, Ordered>, Masked>(context, problem);
  if (size <= 128) return attendInTiles<AttentionTile<128, 2, 128, Ordered>, Masked>(context, problem);
  return attendInTiles<AttentionTile<kLargestHead, 2, Ordered ? ordered::kLargeHeadKeys : 80, Ordered>, Masked>(
      context, problem);
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_ATTENTION_LAUNCH_H
