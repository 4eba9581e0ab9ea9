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

/// A float takes at most this many terms, as in the dense products.
inline constexpr Index kTermsInFloat = 16384;

/// The lines whose share of the dense operand, or of the result, is held in float at one time.
inline constexpr Index kSparseBand = 512;

/// Copies up to `Width` columns into rows of `Width` values.
template <int Width, class Dense>
void packPanel(const MatrixView<const half>& b, Dense* x) {
  if (Width == 1 && b.rowStride == 1) return convertRun(b.data, b.rows, x);
  for (Index i = 0; i < b.rows; ++i) {
    for (Index j = 0; j < Width; ++j) x[i * Width + j] = j < b.columns ? static_cast<Dense>(b(i, j)) : Dense(0);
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

/// A vector is read as halves, of which the cache holds more.
template <int Width>
using Gathered = std::conditional_t<Width == 1, half, float>;

template <int Width>
bool isGatheredInPlace(const MatrixView<const half>& b) {
  return Width == 1 && b.rowStride == 1;
}

/// c = a * b, for a matrix of rows and a panel b. `packed` has room for b, unless that is read in place.
template <int Width, class Position, class Out>
void gatherRows(const SparseLines<Position>& a, const MatrixView<const half>& b, Gathered<Width>* packed,
                const MatrixView<Out>& c, const Workers& workers, Update update) {
  constexpr double kTermsForThread = 50000;
  constexpr Index kTasksForThread = 4;
  const Gathered<Width>* x = packed;
  if (!isGatheredInPlace<Width>(b)) {
    packPanel<Width>(b, packed);
  } else if constexpr (Width == 1) {
    x = b.data;
  }

  const Workers team = workers.limitedTo(static_cast<double>(a.lastEnd() * Width), kTermsForThread);
  const Index tasks = team.count == 1 ? 1 : kTasksForThread * team.count;
  team.run(tasks, [&](Index task, int /*thread*/) {
    float sums[kSparseBand * Width];
    const Index end = a.lines * (task + 1) / tasks;
    for (Index first = a.lines * task / tasks; first < end; first += kSparseBand) {
      const Index count = lesser(kSparseBand, end - first);
      dispatch([&](auto target) { target.template gatherLines<Width>(a, first, count, x, sums); });
      finishPanel<Width>(sums, c.block(first, 0, count, c.columns), update);
    }
  });
}

/// c = a * b, for a matrix of columns and a panel b.
template <int Width, class Sum, class Position, class Out>
void scatterColumns(const SparseLines<Position>& a, const MatrixView<const half>& b, const MatrixView<Out>& c,
                    Update update) {
  const Buffer<Sum> buffer(c.rows * Width);
  Sum* const sums = buffer.data();
  std::memset(sums, 0, c.rows * Width * sizeof(Sum));
  float x[kSparseBand * Width];
  for (Index first = 0; first < a.lines; first += kSparseBand) {
    const Index count = lesser(kSparseBand, a.lines - first);
    packPanel<Width>(b.block(first, 0, count, b.columns), x);
    dispatch([&](auto target) { target.template scatterLines<Width>(a, first, count, x, sums); });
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
  const bool needsDouble = !byRows && mayHaveLongRow(a);
  const Buffer<Gathered<Width>> packed(byRows && !isGatheredInPlace<Width>(b) ? b.rows * Width : 0);
  for (Index first = 0; first < c.columns; first += Width) {
    const auto right = b.block(0, first, b.rows, lesser(Width, c.columns - first));
    const auto out = c.block(0, first, c.rows, right.columns);
    if (byRows) {
      gatherRows<Width>(a, right, packed.data(), out, workers, update);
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
