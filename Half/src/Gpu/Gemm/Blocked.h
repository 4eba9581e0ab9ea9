// SPDX-License-Identifier: MPL-2.0
// The engine that runs everywhere and on any alignment. A thread block loads its own operands through a pipeline of
// several stages and multiplies them on a `Core`, which has
//
//   copy(to, from, bytes)    starts copying up to 16 aligned bytes to shared memory, filling the rest with zeros
//   commit(), wait(pending)  close a group of copies; wait until at most that many groups are unfinished
//   prepare(a, b)            may start reading the next stage
//   multiply(a, b)           reads all of a stage and adds it to the thread's accumulators
//   complete()               does whatever of that was put off, to fill the time after a barrier
//   stage(tile)              writes the accumulators as floats

#ifndef HALF_GPU_GEMM_BLOCKED_H
#define HALF_GPU_GEMM_BLOCKED_H

#include "Epilogue.h"

namespace Half::internal::gpu::blocked {

/// A group of threads has 128 x 128 of the tile. Where shared memory allows, a block has two side by side, which share
/// A and so read a quarter less from the L2 cache.
inline constexpr int kGroupThreads = 128, kGroupColumns = 128;

HALF_KERNEL_FUNC int groupIndex() { return threadIndex() / kGroupThreads; }
HALF_KERNEL_FUNC int threadInGroup() { return threadIndex() % kGroupThreads; }

/// One operand's stage is 128 lines of 64 halves. If it is depth-major, line i is row i of the tile. Otherwise lines 0
/// to 63 are the steps of depth for the first 64 rows, and the other lines those for the rest.
inline constexpr int kLineBytes = 128, kOperandBytes = 128 * kLineBytes;

/// The packs of a line are permuted so that eight lines can be read at one position without a bank conflict.
HALF_KERNEL_FUNC int packOffset(int line, int pack) { return line * kLineBytes + (pack ^ (line & 7)) * 16; }

/// Fills a pack of shared memory with `count` elements and zeros.
HALF_KERNEL_FUNC void copyByElement(char* to, const half* from, int count) {
  Lanes<half> lanes;
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) lanes[j] = j < count ? from[j] : half();
  *reinterpret_cast<Pack<half>*>(to) = pack(lanes);
}

/// The copying half of a `Core`, for a GPU that has no asynchronous copies.
struct CopyThroughRegisters {
  static HALF_KERNEL_FUNC void copy(char* to, const half* from, int bytes) {
    if (bytes == 16) {
      *reinterpret_cast<Pack<half>*>(to) = loadAligned(from);
    } else {
      copyByElement(to, from, bytes / 2);
    }
  }
  static HALF_KERNEL_FUNC void commit() {}
  static HALF_KERNEL_FUNC void wait(int) {}
};

HALF_KERNEL_FUNC int rowsFrom(const Operand& operand, Index first) {
  return static_cast<int>(lesser<Index>(operand.width - first, kTileRows));
}

/// One thread's part in loading an operand: the same pack of every sixteenth line.
template <class Core>
class Loader {
 public:
  HALF_KERNEL_FUNC Loader(const Operand& operand, Index firstRow)
      : operand_(operand),
        rows_(rowsFrom(operand, firstRow)),
        line_(threadInGroup() / 8),
        element_(threadIndex() % 8 * kPackSize),
        corner_(firstRow * (operand.depthMajor ? operand.pitch : 1) + line_ * operand.pitch + element_) {}

  HALF_KERNEL_FUNC void select(Index batch, Index term) {
    matrix_ = corner_;
    HALF_NO_UNROLL
    for (int i = 0; i < operand_.outerCount; ++i) {
      matrix_ += operand_.outer[i].valueAt(batch, term) * operand_.outer[i].stride;
    }
  }

  /// Loads `depth` steps from `start` on, into one of the stage's two panels; the rest of the panel becomes zero.
  HALF_KERNEL_FUNC void load(char* stage, int panel, Index start, int depth) const {
    const Index step = 16 * operand_.pitch;
    const Index offset =
        matrix_ + (operand_.depthMajor ? start + panel * kPacks * step : start * operand_.pitch + panel * 64);
    char* const to = stage + packOffset(64 * panel + line_, element_ / kPackSize);
    const int rows = rows_ - 64 * panel;
    if (operand_.aligned && rows >= 64 && depth == kBlockDepth) {
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) Core::copy(to + i * kSharedStep, operand_.data + offset + i * step, 16);
      return;
    }
    const int lines = operand_.depthMajor ? rows : depth, length = operand_.depthMajor ? depth : rows;
    const int count = greater(lesser(length - element_, kPackSize), 0);
    const int packs = count > 0 ? greater(lesser((lines - line_ + 15) / 16, kPacks), 0) : 0;
    loadEdge(to, packs > 0 ? operand_.data + offset : operand_.data, step, packs, count);
  }

 private:
  /// A thread's packs in each panel of 64 lines.
  static constexpr int kPacks = 4, kSharedStep = 16 * kLineBytes;

  /// The first `packs` packs have `count` elements each, and the others none.
  HALF_KERNEL_FUNC void loadEdge(char* to, const half* from, Index step, int packs, int count) const {
    const auto fits = [&](int i) { return Straddle<half>::fits(from + i * step, operand_.begin, operand_.end); };
    if (operand_.aligned) {
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        Core::copy(to + i * kSharedStep, i < packs ? from + i * step : operand_.data, i < packs ? count * 2 : 0);
      }
    } else if (packs == kPacks && fits(0) && fits(kPacks - 1)) {
      Array<Straddle<half>, kPacks> parts;
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) parts[i] = Straddle<half>::load(from + i * step);
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        *reinterpret_cast<Pack<half>*>(to + i * kSharedStep) = masked(parts[i].join(), {0, count}, half());
      }
    } else {
      HALF_NO_UNROLL
      for (int i = 0; i < kPacks; ++i)
        copyByElement(to + i * kSharedStep, i < packs ? from + i * step : from, i < packs ? count : 0);
    }
  }

  const Operand& operand_;
  int rows_, line_, element_;
  Index corner_, matrix_ = 0;
};

template <class Core, class Epilogue>
struct Kernel {
  static constexpr int kMaxThreads = 2 * kGroupThreads;

  Problem problem;
  Schedule schedule;
  Epilogue epilogue;
  int stages, groups;

  HALF_KERNEL_FUNC void operator()() const {
    char* const shared = launchSharedMemory();
    Schedule::Work work = schedule.work(blockIndex(), 0);
    work.column += groupIndex() * kGroupColumns;
    Loader<Core> a(problem.a, work.row), b(problem.b, work.column);
    DepthCursor cursor(schedule, work.firstBlock);
    Core core(problem.a.depthMajor, problem.b.depthMajor, rowsFrom(problem.a, work.row),
              rowsFrom(problem.b, work.column));
    const int stageBytes = (1 + groups) * kOperandBytes, bOffset = (1 + groupIndex()) * kOperandBytes;

    // Turn t is done with block t's stage at its barrier, and refills it with block t + stages. The negative turns
    // fill the pipeline.
    bool newTerm = true;
    int stage = 0;
    HALF_NO_UNROLL
    for (int turn = -stages; turn < work.blocks; ++turn) {
      char* const current = shared + stage * stageBytes;
      stage = stage + 1 == stages ? 0 : stage + 1;
      const char* const next = shared + stage * stageBytes;
      if (turn >= 0) {
        core.multiply(current, current + bOffset);
        Core::wait(stages - 2);
        syncBlock();
        core.prepare(next, next + bOffset);
        core.complete();
      }
      if (turn + stages < work.blocks) {
        if (newTerm) a.select(work.batch, cursor.term), b.select(work.batch, cursor.term);
        const Index start = cursor.block * kBlockDepth;
        const auto depth = static_cast<int>(lesser<Index>(problem.depth - start, kBlockDepth));
        a.load(current, groupIndex(), start, depth);
        if (groups == 1) a.load(current, 1, start, depth);
        b.load(current + bOffset, 0, start, depth);
        b.load(current + bOffset, 1, start, depth);
        newTerm = cursor.advance(schedule);
      }
      Core::commit();
      if (turn == -1) {
        Core::wait(stages - 1);
        syncBlock();
        core.prepare(next, next + bOffset);
      }
    }
    char* const tile = shared + groupIndex() * staging::bytes(kGroupColumns, sizeof(float));
    syncBlock();
    core.stage(tile);
    syncBlock();
    epilogue.drain(FloatTile{tile}, work, kGroupColumns, threadInGroup(), kGroupThreads);
  }
};

/// Splits the depth as far as the accumulators require, and further while that shortens the estimate.
inline Index chooseSplits(const Problem& problem, int tileColumns, Index residentBlocks, double blockClocks,
                          int multiprocessors) {
  const Index tiles = divideUp(problem.a.width, kTileRows) * divideUp(problem.b.width, tileColumns) * problem.batches;
  const double resultBytes = 4.0 * problem.a.width * problem.b.width * problem.batches;
  const auto clocks = [&](Index splits) {
    const double traffic = 2 * resultBytes * splits / (kMemoryBytesPerClock * multiprocessors);
    return divideUp(tiles * splits, residentBlocks) * (divideUp(problem.blocks(), splits) + 2) * blockClocks +
           (splits > 1 ? kLaunchClocks + traffic : 0);
  };
  const Index least = divideUp(problem.blocks(), kMaxBlocksPerSum);
  Index best = least;
  for (Index waves = 1; waves <= 4; ++waves) {
    const Index splits = lesser(waves * residentBlocks / tiles, problem.blocks());
    if (splits > least && clocks(splits) < clocks(best)) best = splits;
  }
  return best;
}

template <class Core, class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue, double throughput) {
  const auto room = static_cast<int>(sharedBytesPerBlock(context.device().properties)) / kOperandBytes;
  const Index wideTiles =
      divideUp(problem.a.width, kTileRows) * (problem.b.width / (2 * kGroupColumns)) * problem.batches;
  const int groups = room >= 9 && wideTiles >= context.multiprocessors() ? 2 : 1;
  // Either way the stages have room for the finished tile as floats.
  const int stages = room >= 6 ? 3 : 2, resident = groups == 1 && room >= 4 * stages ? 2 : 1;
  const double blockClocks = resident * groups * double{kTileRows * kGroupColumns * kBlockDepth} / throughput;
  const Index splits = chooseSplits(problem, groups * kGroupColumns, Index{resident} * context.multiprocessors(),
                                    blockClocks, context.multiprocessors());
  const Schedule schedule = Schedule::of(problem, {groups * kGroupColumns, 1, 1, splits});
  withSplits(context, epilogue, problem.batches, splits, [&](const Epilogue& routed) {
    launch(Kernel<Core, Epilogue>{problem, schedule, routed, stages, groups},
           {schedule.units, groups * kGroupThreads, static_cast<std::size_t>(stages) * (1 + groups) * kOperandBytes},
           context.stream());
  });
}

}  // namespace Half::internal::gpu::blocked

#endif  // HALF_GPU_GEMM_BLOCKED_H
