// SPDX-License-Identifier: MPL-2.0
// The indices of a contraction, each with its place in the operands and the result. `contract` and `einsum` both end
// here.

#ifndef HALF_SHAPE_INDICES_H
#define HALF_SHAPE_INDICES_H

#include "Contraction.h"
#include "ShortList.h"

namespace Half::HALF_ISA::internal {

/// Axes are in storage order, and -1 where the tensor lacks the index.
struct TensorIndex {
  Index extent;
  int inA, inB, inResult;

  bool summed() const { return inResult < 0; }
  /// Whether only one operand has this summed index, as in einsum's "ij,kl->ik". It can be summed before multiplying.
  bool lone() const { return summed() && (inA < 0 || inB < 0); }

  friend bool operator==(const TensorIndex& x, const TensorIndex& y) {
    return x.extent == y.extent && x.inA == y.inA && x.inB == y.inB && x.inResult == y.inResult;
  }
};

struct ContractionIndices {
  ShortList<TensorIndex> indices;
  Extents a, b, result;

  Index depth() const {
    Index product = 1;
    for (const TensorIndex& index : indices) product *= index.summed() ? index.extent : 1;
    return product;
  }

  /// Positions in `indices`, by their axis in one tensor.
  HALF_LAZY AxisList sortedBy(int TensorIndex::* axis) const {
    return axesSortedBy(indices.size(), [&](int i) { return indices[i].*axis; });
  }

  /// The contraction that is left once each operand is summed over its lone indices, whose extents become 1.
  ContractionIndices afterLoneSums() const {
    ContractionIndices rest = *this;
    for (TensorIndex& index : rest.indices) {
      if (!index.lone()) continue;
      index.extent = 1;
      (index.inA >= 0 ? rest.a[index.inA] : rest.b[index.inB]) = 1;
    }
    return rest;
  }

  /// The indices. Under a `Reproducible` their order is that of the terms, the fastest first: as the first operand's
  /// axes lie, and then the second's.
  HALF_LAZY ShortList<TensorIndex> inOrderOfTerms() const {
    if (!reproducible()) return indices;
    const auto place = [&](int i) { return indices[i].inA >= 0 ? indices[i].inA : a.size() + indices[i].inB; };
    ShortList<TensorIndex> ordered;
    for (const int i : axesSortedBy(indices.size(), place)) ordered.push(indices[i]);
    return ordered;
  }

  /// The contraction of operands with these strides, into a dense result.
  HALF_LAZY Contraction strided(const Extents& inA, const Extents& inB) const {
    const Extents inResult = denseStrides(result);
    const auto at = [](const Extents& strides, int axis) { return axis < 0 ? 0 : strides[axis]; };
    Contraction shape;
    for (const TensorIndex& index : inOrderOfTerms()) {
      AxisGroup& group = index.summed() ? shape.k : index.inB < 0 ? shape.m : index.inA < 0 ? shape.n : shape.batch;
      group.push_back({index.extent, at(inA, index.inA), at(inB, index.inB), at(inResult, index.inResult)});
    }
    return shape;
  }

  HALF_LAZY Contraction dense() const { return strided(denseStrides(a), denseStrides(b)); }
};

/// An axis as users count it, in storage order; the same sum turns it back.
inline int storageAxis(Index axis, int rank, bool rowMajor) {
  return static_cast<int>(rowMajor ? rank - 1 - axis : axis);
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_INDICES_H
