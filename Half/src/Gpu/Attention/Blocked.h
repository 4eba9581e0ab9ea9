// SPDX-License-Identifier: MPL-2.0
// Attention on any GPU. Each of four warps has 16 rows, and the keys and values pass through shared memory in panels of
// 64 by 64, laid out as the blocked contraction engine's are. A `Core` is a `Fragments` (Softmax.h), and has
//
//   kLanes                          the width of a warp
//   copy, commit, wait              as in Gemm/Blocked.h
//   multiply<Values>(sums, a, b, depth)
//                                   adds the warp's 16 lines of panel a times panel b, whose lines are its columns or,
//                                   with `Values`, its steps of depth. From `depth` on, both hold zeros.

#ifndef HALF_GPU_ATTENTION_BLOCKED_H
#define HALF_GPU_ATTENTION_BLOCKED_H

#include "../Gemm/Blocked.h"
#include "Results.h"

namespace Half::HALF_ISA::internal::gpu::attention {

inline constexpr int kWarpRows = 16, kWarps = 4, kPanelSide = kWarps * kWarpRows;
inline constexpr int kPanelBytes = kPanelSide * blocked::kLineBytes;

HALF_FUNC constexpr int panelsFor(int size) { return (size + kPanelSide - 1) / kPanelSide; }

/// One kernel is for values of up to so many panels, and one for the largest heads.
inline constexpr int kNarrowPanels = panelsFor(ordered::kLargestSmallHead);

/// The panels of keys whose scores are weighed together.
HALF_FUNC constexpr int panelsInBlock(int valuePanels, bool isOrdered) {
  return isOrdered ? (valuePanels == kNarrowPanels ? ordered::kSmallHeadKeys : ordered::kLargeHeadKeys) / kPanelSide
                   : 1;
}

/// Shared memory holds the weights, the queries, and a ring of `stages` panels.
template <class Core, int ValuePanels, bool Masked, bool Ordered>
struct BlockedKernel {
  static constexpr int kMaxThreads = kWarps * Core::kLanes, kPanelSums = kWarpRows * kPanelSide / Core::kLanes;
  static constexpr int kParts = panelsInBlock(ValuePanels, Ordered), kKeys = kParts * kPanelSide;

  Job job;
  int stages;

  /// Fills a panel from `column` on. `lineAt` gives a line's first element, or null for one of zeros.
  template <class LineAt>
  static HALF_KERNEL_FUNC void loadPanel(char* panel, int column, int size, LineAt lineAt) {
    constexpr int kPacks = kPanelSide / kPackSize;
    const int thread = recomputed(threadIndex()), pack = thread % kPacks, start = column + pack * kPackSize;
    HALF_UNROLL
    for (int step = 0; step < kPanelSide; step += kMaxThreads / kPacks) {
      const int line = step + thread / kPacks;
      char* const to = panel + blocked::packOffset(line, pack);
      const half* const from = lineAt(line);
      if (from == nullptr || start >= size) {
        *reinterpret_cast<Pack<half>*>(to) = {};
      } else if (start + kPackSize <= size) {
        Core::copy(to, from + start);
      } else {
        blocked::copyByElement(to, from + start, size - start);
      }
    }
  }

  /// Brings each block's panels of keys and then of values, in the order of their use.
  class Ring {
   public:
    HALF_KERNEL_FUNC Ring(const AttentionProblem& problem, const Work& work, char* memory, int stages)
        : problem_(problem), work_(work), memory_(memory), stages_(stages) {
      HALF_NO_UNROLL
      for (int stage = 0; stage < stages - 1; ++stage) load(stage);
    }

    /// All threads call this, and are then done with the panel before.
    HALF_KERNEL_FUNC const char* next() {
      const int current = stage_;
      if (stages_ > 1) Core::wait(stages_ - 2);
      syncBlock();
      load(current == 0 ? stages_ - 1 : current - 1);
      if (stages_ == 1) Core::wait(0), syncBlock();
      stage_ = current + 1 == stages_ ? 0 : current + 1;
      return memory_ + current * kPanelBytes;
    }

   private:
    HALF_KERNEL_FUNC void load(int stage) {
      if (block_ < work_.blocks) {
        const int key = (work_.firstBlock + block_) * kKeys + part_ * kPanelSide, lines = work_.length - key;
        const int size = values_ ? problem_.valueSize : problem_.size;
        const half* const first = (values_ ? problem_.v : problem_.k).at(work_.sequence, work_.keyHead, key);
        const Index pitch = values_ ? problem_.v.tokenStride : problem_.k.tokenStride;
        loadPanel(memory_ + stage * kPanelBytes, column_, size,
                  [&](int line) { return line < lines ? first + line * pitch : nullptr; });
        column_ += kPanelSide;
        if (column_ >= size) {
          column_ = 0;
          if (kParts == 1 || ++part_ == kParts) part_ = 0, block_ += values_ ? 1 : 0, values_ = !values_;
        }
      }
      Core::commit();
    }

    const AttentionProblem& problem_;
    const Work& work_;
    char* memory_;
    int stages_, stage_ = 0, block_ = 0, part_ = 0, column_ = 0;
    bool values_ = false;
  };

  static HALF_KERNEL_FUNC void storeWeights(char* panel, int firstRow, const float* weights) {
    const int lane = recomputed(threadIndex()) % Core::kLanes;
    HALF_UNROLL
    for (int i = 0; i < kPanelSums; ++i) {
      const int row = firstRow + Core::rowOf(lane, Core::slotOf(i)), key = Core::keyOf(lane, i);
      reinterpret_cast<half*>(panel + blocked::packOffset(row, key / kPackSize))[key % kPackSize] = half(weights[i]);
    }
  }

  HALF_KERNEL_FUNC void operator()() const {
    const AttentionProblem& problem = job.problem;
    const auto number = static_cast<int>(blockIndex());
    const Work work = job.schedule.template work<Ordered>(problem, number);
    char *const weights = launchSharedMemory(), *const queries = weights + kParts * kPanelBytes;
    const int keyPanels = panelsFor(problem.size), firstRow = threadIndex() / Core::kLanes * kWarpRows;
    HALF_NO_UNROLL
    for (int panel = 0; panel < keyPanels && work.blocks > 0; ++panel) {
      loadPanel(queries + panel * kPanelBytes, panel * kPanelSide, problem.size, [&](int line) {
        const Row row = job.schedule.row(problem, work, line);
        return row.exists ? problem.q.at(work.sequence, row.head, row.query) : nullptr;
      });
    }
    Ring ring(problem, work, queries + keyPanels * kPanelBytes, stages);
    SoftmaxFor<Core, Masked, Ordered> softmax(problem, job.schedule, work, firstRow);
    using Segments = SegmentsFor<Core, ValuePanels * kPanelSums, Ordered>;
    typename Segments::Memory memory;
    Segments earlier(memory, job.zero);
    const bool idle = firstRow >= job.schedule.rows();
    const int ownLines = firstRow * blocked::kLineBytes;
    float sums[ValuePanels * kPanelSums] = {};
    HALF_NO_UNROLL
    for (int block = 0; block < work.blocks; ++block) {
      const int key = (work.firstBlock + block) * kKeys;
      if constexpr (Ordered) {
        if (!idle && block > 0 && key % ordered::kSegmentKeys == 0)
          earlier.takeTotals(softmax, job.scaling), earlier.takeSums(sums);
      }
      float scores[kParts * kPanelSums] = {};
      HALF_UNROLL
      for (int part = 0; part < kParts; ++part) {
        HALF_NO_UNROLL
        for (int panel = 0; panel < keyPanels; ++panel) {
          const char* const keys = ring.next();
          if (idle) continue;
          Core::template multiply<false>(scores + part * kPanelSums, queries + panel * kPanelBytes + ownLines, keys,
                                         problem.size - panel * kPanelSide);
        }
      }
      if (!idle) {
        if (needsAdjusting<Masked>(work, job.scaling, key, kKeys))
          softmax.adjust(scores, key, job.scaling, problem.mask.keyStride);
        if (softmax.weigh(scores, job.scaling)) softmax.rescale(sums);
        HALF_UNROLL
        for (int part = 0; part < kParts; ++part)
          storeWeights(weights + part * kPanelBytes, firstRow, scores + part * kPanelSums);
      }
      HALF_NO_UNROLL
      for (int part = 0; part < kParts; ++part) {
        HALF_UNROLL
        for (int panel = 0; panel < ValuePanels; ++panel) {
          if (panel * kPanelSide >= problem.valueSize) continue;
          const char* const values = ring.next();
          if (idle) continue;
          Core::template multiply<true>(sums + panel * kPanelSums, weights + part * kPanelBytes + ownLines, values,
                                        work.length - key - part * kPanelSide);
        }
      }
    }
    if (!idle) storeRows<Core>(job, work, number, firstRow, softmax, earlier, sums);
  }
};

/// More than one stage pays only where the `Core` copies asynchronously.
template <class Core, bool Masked, bool Ordered>
void attendInBlocks(Context& context, const AttentionProblem& problem, int mostStages) {
  constexpr int kWidePanels = panelsFor(kLargestHead), kResidentBlocks = 2;
  const bool narrow =
      panelsFor(Ordered ? greater(problem.size, problem.valueSize) : problem.valueSize) <= kNarrowPanels;
  const int parts = panelsInBlock(narrow ? kNarrowPanels : kWidePanels, Ordered),
            fixed = parts + panelsFor(problem.size);
  const int stages =
      lesser(static_cast<int>(sharedBytesPerBlock(context.device().properties)) / kPanelBytes - fixed, mostStages);
  const Geometry geometry = {kPanelSide, parts * kPanelSide, kResidentBlocks * context.multiprocessors()};
  runInBands<Ordered>(context, problem, geometry, [&](const Job& job) {
    const Grid grid = {job.schedule.works(), kWarps * context.warpWidth(),
                       static_cast<std::size_t>(fixed + stages) * kPanelBytes};
    narrow ? launch(BlockedKernel<Core, kNarrowPanels, Masked, Ordered>{job, stages}, grid, context.stream())
           : launch(BlockedKernel<Core, kWidePanels, Masked, Ordered>{job, stages}, grid, context.stream());
  });
}

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_BLOCKED_H
