// SPDX-License-Identifier: MPL-2.0
// The product of a compressed sparse matrix and a dense one.

#ifndef HALF_CPU_SPARSE_H
#define HALF_CPU_SPARSE_H

#include <cstdint>

#include "Buffer.h"
#include "Convert.h"
#include "Multiply.h"

namespace Half::internal::cpu {

/// A sparse matrix as lines, which are its rows or its columns. Each has `length` places.
template <class Position>
struct SparseLines {
  const half* values;
  /// The place of each value in its line.
  const Position* places;
  const Position* starts;
  /// Null if each line ends where the next one starts.
  const Position* counts;
  Index lines, length;

  Index end(Index line) const { return counts != nullptr ? starts[line] + counts[line] : starts[line + 1]; }
  Index lastEnd() const { return lines > 0 ? end(lines - 1) : 0; }
};

/// The values are widened this many at a time, by vector instructions, into a window that stays in the cache.
inline constexpr Index kSparseWindow = 1024;

/// A float takes at most this many terms, as in the dense products.
inline constexpr Index kTermsInFloat = 16384;

/// The columns of the dense operand that share one pass over the sparse one.
inline constexpr int kSparsePanel = 8;

/// Calls `visit(line, values, places, count, isWhole)` for some lines, in order. A line that is longer than
/// the window comes in pieces.
template <class Position, class Visit>
HALF_ALWAYS_INLINE void forEachPiece(const SparseLines<Position>& matrix, Index firstLine, Index endLine,
                                     const Visit& visit) {
  const SparseLines<Position> a = matrix;
  const Index lastEnd = a.lastEnd();
  alignas(64) float window[kSparseWindow];
  for (Index line = firstLine; line < endLine;) {
    const Index first = a.starts[line], end = a.end(line), limit = lesser(first + kSparseWindow, lastEnd);
    if (end > limit) {
      for (Index at = first; at < end; at += kSparseWindow) {
        const Index count = lesser(kSparseWindow, end - at);
        convertRun(a.values + at, count, window);
        visit(line, window, a.places + at, count, std::false_type());
      }
      ++line;
      continue;
    }
    convertRun(a.values + first, limit - first, window);
    for (; line < endLine; ++line) {
      const Index start = a.starts[line], stop = a.end(line);
      if (stop > limit) break;
      visit(line, window + (start - first), a.places + start, stop - start, std::true_type());
    }
  }
}

/// For a matrix of rows. `x` and `sums` have `Width` floats for each of their rows.
template <int Width, class Position>
void gatherRows(const SparseLines<Position>& a, Index firstLine, Index endLine, const float* x, float* sums) {
  double totals[Width] = {};
  Index unfinished = -1;
  forEachPiece(a, firstLine, endLine,
               [&](Index line, const float* values, const Position* places, Index count, auto whole) {
                 // Two chains of additions, so that one need not wait for the other.
                 float even[Width] = {}, odd[Width] = {};
                 Index i = 0;
                 for (; i + 2 <= count; i += 2) {
                   const float *first = x + Index{Width} * places[i], *second = x + Index{Width} * places[i + 1];
                   for (int j = 0; j < Width; ++j) even[j] += values[i] * first[j];
                   for (int j = 0; j < Width; ++j) odd[j] += values[i + 1] * second[j];
                 }
                 if (i < count) {
                   for (int j = 0; j < Width; ++j) even[j] += values[i] * x[Index{Width} * places[i] + j];
                 }
                 if constexpr (decltype(whole)::value) {
                   for (int j = 0; j < Width; ++j) sums[line * Width + j] = even[j] + odd[j];
                 } else {
                   for (int j = 0; j < Width; ++j) {
                     totals[j] = (line == unfinished ? totals[j] : 0) + static_cast<double>(even[j] + odd[j]);
                     sums[line * Width + j] = static_cast<float>(totals[j]);
                   }
                   unfinished = line;
                 }
               });
}

/// For a matrix of columns.
template <int Width, class Position, class Sum>
void scatterColumns(const SparseLines<Position>& a, const float* x, Sum* sums) {
  for (Index i = 0; i < a.length * Width; ++i) sums[i] = 0;
  forEachPiece(a, 0, a.lines, [=](Index line, const float* values, const Position* places, Index count, auto) {
    float factors[Width];
    for (int j = 0; j < Width; ++j) factors[j] = x[line * Width + j];
    const auto add = [&](Index i) {
      Sum* const row = sums + Index{Width} * places[i];
      const float value = values[i];
      for (int j = 0; j < Width; ++j) row[j] += static_cast<Sum>(value * factors[j]);
    };
    Index i = 0;
    for (; i + 2 <= count; i += 2) {
      add(i);
      add(i + 1);
    }
    if (i < count) add(i);
  });
}

/// Whether a matrix of columns may have a row that is too long for a float. Counting would cost as much as the product,
/// so a fixed, scattered sample of the columns is read. A row of kTermsInFloat terms is expected in 32 of them, and is
/// in fewer than kHitsOfLongRow with a chance of 1e-7. A false alarm costs only time.
template <class Position>
bool mayHaveLongRow(const SparseLines<Position>& a) {
  constexpr Index kSampledOneIn = 512, kHitsOfLongRow = 8;
  constexpr std::uint64_t kMultiplier = 6364136223846793005, kIncrement = 1442695040888963407;  // Knuth's generator
  if (a.lines <= kTermsInFloat) return false;
  // Rows share a counter if there are more of them than the sample has values.
  Index counters = 1;
  while (counters < a.length && counters < 4 * (a.lastEnd() - a.starts[0]) / kSampledOneIn) counters *= 2;
  const Buffer<unsigned char> hits(counters);
  for (Index i = 0; i < counters; ++i) hits.data()[i] = 0;
  std::uint64_t state = 0;
  for (Index group = 0; group < a.lines; group += kSampledOneIn) {
    state = state * kMultiplier + kIncrement;
    const Index line = group + static_cast<Index>(state >> 32) % kSampledOneIn;
    if (line >= a.lines) break;
    for (Index at = a.starts[line]; at < a.end(line); ++at) {
      if (++hits.data()[a.places[at] & (counters - 1)] == kHitsOfLongRow) return true;
    }
  }
  return false;
}

/// c = a * b for at most `Width` columns of b. `x` and `sums` are scratch.
template <int Width, class Position, class Out>
void multiplySparsePanel(const SparseLines<Position>& a, bool byRows, bool needsDouble, const MatrixView<const half>& b,
                         const MatrixView<Out>& c, const Workers& workers, Update update, float* x, float* sums) {
  if (Width == 1 && b.rowStride == 1) {
    convertRun(b.data, b.rows, x);
  } else {
    for (Index i = 0; i < b.rows; ++i) {
      for (Index j = 0; j < Width; ++j) x[i * Width + j] = j < b.columns ? static_cast<float>(b(i, j)) : 0;
    }
  }

  if (byRows) {
    constexpr double kTermsForThread = 50000;
    const Workers team = workers.limitedTo(static_cast<double>((a.lastEnd() - a.starts[0]) * Width), kTermsForThread);
    const Index tasks = team.count == 1 ? 1 : 4 * team.count;
    team.run(tasks, [&](Index task, int /*thread*/) {
      gatherRows<Width>(a, a.lines * task / tasks, a.lines * (task + 1) / tasks, x, sums);
    });
  } else if (needsDouble) {
    const Buffer<double> totals(c.rows * Width);
    scatterColumns<Width>(a, x, totals.data());
    for (Index i = 0; i < c.rows * Width; ++i) sums[i] = static_cast<float>(totals.data()[i]);
  } else {
    scatterColumns<Width>(a, x, sums);
  }

  if constexpr (Width == 1) {
    updateColumns(sums, c, update);
  } else {
    for (Index j = 0; j < c.columns; ++j) {
      for (Index i = 0; i < c.rows; ++i) update.apply(sums[i * Width + j], c(i, j));
    }
  }
}

/// c = a * b, where the lines of a are rows if `byRows`. The number of threads changes no bit.
template <class Position, class Out>
void multiplySparse(const SparseLines<Position>& a, bool byRows, const MatrixView<const half>& b,
                    const MatrixView<Out>& c, const Workers& workers, Update update) {
  if (c.rows == 0) return;
  const bool needsDouble = !byRows && mayHaveLongRow(a), inPanels = c.columns > kSparsePanel / 2;
  const Index width = inPanels ? kSparsePanel : 1;
  const Buffer<float> scratch((b.rows + c.rows) * width);
  const auto multiplyPanel =
      inPanels ? multiplySparsePanel<kSparsePanel, Position, Out> : multiplySparsePanel<1, Position, Out>;
  for (Index first = 0; first < c.columns; first += width) {
    const Index columns = lesser(width, c.columns - first);
    multiplyPanel(a, byRows, needsDouble, b.block(0, first, b.rows, columns), c.block(0, first, c.rows, columns),
                  workers, update, scratch.data(), scratch.data() + b.rows * width);
  }
}

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_SPARSE_H
