// SPDX-License-Identifier: MPL-2.0
// Recognises a convolution in a contraction of patches, however its axes are reshaped and named.

#ifndef HALF_SHAPE_CONVOLUTION_AXES_H
#define HALF_SHAPE_CONVOLUTION_AXES_H

#include "Indices.h"

#include <optional>

namespace Half::HALF_ISA::internal {

/// The lists leave out axes of extent 1.
struct ConvolutionAxes {
  /// Whether each channel has one filter of its own. Otherwise each of the `outputs` sums over all channels.
  bool depthwise;
  Index outputs;
  /// The orders that make the filters (channel, tap, output), and the result (output or channel, pixel).
  AxisList filters, result;

  /// The operand numbered `patches` is (channel, tap, pixel), reshaped.
  HALF_LAZY HALF_NOINLINE static std::optional<ConvolutionAxes> of(const ContractionIndices& shape, int patches,
                                                                   Index channels, Index taps) {
    const auto inPatches = patches == 0 ? &TensorIndex::inA : &TensorIndex::inB;
    const auto inFilters = patches == 0 ? &TensorIndex::inB : &TensorIndex::inA;
    ConvolutionAxes axes = {false, 1, {}, {}};
    AxisList pixels;
    Index covered = 1, keptChannels = 1;
    for (const int i : shape.sortedBy(inPatches)) {
      const TensorIndex& index = shape.indices[i];
      if (index.extent == 1 || index.*inPatches < 0) continue;
      if (covered == channels * taps) {
        if (index.summed() || index.*inFilters >= 0) return {};
        pixels.push(index.inResult);
        continue;
      }
      if (index.*inFilters < 0 || (!index.summed() && covered != keptChannels)) return {};
      axes.filters.push(index.*inFilters);
      covered *= index.extent;
      if (!index.summed()) axes.result.push(index.inResult), keptChannels = covered;
    }
    for (const int i : shape.sortedBy(&TensorIndex::inResult)) {
      const TensorIndex& index = shape.indices[i];
      if (index.extent == 1 || index.*inPatches >= 0) continue;
      if (index.summed()) return {};
      axes.filters.push(index.*inFilters), axes.result.push(index.inResult);
      axes.outputs *= index.extent;
    }
    axes.depthwise = keptChannels > 1;
    if (covered != channels * taps || (axes.depthwise && (keptChannels != channels || axes.outputs > 1))) return {};
    for (const int axis : pixels) axes.result.push(axis);
    return axes;
  }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_CONVOLUTION_AXES_H
