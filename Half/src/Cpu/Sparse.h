// SPDX-License-Identifier: MPL-2.0
// The product of a compressed sparse matrix and a dense one.

#ifndef HALF_CPU_SPARSE_H
#define HALF_CPU_SPARSE_H

#include <cstdint>
#include <cstring>

#include "Buffer.h"
#include "Convert.h"
#include "Multiply.h"

namespace Half::HALF_ISA::internal::cpu {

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
inline constexpr Index kSparseWindow = 256;

/// How many values ahead the matrix is fetched. The hardware's own prefetcher stops at every page.
inline constexpr Index kSparseAhead = 1024;

/// A float takes at most this many terms, as in the dense products.
inline constexpr Index kTermsInFloat = 16384;

/// The columns of the dense operand that share one pass over the sparse one.
inline constexpr int kSparsePanel = 8;

/// The lines whose share of the dense operand, or of the result, is held in float at one time.
inline constexpr Index kSparseBand = 512;

/// Reads a matrix's lines in order, with their values widened.
template <class Position>
class SparseReader {
 public:
  SparseReader(const SparseLines<Position>& a, Index firstLine)
      : a_(a), lastEnd_(a.lastEnd()), fetched_(firstLine < a.lines ? a.starts[firstLine] : 0) {}

  /// Calls `visit(line - first, values, places, count, isWhole)` for each line. One that is longer than the window
  /// comes in pieces.
  template <class Visit>
  HALF_ALWAYS_INLINE void read(Range lines, const Visit& visit) {
    const Position* const starts = a_.starts + lines.first;
    const Position* const places = a_.places;
    const Position* ends = starts + 1;
    if (a_.counts != nullptr) {
      for (Index i = 0; i < lines.count; ++i) ends_[i] = static_cast<Position>(a_.end(lines.first + i));
      ends = ends_;
    }
    for (Index line = 0; line < lines.count;) {
      const Index first = starts[line], limit = lesser(first + kSparseWindow, ends[lines.count - 1]);
      if (ends[line] > limit) {
        for (Index at = first; at < ends[line]; at += kSparseWindow) {
          const Index count = lesser(kSparseWindow, ends[line] - at);
          widen(at, count);
          visit(line, window_, places + at, count, std::false_type());
        }
        ++line;
      } else {
        widen(first, limit - first);
        for (; line < lines.count && ends[line] <= limit; ++line) {
          const Index start = starts[line];
          visit(line, window_ + (start - first), places + start, ends[line] - start, std::true_type());
        }
      }
    }
  }

 private:
  HALF_NOINLINE void widen(Index first, Index count) {
    constexpr Index kPlacesInCacheLine = 64 / sizeof(Position);
    Index at = fetched_;
    for (const Index goal = lesser(first + count + kSparseAhead, lastEnd_); at < goal; at += kPlacesInCacheLine) {
      __builtin_prefetch(a_.places + at);
      __builtin_prefetch(a_.values + at);
    }
    fetched_ = at;
    convertRun(a_.values + first, count, window_);
  }

  alignas(64) float window_[kSparseWindow];
  Position ends_[kSparseBand];
  SparseLines<Position> a_;
  Index lastEnd_, fetched_;
};

/// Copies up to `Width` columns into rows of `Width` floats.
template <int Width>
void widenPanel(const MatrixView<const half>& b, float* x) {
  if (Width == 1 && b.rowStride == 1) return convertRun(b.data, b.rows, x);
  for (Index i = 0; i < b.rows; ++i) {
    for (Index j = 0; j < Width; ++j) x[i * Width + j] = j < b.columns ? static_cast<float>(b(i, j)) : 0;
  }
}

template <int Width, class Sum, class Out>
void finishPanel(const Sum* sums, const MatrixView<Out>& c, Update update) {
  if constexpr (Width == 1 && std::is_same_v<Sum, float>) {
    updateColumns(sums, c, update);
  } else {
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.columns; ++j) update.apply(static_cast<float>(sums[i * Width + j]), c(i, j));
    }
  }
}

/// Some rows of c = a * x, for a matrix of rows and a widened panel x.
template <int Width, class Position, class Out>
void gatherRows(const SparseLines<Position>& a, Range rows, const float* x, const MatrixView<Out>& c, Update update) {
  SparseReader<Position> reader(a, rows.first);
  float sums[kSparseBand * Width];
  for (Index done = 0; done < rows.count; done += kSparseBand) {
    const Range band{rows.first + done, lesser(kSparseBand, rows.count - done)};
    double totals[Width] = {};
    Index unfinished = -1;
    reader.read(band, [&](Index line, const float* values, const Position* places, Index count, auto whole) {
      const auto term = [&](Index i, int j) { return values[i] * x[Index{Width} * places[i] + j]; };
      float sum[Width] = {};
      Index i = 0;
      // The terms are paired first, so that few additions wait for each other.
      for (; i + 4 <= count; i += 4) {
        for (int j = 0; j < Width; ++j) sum[j] += (term(i, j) + term(i + 1, j)) + (term(i + 2, j) + term(i + 3, j));
      }
      for (; i < count; ++i) {
        for (int j = 0; j < Width; ++j) sum[j] += term(i, j);
      }
      if constexpr (!decltype(whole)::value) {
        for (int j = 0; j < Width; ++j) {
          totals[j] = (line == unfinished ? totals[j] : 0) + static_cast<double>(sum[j]);
          sum[j] = static_cast<float>(totals[j]);
        }
        unfinished = line;
      }
      for (int j = 0; j < Width; ++j) sums[line * Width + j] = sum[j];
    });
    finishPanel<Width>(sums, c.block(band.first, 0, band.count, c.columns), update);
  }
}

/// c = a * b, for a matrix of columns and a panel b.
template <int Width, class Sum, class Position, class Out>
void scatterColumns(const SparseLines<Position>& a, const MatrixView<const half>& b, const MatrixView<Out>& c,
                    Update update) {
  const Buffer<Sum> buffer(c.rows * Width);
  Sum* const sums = buffer.data();
  std::memset(sums, 0, c.rows * Width * sizeof(Sum));
  SparseReader<Position> reader(a, 0);
  float x[kSparseBand * Width];
  for (Index first = 0; first < a.lines; first += kSparseBand) {
    const Range band{first, lesser(kSparseBand, a.lines - first)};
    widenPanel<Width>(b.block(first, 0, band.count, b.columns), x);
    reader.read(band, [&](Index line, const float* values, const Position* places, Index count, auto /*whole*/) {
      float factors[Width];
      for (int j = 0; j < Width; ++j) factors[j] = x[line * Width + j];
      const auto add = [&](Index i) {
        Sum* const row = sums + Index{Width} * places[i];
        const float value = values[i];
        for (int j = 0; j < Width; ++j) row[j] += static_cast<Sum>(value * factors[j]);
      };
      Index i = 0;
      for (; i + 4 <= count; i += 4) {
        add(i);
        add(i + 1);
        add(i + 2);
        add(i + 3);
      }
      for (; i < count; ++i) add(i);
    });
  }
  finishPanel<Width>(sums, c, update);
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

template <int Width, class Position, class Out>
void multiplySparseInPanels(const SparseLines<Position>& a, bool byRows, const MatrixView<const half>& b,
                            const MatrixView<Out>& c, const Workers& workers, Update update) {
  constexpr double kTermsForThread = 50000;
  constexpr Index kTasksForThread = 4;
  const Workers team = workers.limitedTo(static_cast<double>(a.lastEnd() * Width), kTermsForThread);
  const Index tasks = team.count == 1 ? 1 : kTasksForThread * team.count;
  const bool needsDouble = !byRows && mayHaveLongRow(a);
  const Buffer<float> x(byRows ? b.rows * Width : 0);
  for (Index first = 0; first < c.columns; first += Width) {
    const auto right = b.block(0, first, b.rows, lesser(Width, c.columns - first));
    const auto out = c.block(0, first, c.rows, right.columns);
    if (byRows) {
      widenPanel<Width>(right, x.data());
      team.run(tasks, [&](Index task, int /*thread*/) {
        const Index top = a.lines * task / tasks;
        gatherRows<Width>(a, {top, a.lines * (task + 1) / tasks - top}, x.data(), out, update);
      });
    } else if (needsDouble) {
      scatterColumns<Width, double>(a, right, out, update);
    } else {
      scatterColumns<Width, float>(a, right, out, update);
    }
  }
}

/// c = a * b, where the lines of a are rows if `byRows`. The number of threads changes no bit.
template <class Position, class Out>
void multiplySparse(const SparseLines<Position>& a, bool byRows, const MatrixView<const half>& b,
                    const MatrixView<Out>& c, const Workers& workers, Update update) {
  if (c.rows == 0) return;
  if (c.columns > kSparsePanel / 2) return multiplySparseInPanels<kSparsePanel>(a, byRows, b, c, workers, update);
  multiplySparseInPanels<1>(a, byRows, b, c, workers, update);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_SPARSE_H
