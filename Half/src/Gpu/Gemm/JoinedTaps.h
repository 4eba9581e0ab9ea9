// SPDX-License-Identifier: MPL-2.0
// Few channels would leave most of a block of depth empty. A copy of the images lets several taps share one.

#ifndef HALF_GPU_GEMM_JOINED_TAPS_H
#define HALF_GPU_GEMM_JOINED_TAPS_H

#include "../PadPixels.h"
#include "Problem.h"

#include <numeric>
#include <optional>

namespace Half::HALF_ISA::internal::gpu {

/// A row of a window is contiguous once it is padded, so it counts as a single tap with that many more channels. The
/// copy may also stack a window's rows in each pixel, and then all of it is one tap.
struct JoinedTaps {
  PaddedRows images, filters;
  /// The windows over the copy's rows.
  PatchAxis down;

  /// Empty unless it pays.
  HALF_LAZY HALF_NOINLINE static std::optional<JoinedTaps> of(const Patches& patches, Index outputs) {
    // A copy, or a larger one, has to divide the blocks by so much.
    constexpr Index kLeastSaving = 2;
    const PatchAxis &across = patches.axes[0], &down = patches.axes[1];
    if (across.dilation != 1) return {};
    // Each window must start at a pack.
    const Index unit = kPackSize / std::gcd(across.stride, Index{kPackSize});
    const auto blocksOf = [&](Index channels) { return divideUp(channels * across.taps, kBlockDepth); };
    const Index inRow = roundUp(patches.channels, unit), stacked = roundUp(patches.channels * down.taps, unit);
    // Stacking multiplies the images' size, which may not exceed the result's.
    if (blocksOf(stacked) * kLeastSaving <= blocksOf(inRow) * down.taps &&
        stacked * across.reach() <= lesser(outputs * across.patches, Windows::kMostElements / down.patches)) {
      return JoinedTaps{{stacked, across.reach(), across.before, down},
                        {stacked, across.taps, 0, {down.taps, 1, down.taps, 1, 1, 0, 1}},
                        wholeAxis(down.patches)};
    }
    const Index separate = divideUp(patches.channels, kBlockDepth) * across.taps;
    if (patches.channels % kPackSize == 0 && blocksOf(inRow) * kLeastSaving > separate) return {};
    return JoinedTaps{{inRow, across.reach(), across.before, wholeAxis(down.extent)},
                      {inRow, across.taps, 0, wholeAxis(down.taps)},
                      down};
  }

  /// Over the `copy` of the images.
  Windows windowsOver(const Patches& patches, const half* copy) const {
    const PatchAxis& across = patches.axes[0];
    return {copy,
            static_cast<int>(images.channels * across.taps),
            static_cast<int>(patches.images),
            images.step() * down.extent,
            WindowAxis::of(wholeAxis(across.patches), across.stride * images.channels),
            WindowAxis::of(down, images.step())};
  }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_JOINED_TAPS_H
