// SPDX-License-Identifier: MPL-2.0
// The piece of a contraction that one thread computes at a time.

#ifndef HALF_CPU_PRODUCT_BLOCK_H
#define HALF_CPU_PRODUCT_BLOCK_H

#include "../../Shape/Contraction.h"
#include "../Convert.h"

namespace Half::HALF_ISA::internal::cpu {

/// An array of halves or of floats. The choice is made at run time so that the drivers are compiled once.
template <class Narrow, class Wide>
struct EitherArray {
  Narrow* halves = nullptr;
  Wide* floats = nullptr;

  EitherArray(Narrow* data) : halves(data) {}
  EitherArray(Wide* data) : floats(data) {}

  EitherArray operator+(Index offset) const {
    return halves != nullptr ? EitherArray(halves + offset) : EitherArray(floats + offset);
  }
};

using Operand = EitherArray<const half, const float>;
using Result = EitherArray<half, float>;

struct Range {
  Index first, count;
};

/// Ranges of the m, n and k groups of one batch entry.
struct Block {
  const Contraction& shape;
  Operand a, b;
  Result c;
  Update update;
  Range rows, columns, depth;
  /// Whether the arithmetic is that of Accumulate/TensorCore.h.
  bool asHopper;
};

/// Lists where a range of a group's values lie in one tensor, repeating the last up to `padded` entries.
inline void listOffsets(const AxisGroup& group, StrideIn tensor, Range range, Index padded, Index* offsets) {
  const Index extent = group.empty() ? 1 : group[0].extent, stride = group.empty() ? 0 : group[0].*tensor;
  for (Index i = 0; i < range.count;) {
    const Index end = lesser(range.count, i + extent - (range.first + i) % extent);
    for (Index offset = offsetOf(group, tensor, range.first + i); i < end; ++i, offset += stride) offsets[i] = offset;
  }
  for (Index i = range.count; i < padded; ++i) offsets[i] = offsets[range.count - 1];
}

/// How many of the first `count` offsets are consecutive; at least one.
inline Index consecutive(const Index* offsets, Index count) {
  Index run = 1;
  while (run < count && offsets[run] == offsets[0] + run) ++run;
  return run;
}

/// The same for offsets from `listOffsets`, which mostly need not be read.
inline Index consecutive(const AxisGroup& group, StrideIn tensor, const Index* offsets, Index count) {
  return group.size() == 1 && group[0].*tensor == 1 ? count : consecutive(offsets, count);
}

/// Room for `count` floats and more, in an odd number of cache lines, so that columns do not evict each other.
inline Index oddLines(Index count) { return roundUp(count, kWidestVector) | kWidestVector; }

/// Stores float sums at the listed offsets. `firstRun` is consecutive(offsets, count), which callers can reuse.
template <class Out>
void storeSums(const float* sums, const Index* offsets, Index count, Index firstRun, Update update, Out* out) {
  for (Index i = 0, run = 0; i < count; i += run) {
    run = i == 0 ? firstRun : consecutive(offsets + i, count - i);
    if (run == 1) {
      update.apply(sums[i], out[offsets[i]]);
    } else {
      dispatch([&](auto target) { target.updateRun(sums + i, run, update, out + offsets[i]); });
    }
  }
}

HALF_LAZY inline void storeSums(const float* sums, const Index* offsets, Index count, Index firstRun, Update update,
                                Result c) {
  if (c.halves != nullptr) return storeSums(sums, offsets, count, firstRun, update, c.halves);
  storeSums(sums, offsets, count, firstRun, update, c.floats);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_BLOCK_H
