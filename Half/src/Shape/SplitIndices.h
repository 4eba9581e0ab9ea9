// SPDX-License-Identifier: MPL-2.0
// Splits a contraction's indices until each is one stride in both operands, so that reshaped patches need no copy.

#ifndef HALF_SHAPE_SPLIT_INDICES_H
#define HALF_SHAPE_SPLIT_INDICES_H

#include "Indices.h"
#include "Layout.h"

namespace Half::HALF_ISA::internal {

/// The extents of the parts of an index, the fastest first, that end wherever a mode of either operand does. Fails if
/// one of those ends does not divide the next.
HALF_LAZY inline bool findParts(const TensorIndex& index, const AxisModes (&modes)[2], Extents& parts) {
  Extents ends = {index.extent};
  for (int operand = 0; operand < 2; ++operand) {
    const int axis = operand == 0 ? index.inA : index.inB;
    Index end = 1;
    for (int i = 0; axis >= 0 && i < modes[operand].count(axis); ++i) {
      end *= modes[operand].modes[modes[operand].first[axis] + i].extent;
      if (!ends.contains(end)) ends.push(end);
    }
  }
  Index covered = 1;
  for (const int i : axesSortedBy(ends.size(), [&](int j) { return ends[j]; })) {
    if (ends[i] % covered != 0) return false;
    parts.push(ends[i] / covered);
    covered = ends[i];
  }
  return true;
}

/// Gives the tensors of `shape`, which are not empty, more axes and the same elements. Where no split would do, it
/// returns false and changes nothing.
HALF_LAZY HALF_NOINLINE inline bool splitIndices(ContractionIndices& shape, const Layout& a, const Layout& b) {
  AxisModes modes[2];
  if (!modes[0].split(a, shape.a) || !modes[1].split(b, shape.b)) return false;
  ContractionIndices split;
  for (const TensorIndex& index : shape.indices) {
    Extents parts;
    if (!findParts(index, modes, parts) || split.indices.size() + parts.size() > kMaxRank) return false;
    for (const Index extent : parts) split.indices.push({extent, index.inA, index.inB, index.inResult});
  }
  // The parts of an axis are numbered in their order, since the sort is stable.
  const auto renumber = [&](int TensorIndex::* axis, Extents& extents) {
    for (const int i : axesSortedBy(split.indices.size(), [&](int j) { return split.indices[j].*axis; })) {
      TensorIndex& part = split.indices[i];
      if (part.*axis < 0) continue;
      part.*axis = extents.size();
      extents.push(part.extent);
    }
  };
  renumber(&TensorIndex::inA, split.a);
  renumber(&TensorIndex::inB, split.b);
  renumber(&TensorIndex::inResult, split.result);
  shape = split;
  return true;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_SPLIT_INDICES_H
