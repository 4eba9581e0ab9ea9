// SPDX-License-Identifier: MPL-2.0
// The indices of a contraction, each with its place in the operands and the result. `contract` and `einsum` both end
// here.

#ifndef HALF_SHAPE_INDICES_H
#define HALF_SHAPE_INDICES_H

#include "Contraction.h"
#include "ShortList.h"

namespace Half::internal {

/// Axes are in storage order, and -1 where the tensor lacks the index.
struct TensorIndex {
  Index extent;
  int inA, inB, inResult;

  bool summed() const { return inResult < 0; }
};

struct ContractionIndices {
  ShortList<TensorIndex> indices;
  Extents a, b, result;

  Index depth() const {
    Index product = 1;
    for (const TensorIndex& index : indices) product *= index.summed() ? index.extent : 1;
    return product;
  }

  /// The contraction of dense tensors.
  Contraction dense() const {
    const auto strideOf = [](const Extents& extents, int axis) {
      Index stride = axis < 0 ? 0 : 1;
      for (int i = 0; i < axis; ++i) stride *= extents[i];
      return stride;
    };
    Contraction shape;
    for (const TensorIndex& index : indices) {
      AxisGroup& group = index.summed() ? shape.k : index.inB < 0 ? shape.m : index.inA < 0 ? shape.n : shape.batch;
      group.push_back({index.extent, strideOf(a, index.inA), strideOf(b, index.inB), strideOf(result, index.inResult)});
    }
    return shape;
  }
};

/// An axis as users count it, in storage order; the same sum turns it back.
inline int storageAxis(Index axis, int rank, bool rowMajor) {
  return static_cast<int>(rowMajor ? rank - 1 - axis : axis);
}

}  // namespace Half::internal

#endif  // HALF_SHAPE_INDICES_H
