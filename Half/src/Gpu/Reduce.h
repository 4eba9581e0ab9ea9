// SPDX-License-Identifier: MPL-2.0
// Reduces each line of a program's values.

#ifndef HALF_GPU_REDUCE_H
#define HALF_GPU_REDUCE_H

#include "Partition.h"
#include "Program.h"
#include "Teams.h"

namespace Half::internal::gpu {

/// Where a kernel puts a state: finished in the output, or, if there are `partials`, as it is.
template <class Reducer>
struct Sink {
  typename Reducer::Output* output;
  typename Reducer::State* partials;
  Index length;

  HALF_KERNEL_FUNC void put(Index slot, const typename Reducer::State& state) const {
    if (partials != nullptr) {
      partials[slot] = state;
    } else {
      output[slot] = Reducer::finish(state, length);
    }
  }
};

template <class Reducer, class Tree, int Depth = Program<Tree>::kDepth>
struct ReduceRowsKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  Program<Tree> program;
  Rows rows;
  Sink<Reducer> sink;

  HALF_KERNEL_FUNC void operator()() const {
    const Rows::Share share = rows.share();
    const Index step = kPackSize << rows.teamBits;
    auto state = Reducer::identity();
    // A line of a pack or two would waste as much again on an aligned start.
    const Index first = Depth == 1 && rows.teamBits == 0 ? share.begin : share.firstPack();
    HALF_NO_UNROLL
    for (Index start = first; start < share.end; start += Depth * step) {
      const auto fetched = program.fetch(packStarts<Depth>(start, step, share.end, start));
      const bool inside = start >= share.begin && start + (Depth - 1) * step + kPackSize <= share.end;
      HALF_UNROLL
      for (int u = 0; u < Depth; ++u) {
        const Index at = start + u * step;
        auto values = program.evaluate(fetched, u);
        if (!inside) {
          if (at >= share.end) break;
          values = masked(values, LaneRange::between(at, share.begin, share.end), Reducer::neutral());
        }
        Reducer::add(state, unpack(values), at - share.origin, 1);
      }
    }
    state = mergeTeam<Reducer>(state, rows.teamSize());
    if (share.member == 0 && share.begin < share.end) sink.put(share.part, state);
  }
};

template <class Reducer, class Tree>
struct ReduceColumnsKernel {
  using State = typename Reducer::State;
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = Program<Tree>::kDepth;

  Program<Tree> program;
  Columns columns;
  Sink<Reducer> sink;

  HALF_KERNEL_FUNC void operator()() const {
    const Columns::Share share = columns.share();
    Lanes<State> states = walk(share);
    const Index slot = columns.slotOf(share);
    if (columns.sharers > 1) {
      const State state = mergeSharers(states, share.sharer);
      if (share.sharer < share.lanes) sink.put(slot + share.sharer, state);
    } else if (sink.partials != nullptr) {
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        if (j < share.lanes) sink.partials[slot + j] = states[j];
      }
    } else {
      Lanes<typename Reducer::Output> results;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) results[j] = Reducer::finish(states[j], sink.length);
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
    const Index step = columns.step(), rowStep = Index{columns.fold} * columns.sharers;
    Index position = share.row * columns.fold;
    HALF_NO_UNROLL
    for (Index start = share.begin; start < share.end; start += kDepth * step, position += kDepth * rowStep) {
      const auto fetched = program.fetch(packStarts<kDepth>(start, step, share.end, start));
      const bool inside = start + (kDepth - 1) * step + kPackSize <= share.end;
      Array<Lanes<typename Reducer::Input>, kDepth> block;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        auto values = program.evaluate(fetched, u);
        if (!inside) values = masked(values, LaneRange::between(start + u * step, 0, share.end), Reducer::neutral());
        block[u] = unpack(values);
      }
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        Array<typename Reducer::Input, kDepth> column;
        HALF_UNROLL
        for (int u = 0; u < kDepth; ++u) column[u] = block[u][j];
        Reducer::add(states[j], column, position + folded[j], rowStep);
      }
    }
    return states;
  }

  /// Gives sharer j the state of lane j.
  HALF_KERNEL_FUNC State mergeSharers(const Lanes<State>& states, int sharer) const {
    constexpr int kAcross = kBlockThreads / Columns::kSharers;
    HALF_SHARED State exchange[kBlockThreads];
    State mine = Reducer::identity();
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      exchange[threadIndex()] = states[j];
      syncBlock();
      HALF_NO_UNROLL
      for (int other = threadIndex() % kAcross; sharer == j && other < kBlockThreads; other += kAcross) {
        Reducer::merge(mine, exchange[other]);
      }
      syncBlock();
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
    for (Index part = partials.member(); working && part < partials.parts; part += partials.teamSize()) {
      Reducer::merge(state, states[partials.slotOf(part)]);
    }
    state = mergeTeam<Reducer>(state, partials.teamSize());
    if (working && partials.member() == 0) sink.put(partials.line(), state);
  }
};

/// Writes one output for each line, of which there is at least one, and none is empty.
template <class Reducer, class Tree>
void reduce(Context& context, const Program<Tree>& program, const Lines& lines, typename Reducer::Output* output) {
  const auto run = [&](Index parts, auto launchFirst) {
    const Sink<Reducer> last = {output, nullptr, lines.length};
    if (parts == 1) return launchFirst(last);
    auto* const states = context.scratch<typename Reducer::State>(lines.count() * parts);
    launchFirst(Sink<Reducer>{nullptr, states, lines.length});
    const Partials partials = Partials::plan(context, lines, parts, kBlockThreads);
    launch(MergePartialsKernel<Reducer>{states, partials, last}, partials.grid(), context.stream());
  };
  if (lines.inner > 1) {
    const Columns columns = Columns::plan(context, lines, Walk::AnyOrder);
    return run(columns.partsPerLine(), [&](const Sink<Reducer>& sink) {
      launch(ReduceColumnsKernel<Reducer, Tree>{program, columns, sink}, columns.grid(), context.stream());
    });
  }
  const Rows rows = Rows::plan(context, lines, Program<Tree>::kDepth, Walk::AnyOrder);
  run(rows.parts.divisor, [&](const Sink<Reducer>& sink) {
    if (lines.length < 4 * kPackSize) {
      launch(ReduceRowsKernel<Reducer, Tree, 1>{program, rows, sink}, rows.grid(), context.stream());
    } else {
      launch(ReduceRowsKernel<Reducer, Tree>{program, rows, sink}, rows.grid(), context.stream());
    }
  });
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_REDUCE_H
