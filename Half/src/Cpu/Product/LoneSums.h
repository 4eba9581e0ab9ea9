// SPDX-License-Identifier: MPL-2.0
// Sums an operand of einsum over the indices that only it has.

#ifndef HALF_CPU_PRODUCT_LONE_SUMS_H
#define HALF_CPU_PRODUCT_LONE_SUMS_H

#include "../../../Scalar"
#include "../../Shape/ShortList.h"

#include <vector>

namespace Half::HALF_ISA::internal::cpu {

/// Sums a dense tensor along the axes whose extent in `kept` is 1. It is not empty.
HALF_LAZY inline std::vector<float> loneSums(const half* values, const Extents& extents, const Extents& kept) {
  Extents strides, position;
  Index size = 1;
  for (const Index extent : kept) {
    strides.push(extent > 1 ? size : 0);
    position.push(0);
    size *= extent;
  }
  std::vector<double> sums(static_cast<std::size_t>(size));
  const Index length = extents.empty() ? 1 : extents[0], step = extents.empty() ? 0 : strides[0];
  double* line = sums.data();
  for (const half* const end = values + productOf(extents); values != end; values += length) {
    for (Index i = 0; i < length; ++i) line[i * step] += static_cast<double>(values[i]);
    for (int axis = 1; axis < extents.size(); ++axis) {
      if (++position[axis] < extents[axis]) {
        line += strides[axis];
        break;
      }
      line -= (extents[axis] - 1) * strides[axis];
      position[axis] = 0;
    }
  }
  return {sums.begin(), sums.end()};
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_LONE_SUMS_H
