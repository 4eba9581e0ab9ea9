// SPDX-License-Identifier: MPL-2.0
// The engine that runs everywhere and on any alignment. A thread block loads its own operands through a pipeline of
// several stages and multiplies them on a `Core`, which has
//
//   kThreads                 the size of its block
//   copy(to, from)           starts copying an aligned pack to shared memory
//   commit(), wait(pending)  close a group of copies; wait until at most that many groups are unfinished
//   kLoadsAhead              whether whole blocks wait in registers during `multiply`, in place of `copy`
//   prepare(a, b)            may start reading the next stage
//   multiply(a, b)           reads all of a stage and adds it to the thread's accumulators
//   complete()               does whatever of that was put off, to fill the time after a barrier
//   kHasSteadyLoop           whether withLayouts(use) calls `use` with constants, which those three then also take
//   kIsLastResort            whether other engines take nearly all problems, so that compile time counts for more
//   kStagedColumns           how many columns of the tile are staged at once; with half, one stage is enough
//   stage(tile, first)       writes the accumulators of those columns as floats

#ifndef HALF_GPU_GEMM_BLOCKED_H
#define HALF_GPU_GEMM_BLOCKED_H

#include "../../Shape/Reproducible.h"
#include "Epilogue.h"

namespace Half::HALF_ISA::internal::gpu::blocked {

inline constexpr int kTileColumns = 128;

/// One operand's stage is two square panels of halves. If it is depth-major, line i is row i of the tile. Otherwise the
/// first panel's lines are the steps of depth for the first 64 rows, and the second's those for the rest.
inline constexpr int kPanelLines = kBlockDepth, kLineBytes = kPanelLines * sizeof(half),
                     kLinePacks = kPanelLines / kPackSize;
inline constexpr int kOperandBytes = 2 * kPanelLines * kLineBytes, kStageBytes = 2 * kOperandBytes;

/// The packs of a line are permuted so that eight lines can be read at one position without a bank conflict.
HALF_KERNEL_FUNC int packOffset(int line, int pack) {
  return line * kLineBytes + (pack ^ (line & (kLinePacks - 1))) * kPackBytes;
}

/// Fills a pack of shared memory with `count` elements and zeros.
HALF_KERNEL_FUNC void copyByElement(char* to, const half* from, int count) {
  Lanes<half> lanes;
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) lanes[j] = j < count ? from[j] : half();
  *reinterpret_cast<Pack<half>*>(to) = pack(lanes);
}

/// The copying half of a `Core`, for a GPU that has no asynchronous copies.
struct CopyThroughRegisters {
  static HALF_KERNEL_FUNC void copy(char* to, const half* from) {
    *reinterpret_cast<Pack<half>*>(to) = loadAligned(from);
  }
  static HALF_KERNEL_FUNC void commit() {}
  static HALF_KERNEL_FUNC void wait(int) {}
};

HALF_KERNEL_FUNC int rowsFrom(const Operand& operand, Index first) {
  return static_cast<int>(lesser<Index>(operand.width - first, kTileRows));
}

/// One thread's part in loading an operand: the same pack of every `kLineStep`-th line.
template <class Core>
class Loader {
  /// A thread has `kPacks` packs in each panel.
  static constexpr int kLineStep = Core::kThreads / kLinePacks, kPacks = kPanelLines / kLineStep,
                       kSharedStep = kLineStep * kLineBytes;

 public:
  using Held = Array<Pack<half>, 2 * kPacks>;

  HALF_KERNEL_FUNC Loader(const Operand& operand, Index firstRow)
      : operand_(operand),
        data_(operand.data),
        rows_(rowsFrom(operand, firstRow)),
        line_(threadIndex() / kLinePacks),
        element_(threadIndex() % kLinePacks * kPackSize),
        corner_(firstRow * (operand.depthMajor ? operand.pitch : 1) + line_ * operand.pitch + element_) {}

  HALF_KERNEL_FUNC void select(Index batch, const DepthCursor& cursor) {
    block_ = corner_ + cursor.block * kBlockDepth * (operand_.depthMajor ? 1 : operand_.pitch);
    HALF_NO_UNROLL
    for (int i = 0; i < operand_.outerCount; ++i) {
      block_ += operand_.outer[i].valueAt(batch, cursor.term) * operand_.outer[i].stride;
    }
  }

  /// Whether whole blocks of this tile need no checks.
  HALF_KERNEL_FUNC bool isPlain() const { return operand_.aligned && rows_ == kTileRows; }

  /// Moves on to the next block of depth.
  HALF_KERNEL_FUNC void advance() { block_ += operand_.depthMajor ? kBlockDepth : kBlockDepth * operand_.pitch; }

  /// Loads one of the stage's two panels, where `isPlain` and the block is whole.
  HALF_KERNEL_FUNC void loadPlain(char* stage, int panel) const {
    const half* from = data_ + offsetOf(panel);
    HALF_UNROLL
    for (int i = 0; i < kPacks; ++i, from += step()) Core::copy(placeIn(stage, panel) + i * kSharedStep, from);
  }

  /// The two halves of `loadPlain`, for both panels.
  HALF_KERNEL_FUNC void fetch(Held& held) const {
    HALF_UNROLL
    for (int i = 0; i < 2 * kPacks; ++i) held[i] = loadAligned(data_ + offsetOf(i / kPacks) + i % kPacks * step());
  }
  HALF_KERNEL_FUNC void put(char* stage, const Held& held) const {
    HALF_UNROLL
    for (int i = 0; i < 2 * kPacks; ++i) *reinterpret_cast<Pack<half>*>(placeIn(stage, 0) + i * kSharedStep) = held[i];
  }

  /// Loads a panel for any `depth` and alignment; the rest of the panel becomes zero.
  HALF_KERNEL_FUNC void load(char* stage, int panel, int depth) const {
    const int rows = rows_ - kPanelLines * panel;
    const int lines = operand_.depthMajor ? rows : depth, length = operand_.depthMajor ? depth : rows;
    const int count = greater(lesser(length - element_, kPackSize), 0);
    const int packs = count > 0 ? greater(lesser((lines - line_ + (kLineStep - 1)) / kLineStep, kPacks), 0) : 0;
    loadEdge(placeIn(stage, panel), data_ + (packs > 0 ? offsetOf(panel) : 0), packs, count);
  }

 private:
  HALF_KERNEL_FUNC Index step() const { return kLineStep * operand_.pitch; }
  HALF_KERNEL_FUNC Index offsetOf(int panel) const {
    return block_ + panel * (operand_.depthMajor ? kPacks * step() : kPanelLines);
  }
  HALF_KERNEL_FUNC char* placeIn(char* stage, int panel) const {
    return stage + packOffset(line_, element_ / kPackSize) + panel * kPanelLines * kLineBytes;
  }

  /// The first `packs` packs have `count` elements each, and the others none.
  HALF_KERNEL_FUNC void loadEdge(char* to, const half* from, int packs, int count) const {
    const auto fits = [&](int i) { return Straddle<half>::fits(from + i * step(), operand_.begin, operand_.end); };
    if (operand_.aligned && (count == kPackSize || packs == 0)) {
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        if (i < packs) {
          Core::copy(to + i * kSharedStep, from + i * step());
        } else {
          *reinterpret_cast<Pack<half>*>(to + i * kSharedStep) = {};
        }
      }
    } else if (packs == kPacks && fits(0) && fits(kPacks - 1)) {
      Array<Straddle<half>, kPacks> parts;
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) parts[i] = Straddle<half>::load(from + i * step());
      HALF_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        *reinterpret_cast<Pack<half>*>(to + i * kSharedStep) = masked(parts[i].join(), {0, count}, half());
      }
    } else {
      HALF_NO_UNROLL
      for (int i = 0; i < kPacks; ++i)
        copyByElement(to + i * kSharedStep, i < packs ? from + i * step() : from, i < packs ? count : 0);
    }
  }

  const Operand& operand_;
  /// Read through `operand_`, this would not be known to clang as a pointer to global memory.
  const half* data_;
  int rows_, line_, element_;
  Index corner_, block_ = 0;
};

/// All of the kernel that does not depend on the epilogue.
template <class Core>
struct MainLoop {
  static constexpr bool kMayHaveOneStage = staging::bytes(Core::kStagedColumns, sizeof(float)) <= kStageBytes;

  Problem problem;
  Schedule schedule;
  int stages;

  /// With `nullptr` for an epilogue, the tile is only staged.
  template <class Epilogue>
  HALF_KERNEL_FUNC Schedule::Work run([[maybe_unused]] const Epilogue& epilogue) const {
    char* const shared = launchSharedMemory();
    const Schedule::Work work = schedule.work(blockIndex(), 0);
    Loader<Core> a(problem.a, work.row), b(problem.b, work.column);
    DepthCursor cursor(schedule, work.firstBlock);
    Core core(problem.a.depthMajor, problem.b.depthMajor, rowsFrom(problem.a, work.row),
              rowsFrom(problem.b, work.column));

    // Turn t is done with block t's stage at its barrier, and refills it with block t + stages. The negative turns
    // fill the pipeline.
    bool newTerm = true;
    int stage = 0;
    HALF_NO_UNROLL
    for (int turn = -stages; turn < work.blocks; ++turn) {
      char* const current = shared + stage * kStageBytes;
      stage = stage + 1 == stages ? 0 : stage + 1;
      const char* const next = shared + stage * kStageBytes;
      [[maybe_unused]] typename Loader<Core>::Held heldA, heldB;
      [[maybe_unused]] bool held = false;
      if constexpr (Core::kLoadsAhead) {
        if (turn + stages < work.blocks) {
          if (newTerm) a.select(work.batch, cursor), b.select(work.batch, cursor);
          held = a.isPlain() && b.isPlain() && depthAt(cursor) == kBlockDepth;
          if (held) a.fetch(heldA), b.fetch(heldB);
        }
      }
      if (turn >= 0) {
        core.multiply(current, current + kOperandBytes);
        Core::wait(stages - 2);
        syncBlock();
        core.prepare(next, next + kOperandBytes);
        core.complete();
      }
      if (turn + stages < work.blocks) {
        if constexpr (!Core::kLoadsAhead) {
          if (newTerm) a.select(work.batch, cursor), b.select(work.batch, cursor);
          loadStage(a, b, current, depthAt(cursor));
        } else if (held) {
          a.put(current, heldA), b.put(current + kOperandBytes, heldB);
        } else {
          loadEdges(a, b, current, depthAt(cursor));
        }
        a.advance(), b.advance();
        newTerm = cursor.advance(schedule);
      }
      Core::commit();
      if constexpr (kMayHaveOneStage) {
        if (stages == 1 && turn >= 0) syncBlock();
      }
      if (turn == -1) {
        Core::wait(stages - 1);
        syncBlock();
        core.prepare(next, next + kOperandBytes);
        if constexpr (Core::kHasSteadyLoop) {
          // All but the last block to load, which may be cut short.
          const int steady =
              problem.terms == 1 && stages == 3 && a.isPlain() && b.isPlain() ? work.blocks - stages - 1 : 0;
          if (steady > 0) {
            core.withLayouts([&](auto layouts) { runSteadily(core, layouts, a, b, steady); });
            turn += steady, cursor.block += steady, stage = steady % 3;
          }
        }
      }
    }
    HALF_NO_UNROLL
    for (int first = 0; first < kTileColumns; first += Core::kStagedColumns) {
      char* const tile = shared - staging::bytes(first, sizeof(float));
      syncBlock();
      core.stage(tile, first);
      syncBlock();
      if constexpr (!std::is_null_pointer_v<Epilogue>) {
        const auto share = epilogue.shareOf(work, kTileColumns, threadIndex(), Core::kThreads);
        epilogue.drain(FloatTile{tile}, work, share.between(first, first + Core::kStagedColumns));
      }
    }
    return work;
  }

  /// Leaves the whole tile at the start of shared memory. All epilogues share one copy of this.
  HALF_DEVICE HALF_NOINLINE Schedule::Work stageTile() const {
    static_assert(Core::kStagedColumns == kTileColumns);
    return run(nullptr);
  }

  HALF_KERNEL_FUNC int depthAt(const DepthCursor& cursor) const {
    return static_cast<int>(lesser<Index>(problem.depth - cursor.block * kBlockDepth, kBlockDepth));
  }

  /// The same turns without a branch, for three stages of which the first is next.
  template <class Layouts>
  static HALF_KERNEL_FUNC void runSteadily(Core& core, Layouts layouts, Loader<Core>& a, Loader<Core>& b, int turns) {
    char* const shared = launchSharedMemory();
    HALF_NO_UNROLL
    for (int offset = 0; turns > 0; --turns, a.advance(), b.advance()) {
      char* const current = shared + offset;
      offset = offset == 2 * kStageBytes ? 0 : offset + kStageBytes;
      core.multiply(current, current + kOperandBytes, layouts);
      Core::wait(1);
      syncBlock();
      core.prepare(shared + offset, shared + offset + kOperandBytes, layouts);
      HALF_UNROLL
      for (int panel = 0; panel < 2; ++panel) a.loadPlain(current, panel), b.loadPlain(current + kOperandBytes, panel);
      Core::commit();
      core.complete(layouts);
    }
  }

  static HALF_KERNEL_FUNC void loadStage(const Loader<Core>& a, const Loader<Core>& b, char* stage, int depth) {
    if (a.isPlain() && b.isPlain() && depth == kBlockDepth) {
      HALF_UNROLL
      for (int panel = 0; panel < 2; ++panel) a.loadPlain(stage, panel), b.loadPlain(stage + kOperandBytes, panel);
    } else {
      loadEdges(a, b, stage, depth);
    }
  }

  static HALF_KERNEL_FUNC void loadEdges(const Loader<Core>& a, const Loader<Core>& b, char* stage, int depth) {
    HALF_NO_UNROLL
    for (int panel = 0; panel < 2; ++panel) a.load(stage, panel, depth), b.load(stage + kOperandBytes, panel, depth);
  }
};

template <class Core, class Epilogue>
struct Kernel {
  static constexpr int kMaxThreads = Core::kThreads;

  MainLoop<Core> loop;
  Epilogue epilogue;

  HALF_KERNEL_FUNC void operator()() const {
    if constexpr (Core::kIsLastResort) {
      const Schedule::Work work = loop.stageTile();
      const auto share = epilogue.shareOf(work, kTileColumns, threadIndex(), Core::kThreads);
      epilogue.template drain<1>(FloatTile{launchSharedMemory()}, work, share);
    } else {
      loop.run(epilogue);
    }
  }
};

/// Splits the depth as far as the accumulators require, and without a guard further while that shortens the estimate.
inline Index chooseSplits(const Problem& problem, Index residentBlocks, double blockClocks, int multiprocessors) {
  const Index tiles = divideUp(problem.a.width, kTileRows) * divideUp(problem.b.width, kTileColumns) * problem.batches;
  // Starting and finishing a tile takes as long as so many blocks of depth. Splits may fill the GPU so many times.
  constexpr Index kBlocksPerTurnover = 2, kMostWaves = 4;
  const double resultBytes = double{sizeof(float)} * problem.a.width * problem.b.width * problem.batches;
  const auto clocks = [&](Index splits) {
    const double traffic = 2 * resultBytes * splits / (kMemoryBytesPerClock * multiprocessors);
    return divideUp(tiles * splits, residentBlocks) * (divideUp(problem.blocks(), splits) + kBlocksPerTurnover) *
               blockClocks +
           (splits > 1 ? kLaunchClocks + traffic : 0);
  };
  const Index least = divideUp(problem.blocks(), kMaxBlocksPerSum);
  Index best = least;
  for (Index waves = 1; waves <= kMostWaves && !reproducible(); ++waves) {
    const Index splits = lesser(waves * residentBlocks / tiles, problem.blocks());
    if (splits > least && clocks(splits) < clocks(best)) best = splits;
  }
  return best;
}

/// How a problem is launched, whatever the core and the epilogue.
struct Launch {
  Schedule schedule;
  int stages;

  HALF_NOINLINE static Launch of(const Context& context, const Problem& problem, double throughput) {
    static_assert(staging::bytes(kTileColumns, sizeof(float)) <= 2 * kStageBytes);
    const auto room = static_cast<int>(sharedBytesPerBlock(context.device().properties)) / kStageBytes;
    // Two blocks on a multiprocessor fill each other's pauses, which is worth more than a third stage.
    constexpr int kEnoughStages = 2, kMostStages = 3;
    const int resident = room >= 2 * kEnoughStages ? 2 : 1;
    const double blockClocks = resident * double{kTileRows * kTileColumns * kBlockDepth} / throughput;
    const Index splits =
        chooseSplits(problem, Index{resident} * context.multiprocessors(), blockClocks, context.multiprocessors());
    // Only GPUs without matrix instructions have room for a single stage, and their core can do with it.
    return {Schedule::of(problem, {kTileColumns, 1, 1, splits}), lesser(room / resident, kMostStages)};
  }

  template <class Core, class Epilogue>
  void queue(const Context& context, const Problem& problem, const Epilogue& epilogue) const {
    launch(Kernel<Core, Epilogue>{{problem, schedule, stages}, epilogue},
           {schedule.units, Core::kThreads, static_cast<std::size_t>(stages) * kStageBytes}, context.stream());
  }
};

template <class Core, class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue, double throughput) {
  const Launch plan = Launch::of(context, problem, throughput);
  withSplits(context, epilogue, problem.batches, plan.schedule.tiling.splits,
             [&](const Epilogue& routed) { plan.queue<Core>(context, problem, routed); });
}

}  // namespace Half::HALF_ISA::internal::gpu::blocked

#endif  // HALF_GPU_GEMM_BLOCKED_H
