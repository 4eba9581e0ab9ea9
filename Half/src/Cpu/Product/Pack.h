// SPDX-License-Identifier: MPL-2.0
// Copies a block of an operand, however it lies in memory, into the float panels that the kernel reads.

#ifndef HALF_CPU_PRODUCT_PACK_H
#define HALF_CPU_PRODUCT_PACK_H

#include <cstdint>
#include <cstring>

#include "../Transpose.h"
#include "Block.h"

namespace Half::HALF_ISA::internal::cpu {

/// Halves are moved in cells of up to this many rows and steps of depth.
inline constexpr int kCell = kSquareSide<half>;

/// The most rows that are packed at once; a multiple of every panel's width.
inline constexpr Index kPackRows = 192;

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
  const Index strips = source.rows / CellRows, steps = divideUp(source.depth, kCell);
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
          transposeSquare<half, CellRows>([&](int i) { return from + depthOffsets[0] + rowOffsets[i]; },
                                          [&](int k) { return cell + k * width; });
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

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_PACK_H
