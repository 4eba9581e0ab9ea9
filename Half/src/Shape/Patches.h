// SPDX-License-Identifier: MPL-2.0
// The patches of images or volumes, as overlapping strides over a frame: the input with its padding and inflation.

#ifndef HALF_SHAPE_PATCHES_H
#define HALF_SHAPE_PATCHES_H

#include "Layout.h"

namespace Half::HALF_ISA::internal {

/// Tap t of patch p reads place p * stride + t * dilation - before, of an axis whose elements lie `inflation` apart.
struct PatchAxis {
  Index extent, inflation, taps, dilation, stride;
  Index before = 0, patches = 0;

  Index inflated() const { return extent == 0 ? 0 : (extent - 1) * inflation + 1; }
  Index span() const { return (taps - 1) * dilation + 1; }
  /// From the first patch's first tap to the last one's last.
  Index reach() const { return (patches - 1) * stride + span(); }

  /// Where the input and the first patch start in the frame. Negative padding crops.
  Index inputStart() const { return std::max<Index>(before, 0); }
  Index patchStart() const { return std::max<Index>(-before, 0); }
  Index framed() const { return std::max(inputStart() + inflated(), patchStart() + reach()); }
};

/// Of an input whose axes are, in storage order, the channels, `axes`, and any number that count the images.
struct Patches {
  Index channels, images;
  ShortList<PatchAxis> axes;

  Extents frame() const {
    Extents extents = {channels};
    for (const PatchAxis& axis : axes) extents.push(axis.framed());
    extents.push(images);
    return extents;
  }

  /// Whether the input itself can serve as the frame.
  HALF_LAZY bool fillsFrame() const {
    return std::all_of(axes.begin(), axes.end(), [](const PatchAxis& axis) { return axis.framed() == axis.extent; });
  }

  /// Where an input that is not empty lies in a dense frame.
  HALF_NOINLINE Layout inputLayout() const {
    Layout layout = Layout::dense(channels);
    Index step = channels;
    for (const PatchAxis& axis : axes) {
      layout.offset += axis.inputStart() * step;
      layout.append({axis.extent, axis.inflation * step});
      step *= axis.framed();
    }
    layout.append({images, step});
    return layout;
  }

  /// Where the patches lie in a dense frame: by channel, tap, patch and image.
  HALF_NOINLINE Layout layout() const {
    Layout result = Layout::dense(channels);
    ShortList<Mode> outer;
    Index step = channels;
    for (const PatchAxis& axis : axes) {
      result.offset += axis.patchStart() * step;
      result.append({axis.taps, axis.dilation * step});
      outer.push({axis.patches, axis.stride * step});
      step *= axis.framed();
    }
    for (const Mode& mode : outer) result.append(mode);
    result.append({images, step});
    return result;
  }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_PATCHES_H
