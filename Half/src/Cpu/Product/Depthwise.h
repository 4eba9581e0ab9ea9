// SPDX-License-Identifier: MPL-2.0
// Many matrices, each times one short vector, that lie side by side as the channels of a depthwise convolution do.

#ifndef HALF_CPU_PRODUCT_DEPTHWISE_H
#define HALF_CPU_PRODUCT_DEPTHWISE_H

#include "../Buffer.h"
#include "../Workers.h"
#include "Block.h"

namespace Half::HALF_ISA::internal::cpu {

inline bool suitsDepthwise(const Contraction& shape) {
  if (shape.batch.size() != 1) return false;
  const ContractionAxis& channels = shape.batch[0];
  return channels.a == 1 && channels.c == 1 && channels.extent >= kWidestVector && extentOf(shape.n) == 1 &&
         extentOf(shape.k) <= kStretch;
}

/// No extent is 0.
template <class Out>
void multiplyDepthwise(const Contraction& shape, const half* a, const half* b, Out* c, const Workers& workers) {
  constexpr Index kTermsPerTask = 1 << 18, kMostRows = 256, kChannelsAtOnce = 512;
  const Index channels = shape.batch[0].extent, rows = extentOf(shape.m), depth = extentOf(shape.k);
  Index inA[kStretch], inB[kStretch];
  listOffsets(shape.k, &ContractionAxis::a, {0, depth}, 0, inA);
  listOffsets(shape.k, &ContractionAxis::b, {0, depth}, 0, inB);
  const Buffer<float> weights(depth * channels);
  for (Index k = 0; k < depth; ++k) {
    for (Index i = 0; i < channels; ++i) weights.data()[k * channels + i] = b[inB[k] + i * shape.batch[0].b];
  }
  const Index band = lesser(kMostRows, divideUp(kTermsPerTask, depth * channels));
  workers.run(divideUp(rows, band), [&](Index task, int /*thread*/) {
    const Range range = {task * band, lesser(band, rows - task * band)};
    Index rowsInA[kMostRows], rowsInC[kMostRows];
    listOffsets(shape.m, &ContractionAxis::a, range, 0, rowsInA);
    listOffsets(shape.m, &ContractionAxis::c, range, 0, rowsInC);
    for (Index next = 0; next < channels; next += kChannelsAtOnce) {
      // The last part goes back if it would not fill a vector.
      const Index first = lesser(next, channels - kWidestVector), count = lesser(kChannelsAtOnce, channels - first);
      const MatrixView<const float> factors = {weights.data() + first, count, depth, 1, channels};
      for (Index row = 0; row < range.count; ++row) {
        dispatch([&](auto target) {
          target.multiplyLanes(a + rowsInA[row] + first, inA, factors, c + rowsInC[row] + first);
        });
      }
    }
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_PRODUCT_DEPTHWISE_H
