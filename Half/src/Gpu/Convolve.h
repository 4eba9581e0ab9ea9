// SPDX-License-Identifier: MPL-2.0
// Convolution of halves, accumulated in float. A thread makes a pack of adjacent outputs.

#ifndef HALF_GPU_CONVOLVE_H
#define HALF_GPU_CONVOLVE_H

#include "Assign.h"
#include "Gemm/Epilogue.h"

namespace Half::HALF_ISA::internal::gpu {

template <class Out, int Rank>
struct ConvolveKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  /// A sum takes as many taps as on the CPU, which gives the same bits.
  static constexpr int kTapsAtOnce = 4, kTapsPerSum = 256;

  Access input;
  const half* weights;
  Out* output;
  /// Both give offsets in the input: that of an output's first tap, and that of each tap from the first.
  Strides<Rank> outputs, taps;
  Index rowLength, packs, tapCount;
  Divider packsPerRow;

  HALF_KERNEL_FUNC void operator()() const {
    Index row = globalThread();
    if (row >= packs) return;
    const Index start = packsPerRow.takeDigit(row) * kPackSize, first = row * rowLength + start;
    const Index origin = outputs.locate(first).offset;
    Lanes<float> sums = {};
    for (Index tap = 0; tap < tapCount; tap += kTapsPerSum) {
      accumulate(sums, sumOf(origin, tap, lesser(tap + kTapsPerSum, tapCount)));
    }
    storeRun(output + first, rounded<Out>(sums), LaneRange::between<Index>(start, 0, rowLength));
  }

  HALF_KERNEL_FUNC Lanes<float> sumOf(Index origin, Index begin, Index end) const {
    Lanes<float> sums = {};
    for (Index tap = begin; tap < end; tap += kTapsAtOnce) {
      Places<kTapsAtOnce, false> places = packsFrom<kTapsAtOnce, false, Index>(tap, 0, 1, end - tap);
      places.at = taps.offsetsOf(places.at);
      HALF_UNROLL
      for (int u = 0; u < kTapsAtOnce; ++u) places.at[u] += origin;
      const auto fetched = input.load<half>(places);
      HALF_UNROLL
      for (int u = 0; u < kTapsAtOnce; ++u) {
        if (tap + u >= end) break;
        const float weight = weights[tap + u];
        const Lanes<half> values = unpack(fetched[u]);
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) sums[j] = opaque(sums[j] + weight * static_cast<float>(values[j]));
      }
    }
    return sums;
  }
};

/// Axis i of the kernel slides along the input's `axes[i]`.
template <class Out, int Rank>
void convolve(Context& context, View input, const Extents& inputExtents, View kernel, const Extents& kernelExtents,
              const AxisList& axes, Destination& destination) {
  if (input.overlaps(destination.view()) || kernel.overlaps(destination.view())) destination.redirect();
  if (!input.fitsKernels() || input.layout.isTransposed()) materialise(context, input);
  if (!kernel.layout.isDense()) materialise(context, kernel);

  const Extents strides = denseStrides(inputExtents);
  Extents extents = inputExtents;
  Layout outputs, taps;
  for (int i = 0; i < axes.size(); ++i) {
    extents[axes[i]] -= kernelExtents[i] - 1;
    taps.append({kernelExtents[i], strides[axes[i]]});
  }
  for (int axis = 0; axis < extents.size(); ++axis) outputs.append({extents[axis], strides[axis]});
  const Index rowLength = outputs.unitMode() == 0 ? outputs.modes[0].extent : 1;
  const Index packsPerRow = divideUp(rowLength, kPackSize), packs = outputs.size() / rowLength * packsPerRow;
  launch(ConvolveKernel<Out, Rank>{input.access(), reinterpret_cast<const half*>(kernel.data()),
                                   destination.denseData<Out>(), Strides<Rank>::of(outputs), Strides<Rank>::of(taps),
                                   rowLength, packs, taps.size(), Divider::by(packsPerRow)},
         gridOf(packs), context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CONVOLVE_H
