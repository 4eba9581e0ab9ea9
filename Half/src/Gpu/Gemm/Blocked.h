// SPDX-License-Identifier: MPL-2.0
// The engine that runs everywhere and on any alignment. A thread block loads its own operands through a pipeline of
// several stages and multiplies them on a `Core`, which has
//
//   copy(to, from, bytes)    starts copying up to 16 aligned bytes to shared memory, filling the rest with zeros
//   commit(), wait(pending)  close a group of copies; wait until at most that many groups are unfinished
//   multiply(a, b)           adds one stage to the thread's accumulators
//   stage(tile)              writes those as floats

#ifndef HALF_GPU_GEMM_BLOCKED_H
#define HALF_GPU_GEMM_BLOCKED_H

#include "Epilogue.h"

namespace Half::internal::gpu::blocked {

inline constexpr int kThreads = 128, kTileColumns = 128;

/// One operand's stage is 128 lines of 64 halves. If it is depth-major, line i is row i of the tile. Otherwise lines 0
/// to 63 are the steps of depth for the first 64 rows, and the other lines those for the rest.
inline constexpr int kLineBytes = 128, kOperandBytes = 128 * kLineBytes, kStageBytes = 2 * kOperandBytes;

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

/// One thread's part in loading an operand: the same pack of every sixteenth line.
template <class Core>
class Loader {
 public:
  HALF_KERNEL_FUNC Loader(const Operand& operand, Index firstRow)
      : operand_(operand),
        rows_(static_cast<int>(lesser<Index>(operand.width - firstRow, kTileRows))),
        line_(threadIndex() / 8),
        element_(threadIndex() % 8 * kPackSize),
        corner_(firstRow * (operand.depthMajor ? operand.pitch : 1) + line_ * operand.pitch + element_) {}

  HALF_KERNEL_FUNC void select(Index batch, Index term) {
    matrix_ = corner_;
    HALF_NO_UNROLL
    for (int i = 0; i < operand_.outerCount; ++i) {
      matrix_ += operand_.outer[i].valueAt(batch, term) * operand_.outer[i].stride;
    }
  }

  /// Loads `depth` steps from `start` on; the rest of the stage becomes zero.
  HALF_KERNEL_FUNC void load(char* stage, Index start, int depth) const {
    const half* const from = operand_.data + matrix_ + start * (operand_.depthMajor ? 1 : operand_.pitch);
    const Index step = 16 * operand_.pitch, secondHalf = operand_.depthMajor ? 4 * step : 64;
    const auto sourceOf = [&](int i) { return from + i % 4 * step + i / 4 * secondHalf; };
    char* const to = stage + packOffset(line_, element_ / kPackSize);
    constexpr int kStep = 16 * kLineBytes;

    if (operand_.aligned && rows_ == kTileRows && depth == kBlockDepth) {
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) Core::copy(to + i * kStep, sourceOf(i), 16);
    } else if (operand_.aligned) {
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        const int count = countOf(i, depth);
        Core::copy(to + i * kStep, count > 0 ? sourceOf(i) : operand_.data, count * 2);
      }
    } else if (straddlesFit(sourceOf, depth)) {
      Array<Straddle<half>, kPacks> parts;
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i)
        parts[i] = countOf(i, depth) > 0 ? Straddle<half>::load(sourceOf(i)) : Straddle<half>{};
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        *reinterpret_cast<Pack<half>*>(to + i * kStep) = masked(parts[i].join(), {0, countOf(i, depth)}, half());
      }
    } else {
      HALF_NO_UNROLL
      for (int i = 0; i < kPacks; ++i) copyByElement(to + i * kStep, sourceOf(i), countOf(i, depth));
    }
  }

 private:
  static constexpr int kPacks = kOperandBytes / 16 / kThreads;

  /// How many elements of this thread's pack i exist.
  HALF_KERNEL_FUNC int countOf(int i, int depth) const {
    const bool lineExists = operand_.depthMajor ? line_ + 16 * i < rows_ : line_ + 16 * (i % 4) < depth;
    const int length = operand_.depthMajor ? depth : rows_ - 64 * (i / 4);
    return lineExists ? greater(lesser(length - element_, kPackSize), 0) : 0;
  }

  template <class Source>
  HALF_KERNEL_FUNC bool straddlesFit(Source sourceOf, int depth) const {
    bool fit = true;
    HALF_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      fit &= countOf(i, depth) == 0 || Straddle<half>::fits(sourceOf(i), operand_.begin, operand_.end);
    }
    return fit;
  }

  const Operand& operand_;
  int rows_, line_, element_;
  Index corner_, matrix_ = 0;
};

struct FloatTile {
  const char* data;

  HALF_KERNEL_FUNC Lanes<float> floats(int row, int column) const { return staging::floats(data, row, column); }

  template <class T>
  HALF_KERNEL_FUNC Pack<T> product(int row, int column) const {
    return rounded<T>(floats(row, column));
  }
};

template <class Core, class Epilogue>
struct Kernel {
  static constexpr int kMaxThreads = kThreads;

  Problem problem;
  Schedule schedule;
  Epilogue epilogue;
  int stages;

  HALF_KERNEL_FUNC void operator()() const {
    char* const shared = launchSharedMemory();
    const Schedule::Work work = schedule.work(blockIndex(), 0);
    Loader<Core> a(problem.a, work.row), b(problem.b, work.column);
    DepthCursor cursor(schedule, work.firstBlock);
    Core core(problem.a.depthMajor, problem.b.depthMajor,
              static_cast<int>(lesser<Index>(problem.a.width - work.row, kTileRows)),
              static_cast<int>(lesser<Index>(problem.b.width - work.column, kTileColumns)));

    // Turn t loads block t + stages - 1 and multiplies block t; the negative turns fill the pipeline.
    bool newTerm = true;
    int loading = 0;
    HALF_NO_UNROLL
    for (int turn = 1 - stages; turn < work.blocks; ++turn) {
      if (turn >= 0) {
        Core::wait(stages - 2);
        syncBlock();
      }
      if (turn + stages - 1 < work.blocks) {
        if (newTerm) a.select(work.batch, cursor.term), b.select(work.batch, cursor.term);
        const Index start = cursor.block * kBlockDepth;
        const auto depth = static_cast<int>(lesser<Index>(problem.depth - start, kBlockDepth));
        a.load(shared + loading * kStageBytes, start, depth);
        b.load(shared + loading * kStageBytes + kOperandBytes, start, depth);
        newTerm = cursor.advance(schedule);
      }
      Core::commit();
      loading = loading + 1 == stages ? 0 : loading + 1;
      if (turn >= 0) core.multiply(shared + loading * kStageBytes, shared + loading * kStageBytes + kOperandBytes);
    }
    syncBlock();
    core.stage(shared);
    syncBlock();
    epilogue.drain(FloatTile{shared}, work, kTileColumns, threadIndex(), kThreads);
  }
};

/// Splits the depth as far as the accumulators require, and further while that shortens the estimate.
inline Index chooseSplits(const Problem& problem, Index residentBlocks, double blockClocks, int multiprocessors) {
  const Index tiles = divideUp(problem.a.width, kTileRows) * divideUp(problem.b.width, kTileColumns) * problem.batches;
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
  static_assert(staging::bytes(kTileColumns, sizeof(float)) <= 2 * kStageBytes);
  const auto available = static_cast<int>(sharedBytesPerBlock(context.device().properties));
  const int stages = available >= 3 * kStageBytes ? 3 : 2;
  const int perMultiprocessor = available >= 2 * stages * kStageBytes ? 2 : 1;
  const double blockClocks = perMultiprocessor * double{kTileRows * kTileColumns * kBlockDepth} / throughput;
  const Index splits = chooseSplits(problem, Index{perMultiprocessor} * context.multiprocessors(), blockClocks,
                                    context.multiprocessors());
  const Schedule schedule = Schedule::of(problem, {kTileColumns, 1, 1, splits});
  withSplits(context, epilogue, problem.batches, splits, [&](const Epilogue& routed) {
    launch(Kernel<Core, Epilogue>{problem, schedule, routed, stages},
           {schedule.units, kThreads, static_cast<std::size_t>(stages) * kStageBytes}, context.stream());
  });
}

}  // namespace Half::internal::gpu::blocked

#endif  // HALF_GPU_GEMM_BLOCKED_H
