// SPDX-License-Identifier: MPL-2.0
// Copies a block of an operand, however it lies in memory, into the float panels that the kernel reads.

#ifndef HALF_CPU_PRODUCT_PACK_H
#define HALF_CPU_PRODUCT_PACK_H

#include <cstdint>
#include <cstring>

#include "Block.h"

namespace Half::internal::cpu {

/// Halves are moved in cells of up to this many rows and steps of depth.
inline constexpr int kCell = 8;

/// The most rows that are packed at once; a multiple of every panel's width.
inline constexpr Index kPackRows = 192;

#if defined(HALF_DEVICE_PASS)
template <int Rows>
void transposeCell(const half*, const Index*, Index, half*) {}
#else
typedef std::uint16_t CellRow __attribute__((vector_size(2 * kCell)));  // NOLINT(modernize-use-using): see Vectors.inc

/// Interleaves the first halves of two rows, or with From = 4 the second.
template <int From>
CellRow interleave(CellRow a, CellRow b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, From, From + 8, From + 1, From + 9, From + 2, From + 10, From + 3, From + 11);
#else
  const CellRow order = {From, From + 8, From + 1, From + 9, From + 2, From + 10, From + 3, From + 11};
  return __builtin_shuffle(a, b, order);
#endif
}

template <int Rows, int... At>
void transposeCell(const half* from, const Index* rowOffsets, Index width, half* to,
                   std::integer_sequence<int, At...>) {
  CellRow rows[kCell];
  (std::memcpy(&rows[At], from + rowOffsets[At % Rows], sizeof(CellRow)), ...);
  // Three perfect shuffles transpose eight by eight.
  const CellRow once[] = {interleave<At % 2 * 4>(rows[At / 2], rows[At / 2 + 4])...};
  const CellRow twice[] = {interleave<At % 2 * 4>(once[At / 2], once[At / 2 + 4])...};
  const CellRow columns[] = {interleave<At % 2 * 4>(twice[At / 2], twice[At / 2 + 4])...};
  (std::memcpy(static_cast<void*>(to + At * width), &columns[At], Rows * sizeof(half)), ...);
}

template <int Rows>
void transposeCell(const half* from, const Index* rowOffsets, Index width, half* to) {
  transposeCell<Rows>(from, rowOffsets, width, to, Unrolled<kCell>{});
}
#endif

/// Where a block's rows and steps of depth lie. The rows are padded to whole cells.
struct PackSource {
  const Index* rowOffsets;
  Index rows;
  const Index* depthOffsets;
  Index depth;
};

/// Arranges up to kPackRows rows in panels of `width` rows, a multiple of CellRows.
template <int CellRows, class T>
void arrangePanels(const T* from, const PackSource& source, Index width, T* to) {
  const Index strips = source.rows / CellRows, steps = ceilDivide(source.depth, kCell);
  bool rowsAdjoin[kPackRows / CellRows], depthAdjoins[kStretch / kCell];
  T* stripStart[kPackRows / CellRows];
  for (Index strip = 0, panel = 0, row = 0; strip < strips; ++strip, row += CellRows) {
    if (row == width) row = 0, ++panel;
    rowsAdjoin[strip] = consecutive(source.rowOffsets + strip * CellRows, CellRows) == CellRows;
    stripStart[strip] = to + panel * width * source.depth + row;
  }
  for (Index step = 0; step < steps; ++step) {
    const Index first = step * kCell;
    depthAdjoins[step] = consecutive(source.depthOffsets + first, lesser(kCell, source.depth - first)) == kCell;
  }

  // The inner loop follows whichever index is contiguous in the source.
  const bool alongRows = strips > 0 && rowsAdjoin[0];
  for (Index outer = 0; outer < (alongRows ? steps : strips); ++outer) {
    for (Index inner = 0; inner < (alongRows ? strips : steps); ++inner) {
      const Index strip = alongRows ? inner : outer, step = alongRows ? outer : inner;
      const Index *rowOffsets = source.rowOffsets + strip * CellRows,
                  *depthOffsets = source.depthOffsets + step * kCell;
      const Index depth = lesser(kCell, source.depth - step * kCell);
      T* cell = stripStart[strip] + step * kCell * width;
      if (rowsAdjoin[strip]) {
        const T* row = from + rowOffsets[0];
        for (Index k = 0; k < depth; ++k) std::memcpy(cell + k * width, row + depthOffsets[k], CellRows * sizeof(T));
        continue;
      }
      if constexpr (std::is_same_v<T, half>) {
        if (depthAdjoins[step]) {
          transposeCell<CellRows>(from + depthOffsets[0], rowOffsets, width, cell);
          continue;
        }
      }
      for (Index k = 0; k < depth; ++k) {
        for (Index i = 0; i < CellRows; ++i) cell[k * width + i] = from[rowOffsets[i] + depthOffsets[k]];
      }
    }
  }
}

/// `staging` has room for kPackRows rows, or for the source's rows in whole panels if that is less.
template <int CellRows>
void packPanels(Operand from, const PackSource& source, Index width, half* staging, float* to) {
  for (Index first = 0; first < source.rows; first += kPackRows) {
    const PackSource part{source.rowOffsets + first, lesser(kPackRows, source.rows - first), source.depthOffsets,
                          source.depth};
    if (from.halves != nullptr) {
      arrangePanels<CellRows>(from.halves, part, width, staging);
      convertRun(staging, roundUp(part.rows, width) * part.depth, to + first * part.depth);
    } else {
      arrangePanels<CellRows>(from.floats, part, width, to + first * part.depth);
    }
  }
}

}  // namespace Half::internal::cpu

#endif  // HALF_CPU_PRODUCT_PACK_H
