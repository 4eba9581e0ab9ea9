// SPDX-License-Identifier: MPL-2.0
// Hopper's attention kernel, after FlashAttention-3 (arXiv 2407.08608). The tensor cores are kept busy in two ways: a
// warpgroup weighs one block's scores while the block before is multiplied by its values, and the warpgroups take turns
// at starting their products, so that one's softmax falls beside another's products.

#ifndef HALF_GPU_CUDA_HOPPER_ATTENTION_KERNEL_H
#define HALF_GPU_CUDA_HOPPER_ATTENTION_KERNEL_H

#include "../AttentionCore.h"
#include "AttentionRing.h"
#include "Wgmma.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

template <class Tile, bool Masked>
class AttentionConsumer {
 public:
  HALF_KERNEL_FUNC AttentionConsumer(const AttentionLaunch& launch, int warpgroup)
      : launch_(launch), warpgroup_(warpgroup) {
    if (warpgroup == launch.consumers - 1) passTurn();
  }

  HALF_KERNEL_FUNC void take(int number, const attention::Work& work) {
    const attention::Job& job = launch_.job;
    const int firstRow = threadIndex() / kWarpThreads * attention::kWarpRows;
    Softmax softmax(job.problem, job.schedule, work, firstRow);
    Sums sums = {};
    typename Segments::Memory memory;
    Segments earlier(memory, job.zero);
    if (work.blocks > 0) addBlocks(work, softmax, earlier, sums);
    attention::storeRows<attention::QuadFragments>(job, work, number, firstRow, softmax, earlier, sums);
  }

 private:
  using Softmax = attention::SoftmaxFor<attention::QuadFragments, Masked, Tile::kOrdered>;
  using Segments = attention::SegmentsFor<attention::QuadFragments, Tile::kSize / 2, Tile::kOrdered>;
  using Scores = float[Tile::kKeys / 2];
  using Weights = std::uint32_t[Tile::kKeys / 4];
  using Sums = float[Tile::kSize / 2];

  /// A step of wgmma is so deep, and a descriptor counts in units of so many bytes.
  static constexpr int kStep = 16, kDescriptorUnit = 16;
  /// Named barriers: one for all consumers, and one for each one's turn.
  static constexpr int kConsumersMeet = 1, kFirstTurn = 2;

  HALF_KERNEL_FUNC void addBlocks(const attention::Work& work, Softmax& softmax, [[maybe_unused]] Segments& earlier,
                                  Sums& sums) {
    const Slot queries = ring_.nextQueries();
    const int lastKey = (work.firstBlock + work.blocks - 1) * Tile::kKeys;
    int key = work.firstBlock * Tile::kKeys;
    Scores scores;
    Weights weights;
    // Waits for the scores while so many later products may run on.
    const auto weigh = [&](const Slot& keys, auto running) {
      awaitProducts<running()>();
      pin<Tile::kKeys / 2>(scores);
      keys.emptied.arrive();
      if (key == lastKey) queries.emptied.arrive();
      const attention::Job& job = launch_.job;
      if (attention::needsAdjusting<Masked>(work, job.scaling, key, Tile::kKeys))
        softmax.adjust(scores, key, job.scaling, job.problem.mask.keyStride);
      return softmax.weigh(scores, job.scaling);
    };
    const auto awaitSums = [&](const Slot& values) {
      awaitProducts<0>();
      pin<Tile::kSize / 2>(sums);
      values.emptied.arrive();
    };

    Slot next = filledStage();
    queries.filled.wait(queries.phase);
    startScores(scores, queries, next);
    weigh(next, std::integral_constant<int, 0>());
    round(scores, weights);
    next = filledStage();
    HALF_NO_UNROLL
    while (key < lastKey) {
      key += Tile::kKeys;
      const Slot keys = next, values = filledStage();
      awaitTurn();
      startScores(scores, queries, keys);
      startSums(sums, weights, values);
      passTurn();
      const bool newSegment = Tile::kOrdered && key % ordered::kSegmentKeys == 0;
      if constexpr (Tile::kOrdered) {
        if (newSegment) earlier.takeTotals(softmax, launch_.job.scaling);
      }
      const bool risen = weigh(keys, std::integral_constant<int, 1>());
      // This wait is a loop, which also keeps both compilers from putting the powers off until after the next wait.
      pin<Tile::kKeys / 2>(scores);
      next = filledStage();
      awaitSums(values);
      round(scores, weights);
      if constexpr (Tile::kOrdered) {
        if (newSegment) earlier.takeSums(sums);
      }
      if (risen && !newSegment) softmax.rescale(sums);
    }
    if (work.length < lesser(key + Tile::kKeys, launch_.job.problem.keys)) clearValuesFrom(next, work.length - key);
    startSums(sums, weights, next);
    awaitSums(next);
  }

  HALF_KERNEL_FUNC Slot filledStage() {
    const Slot slot = ring_.nextStage();
    slot.filled.wait(slot.phase);
    return slot;
  }

  HALF_KERNEL_FUNC void awaitTurn() const {
    if (launch_.consumers > 1) meet(kFirstTurn + warpgroup_, 2 * kWarpgroupThreads);
  }

  HALF_KERNEL_FUNC void passTurn() const {
    if (launch_.consumers > 1)
      pass(kFirstTurn + (warpgroup_ + 1 == launch_.consumers ? 0 : warpgroup_ + 1), 2 * kWarpgroupThreads);
  }

  HALF_KERNEL_FUNC void startScores(Scores& scores, const Slot& queries, const Slot& keys) const {
    const std::uint32_t a = descriptorOf(queries.address + warpgroup_ * kPanelBytes, kPanelBytes),
                        b = descriptorOf(keys.address, kPanelBytes);
    forget(scores);
    beginProducts();
    wgmmaStep<false>(Width<Tile::kKeys>(), scores, a, b);
    HALF_UNROLL
    for (int depth = kStep; depth < Tile::kSize; depth += kStep) {
      const int panel = depth / kPanelLines, along = depth % kPanelLines * int{sizeof(half)};
      wgmmaStep<true>(Width<Tile::kKeys>(), scores, a + (panel * Tile::kQueryPanelBytes + along) / kDescriptorUnit,
                      b + (panel * Tile::kKeyPanelBytes + along) / kDescriptorUnit);
    }
    commitProducts();
  }

  static HALF_KERNEL_FUNC void startSums(Sums& sums, const Weights& weights, const Slot& values) {
    const std::uint32_t b = descriptorOf(values.address, Tile::kKeyPanelBytes);
    pin<Tile::kSize / 2>(sums);
    beginProducts();
    HALF_UNROLL
    for (int key = 0; key < Tile::kKeys; key += kStep)
      wgmmaStep(Width<Tile::kSize>(), sums, weights + key / 4, b + key * kLineBytes / kDescriptorUnit);
    commitProducts();
  }

  static HALF_KERNEL_FUNC void round(const Scores& scores, Weights& weights) {
    HALF_UNROLL
    for (int i = 0; i < Tile::kKeys / 4; ++i) {
      weights[i] = half2(scores[2 * i], scores[2 * i + 1]).bits();
      asm volatile("" : "+r"(weights[i]));
    }
  }

  /// Values past a sequence's length have no weight, but may be NaN.
  HALF_KERNEL_FUNC void clearValuesFrom(const Slot& values, int line) const {
    const int threads = launch_.consumers * kWarpgroupThreads;
    HALF_NO_UNROLL
    for (int at = line * kLineBytes + threadIndexAnew() * int{sizeof(Pack<half>)}; at < Tile::kKeyPanelBytes;
         at += threads * int{sizeof(Pack<half>)}) {
      HALF_UNROLL
      for (int panel = 0; panel < Tile::kPanels; ++panel)
        *reinterpret_cast<Pack<half>*>(ring_.memoryOf(values) + panel * Tile::kKeyPanelBytes + at) = {};
    }
    yieldToTma();
    meet(kConsumersMeet, threads);
  }

  const AttentionLaunch& launch_;
  AttentionRing<Tile> ring_;
  int warpgroup_;
};

template <class Tile, bool Masked>
HALF_KERNEL_FUNC void runAttention(const AttentionLaunch& launch) {
  const auto warpgroup = static_cast<int>(wordOfLane(threadIndex() / kWarpgroupThreads, 0));
  const bool producer = threadIndex() / kWarpThreads == Tile::kConsumers * attention::kWarps;
  if (producer) {
    prefetch(launch.keys), prefetch(launch.queries), prefetch(launch.values);
    AttentionRing<Tile>().initialise(launch.consumers * attention::kWarps);
  }
  syncBlock();
  awaitEarlierKernels();
  if (warpgroup == Tile::kConsumers) {
    shrinkRegisters<Tile::kProducerRegisters>();
    if (wordOfLane(producer, 0) != 0) produceAttention<Tile>(launch);
  } else {
    growRegisters<Tile::kConsumerRegisters>();
    if (warpgroup >= launch.consumers) return;
    AttentionConsumer<Tile, Masked> consumer(launch, warpgroup);
    launch.forEachWork<Tile::kOrdered>([&](int number, const attention::Work& work) { consumer.take(number, work); });
  }
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_ATTENTION_KERNEL_H
