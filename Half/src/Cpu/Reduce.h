// SPDX-License-Identifier: MPL-2.0
// Reduces any axes of an array, reading it in the order in which it lies.

#ifndef HALF_CPU_REDUCE_H
#define HALF_CPU_REDUCE_H

#include "../Shape/Contraction.h"
#include "Buffer.h"
#include "Convert.h"
#include "Reduce/Lanes.h"
#include "Reduce/Tallied.h"
#include "Source.h"
#include "Transpose.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// The fewest terms that are worth a thread, and how many tasks let the others make up for one that is slow.
inline constexpr double kTermsPerThread = 0x1p16;
inline constexpr Index kTasksPerThread = 4;

/// Adds `count` consecutive values of a source to one accumulator.
template <class Reducer>
HALF_NOINLINE void reduceRun(typename Reducer::State& state, const Source& source, Index offset, Index count,
                             Index position) {
  if (source.data != nullptr) return Reducer::addRun(state, source.data + offset, count, position);
  alignas(kCacheLineBytes) half buffer[kChunk];
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = lesser(kChunk, count - done);
    source.fill(offset + done, size, buffer);
    Reducer::addRun(state, buffer, size, position + done);
  }
}

/// Reduces `count` consecutive values to one. It takes a fraction of the time to compile that `reduce` does.
template <class Out, class Reducer>
Out reduceAll(const Source& source, Index count, const Workers& available, const Reducer& reducer) {
  if constexpr (kIsReplaced<Reducer>) {
    if (reproducible()) return reduceAll<Out>(source, count, available, replacementOf(reducer));
  }
  using State = typename Reducer::State;
  const Workers workers = available.limitedTo(static_cast<double>(count), kTermsPerThread);
  const Index parts = workers.count == 1 ? 1 : kTasksPerThread * workers.count;
  const Buffer<State> partials(parts - 1);
  State total = Reducer::start();
  workers.run(parts, [&](Index part, int /*thread*/) {
    const Index first = count * part / parts;
    State state = Reducer::start();
    reduceRun<Reducer>(state, source, first, count * (part + 1) / parts - first, first);
    (part == 0 ? total : partials.data()[part - 1]) = state;
  });
  for (Index part = 1; part < parts; ++part) total.merge(partials.data()[part - 1]);
  return reducer.template finish<Out>(total, count);
}

/// The axes of the input, fastest first, with their strides in `a`. The output is dense, in the order of `kept`.
struct ReductionShape {
  AxisGroup kept, reduced;

  /// Appends the next slower axis.
  HALF_LAZY void append(Index extent, Index stride, bool isReduced) {
    AxisGroup& group = isReduced ? reduced : kept;
    if (extent == 1) return;
    if (!group.empty() && group.back().a * group.back().extent == stride) {
      group.back().extent *= extent;
    } else {
      group.push_back({extent, stride, 0, 0});
    }
  }
};

template <class Reducer, class Out>
class Reduction {
 public:
  Reduction(const Source& source, const ReductionShape& shape, Out* out, const Reducer& reducer)
      : reducer_(reducer),
        source_(source),
        shape_(shape),
        out_(out),
        outputs_(extentOf(shape.kept)),
        terms_(extentOf(shape.reduced)) {
    inLanes_ = !shape.kept.empty() && shape.kept[0].a == 1;
    width_ = inLanes_ ? shape.kept[0].extent : outputs_;
    first_ = shape.reduced.empty() ? ContractionAxis{1, 1, 0, 0} : shape.reduced[0];
  }

  void run(const Workers& available) const {
    if (outputs_ == 0 || terms_ == 0) {
      for (Index i = 0; i < outputs_; ++i) out_[i] = finish(Reducer::start());
      return;
    }
    const Workers workers = available.limitedTo(static_cast<double>(outputs_ * terms_), kTermsPerThread);
    // A tile is some consecutive outputs. If tiles are too few for the threads, their terms are shared out too.
    const Index widest = tileWidth();
    const Index across = divideUp(width_, widest), tiles = across * (outputs_ / width_);
    const Index parts = workers.count == 1
                            ? 1
                            : lesser(divideUp(kTasksPerThread * workers.count, tiles), divideUp(terms_, kLeastTerms));
    const Buffer<State> partials(parts > 1 ? parts * outputs_ : 0);

    workers.run(tiles * parts, [&](Index task, int /*thread*/) {
      const Index tile = task % tiles, part = task / tiles, column = tile % across * widest;
      const Tile piece{tile / across * width_ + column, lesser(widest, width_ - column), terms_ * part / parts,
                       terms_ * (part + 1) / parts};
      if (parts > 1) return accumulate(piece, partials.data() + part * outputs_ + piece.output);
      if (hasFewTerms()) return concludeFewTerms(piece);
      if (concludeInLanes(piece)) return;
      State states[kMaxLanes];
      accumulate(piece, states);
      for (Index i = 0; i < piece.width; ++i) out_[piece.output + i] = finish(states[i]);
    });

    for (Index i = 0; parts > 1 && i < outputs_; ++i) {
      State state = partials.data()[i];
      for (Index part = 1; part < parts; ++part) state.merge(partials.data()[part * outputs_ + i]);
      out_[i] = finish(state);
    }
  }

 private:
  using State = typename Reducer::State;
  using Lanes = typename Reducer::Lanes;

  /// `width` outputs from `output` on, and their terms from `begin` to `end`.
  struct Tile {
    Index output, width, begin, end;
  };

  /// So few terms are short, and never shared among threads.
  static constexpr Index kLeastTerms = 256;
  /// The most terms that are taken at once, where they lie in rows and where they have to be transposed into rows.
  /// Sums have a kernel for runs that fill a vector.
  static constexpr Index kFewRows = lesser(32, Lanes::kMaxRows);
  static constexpr Index kLongestTransposed = Reducer::kConcludesUpTo > 0 ? kWidestVector - 1 : kFewRows;
  /// The values in such rows, which stay in the first-level cache.
  static constexpr Index kRowsSize = 4096;
  /// Rows narrower than this are taken several at a time, as one wide row.
  static constexpr Index kNarrow = 64;

  Out finish(const State& state) const { return reducer_.template finish<Out>(state, terms_); }

  static Index offsetIn(const AxisGroup& group, Index index) {
    return group.size() == 1 ? index * group[0].a : offsetOf(group, &ContractionAxis::a, index);
  }

  /// How many terms from `position` on are evenly spaced.
  Index evenlySpaced(Index position, Index end) const {
    return shape_.reduced.size() <= 1 ? end - position
                                      : lesser(end - position, first_.extent - position % first_.extent);
  }

  void accumulate(const Tile& tile, State* states) const {
    for (Index i = 0; i < tile.width; ++i) states[i] = Reducer::start();
    inLanes_ ? accumulateRows(tile, states) : accumulateRuns(tile, states);
  }

  /// Whether each output has a short run, right after that of the one before.
  bool hasShortRuns() const {
    return terms_ <= kLeastTerms && first_.a == 1 && first_.extent == terms_ && shape_.kept.size() == 1 &&
           shape_.kept[0].a == terms_;
  }

  /// Whether the terms are so few that a tile has them all at once, as rows.
  bool hasFewTerms() const {
    if (inLanes_) return terms_ <= kFewRows && shape_.reduced.size() <= 1;
    return terms_ <= kLongestTransposed && hasShortRuns();
  }

  Index tileWidth() const {
    constexpr Index kTermsOfTile = 16 * kChunk;
    if (!hasFewTerms()) return inLanes_ ? kMaxLanes : greater(1, lesser(kMaxLanes, kTermsOfTile / terms_));
    // Whole vectors of halves, with the room that transposeRuns needs.
    constexpr Index kStep = 2 * kWidestVector;
    const bool inPlace = inLanes_ && source_.data != nullptr;
    return inPlace ? kMaxLanes : lesser(kMaxLanes, kRowsSize / roundUp(terms_, 4) / kStep * kStep);
  }

  /// Each output has a lane to itself, and goes from the rows straight to its result.
  HALF_NOINLINE void concludeFewTerms(const Tile& tile) const {
    alignas(kCacheLineBytes) half runs[kRowsSize], buffer[kRowsSize];
    Rows rows = {buffer, roundUp(tile.width, kWidestVector), terms_, tile.width};
    const Index start = offsetIn(shape_.kept, tile.output);
    if (!inLanes_) {
      transposeRuns(source_.read(start, tile.width * terms_, runs), terms_, tile.width, buffer, rows.stride);
    } else if (source_.data != nullptr) {
      rows.data = source_.data + start, rows.stride = first_.a;
    } else {
      for (Index row = 0; row < terms_; ++row)
        source_.fill(start + row * first_.a, tile.width, buffer + row * rows.stride);
    }
    Out* const out = out_ + tile.output;
    Lanes lanes;
    if constexpr (Reducer::kConcludesUpTo > 0) {
      lanes.template conclude<Reducer::kConclusion>(rows, terms_, out);
    } else {
      lanes.reset(rows.width);
      lanes.add(rows, 0);
      // With the bound in `rows`, this loop takes over twice as long.
      for (Index i = 0, width = rows.width; i < width; ++i) {
        State state = Reducer::start();
        lanes.drain(i, state, 0, 1);
        out[i] = finish(state);
      }
    }
  }

  /// Reads short runs together, and calls `use(data, runs, index of the first in the tile)`.
  template <class Use>
  void readShortRuns(const Tile& tile, const Use& use) const {
    alignas(kCacheLineBytes) half buffer[kChunk];
    for (Index i = 0, runs = 0; i < tile.width; i += runs) {
      runs = lesser(kChunk / terms_, tile.width - i);
      use(source_.read((tile.output + i) * terms_, runs * terms_, buffer), runs, i);
    }
  }

  void accumulateRuns(const Tile& tile, State* states) const {
    if (Reducer::kConcludesUpTo == 0 && hasShortRuns()) {
      return readShortRuns(tile, [&](const half* data, Index runs, Index first) {
        for (Index r = 0; r < runs; ++r) Reducer::addRun(states[first + r], data + r * terms_, terms_, 0);
      });
    }
    for (Index position = tile.begin, count = 0; position < tile.end; position += count) {
      count = first_.a == 1 ? evenlySpaced(position, tile.end) : 1;
      const Index offset = offsetIn(shape_.reduced, position);
      for (Index i = 0; i < tile.width; ++i) {
        reduceRun<Reducer>(states[i], source_, offset + offsetIn(shape_.kept, tile.output + i), count, position);
      }
    }
  }

  /// Adds `rows` evenly spaced rows to lanes that already hold `held`.
  HALF_NOINLINE void addRows(Lanes& lanes, Index offset, Index stride, Index rows, Index width, Index held) const {
    constexpr Index kBufferSize = 4 * kMaxLanes;
    alignas(kCacheLineBytes) half buffer[kBufferSize];
    // Few enough streams for the prefetcher.
    const Index group = source_.data != nullptr ? 8 : lesser(8, kBufferSize / width);
    // Along a row lies the next tile. Of many rows, that would leave the cache unread, so the next group is prefetched.
    constexpr Index kRowsInCache = 128;
    const Index ahead = rows <= kRowsInCache ? kRowAhead : greater(group * stride, kRowAhead);
    for (Index row = 0; row < rows; row += group, offset += group * stride) {
      const Index count = lesser(group, rows - row);
      if (source_.data != nullptr || stride == width) {
        lanes.add({source_.read(offset, count * width, buffer), stride, count, width, ahead}, held + row);
      } else {
        for (Index r = 0; r < count; ++r) source_.fill(offset + r * stride, width, buffer + r * width);
        lanes.add({buffer, width, count, width}, held + row);
      }
    }
  }

  /// Fills the lanes with the terms from `position` to `end`, which are at most Lanes::kMaxRows.
  HALF_NOINLINE void fillLanes(Lanes& lanes, const Tile& tile, Index position, Index end) const {
    const Index start = offsetIn(shape_.kept, tile.output);
    lanes.reset(tile.width);
    for (Index held = 0, rows = 0; position + held < end; held += rows) {
      rows = evenlySpaced(position + held, end);
      addRows(lanes, start + offsetIn(shape_.reduced, position + held), first_.a, rows, tile.width, held);
    }
  }

  bool joinsRows(Index width, Index rows) const { return width < kNarrow && first_.a == width && rows >= 4 * kNarrow; }

  void accumulateRows(const Tile& tile, State* states) const {
    Lanes lanes;
    for (Index position = tile.begin; position < tile.end;) {
      const Index even = evenlySpaced(position, tile.end);
      if (joinsRows(tile.width, even)) {
        const Index joined = tile.width < kWidestVector ? kNarrow : kWidestVector, width = joined * tile.width;
        const Index rows = lesser(Lanes::kMaxRows, even / joined);
        lanes.reset(width);
        addRows(lanes, offsetIn(shape_.kept, tile.output) + offsetIn(shape_.reduced, position), width, rows, width, 0);
        for (Index r = 0; r < joined; ++r) {
          for (Index i = 0; i < tile.width; ++i) lanes.drain(r * tile.width + i, states[i], position + r, joined);
        }
        position += rows * joined;
      } else {
        const Index rows = lesser(Lanes::kMaxRows, joinsRows(tile.width, first_.extent) ? even : tile.end - position);
        fillLanes(lanes, tile, position, position + rows);
        for (Index i = 0; i < tile.width; ++i) lanes.drain(i, states[i], position, 1);
        position += rows;
      }
    }
  }

  /// Short reductions skip the wide accumulators and round whole vectors of results.
  bool concludeInLanes([[maybe_unused]] const Tile& tile) const {
    if constexpr (Reducer::kConcludesUpTo > 0) {
      if (inLanes_ ? terms_ > Reducer::kConcludesUpTo || joinsRows(tile.width, first_.extent) : !hasShortRuns())
        return false;
      Lanes lanes;
      if (inLanes_) {
        fillLanes(lanes, tile, 0, terms_);
      } else {
        readShortRuns(tile,
                      [&](const half* data, Index runs, Index first) { lanes.foldRuns(data, terms_, runs, first); });
      }
      lanes.template conclude<Reducer::kConclusion>({nullptr, 0, 0, tile.width}, terms_, out_ + tile.output);
    }
    return Reducer::kConcludesUpTo > 0;
  }

  Reducer reducer_;
  const Source& source_;
  const ReductionShape& shape_;
  Out* out_;
  Index outputs_, terms_, width_;
  ContractionAxis first_;
  /// Whether neighbours in the input belong to neighbouring outputs, rather than to the same one.
  bool inLanes_;
};

template <class Reducer, class Out>
void reduce(const Source& source, const ReductionShape& shape, Out* out, const Workers& workers = {},
            const Reducer& reducer = {}) {
  if constexpr (kIsReplaced<Reducer>) {
    if (reproducible()) return reduce(source, shape, out, workers, replacementOf(reducer));
  }
  Reduction<Reducer, Out>(source, shape, out, reducer).run(workers);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_REDUCE_H
