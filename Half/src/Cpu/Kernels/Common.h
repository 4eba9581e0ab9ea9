// SPDX-License-Identifier: MPL-2.0
// What the kernels of every target share.

#ifndef HALF_CPU_KERNELS_COMMON_H
#define HALF_CPU_KERNELS_COMMON_H

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "../../../Scalar"
#include "../../Shape/Multiples.h"
#include "../../Accumulate/ExactSum.h"
#include "../../Accumulate/Moments.h"
#include "../../Accumulate/PowerSum.h"
#include "../../Accumulate/TensorCore.h"

/// A target defines HALF_SIMD for all its functions. Those that are called from outside are compiled only once.
#define HALF_SIMD_ENTRY HALF_SIMD HALF_NOINLINE

/// Follows the parameters of a lambda whose arguments are constants only once it is inlined.
#define HALF_INLINE_LAMBDA __attribute__((always_inline))

namespace Half::HALF_ISA::internal::cpu {

using internal::Index;

// std::min and std::max take references, and collide with programs' macros of the same names.
HALF_FUNC constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }
HALF_FUNC constexpr Index greater(Index a, Index b) { return a < b ? b : a; }

/// Asks for the cache line `distance` elements on. It may lie outside the array, hence the integer arithmetic.
template <class T>
HALF_ALWAYS_INLINE void prefetch(const T* data, Index distance) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(data) + distance * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// The most floats in a vector of any target.
inline constexpr Index kWidestVector = 16;

inline constexpr Index kCacheLineBytes = 64, kCacheLineHalves = kCacheLineBytes / sizeof(half);

/// How many runs ahead an operand is fetched while it is packed.
inline constexpr Index kRunsAhead = 8;

/// How far ahead a lone stream is fetched, each of several, and each row of a reduction. The hardware's own prefetcher
/// stops at every page.
inline constexpr Index kFarAhead = 2048, kNearAhead = 128, kRowAhead = 512;

HALF_NOINLINE inline void addOneByOne(const half* data, Index count, ExactSum& total) {
  for (Index i = 0; i < count; ++i) total.add(data[i]);
}

/// The bits of a double that a float lacks. If they are cut, and the last that is kept set if any of them was, then
/// rounding that float to half is still right.
inline constexpr std::uint64_t kLostInFloat = (std::uint64_t{1} << 29) - 1;

/// The integer types that have vectorised conversions, and how many values those take at a time.
template <class T>
inline constexpr bool kIsPlainInteger = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
inline constexpr Index kIntegerBatch = 128;

/// An int32 that rounds to the same half.
template <class Integer>
HALF_ALWAYS_INLINE std::int32_t asInt32(Integer n) {
  if constexpr (std::numeric_limits<Integer>::digits > 31) {
    constexpr Integer kOverflows = 1 << 16;
    n = n < kOverflows ? n : kOverflows;
    if constexpr (std::is_signed_v<Integer>) n = n > -kOverflows ? n : -kOverflows;
  }
  return static_cast<std::int32_t>(n);
}

/// How a double takes in one more half.
enum class Fold { Sum, SumOfSquares, Product };

template <Fold How>
HALF_FUNC double folded(double total, double x) {
  return How == Fold::Sum ? total + x : How == Fold::SumOfSquares ? total + x * x : total * x;
}

/// What becomes of the fold of `count` halves before it is rounded. A `Divisor` is a root, but 1 in place of 0.
enum class Conclusion { Total, Mean, Root, Divisor };

template <Conclusion What>
HALF_FUNC double concluded(double total, double count) {
  if constexpr (What == Conclusion::Mean) {
    hide(total, count);
    return total / count;
  }
  return What == Conclusion::Total ? total : What == Conclusion::Divisor && total == 0 ? 1 : std::sqrt(total);
}

/// Rows of halves, `stride` apart. Each of their `width` columns has the terms of one result.
struct Rows {
  const half* data;
  Index stride, count, width;
  /// From each value to one that will be read soon, and is prefetched.
  Index ahead = kRowAhead;

  const half* at(Index row, Index column) const { return data + row * stride + column; }
};

/// How values map to an Extremum's keys.
struct KeyRule {
  std::uint16_t signFlip;
  std::int16_t nanKey;
};

template <class T>
struct MatrixView {
  T* data;
  Index rows, columns, rowStride, columnStride;

  HALF_FUNC T& operator()(Index row, Index column) const { return data[row * rowStride + column * columnStride]; }
  HALF_FUNC MatrixView transposed() const { return {data, columns, rows, columnStride, rowStride}; }
  HALF_FUNC MatrixView<const T> readOnly() const { return {data, rows, columns, rowStride, columnStride}; }

  HALF_FUNC MatrixView block(Index row, Index column, Index height, Index width) const {
    return {data + row * rowStride + column * columnStride, height, width, rowStride, columnStride};
  }
};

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

/// How many values ahead a sparse matrix is fetched.
inline constexpr Index kSparseAhead = 256;

/// The columns of the dense operand that share one pass over the sparse one.
inline constexpr int kSparsePanel = 8;

/// `rows` vectors of floats, `stride` floats apart.
struct VectorColumn {
  float* data;
  Index rows, stride;
  /// Whether all lanes belong to one line, rather than each to its own.
  bool joined;
};

/// Some keys' scores for `rows` queries, and those queries' state. Every array has a register tile's rows side by side.
struct ScorePanel {
  float* scores;
  /// As `scores`, or null.
  const float* mask;
  float scale;
  Index rows;
  int firstKey, keys, valueSize;
  /// The keys that each query sees.
  const std::int32_t *begins, *ends;
  /// The weighted sums of the values.
  float* sums;
};

/// What becomes of a product's float sums: out = factor * sum, plus the old out if `accumulate`.
struct Update {
  float factor = 1;
  bool accumulate = false;

  template <class Out>
  HALF_FUNC void apply(float sum, Out& out) const {
    // Kept from fusing, which would make the result depend on the instruction set.
    const float scaled = opaque(factor * sum);
    out = static_cast<Out>(accumulate ? static_cast<float>(out) + scaled : scaled);
  }
};

/// Each output of a product is summed in stretches of this depth, whose sums are then added in order. That keeps the
/// error of long sums small, and as it depends on nothing, neither do the bits.
inline constexpr Index kStretch = 256;

/// The columns of the tile of a product that one kernel keeps in registers.
inline constexpr int kTileColumns = 6;

/// The float sums of kTileColumns columns, which a kernel sets or adds to.
struct PanelSums {
  float* data;
  Index rows, columnStride;
  bool accumulate;
  /// Unless it is null, the sums are finished, and go to the columns at `rounded + roundedOffsets[j]`.
  half* rounded;
  const Index* roundedOffsets;
};

/// Four vectors of a large operand, which are read in place and multiplied by a few columns.
struct StreamedTile {
  const half* data;
  /// In halves: from one row or column to the next, and to what should be prefetched.
  Index stride, ahead;
  Index steps;
};

/// The rows whose dot products are formed at once.
inline constexpr int kDotRows = 4;

/// Folding over this unrolls a loop at any optimisation level, on any compiler.
template <int Count>
using Unrolled = std::make_integer_sequence<int, Count>;

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_KERNELS_COMMON_H
