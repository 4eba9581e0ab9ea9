// SPDX-License-Identifier: MPL-2.0
// Reduces each line of a program's values.

#ifndef HALF_GPU_REDUCE_H
#define HALF_GPU_REDUCE_H

#include "Partition.h"
#include "Program.h"
#include "ShortSum.h"
#include "Teams.h"

namespace Half::HALF_ISA::internal::gpu {

/// Where a kernel puts a state: finished in the output, or, if there are `partials`, as it is.
template <class Reducer>
struct Sink {
  typename Reducer::Output* output;
  typename Reducer::State* partials;
  Index length;
  Reducer reducer;

  HALF_KERNEL_FUNC void put(Index slot, const typename Reducer::State& state) const {
    if (partials != nullptr) {
      partials[slot] = state;
    } else {
      output[slot] = reducer.finish(state, length);
    }
  }
};

template <class Reducer, class Tree, bool Dense>
struct ReduceRowsKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = Program<Tree>::kDepth;

  Program<Tree> program;
  Rows rows;
  Sink<Reducer> sink;

  HALF_KERNEL_FUNC void operator()() const {
    const Rows::Share share = rows.share();
    const int step = kPackSize << rows.teamBits;
    auto state = Reducer::identity();
    HALF_NO_UNROLL
    for (int start = share.first; start < share.end; start += kDepth * step) {
      const auto fetched = program.fetch(packsFrom<kDepth, Dense>(share.origin, start, step, share.end));
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        const int at = start + u * step;
        auto values = program.evaluate(fetched, u);
        if (at + kPackSize > share.end || (u == 0 && at < share.begin)) {
          if (at >= share.end) break;
          values = blended(values, LaneRange::between(at, share.begin, share.end), splat(Reducer::neutral()));
          // Where the two paths join, truth values would be packed into words only to be taken apart again.
          if constexpr (sizeof(typename Reducer::Input) == 1) {
            Reducer::add(state, unpack(values), share.position + at, 1);
            continue;
          }
        }
        Reducer::add(state, unpack(values), share.position + at, 1);
      }
    }
    state = mergeTeam<Reducer>(state, rows.teamSize());
    if (share.first == 0 && share.begin < share.end) sink.put(share.part, state);
  }
};

/// For slabs of a few elements, which would leave most of a pack's lanes idle. A block evaluates many whole slabs into
/// shared memory, and each thread then takes lines from there.
template <class Reducer, class Tree>
struct ReduceShortKernel {
  using Input = typename Reducer::Input;
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = lesser(Program<Tree>::kDepth, sizeof(Input) <= 4 ? 4 : 2);
  static constexpr int kHeld = kDepth * kBlockThreads * kPackSize;

  Program<Tree> program;
  typename Reducer::Output* output;
  Divider inner;
  Index slabs;
  int length, slabsPerBlock;
  Reducer reducer;

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED Pack<Input> held[kHeld / kPackSize];
    const Index firstSlab = blockIndex() * slabsPerBlock;
    const auto width = static_cast<int>(inner.divisor);
    const int lines = static_cast<int>(lesser<Index>(slabs - firstSlab, slabsPerBlock)) * width;
    const auto fetched = program.fetch(packsFrom<kDepth, false>(firstSlab * width * length, threadIndex() * kPackSize,
                                                                kBlockThreads * kPackSize, lines * length));
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) held[threadIndex() + u * kBlockThreads] = program.evaluate(fetched, u);
    syncBlock();
    for (int line = threadIndex(); line < lines; line += kBlockThreads) {
      int slab = line;
      const int column = inner.takeDigit(slab);
      const Input* const first = reinterpret_cast<const Input*>(held) + slab * width * length + column;
      auto state = Reducer::identity();
      HALF_NO_UNROLL
      for (int position = 0; position < length; position += 4) {
        Array<Input, 4> values;
        HALF_UNROLL
        for (int j = 0; j < 4; ++j)
          values[j] = position + j < length ? first[(position + j) * width] : Reducer::neutral();
        Reducer::add(state, values, position, 1);
      }
      output[firstSlab * width + line] = reducer.finish(state, length);
    }
  }
};

template <class Reducer, class Tree, bool Dense>
struct ReduceColumnsKernel {
  using State = typename Reducer::State;
  static constexpr int kMaxThreads = kBlockThreads;
  /// Eight large states leave room for few threads, so each must have more loads in flight.
  static constexpr int kDepth = Program<Tree>::kDepth * (Dense && sizeof(State) > 4 && Tree::kBytes <= 2 ? 2 : 1);

  Program<Tree> program;
  Columns columns;
  Sink<Reducer> sink;

  HALF_KERNEL_FUNC void operator()() const {
    const Columns::Share share = columns.share();
    Lanes<State> states = walk(share);
    const Index slot = columns.slotOf(share);
    if (columns.rowWarps > 1) {
      const State state = mergeRowWarps(states, share.rowWarp);
      if (share.rowWarp < share.lanes) sink.put(slot + share.rowWarp, state);
    } else if (sink.partials != nullptr) {
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        if (j < share.lanes) sink.partials[slot + j] = states[j];
      }
    } else {
      Lanes<typename Reducer::Output> results;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) results[j] = sink.reducer.finish(states[j], sink.length);
      storeRun(sink.output + slot, pack(results), {0, share.lanes});
    }
  }

  HALF_KERNEL_FUNC Lanes<State> walk(const Columns::Share& share) const {
    Lanes<State> states;
    // Which of the folded rows each lane belongs to.
    Lanes<Index> folded;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      states[j] = Reducer::identity();
      columns.inner.takeDigit(folded[j] = share.column + j);
    }
    const Index step = columns.step(), rowStep = Index{columns.fold} * columns.rowWarps;
    Index position = share.row * columns.fold;
    HALF_NO_UNROLL
    for (Index start = 0; start < share.span; start += kDepth * step, position += kDepth * rowStep) {
      addRows(states, program.fetch(packsFrom<kDepth, Dense>(share.origin, start, step, share.span)),
              share.span - start, folded, position);
    }
    return states;
  }

  /// `left` is the distance from the first of the fetched packs to the end of the part.
  template <class Fetched>
  HALF_KERNEL_FUNC void addRows(Lanes<State>& states, const Fetched& fetched, Index left, const Lanes<Index>& folded,
                                Index position) const {
    const Index step = columns.step();
    Array<Pack<typename Reducer::Input>, kDepth> block;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) block[u] = program.evaluate(fetched, u);
    if ((kDepth - 1) * step + kPackSize > left) {
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u)
        block[u] = masked(block[u], LaneRange::between<Index>(u * step, 0, left), Reducer::neutral());
    }
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      Array<typename Reducer::Input, kDepth> column;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) column[u] = unpack(block[u])[j];
      Reducer::add(states[j], column, position + folded[j], Index{columns.fold} * columns.rowWarps);
    }
  }

  /// Gives row warp j the state of lane j.
  HALF_KERNEL_FUNC State mergeRowWarps(const Lanes<State>& states, int rowWarp) const {
    constexpr int kAcross = kBlockThreads / Columns::kRowWarps;
    // Larger states would not all fit in 48 KiB.
    constexpr int kLargestState = 24, kAtOnce = sizeof(State) <= kLargestState ? kPackSize : 1;
    HALF_SHARED State exchange[kAtOnce][kBlockThreads];
    State mine = Reducer::identity();
    HALF_UNROLL
    for (int first = 0; first < kPackSize; first += kAtOnce) {
      if (first > 0) syncBlock();
      HALF_UNROLL
      for (int j = 0; j < kAtOnce; ++j) exchange[j][threadIndex()] = states[first + j];
      syncBlock();
      if (kAtOnce == 1 && rowWarp != first) continue;
      HALF_UNROLL
      for (int other = 0; other < Columns::kRowWarps; ++other)
        Reducer::merge(mine, exchange[rowWarp - first][other * kAcross + threadIndex() % kAcross]);
    }
    return mine;
  }
};

template <class Reducer>
struct MergePartialsKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  const typename Reducer::State* states;
  Partials partials;
  Sink<Reducer> sink;

  HALF_KERNEL_FUNC void operator()() const {
    const bool working = partials.line() < partials.lines;
    auto state = Reducer::identity();
    const Index first = partials.firstSlot();
    for (Index part = partials.member(); working && part < partials.parts; part += partials.teamSize()) {
      Reducer::merge(state, states[first + part * partials.inner.divisor]);
    }
    state = mergeTeam<Reducer>(state, partials.teamSize());
    if (working && partials.member() == 0) sink.put(partials.line(), state);
  }
};

template <class Reducer, class Tree>
void reduceParts(Context& context, const Program<Tree>& program, const Rows& rows, const Sink<Reducer>& sink) {
  withDensity(program.isDense(), [&](auto dense) {
    launch(ReduceRowsKernel<Reducer, Tree, dense>{program, rows, sink}, rows.grid(), context.stream());
  });
}

template <class Reducer, class Tree>
void reduceParts(Context& context, const Program<Tree>& program, const Columns& columns, const Sink<Reducer>& sink) {
  withDensity(program.isDense() && columns.aligned(), [&](auto dense) {
    launch(ReduceColumnsKernel<Reducer, Tree, dense>{program, columns, sink}, columns.grid(), context.stream());
  });
}

/// Has `produce(sink)` fill a tensor of states of the given shape, and merges each of its lines into `sink`.
template <class Reducer, class Produce>
void mergeInto(Context& context, const Sink<Reducer>& sink, const Lines& shape, Produce produce) {
  if (shape.length == 1) return produce(sink);
  auto* const states = context.scratch<typename Reducer::State>(shape.count() * shape.length);
  produce(Sink<Reducer>{nullptr, states, 0, sink.reducer});
  const Partials partials = Partials::plan(context, shape, kBlockThreads);
  launch(MergePartialsKernel<Reducer>{states, partials, sink}, partials.grid(), context.stream());
}

/// Writes one output for each line, of which there is at least one, and none is empty.
template <class Reducer, class Tree>
void reduce(Context& context, const Program<Tree>& program, const Lines& lines, typename Reducer::Output* output,
            const Reducer& reducer = {}) {
  const Sink<Reducer> last = {output, nullptr, lines.length, reducer};
  const Index slab = lines.inner * lines.length;
  const bool wholePacks = (lines.inner == 1 ? lines.length : lines.inner) % kPackSize == 0;
  // An exact sum gains most from having a thread to itself. Lines of several whole packs would meet in the same banks.
  constexpr Index kShortSlab = 64, kShortSum = 128;
  const bool shortSum = !std::is_same_v<ShortReducer<Reducer>, Reducer> && lines.inner == 1 && slab < kShortSum;
  if (wholePacks ? shortSum && slab == kPackSize : shortSum || slab < kShortSlab) {
    using Kernel = ReduceShortKernel<ShortReducer<Reducer>, Tree>;
    const auto perBlock = static_cast<int>(Kernel::kHeld / slab / kPackSize * kPackSize);
    launch(Kernel{program, output, Divider::by(lines.inner), lines.outer, static_cast<int>(lines.length), perBlock,
                  forShortLines(reducer, lines.length)},
           {divideUp(lines.outer, perBlock), kBlockThreads}, context.stream());
  } else if (lines.inner == 1) {
    const Rows rows = Rows::plan(context, lines, Program<Tree>::kDepth, Walk::AnyOrder);
    mergeInto(context, last, {1, rows.parts.divisor, lines.outer},
              [&](const Sink<Reducer>& sink) { reduceParts(context, program, rows, sink); });
  } else {
    const Columns columns = Columns::plan(context, lines, Walk::AnyOrder);
    mergeInto(context, last, {lines.inner, columns.fold, lines.outer}, [&](const Sink<Reducer>& folded) {
      mergeInto(context, folded, {columns.width, columns.parts.divisor, lines.outer},
                [&](const Sink<Reducer>& sink) { reduceParts(context, program, columns, sink); });
    });
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_REDUCE_H
