// SPDX-License-Identifier: MPL-2.0
// Reduces any axes of an array, reading it in the order in which it lies.

#ifndef HALF_CPU_REDUCE_H
#define HALF_CPU_REDUCE_H

#include "../Shape/Contraction.h"
#include "Buffer.h"
#include "Convert.h"
#include "Reduce/Lanes.h"
#include "Source.h"
#include "Workers.h"

namespace Half::internal::cpu {

/// Adds `count` consecutive values of a source to one accumulator.
template <class Reducer>
HALF_NOINLINE void reduceRun(typename Reducer::State& state, const Source& source, Index offset, Index count,
                             Index position) {
  if (source.data != nullptr) return Reducer::addRun(state, source.data + offset, count, position);
  alignas(64) half buffer[kChunk];
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = lesser(kChunk, count - done);
    source.fill(offset + done, size, buffer);
    Reducer::addRun(state, buffer, size, position + done);
  }
}

/// The axes of the input, fastest first, with their strides in `a`. The output is dense, in the order of `kept`.
struct ReductionShape {
  AxisGroup kept, reduced;

  /// Appends the next slower axis.
  void append(Index extent, Index stride, bool isReduced) {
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
  Reduction(const Source& source, const ReductionShape& shape, Out* out)
      : source_(source), shape_(shape), out_(out), outputs_(extentOf(shape.kept)), terms_(extentOf(shape.reduced)) {
    inLanes_ = !shape.kept.empty() && shape.kept[0].a == 1;
    width_ = inLanes_ ? shape.kept[0].extent : outputs_;
    first_ = shape.reduced.empty() ? ContractionAxis{1, 1, 0, 0} : shape.reduced[0];
  }

  void run(const Workers& available) const {
    if (outputs_ == 0 || terms_ == 0) {
      for (Index i = 0; i < outputs_; ++i) out_[i] = finish(Reducer::start());
      return;
    }
    const Workers workers = available.limitedTo(static_cast<double>(outputs_ * terms_), 0x1p16);
    // A tile is some consecutive outputs. If tiles are too few for the threads, their terms are shared out too.
    const Index tileWidth = inLanes_ ? kMaxLanes : greater(1, lesser(kMaxLanes, 16 * kChunk / terms_));
    const Index across = ceilDivide(width_, tileWidth), tiles = across * (outputs_ / width_);
    const Index parts =
        workers.count == 1 ? 1 : lesser(ceilDivide(4 * workers.count, tiles), ceilDivide(terms_, kLeastTerms));
    const Buffer<State> partials(parts > 1 ? parts * outputs_ : 0);

    workers.run(tiles * parts, [&](Index task, int /*thread*/) {
      const Index tile = task % tiles, part = task / tiles, column = tile % across * tileWidth;
      const Tile piece{tile / across * width_ + column, lesser(tileWidth, width_ - column), terms_ * part / parts,
                       terms_ * (part + 1) / parts};
      if (parts > 1) return accumulate(piece, partials.data() + part * outputs_ + piece.output);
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
  /// Rows narrower than this are taken several at a time, as one wide row.
  static constexpr Index kNarrow = 64;

  Out finish(const State& state) const { return Reducer::template finish<Out>(state, terms_); }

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

  /// Reads short runs together, and calls `use(data, runs, index of the first in the tile)`.
  template <class Use>
  void readShortRuns(const Tile& tile, const Use& use) const {
    alignas(64) half buffer[kChunk];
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
    alignas(64) half buffer[kBufferSize];
    // Few enough streams for the prefetcher.
    const Index group = source_.data != nullptr ? 8 : lesser(8, kBufferSize / width);
    for (Index row = 0; row < rows; row += group, offset += group * stride) {
      const Index count = lesser(group, rows - row);
      if (source_.data != nullptr || stride == width) {
        lanes.add(source_.read(offset, count * width, buffer), stride, count, width, held + row);
      } else {
        for (Index r = 0; r < count; ++r) source_.fill(offset + r * stride, width, buffer + r * width);
        lanes.add(buffer, width, count, width, held + row);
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
        const Index joined = tile.width < 16 ? kNarrow : 16, width = joined * tile.width;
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
      const auto count = static_cast<double>(terms_);
      for (Index i = 0; i < tile.width; ++i) lanes.totals[i] = Reducer::conclude(lanes.totals[i], count);
      convertRun(lanes.totals, tile.width, out_ + tile.output);
    }
    return Reducer::kConcludesUpTo > 0;
  }

  const Source& source_;
  const ReductionShape& shape_;
  Out* out_;
  Index outputs_, terms_, width_;
  ContractionAxis first_;
  /// Whether neighbours in the input belong to neighbouring outputs, rather than to the same one.
  bool inLanes_;
};

template <class Reducer, class Out>
void reduce(const Source& source, const ReductionShape& shape, Out* out, const Workers& workers = {}) {
  Reduction<Reducer, Out>(source, shape, out).run(workers);
}

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_REDUCE_H
