// SPDX-License-Identifier: MPL-2.0
// Copies images to aligned rows, with zeros for further channels and for pixels on either side. Unlike a map through
// strides, it stores whole packs however few the channels are.

#ifndef HALF_GPU_PAD_PIXELS_H
#define HALF_GPU_PAD_PIXELS_H

#include "Context.h"
#include "Windows.h"

namespace Half::HALF_ISA::internal::gpu {

/// Filters count as images too.
struct StridedImages {
  const half* data;
  Mode channels, across, down, images;

  static StridedImages dense(const Patches& patches, const half* data) {
    const Index width = patches.axes[0].extent, height = patches.axes[1].extent, row = width * patches.channels;
    return {data, {patches.channels, 1}, {width, patches.channels}, {height, row}, {patches.images, height * row}};
  }
};

/// An axis on which each place is its own patch.
inline PatchAxis wholeAxis(Index extent) { return {extent, 1, 1, 1, 1, 0, extent}; }

/// A row of the copy has `pixels` of `channels`, of which the original's first comes after `before` others. There is a
/// row for each patch of `down`, and a pixel has the channels of all its taps in turn.
struct PaddedRows {
  Index channels, pixels, before;
  PatchAxis down;

  Index step() const { return roundUp(channels * pixels, kPackSize); }
};

/// A thread has one pack in several rows, so that it finds the places of its lanes once. It is a template so that only
/// a file with patches compiles it.
template <class T>
struct PadPixelsKernel {
  static constexpr int kMaxThreads = kBlockThreads, kRows = 8;

  StridedImages from;
  T* to;
  Divider rowPacks, strips, paddedChannels, channels;
  int before;
  WindowAxis down;

  HALF_KERNEL_FUNC void operator()() const {
    Index image = globalThread();
    const auto position = static_cast<int>(rowPacks.takeDigit(image)),
               first = static_cast<int>(strips.takeDigit(image)) * kRows;
    if (image >= from.images.extent) return;
    // A lane that has no element gets a row that stays above the image.
    constexpr int kNoRow = -2 * Windows::kMostElements;
    Lanes<int> rows, offsets;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      int pixel = position * kPackSize + j, tap = paddedChannels.takeDigit(pixel);
      const int channel = channels.takeDigit(tap);
      const bool exists = tap < down.taps && pixel >= before && pixel - before < static_cast<int>(from.across.extent);
      rows[j] = exists ? down.placeOf(first, tap) : kNoRow;
      offsets[j] = exists ? (pixel - before) * static_cast<int>(from.across.stride) +
                                channel * static_cast<int>(from.channels.stride)
                          : 0;
    }
    const T* const origin = from.data + image * from.images.stride;
    Pack<T>* own = reinterpret_cast<Pack<T>*>(to) + (image * down.count() + first) * rowPacks.divisor + position;
    HALF_NO_UNROLL
    for (int left = lesser(down.count() - first, kRows); left > 0; --left, own += rowPacks.divisor) {
      Lanes<T> lanes;
      HALF_UNROLL
      for (int j = 0; j < kPackSize; ++j) {
        lanes[j] = down.has(rows[j]) ? origin[offsets[j] + rows[j] * down.step] : T();
        rows[j] += down.stride;
      }
      *own = pack(lanes);
    }
  }
};

/// Returns the copy, which is scratch memory. An int must hold the offsets within an image.
template <class T>
const T* padPixels(Context& context, const StridedImages& from, const PaddedRows& rows) {
  using Kernel = PadPixelsKernel<T>;
  const Index rowPacks = rows.step() / kPackSize, strips = divideUp(rows.down.patches, Kernel::kRows);
  T* const to = context.scratch<T>(rows.step() * rows.down.patches * from.images.extent);
  launch(Kernel{from, to, Divider::by(rowPacks), Divider::by(strips), Divider::by(rows.channels),
                Divider::by(from.channels.extent), static_cast<int>(rows.before),
                WindowAxis::of(rows.down, from.down.stride)},
         gridOf(rowPacks * strips * from.images.extent), context.stream());
  return to;
}

/// A dense copy in which each pixel is whole, aligned packs.
template <class T>
const T* padChannels(Context& context, const StridedImages& from) {
  return padPixels<T>(context, from,
                      {roundUp(from.channels.extent, kPackSize), from.across.extent, 0, wholeAxis(from.down.extent)});
}

/// With fewer channels, padding them to a pack would multiply the bytes that a kernel moves.
inline constexpr int kLeastChannelsForPacks = 3;

/// Windows over dense images or, unless their pixels are whole, aligned packs, over such a copy.
template <class T>
Windows windowsInPacks(Context& context, const Patches& patches, const T* images) {
  if (patches.channels % kPackSize != 0 || !isAligned(images))
    images = padChannels<T>(context, StridedImages::dense(patches, images));
  return Windows::of(patches, images, roundUp(patches.channels, kPackSize));
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PAD_PIXELS_H
