// SPDX-License-Identifier: MPL-2.0
// Turns row-major into column-major or the reverse, a tile at a time, so that the source need not be in memory.

#ifndef HALF_IO_REORDER_H
#define HALF_IO_REORDER_H

#include <algorithm>

#include "../Cpu/Buffer.h"
#include "../Cpu/Transpose.h"
#include "../Shape/ShortList.h"

namespace Half::HALF_ISA::internal::io {

/// Whether the two orders of an array differ.
inline bool orderMatters(const Extents& extents) {
  return !extents.contains(0) && std::count_if(extents.begin(), extents.end(), [](Index n) { return n > 1; }) > 1;
}

/// Counts through an array in one order, and gives each element's index in the other.
class MirroredIndex {
 public:
  /// The extents are those of the order that is counted, the fastest first.
  MirroredIndex(const Extents& extents, Index start) : extents_(extents) {
    Index stride = productOf(extents);
    for (const Index extent : extents) {
      strides_.push(stride /= extent);
      digits_.push(start % extent);
      index_ += digits_.back() * stride;
      start /= extent;
    }
  }

  Index next() {
    const Index current = index_;
    for (int axis = 0; axis < extents_.size(); ++axis) {
      index_ += strides_[axis];
      if (++digits_[axis] < extents_[axis]) break;
      digits_[axis] = 0;
      index_ -= extents_[axis] * strides_[axis];
    }
    return current;
  }

 private:
  Extents extents_, strides_, digits_;
  Index index_ = 0;
};

/// Copies `width` columns of a tile, at most a square's, each to its own line.
template <class T>
void scatterColumns(const T* tile, Index pitch, Index height, Index width, T* const* lines) {
  constexpr int kSide = cpu::kSquareSide<T>;
  Index row = 0;
  for (; width == kSide && row + kSide <= height; row += kSide) {
    cpu::transposeSquare<T>([&](int i) { return tile + (row + i) * pitch; }, [&](int j) { return lines[j] + row; });
  }
  for (Index column = 0; column < width; ++column) {
    for (Index i = row; i < height; ++i) lines[column][i] = tile[i * pitch + column];
  }
}

/// Stores an array whose order matters in the opposite order. `extents` are the source's, the fastest first, and
/// `fetch(first, count, to)` copies a run of its elements.
template <class T, class Fetch>
void reorder(const Extents& extents, Fetch&& fetch, T* to) {
  // In elements. The tile is as large as still pays: it makes both the reads and the writes longer.
  constexpr Index kTile = (2 << 20) / sizeof(T), kHeight = 256, kShortestFetch = kTile / kHeight;
  constexpr Index kSide = cpu::kSquareSide<T>, kAhead = kSide, kLine = 64 / sizeof(T);

  // The source is seen as a matrix. Its fast axes number the columns, and its slow ones, in the destination's order,
  // the rows. So a row is contiguous in the source, and a column in the destination.
  Extents axes, across, down;
  for (const Index extent : extents) {
    if (extent > 1) axes.push(extent);
  }
  while (across.size() + 1 < axes.size() && productOf(across) < kShortestFetch) across.push(axes[across.size()]);
  for (int axis = axes.size() - 1; axis >= across.size(); --axis) down.push(axes[axis]);
  const Index columns = productOf(across), rows = productOf(down);

  const bool wholeRows = down.size() == 1 && columns < kShortestFetch;
  const Index tileWidth = std::min(columns, kTile / std::min(rows, Index{kHeight}));
  const Index tileHeight = std::min(rows, kTile / tileWidth);
  // An odd number of cache lines, so that the rows of a tile do not evict each other.
  const Index pitch = wholeRows ? columns : (tileWidth + kLine - 1) / kLine * kLine | kLine;
  const cpu::Buffer<T> buffer(pitch * tileHeight);
  T* const tile = buffer.data();

  for (Index left = 0; left < columns; left += tileWidth) {
    const Index width = std::min(tileWidth, columns - left);
    for (Index top = 0; top < rows; top += tileHeight) {
      const Index height = std::min(tileHeight, rows - top);
      if (wholeRows) {
        fetch(top * columns, height * columns, tile);
      } else {
        MirroredIndex row(down, top);
        for (Index i = 0; i < height; ++i) fetch(row.next() * columns + left, width, tile + i * pitch);
      }
      MirroredIndex column(across, left), ahead(across, left + kAhead);
      for (Index first = 0; first < width; first += kSide) {
        const Index count = cpu::lesser(kSide, width - first);
        T* lines[kSide] = {};
        for (Index i = 0; i < count; ++i) {
          lines[i] = to + column.next() * rows + top;
          // Runs this short and this far apart defeat the hardware's prefetcher.
          const T* const later = to + ahead.next() * rows + top;
          for (Index j = 0; j < std::min(height, Index{kHeight}); j += kLine) __builtin_prefetch(later + j, 1, 1);
        }
        scatterColumns(tile + first, pitch, height, count, lines);
      }
    }
  }
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_REORDER_H
