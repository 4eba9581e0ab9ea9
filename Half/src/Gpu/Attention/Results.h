// SPDX-License-Identifier: MPL-2.0
// Where attention's sums go: divided and rounded to the destination or, if the keys are split, to scratch memory, from
// which a second kernel merges them.

#ifndef HALF_GPU_ATTENTION_RESULTS_H
#define HALF_GPU_ATTENTION_RESULTS_H

#include "../Gemm/Epilogue.h"
#include "OrderedSoftmax.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// All that a kernel is given. Every operand's rows are aligned, and the destination's hold whole packs.
struct Job {
  AttentionProblem problem;
  Schedule schedule;
  Scaling scaling;
  /// For each row of each work; null with a single split.
  RowTotal* totals;
  float* partials;
  /// For EarlierSegments.
  int zero = 0;

  HALF_KERNEL_FUNC Index slotOf(int work, int row) const { return Index{work} * schedule.rows() + row; }
  HALF_KERNEL_FUNC float* partialsAt(Index slot) const { return partials + slot * Schedule::pitchOf(problem); }
};

/// A query that sees no key gives +0, whatever the hidden values are.
struct Averaging {
  float total, reciprocal;

  HALF_KERNEL_FUNC explicit Averaging(float weights) : total(weights), reciprocal(quickReciprocal(weights)) {}
  HALF_KERNEL_FUNC float operator()(float sum) const { return total == 0 ? 0 : sum * reciprocal; }
};

/// Stores row `R` of each lane. `Fragments::storeRow(sums, r, finish, to, count)` rounds and stores it; every lane
/// calls that, with a count of 0 if its row does not exist.
template <class Fragments, class Average, int R, int N>
HALF_KERNEL_FUNC void storeOwnRow(const Job& job, const Work& work, int number, int firstRow, RowTotal total,
                                  const float (&sums)[N]) {
  const int place = firstRow + Fragments::rowOf(laneIndex(), R);
  const Row row = job.schedule.row(job.problem, work, place);
  const int count = row.exists ? Schedule::pitchOf(job.problem) : 0;
  if (job.partials == nullptr) {
    Fragments::storeRow(sums, R, Average(total.total), job.problem.out.at(work.sequence, row.head, row.query), count);
  } else if (row.exists) {
    const Index slot = job.slotOf(number, place);
    const int own = Fragments::valueOf(laneIndex(), 0);
    if (own == 0) job.totals[slot] = total;
    float* const to = job.partialsAt(slot) + own;
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      if (Fragments::slotOf(i) == R && Fragments::valueOf(0, i) < count - own) to[Fragments::valueOf(0, i)] = sums[i];
    }
  }
}

/// Stores a warp's rows. nvcc 12.0 would not unroll a loop over them, and so keep the sums in memory.
template <class Fragments, class Softmax, class Segments, int N>
HALF_KERNEL_FUNC void storeRows(const Job& job, const Work& work, int number, int firstRow, Softmax& softmax,
                                [[maybe_unused]] Segments& earlier, float (&sums)[N]) {
  static_assert(Fragments::kRows <= 2);
  constexpr bool kOrdered = !std::is_same_v<Segments, OneSegment>;
  using Average = std::conditional_t<kOrdered, ordered::Averaging, Averaging>;
  Array<RowTotal, Fragments::kRows> totals;
  if constexpr (kOrdered) {
    totals = earlier.finish(softmax, sums, job.scaling);
  } else {
    HALF_UNROLL
    for (int r = 0; r < Fragments::kRows; ++r) totals[r] = {softmax.maximum(r), softmax.total(r)};
  }
  storeOwnRow<Fragments, Average, 0>(job, work, number, firstRow, totals[0], sums);
  if constexpr (Fragments::kRows == 2) storeOwnRow<Fragments, Average, 1>(job, work, number, firstRow, totals[1], sums);
}

/// The part of a `Fragments` in which a lane has one row, and stores it an element at a time.
template <class Derived, int WarpLanes>
struct OneRowEach {
  static constexpr int kRows = 1, kNearestPeer = 16, kPeersEnd = WarpLanes;

  static HALF_KERNEL_FUNC int rowOf(int lane, int) { return lane % kNearestPeer; }
  static HALF_KERNEL_FUNC constexpr int slotOf(int) { return 0; }

  template <int N, class Finish>
  static HALF_KERNEL_FUNC void storeRow(const float (&sums)[N], int, Finish finish, half* to, int count) {
    const int own = Derived::valueOf(laneIndex(), 0);
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      if (Derived::valueOf(0, i) < count - own) to[own + Derived::valueOf(0, i)] = half(finish(sums[i]));
    }
  }

 private:
  OneRowEach() = default;
  friend Derived;
};

/// A team takes one pack of a row through all splits. With `Ordered` it is a single thread.
template <bool Ordered>
struct MergeKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  struct State {
    RowTotal row;
    float rate;
    Lanes<float> sums;
  };

  static HALF_KERNEL_FUNC void merge(State& state, const State& other) {
    const float rate = state.rate, maximum = ::fmaxf(state.row.maximum, other.row.maximum);
    const Reference both = Reference::of(maximum, rate);
    const float mine = Reference::of(state.row.maximum, rate).factorTo(both, rate),
                theirs = Reference::of(other.row.maximum, rate).factorTo(both, rate);
    state.row = {maximum, state.row.total * mine + other.row.total * theirs};
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) state.sums[j] = state.sums[j] * mine + other.sums[j] * theirs;
  }

  Job job;
  Divider team, packs, rows;

  HALF_KERNEL_FUNC void operator()() const {
    const Schedule& schedule = job.schedule;
    Index tile = globalThread();
    const Index member = team.takeDigit(tile), column = packs.takeDigit(tile) * kPackSize;
    const auto place = static_cast<int>(rows.takeDigit(tile));
    const Work work =
        schedule.work<Ordered>(job.problem, static_cast<int>(lesser(tile, schedule.bandTiles.divisor - 1)));
    const Row row = schedule.row(job.problem, work, place);
    const bool exists = row.exists && tile < schedule.bandTiles.divisor;
    State state = {{kNoMaximum, 0}, job.scaling.rate, {}};
    const auto stateOf = [&](Index split) {
      const Index slot = job.slotOf(static_cast<int>(split * schedule.bandTiles.divisor + tile), place);
      return State{job.totals[slot], job.scaling.rate, unpack(loadAligned(job.partialsAt(slot) + column))};
    };
    if constexpr (Ordered) {
      if (exists) joinSegments(state, stateOf);
    } else {
      for (Index split = member; exists && split < schedule.splits.divisor; split += team.divisor)
        merge(state, stateOf(split));
      state = mergeTeam<MergeKernel>(state, static_cast<int>(team.divisor));
    }
    if (!exists || member > 0) return;
    const std::conditional_t<Ordered, ordered::Averaging, Averaging> average(state.row.total);
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) state.sums[j] = average(state.sums[j]);
    storeAligned(job.problem.out.at(work.sequence, row.head, row.query) + column, rounded<half>(state.sums),
                 {0, kPackSize});
  }

  /// Several loads are under way at once, since each segment must wait for the one before.
  template <class StateOf>
  HALF_KERNEL_FUNC void joinSegments(State& state, StateOf stateOf) const {
    constexpr int kAtOnce = 16;
    const Index splits = job.schedule.splits.divisor;
    HALF_NO_UNROLL
    for (Index first = 0; first < splits; first += kAtOnce) {
      Array<State, kAtOnce> next;
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) next[u] = stateOf(lesser(first + u, splits - 1));
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) {
        if (first + u >= splits) continue;
        const ordered::Joining joining = join(state.row, next[u].row, job.scaling);
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) state.sums[j] = joining(state.sums[j], next[u].sums[j]);
      }
    }
  }
};

/// Calls `queue(job)` for each band of tiles, and merges its splits.
template <bool Ordered, class Queue>
void runInBands(Context& context, const AttentionProblem& problem, const Geometry& geometry, Queue queue) {
  Job job = {problem, Schedule::of(problem, geometry), Scaling::of(problem), nullptr, nullptr};
  Schedule& schedule = job.schedule;
  const Index splits = schedule.splits.divisor, band = schedule.bandTiles.divisor, pitch = Schedule::pitchOf(problem);
  if (splits > 1) {
    job.totals = context.scratch<RowTotal>(Index{schedule.works()} * schedule.rows());
    job.partials = context.scratch<float>(Index{schedule.works()} * schedule.rows() * pitch);
  }
  for (; schedule.firstTile < schedule.tiles; schedule.firstTile += band) {
    schedule.bandTiles = Divider::by(lesser(band, schedule.tiles - schedule.firstTile));
    queue(job);
    if (splits == 1) continue;
    // Few packs would leave most of the GPU waiting for their loads, so a team shares each one's splits.
    const Index packs = schedule.bandTiles.divisor * schedule.rows() * pitch / kPackSize;
    const Index wanted = divideUp(Index{context.multiprocessors()} * kBlockThreads, packs);
    const Index team = Ordered ? 1 : Index{1} << log2Up(lesser<Index>(lesser(wanted, splits), context.warpWidth()));
    launch(MergeKernel<Ordered>{job, Divider::by(team), Divider::by(pitch / kPackSize), Divider::by(schedule.rows())},
           gridOf(packs * team), context.stream());
  }
}

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_RESULTS_H
