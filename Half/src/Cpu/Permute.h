// SPDX-License-Identifier: MPL-2.0
// Copies an array of halves with its axes in another order, in which the fastest is a different one.

#ifndef HALF_CPU_PERMUTE_H
#define HALF_CPU_PERMUTE_H

#include "../Shape/Contraction.h"
#include "Transpose.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// to[j * toStride + i] = from[i * fromStride + j], for i below `rows` and j below `columns`.
HALF_LAZY inline void transposeBlock(const half* from, Index fromStride, Index rows, Index columns, half* to,
                                     Index toStride) {
  constexpr Index kSide = kSquareSide<half>;
  // The last square along each side overlaps the one before.
  for (Index column = 0; column < columns; column += kSide) {
    const Index j = lesser(column, columns - kSide);
    for (Index row = 0; row < rows; row += kSide) {
      const Index i = lesser(row, rows - kSide);
      transposeSquare<half>([&](int r) { return from + (i + r) * fromStride + j; },
                            [&](int c) { return to + (j + c) * toStride + i; });
    }
  }
}

/// An axis has its stride in the source in `a`, and in the destination in `c`; both are dense. Does nothing, and
/// returns false, if they have the same fastest axis, or if either's is shorter than a square's side.
HALF_LAZY inline bool permute(const half* from, AxisGroup others, half* to, const Workers& available) {
  if (extentOf(others) == 0) return false;
  fold(others, &ContractionAxis::c);
  if (others.empty() || others[0].a == 1) return false;
  const ContractionAxis down = others[0];
  fold(others, &ContractionAxis::a);
  const ContractionAxis across = others[0];
  if (lesser(down.extent, across.extent) < kSquareSide<half>) return false;
  for (ContractionAxis& axis : others) axis.extent = axis.a == 1 || axis.c == 1 ? 1 : axis.extent;

  // A block passes through a buffer, so that both arrays are visited in whole rows whatever their strides.
  constexpr Index kBlock = 64, kPitch = 2 * kBlock + 32;
  const Index wide = greater(1, across.extent / kBlock), high = greater(1, down.extent / kBlock);
  const Index tasks = wide * high * extentOf(others);
  const Workers workers =
      available.limitedTo(static_cast<double>(across.extent * down.extent * extentOf(others)), 0x1p16);
  const Index groups = lesser(tasks, 4 * workers.count);
  workers.run(groups, [&](Index group, int /*thread*/) {
    alignas(kCacheLineBytes) half buffer[2 * kBlock * kPitch];
    for (Index task = tasks * group / groups; task < tasks * (group + 1) / groups; ++task) {
      const Index y = task % high, x = task / high % wide, other = task / (high * wide);
      // The last block along each side takes what is left over.
      const Index rows = y + 1 < high ? kBlock : down.extent - y * kBlock,
                  columns = x + 1 < wide ? kBlock : across.extent - x * kBlock;
      const half* const source = from + offsetOf(others, &ContractionAxis::a, other) + y * kBlock * down.a + x * kBlock;
      half* const target = to + offsetOf(others, &ContractionAxis::c, other) + x * kBlock * across.c + y * kBlock;
      for (Index i = 0; i < rows; ++i) {
        prefetch(source + i * down.a, kBlock * down.a), prefetch(source + i * down.a, kBlock * down.a + kBlock / 2);
        std::memcpy(static_cast<void*>(buffer + i * kPitch), source + i * down.a, columns * sizeof(half));
      }
      for (Index j = 0; j < columns; ++j)
        prefetch(target + j * across.c, 3 * kBlock / 2), prefetch(target + j * across.c, 2 * kBlock - 1);
      transposeBlock(buffer, kPitch, rows, columns, target, across.c);
    }
  });
  return true;
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PERMUTE_H
