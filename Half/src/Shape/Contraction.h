// SPDX-License-Identifier: MPL-2.0
// A contraction described by extents and strides alone, as the CPU and GPU kernels take it.

#ifndef HALF_SHAPE_CONTRACTION_H
#define HALF_SHAPE_CONTRACTION_H

#include "Reproducible.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace Half::HALF_ISA::internal {

/// One index of a contraction, with its stride in elements in A, B and C (0 where it does not appear).
struct ContractionAxis {
  std::ptrdiff_t extent, a, b, c;
};

/// Indices that together act as one; the first varies fastest. An empty group has extent 1.
using AxisGroup = std::vector<ContractionAxis>;

/// Selects one tensor's strides: `&ContractionAxis::a`, `b` or `c`.
using StrideIn = std::ptrdiff_t ContractionAxis::*;

/// C[batch, m, n] = sum over k of A[batch, m, k] * B[batch, k, n].
struct Contraction {
  AxisGroup batch, m, n, k;
};

inline std::ptrdiff_t extentOf(const AxisGroup& group) {
  std::ptrdiff_t extent = 1;
  for (const ContractionAxis& axis : group) extent *= axis.extent;
  return extent;
}

/// Where the group's `index`-th value lies in one tensor.
inline std::ptrdiff_t offsetOf(const AxisGroup& group, StrideIn tensor, std::ptrdiff_t index) {
  std::ptrdiff_t offset = 0;
  for (const ContractionAxis& axis : group) {
    offset += index % axis.extent * (axis.*tensor);
    index /= axis.extent;
  }
  return offset;
}

/// Drops extents of 1 and joins neighbours that are contiguous in every tensor.
HALF_LAZY inline void join(AxisGroup& group) {
  std::size_t kept = 0;
  for (const ContractionAxis axis : group) {
    if (axis.extent == 1) continue;
    ContractionAxis& last = group[kept == 0 ? 0 : kept - 1];
    if (kept > 0 && axis.a == last.a * last.extent && axis.b == last.b * last.extent &&
        axis.c == last.c * last.extent) {
      last.extent *= axis.extent;
    } else {
      group[kept++] = axis;
    }
  }
  group.resize(kept);
}

/// The same, once the group is ordered by one tensor's strides.
HALF_LAZY inline void fold(AxisGroup& group, StrideIn order) {
  // An insertion sort: groups are tiny, and it is stable without allocating.
  for (auto next = group.begin(); next != group.end(); ++next) {
    for (auto at = next; at != group.begin() && (*at).*order < (*(at - 1)).*order; --at) std::iter_swap(at, at - 1);
  }
  join(group);
}

/// The same for the summed indices, whose order a `Reproducible` fixes.
HALF_LAZY inline void foldTerms(Contraction& shape, StrideIn order) {
  reproducible() ? join(shape.k) : fold(shape.k, order);
}

/// The same contraction with the operands exchanged, which also exchanges m and n.
inline Contraction exchangeOperands(Contraction shape) {
  std::swap(shape.m, shape.n);
  for (AxisGroup* group : {&shape.batch, &shape.m, &shape.n, &shape.k}) {
    for (ContractionAxis& axis : *group) std::swap(axis.a, axis.b);
  }
  return shape;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_CONTRACTION_H
