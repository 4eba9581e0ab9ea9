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
  /// A kernel may work out the places of so many patches after an axis's last, and of one more tap.
  static constexpr int kSparePatches = 8;
  static constexpr Index kMostElements = Index{1} << 30;

  const half* data;
  int channels, images;
  Index imageStep;
  WindowAxis across, down;

  /// Whether these are patches of images, not empty, in which an int can count the elements of one image and the packs
  /// of all patches' first pixels.
  HALF_NOINLINE static bool describes(const Patches& patches) {
    double elements = roundUp(patches.channels, kPackSize), packs = elements / kPackSize * patches.images;
    for (const PatchAxis& axis : patches.axes) {
      if (axis.inflation != 1 || axis.extent == 0) return false;
      elements *= axis.framed() + kSparePatches * axis.stride + axis.dilation;
      packs *= axis.patches;
    }
    return patches.axes.size() == 2 && packs > 0 && greater(elements, packs) < kMostElements;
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

  /// Whether each pixel is its own window, and all lie evenly, as the lines of a matrix.
  bool areAllPixels() const {
    const auto isWhole = [](const WindowAxis& axis) {
      return axis.taps == 1 && axis.stride == 1 && axis.before == 0 && axis.count() == axis.extent;
    };
    return isWhole(across) && isWhole(down) && down.step == across.extent * across.step && channels <= across.step;
  }

  HALF_FUNC int taps() const { return across.taps * down.taps; }
  HALF_FUNC int pixels() const { return across.count() * down.count() * images; }
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_WINDOWS_H
