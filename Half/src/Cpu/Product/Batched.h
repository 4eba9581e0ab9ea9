// SPDX-License-Identifier: MPL-2.0
// Very many very small products, computed side by side along the batch.

#ifndef HALF_CPU_PRODUCT_BATCHED_H
#define HALF_CPU_PRODUCT_BATCHED_H

#include "../Workers.h"
#include "Block.h"

namespace Half::HALF_ISA::internal::cpu {

/// Widens the values at the listed offsets. `firstRun` is consecutive(offsets, count).
HALF_LAZY inline void gather(Operand from, const Index* offsets, Index count, Index firstRun, float* to) {
  if (from.halves == nullptr) {
    for (Index i = 0; i < count; ++i) to[i] = from.floats[offsets[i]];
    return;
  }
  convertRun(from.halves + offsets[0], firstRun, to);
  for (Index i = firstRun; i < count; ++i) to[i] = from.halves[offsets[i]];
}

HALF_LAZY inline void multiplySideBySide(const Contraction& shape, Operand a, Operand b, Result c, Update update,
                                         const Workers& workers) {
  constexpr Index kWidth = 256;
  const Index batches = extentOf(shape.batch), rows = extentOf(shape.m), columns = extentOf(shape.n);
  const Index depth = extentOf(shape.k);
  workers.run(divideUp(batches, kWidth), [&](Index task, int /*thread*/) {
    const Range range{task * kWidth, lesser(kWidth, batches - task * kWidth)};
    Index inA[kWidth], inB[kWidth], inC[kWidth];
    listOffsets(shape.batch, &ContractionAxis::a, range, 0, inA);
    listOffsets(shape.batch, &ContractionAxis::b, range, 0, inB);
    listOffsets(shape.batch, &ContractionAxis::c, range, 0, inC);
    const Index runA = consecutive(inA, range.count), runB = consecutive(inB, range.count);
    const Index runC = consecutive(inC, range.count);
    // The arithmetic covers the whole width, since loops of a fixed length are vectorised at any optimisation level.
    float x[kWidth] = {}, y[kWidth] = {};
    for (Index output = 0; output < rows * columns; ++output) {
      const Index i = output % rows, j = output / rows;
      const Operand row = a + offsetOf(shape.m, &ContractionAxis::a, i),
                    column = b + offsetOf(shape.n, &ContractionAxis::b, j);
      float totals[kWidth] = {};
      for (Index first = 0; first < depth; first += kStretch) {
        float sums[kWidth] = {};
        for (Index k = first; k < lesser(depth, first + kStretch); ++k) {
          gather(row + offsetOf(shape.k, &ContractionAxis::a, k), inA, range.count, runA, x);
          gather(column + offsetOf(shape.k, &ContractionAxis::b, k), inB, range.count, runB, y);
          for (Index lane = 0; lane < kWidth; ++lane) sums[lane] += x[lane] * y[lane];
        }
        for (Index lane = 0; lane < kWidth; ++lane) totals[lane] += sums[lane];
      }
      const Index start = offsetOf(shape.m, &ContractionAxis::c, i) + offsetOf(shape.n, &ContractionAxis::c, j);
      storeSums(totals, inC, range.count, runC, update, c + start);
    }
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_BATCHED_H
