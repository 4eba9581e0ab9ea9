// SPDX-License-Identifier: MPL-2.0
// Transposes a small square of elements in 128-bit vectors, which any CPU has.

#ifndef HALF_CPU_TRANSPOSE_H
#define HALF_CPU_TRANSPOSE_H

#include <cstdint>
#include <cstring>

#include "Kernels/Common.h"

namespace Half::HALF_ISA::internal::cpu {

/// The elements of T along each side of a square.
template <class T>
inline constexpr int kSquareSide = 16 / sizeof(T);

#if defined(HALF_DEVICE_PASS)
template <class T, int Rows = kSquareSide<T>, int Columns = kSquareSide<T>, class From, class To>
void transposeSquare(const From&, const To&) {}
#else

template <std::size_t ElementBytes>
struct SquareRow;
// NOLINTBEGIN(modernize-use-using): see Vectors.inc
template <>
struct SquareRow<1> {
  typedef std::uint8_t Type __attribute__((vector_size(16)));
};
template <>
struct SquareRow<2> {
  typedef std::uint16_t Type __attribute__((vector_size(16)));
};
template <>
struct SquareRow<4> {
  typedef std::uint32_t Type __attribute__((vector_size(16)));
};
template <>
struct SquareRow<8> {
  typedef std::uint64_t Type __attribute__((vector_size(16)));
};
// NOLINTEND(modernize-use-using)

/// Interleaves the first halves of two rows, or with Part = 1 the second.
template <int Part, class Row, int... At>
HALF_ALWAYS_INLINE Row interleave(Row a, Row b, std::integer_sequence<int, At...>) {
  constexpr int kSide = sizeof...(At);
#if defined(__clang__)
  return __builtin_shufflevector(a, b, (Part * kSide / 2 + At / 2 + At % 2 * kSide)...);
#else
  const Row order = {(Part * kSide / 2 + At / 2 + At % 2 * kSide)...};
  return __builtin_shuffle(a, b, order);
#endif
}

/// As many perfect shuffles as the side's logarithm transpose a square.
template <int Side, class Row, int... At>
HALF_ALWAYS_INLINE void shuffleRows(Row* rows, std::integer_sequence<int, At...> lanes) {
  if constexpr (Side > 1) {
    const Row shuffled[] = {interleave<At % 2>(rows[At / 2], rows[At / 2 + sizeof...(At) / 2], lanes)...};
    ((rows[At] = shuffled[At]), ...);
    shuffleRows<Side / 2>(rows, lanes);
  }
}

template <class T, int Rows, int Columns, class From, class To, int... At>
HALF_ALWAYS_INLINE void transposeSquare(const From& from, const To& to, std::integer_sequence<int, At...> lanes) {
  typename SquareRow<sizeof(T)>::Type rows[sizeof...(At)];
  (std::memcpy(&rows[At], from(At % Rows), sizeof rows[At]), ...);
  shuffleRows<kSquareSide<T> >(rows, lanes);
  ((At < Columns ? std::memcpy(static_cast<void*>(to(At)), &rows[At], Rows * sizeof(T)) : nullptr), ...);
}

/// Reads the first `Rows` rows of a square, each at `from(i)`, and writes their first `Columns` columns, each at
/// `to(j)`.
template <class T, int Rows = kSquareSide<T>, int Columns = kSquareSide<T>, class From, class To>
HALF_ALWAYS_INLINE void transposeSquare(const From& from, const To& to) {
  transposeSquare<T, Rows, Columns>(from, to, Unrolled<kSquareSide<T> >{});
}

#endif

/// Puts element k of run r at `rows[k * pitch + r]`, for `runs` runs that follow each other. `rows` has room for
/// `length` rounded up to a multiple of four.
HALF_LAZY HALF_NOINLINE inline void transposeRuns(const half* data, Index length, Index runs, half* rows, Index pitch) {
  constexpr int kSide = kSquareSide<half>;
  Index run = 0;
  // The rows of a square are longer than short runs, and reach into those that follow.
  for (; (run + kSide - 1) * length + greater(length, kSide) <= runs * length; run += kSide) {
    const half* const first = data + run * length;
    for (Index line = 0; line < kSide * length; line += kCacheLineHalves) prefetch(first + line, kFarAhead);
    const auto move = [&](Index k, auto columns) HALF_INLINE_LAMBDA {
      transposeSquare<half, kSide, decltype(columns)::value>([&](int r) { return first + r * length + k; },
                                                             [&](int j) { return rows + (k + j) * pitch + run; });
    };
    if (length >= kSide) {
      for (Index k = 0; k < length; k += kSide) move(lesser(k, length - kSide), std::integral_constant<int, kSide>());
    } else if (length <= kSide / 2) {
      move(0, std::integral_constant<int, kSide / 2>());
    } else {
      move(0, std::integral_constant<int, kSide>());
    }
  }
  for (; run < runs; ++run) {
    for (Index k = 0; k < length; ++k) rows[k * pitch + run] = data[run * length + k];
  }
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_TRANSPOSE_H
