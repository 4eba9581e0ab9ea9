// SPDX-License-Identifier: MPL-2.0
// Windows that slide over images whose channels are contiguous, for the kernels that make up the padding themselves.

#ifndef HALF_GPU_WINDOWS_H
#define HALF_GPU_WINDOWS_H

#include "../../Scalar"
#include "../Shape/Patches.h"
#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

struct WindowAxis {
  int extent, taps, dilation, stride, before;
  /// The elements from one place to the next.
  int step;
  Divider patches;

  static WindowAxis of(const PatchAxis& axis, Index step) {
    const auto narrow = [](Index n) { return static_cast<int>(n); };
    return {narrow(axis.extent), narrow(axis.taps), narrow(axis.dilation),    narrow(axis.stride),
            narrow(axis.before), narrow(step),      Divider::by(axis.patches)};
  }

  HALF_FUNC int count() const { return static_cast<int>(patches.divisor); }
  HALF_FUNC int placeOf(int patch, int tap) const { return patch * stride + tap * dilation - before; }
  HALF_KERNEL_FUNC bool has(int place) const { return static_cast<unsigned>(place) < static_cast<unsigned>(extent); }
};

struct Windows {
  /// A kernel may work out the places of so many patches after an axis's last.
  static constexpr int kSparePatches = 8;

  const half* data;
  int channels, images;
  Index imageStep;
  WindowAxis across, down;

  /// Whether these are patches of images, not empty, in which an int can count the elements of one image and the packs
  /// of all patches' first pixels.
  HALF_NOINLINE static bool describes(const Patches& patches) {
    constexpr double kMost = 0x1p30;
    double elements = roundUp(patches.channels, kPackSize), packs = elements / kPackSize * patches.images;
    for (const PatchAxis& axis : patches.axes) {
      if (axis.inflation != 1 || axis.extent == 0) return false;
      elements *= axis.framed() + kSparePatches * axis.stride;
      packs *= axis.patches;
    }
    return patches.axes.size() == 2 && packs > 0 && greater(elements, packs) < kMost;
  }

  /// Over dense images with `pixelStep` elements for each pixel.
  HALF_NOINLINE static Windows of(const Patches& patches, const half* data, Index pixelStep) {
    const Index rowStep = pixelStep * patches.axes[0].extent;
    return {data,
            static_cast<int>(patches.channels),
            static_cast<int>(patches.images),
            rowStep * patches.axes[1].extent,
            WindowAxis::of(patches.axes[0], pixelStep),
            WindowAxis::of(patches.axes[1], rowStep)};
  }

  HALF_FUNC int taps() const { return across.taps * down.taps; }
  HALF_FUNC int pixels() const { return across.count() * down.count() * images; }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_WINDOWS_H
