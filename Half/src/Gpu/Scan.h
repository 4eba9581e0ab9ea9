// SPDX-License-Identifier: MPL-2.0
// Running reductions along each line. Where there are too few lines to fill the GPU they are cut into parts: one pass
// reduces the parts, a second scans those states, and the third scans each part from its carry. No block waits for
// another, so the order of the additions, and with it every bit, is fixed.

#ifndef HALF_GPU_SCAN_H
#define HALF_GPU_SCAN_H

#include "Reduce.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Reducer>
HALF_KERNEL_FUNC typename Reducer::Output advance(typename Reducer::State& state, typename Reducer::Input value,
                                                  bool exclusive) {
  const auto before = state;
  Reducer::add(state, Array<typename Reducer::Input, 1>{{value}}, 0, 0);
  return Reducer().finish(exclusive ? before : state, 1);
}

template <class Reducer, class Tree>
struct ScanArguments {
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = Program<Tree>::kDepth;

  Program<Tree> program;
  typename Reducer::Output* output;
  /// The state before each part; null if lines are not cut.
  const typename Reducer::State* carries;
  bool exclusive;
};

template <class Reducer, class Tree, bool Dense>
struct ScanRowsKernel : ScanArguments<Reducer, Tree> {
  using ScanArguments<Reducer, Tree>::kDepth;
  Rows rows;
  /// How far past its first pack any thread goes. The bound is common because the teams of a warp shuffle together.
  int span;

  HALF_KERNEL_FUNC void operator()() const {
    const Rows::Share share = rows.share();
    const int step = kPackSize << rows.teamBits;
    auto carry = this->carries != nullptr && share.begin < share.end ? this->carries[share.part] : Reducer::identity();
    HALF_NO_UNROLL
    for (int done = 0; done < span; done += kDepth * step) {
      const int start = share.first + done;
      const auto fetched = this->program.fetch(packsFrom<kDepth, Dense>(share.origin, start, step, share.end));
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        if (done + u * step >= span) continue;
        const int at = start + u * step;
        const LaneRange range = LaneRange::between(at, share.begin, share.end);
        const auto values = unpack(masked(this->program.evaluate(fetched, u), range, Reducer::neutral()));
        auto total = Reducer::identity();
        Reducer::add(total, values, 0, 0);
        auto state = scanTeam<Reducer>(total, rows.teamSize(), carry);
        Lanes<typename Reducer::Output> results;
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) results[j] = advance<Reducer>(state, values[j], this->exclusive);
        if (range.any()) storeRun<Dense>(this->output + share.origin + at, pack(results), range);
      }
    }
  }
};

template <class Reducer, class Tree>
struct ScanColumnsKernel : ScanArguments<Reducer, Tree> {
  using ScanArguments<Reducer, Tree>::kDepth;
  Columns columns;

  HALF_KERNEL_FUNC void operator()() const {
    const Columns::Share share = columns.share();
    Lanes<typename Reducer::State> states;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      const bool carried = this->carries != nullptr && j < share.lanes;
      states[j] = carried ? this->carries[columns.slotOf(share) + j] : Reducer::identity();
    }
    const Index step = columns.step();
    HALF_NO_UNROLL
    for (Index start = 0; start < share.span; start += kDepth * step) {
      const auto fetched = this->program.fetch(packsFrom<kDepth, false>(share.origin, start, step, share.span));
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        if (start + u * step >= share.span) break;
        const auto values = unpack(this->program.evaluate(fetched, u));
        Lanes<typename Reducer::Output> results;
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) results[j] = advance<Reducer>(states[j], values[j], this->exclusive);
        storeRun(this->output + share.origin + start + u * step, pack(results), {0, share.lanes});
      }
    }
  }
};

/// Replaces the state of each part by that of all the parts before it.
template <class Reducer>
struct ScanPartialsKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  typename Reducer::State* states;
  Partials partials;

  HALF_KERNEL_FUNC void operator()() const {
    const Index each = (partials.parts + partials.teamSize() - 1) >> partials.teamBits;
    const Index begin = partials.member() * each;
    const Index end = partials.line() < partials.lines ? lesser(begin + each, partials.parts) : 0;
    const Index first = partials.firstSlot(), stride = partials.inner.divisor;
    auto total = Reducer::identity(), carry = total;
    for (Index part = begin; part < end; ++part) Reducer::merge(total, states[first + part * stride]);
    auto state = scanTeam<Reducer>(total, partials.teamSize(), carry);
    for (Index part = begin; part < end; ++part) {
      auto& slot = states[first + part * stride];
      const auto own = slot;
      slot = state;
      Reducer::merge(state, own);
    }
  }
};

template <class Reducer, class Tree>
void scan(Context& context, const Program<Tree>& program, const Lines& lines, bool exclusive,
          typename Reducer::Output* output) {
  const auto prepare = [&](const auto& partition) -> ScanArguments<Reducer, Tree> {
    const Lines shape = {lines.inner, partition.parts.divisor, lines.outer};
    if (shape.length == 1) return {program, output, nullptr, exclusive};
    auto* const states = context.scratch<typename Reducer::State>(shape.count() * shape.length);
    reduceParts(context, program, partition, Sink<Reducer>{nullptr, states, 0, {}});
    const Partials partials = Partials::plan(context, shape, context.warpWidth());
    launch(ScanPartialsKernel<Reducer>{states, partials}, partials.grid(), context.stream());
    return {program, output, states, exclusive};
  };
  if (lines.inner > 1) {
    const Columns columns = Columns::plan(context, lines, Walk::InOrder);
    return launch(ScanColumnsKernel<Reducer, Tree>{prepare(columns), columns}, columns.grid(), context.stream());
  }
  const Rows rows = Rows::plan(context, lines, Program<Tree>::kDepth, Walk::InOrder);
  const bool aligned = lines.outer == 1 || lines.length % kPackSize == 0;
  const auto span = static_cast<int>(lesser(rows.partLength, lines.length)) + (aligned ? 0 : kPackSize - 1);
  withDensity(program.isDense() && isAligned(output), [&](auto dense) {
    launch(ScanRowsKernel<Reducer, Tree, dense>{prepare(rows), rows, span}, rows.grid(), context.stream());
  });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_SCAN_H
