// SPDX-License-Identifier: MPL-2.0
// Copies rows of pixels to aligned ones, with zeros for further channels and for pixels on either side. Unlike a map
// through strides, it stores whole packs however few the channels are.

#ifndef HALF_GPU_PAD_PIXELS_H
#define HALF_GPU_PAD_PIXELS_H

#include "Context.h"
#include "Windows.h"

namespace Half::HALF_ISA::internal::gpu {

struct PixelRows {
  const half* data;
  Mode channels, pixels, rows;
};

/// A row of the copy has `pixels` of `channels`, of which the original's first comes after `before` others.
struct PaddedRow {
  Index channels, pixels, before;

  Index step() const { return roundUp(channels * pixels, kPackSize); }
};

/// A template, so that only a file with patches compiles it.
template <class T>
struct PadPixelsKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  PixelRows from;
  T* to;
  Index packs;
  Divider rowPacks, channels;
  int before;

  HALF_KERNEL_FUNC void operator()() const {
    const Index number = globalThread();
    if (number >= packs) return;
    Index row = number;
    auto pixel = static_cast<int>(rowPacks.takeDigit(row)) * kPackSize;
    int channel = channels.takeDigit(pixel);
    pixel -= before;
    Index offset = row * from.rows.stride + pixel * from.pixels.stride + channel * from.channels.stride;
    const Index toNextPixel = from.pixels.stride - (channels.divisor - 1) * from.channels.stride;
    Lanes<T> lanes;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      const bool inside = channel < static_cast<int>(from.channels.extent) &&
                          static_cast<unsigned>(pixel) < static_cast<unsigned>(from.pixels.extent);
      lanes[j] = inside ? from.data[offset] : T();
      const bool last = ++channel == static_cast<int>(channels.divisor);
      offset += last ? toNextPixel : from.channels.stride;
      if (last) channel = 0, ++pixel;
    }
    reinterpret_cast<Pack<T>*>(to)[number] = pack(lanes);
  }
};

/// Returns the copy, which is scratch memory.
template <class T>
const T* padPixels(Context& context, const PixelRows& from, const PaddedRow& row) {
  const Index rowPacks = row.step() / kPackSize, packs = rowPacks * from.rows.extent;
  T* const to = context.scratch<T>(packs * kPackSize);
  launch(PadPixelsKernel<T>{from, to, packs, Divider::by(rowPacks), Divider::by(row.channels),
                            static_cast<int>(row.before)},
         gridOf(packs), context.stream());
  return to;
}

/// The rows of dense images.
inline PixelRows rowsOf(const Patches& patches, const half* images) {
  const Index width = patches.axes[0].extent;
  return {images,
          {patches.channels, 1},
          {width, patches.channels},
          {patches.axes[1].extent * patches.images, width * patches.channels}};
}

/// With fewer channels, padding them to a pack would multiply the bytes that a kernel moves.
inline constexpr int kLeastChannelsForPacks = 3;

/// Windows over dense images, or over a copy of them, in which each pixel is whole, aligned packs.
template <class T>
Windows windowsInPacks(Context& context, const Patches& patches, const T* images) {
  const Index channels = roundUp(patches.channels, kPackSize);
  if (channels != patches.channels || !isAligned(images))
    images = padPixels<T>(context, rowsOf(patches, images), {channels, patches.axes[0].extent, 0});
  return Windows::of(patches, images, channels);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PAD_PIXELS_H
