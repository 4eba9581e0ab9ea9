// SPDX-License-Identifier: MPL-2.0
// The sizes of Hopper's attention kernel, its shared memory, and the warp that fills it.

#ifndef HALF_GPU_CUDA_HOPPER_ATTENTION_RING_H
#define HALF_GPU_CUDA_HOPPER_ATTENTION_RING_H

#include "../../Attention/Results.h"
#include "Geometry.h"
#include "Instructions.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// For heads of up to `Size`, with 64 rows for each of so many consumer warpgroups.
template <int Size, int Consumers, int BlockKeys, bool Ordered>
struct AttentionTile {
  static constexpr bool kOrdered = Ordered;
  static_assert(!Ordered || BlockKeys == ordered::blockKeysFor(Size, Size));
  static constexpr int kSize = Size, kConsumers = Consumers, kKeys = BlockKeys;
  static constexpr int kRows = Consumers * kWarpgroupRows, kThreads = (Consumers + 1) * kWarpgroupThreads;
  /// The producer's warpgroup leaves its registers to the consumers.
  static constexpr int kProducerRegisters = Consumers == 2 ? 24 : 32, kConsumerRegisters = Consumers == 2 ? 240 : 160;

  /// Shared memory holds the queries, a ring of stages with a block of keys or of values each, and the barriers.
  static constexpr int kPanels = (Size + kPanelLines - 1) / kPanelLines;
  static constexpr int kQueryPanelBytes = kRows * kLineBytes, kQueryBytes = kPanels * kQueryPanelBytes;
  static constexpr int kKeyPanelBytes = BlockKeys * kLineBytes, kStageBytes = kPanels * kKeyPanelBytes;
  static constexpr int kRoom = 226 << 10, kStages = lesser((kRoom - kQueryBytes) / kStageBytes, 8);
  static constexpr int kBarrierOffset = kQueryBytes + kStages * kStageBytes;
  static constexpr int kSharedBytes = kBarrierOffset + 2 * (kStages + 1) * Barrier::kBytes;
  static_assert(kStages >= 4 && BlockKeys % 16 == 0);
};

struct AttentionLaunch {
  CUtensorMap queries, keys, values;
  attention::Job job;
  /// The warpgroups that have rows, and how many neighbouring works a block takes in a row: 1 or 2.
  int consumers, run;
  /// Whether each key is read only once.
  bool streamed;

#if !defined(__CUDA_ARCH__)
  /// See MainLoop.
  ~AttentionLaunch() {}
#endif

  /// Calls `take(number, work)` for each of this persistent block's works.
  template <bool Ordered, class Take>
  HALF_KERNEL_FUNC void forEachWork(Take take) const {
    const int leap = (clusterCount() - 1) * run + 1;
    HALF_NO_UNROLL
    for (int number = clusterIndex() * run; number < job.schedule.works();
         number += ((number + 1) & (run - 1)) != 0 ? 1 : leap)
      take(number, job.schedule.work<Ordered>(job.problem, number));
  }
};

/// A buffer in shared memory, and the phase in which it is next filled.
struct Slot {
  std::uint32_t address;
  Barrier filled, emptied;
  int phase;
};

/// One role's way through the buffers. Blocks of keys run one ahead of their values: K0, K1, V0, K2, V1 and so on.
template <class Tile>
class AttentionRing {
 public:
  HALF_KERNEL_FUNC AttentionRing() : base_(sharedAddress(launchSharedMemory())) {}

  HALF_KERNEL_FUNC void initialise(int consumerWarps) const {
    const auto lane = static_cast<int>(threadIndex() % kWarpThreads);
    if (lane > Tile::kStages) return;
    slot(0, lane, 0).filled.initialise(1);
    slot(0, lane, 0).emptied.initialise(consumerWarps);
    Barrier::publish();
  }

  HALF_KERNEL_FUNC Slot nextQueries() { return slot(0, Tile::kStages, queryPhase_++ & 1); }

  HALF_KERNEL_FUNC Slot nextStage() {
    const Slot next = slot(Tile::kQueryBytes + stage_ * Tile::kStageBytes, stage_, phase_);
    if (++stage_ == Tile::kStages) stage_ = 0, phase_ ^= 1;
    return next;
  }

  HALF_KERNEL_FUNC char* memoryOf(const Slot& slot) const { return launchSharedMemory() + (slot.address - base_); }

 private:
  HALF_KERNEL_FUNC Slot slot(int offset, int number, int phase) const {
    const std::uint32_t filled = base_ + Tile::kBarrierOffset + number * 2 * Barrier::kBytes;
    return {base_ + offset, {filled}, {filled + Barrier::kBytes}, phase};
  }

  std::uint32_t base_;
  int stage_ = 0, phase_ = 0, queryPhase_ = 0;
};

/// One whole warp has TMA fill the buffers.
template <class Tile>
HALF_KERNEL_FUNC void produceAttention(const AttentionLaunch& launch) {
  AttentionRing<Tile> ring;
  const auto fill = [&](const Slot& slot, const CUtensorMap& map, const Corner& corner, int lines, int panelBytes,
                        bool streamed) {
    slot.emptied.wait(slot.phase ^ 1);
    slot.filled.arriveExpecting(Tile::kPanels * lines * kLineBytes);
    HALF_UNROLL
    for (int panel = 0; panel < Tile::kPanels; ++panel) {
      copyBox<true, false>(slot.address + panel * panelBytes, map, corner.moved(panel * kPanelLines, 0), slot.filled,
                           cachePolicy(streamed));
    }
  };
  launch.forEachWork<Tile::kOrdered>([&](int, const attention::Work& work) {
    const auto fillStage = [&](const CUtensorMap& map, int block) {
      const Corner corner = {0, (work.firstBlock + block) * Tile::kKeys, {work.keyHead, work.sequence, 0}};
      fill(ring.nextStage(), map, corner, Tile::kKeys, Tile::kKeyPanelBytes, launch.streamed);
    };
    if (work.blocks == 0) return;
    fillStage(launch.keys, 0);
    fill(ring.nextQueries(), launch.queries, {0, work.head, {work.query, work.sequence, 0}}, launch.job.schedule.rows(),
         Tile::kQueryPanelBytes, false);
    HALF_NO_UNROLL
    for (int block = 0; block < work.blocks; ++block) {
      if (block + 1 < work.blocks) fillStage(launch.keys, block + 1);
      fillStage(launch.values, block);
    }
  });
}

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_ATTENTION_RING_H
