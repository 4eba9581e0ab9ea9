// SPDX-License-Identifier: MPL-2.0
// The engine for a filter on each channel, which memory bounds and matrix cores cannot help. A thread has a pack of
// channels in a strip of pixels below each other, so that it widens a value once for all the taps that meet it.

#ifndef HALF_GPU_GEMM_DEPTHWISE_H
#define HALF_GPU_GEMM_DEPTHWISE_H

#include "../Windows.h"
#include "Epilogue.h"

namespace Half::HALF_ISA::internal::gpu::depthwise {

/// The most that 128 registers hold.
inline constexpr int kStripPixels = 7;
static_assert(kStripPixels <= Windows::kSparePatches);

/// With a stride and a dilation of 1, so many taps below each other share their loads.
inline constexpr int kSharingTaps = 3;

template <class Epilogue>
struct Kernel {
  static constexpr int kMaxThreads = 128, kBlocksAtOnce = 4;
  using Sums = Array<Lanes<float>, kStripPixels>;

  Windows windows;
  /// As (channel, tap), with the channels padded as the images' are.
  const half* filters;
  Divider packs, strips;
  Epilogue epilogue;

  HALF_KERNEL_FUNC void operator()() const {
    const WindowAxis &across = windows.across, &down = windows.down;
    auto image = static_cast<int>(globalThread());
    const int channel = packs.takeDigit(image) * kPackSize, x = across.patches.takeDigit(image),
              y = strips.takeDigit(image) * kStripPixels;
    if (image >= windows.images) return;
    const half* const origin = windows.data + image * windows.imageStep + channel;
    const int sharing = down.stride == 1 && down.dilation == 1 ? down.taps : 0;

    Sums sums = {};
    int column = across.placeOf(x, 0), top = down.placeOf(y, 0);
    HALF_NO_UNROLL
    for (int tapAcross = 0; tapAcross < across.taps; ++tapAcross) {
      const auto weightsOf = [&](int tap) {
        return filters + ((tap * across.taps + tapAcross) * across.step + channel);
      };
      int tap = 0;
      HALF_NO_UNROLL
      for (; tap + kSharingTaps <= sharing; tap += kSharingTaps, top += kSharingTaps)
        add<kSharingTaps>(sums, origin, column, top, 1, weightsOf(tap));
      HALF_NO_UNROLL
      for (; tap < down.taps; ++tap, top += down.dilation)
        add<1>(sums, origin, column, top, down.stride, weightsOf(tap));
      column += across.dilation, top -= down.taps * down.dilation;
    }
    finish(sums, channel, (image * down.count() + y) * across.count() + x, lesser(down.count() - y, int{kStripPixels}));
  }

  /// Adds `Taps` taps below each other. The pixels that they meet start at `top`, and lie `rowsApart`.
  template <int Taps>
  HALF_KERNEL_FUNC void add(Sums& sums, const half* origin, int column, int top, int rowsApart,
                            const half* weights) const {
    const WindowAxis &across = windows.across, &down = windows.down;
    constexpr int kRows = kStripPixels + Taps - 1;
    Array<Pack<half>, kRows> values;
    // A column in the padding has no rows.
    const auto height = static_cast<unsigned>(across.has(column) ? down.extent : 0);
    const half* from = origin + (top * down.step + column * across.step);
    HALF_UNROLL
    for (int i = 0; i < kRows; ++i, from += rowsApart * down.step)
      values[i] = static_cast<unsigned>(top + i * rowsApart) < height ? loadAligned(from) : Pack<half>();
    Array<Pack<half>, Taps> factors;
    HALF_UNROLL
    for (int tap = 0; tap < Taps; ++tap) factors[tap] = loadAligned(weights + tap * across.taps * across.step);
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      HALF_UNROLL
      for (int tap = 0; tap < Taps; ++tap) {
        HALF_UNROLL
        for (int i = 0; i < kStripPixels; ++i)
          sums[i][j] = std::fma(float{unpack(values[i + tap])[j]}, float{unpack(factors[tap])[j]}, sums[i][j]);
      }
    }
  }

  /// Only the strip's first `count` pixels exist.
  HALF_KERNEL_FUNC void finish(const Sums& sums, int channel, int pixel, int count) const {
    using Product = typename Epilogue::Product;
    constexpr int kAtOnce = Epilogue::kBare ? 1 : lesser(Epilogue::kDepth, 2);
    Array<Pack<Product>, kStripPixels> queue;
    HALF_UNROLL
    for (int i = 0; i < kStripPixels; ++i) queue[i] = rounded<Product>(sums[i]);
    if constexpr (Epilogue::kBare) {
      if (epilogue.stepping.possible && epilogue.stepping.matrices) {
        Cursor to =
            epilogue.stepping.cursorInMatrix(0, epilogue.destination, channel, pixel, windows.across.count(), 0);
        HALF_UNROLL
        for (int i = 0; i < kStripPixels; ++i, to.pointer += to.stepBytes)
          to.store(Array<Pack<Product>, 1>{{queue[i]}}, count - i);
        return;
      }
    }
    HALF_NO_UNROLL
    for (int first = 0; first < count; first += kAtOnce) {
      Array<Spot, kAtOnce> spots;
      Array<Pack<Product>, kAtOnce> products;
      HALF_UNROLL
      for (int u = 0; u < kAtOnce; ++u) {
        spots[u] = {0, lesser(first + u, count - 1) * windows.across.count()};
        products[u] = queue[0];
        queue.rotateIn(products[u]);
      }
      epilogue.finish(channel, pixel, spots, count - first, [&] { return products; });
    }
  }
};

/// The windows are in whole packs. To the epilogue, the channels are rows and the pixels columns.
template <class Epilogue>
void multiply(Context& context, const Windows& windows, const half* filters, const Epilogue& epilogue) {
  constexpr int kThreads = Kernel<Epilogue>::kMaxThreads;
  const Index packs = divideUp(windows.channels, kPackSize), strips = divideUp(windows.down.count(), kStripPixels);
  launch(Kernel<Epilogue>{windows, filters, Divider::by(packs), Divider::by(strips), epilogue},
         {divideUp(packs * windows.across.count() * strips * windows.images, kThreads), kThreads}, context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu::depthwise

#endif  // HALF_GPU_GEMM_DEPTHWISE_H
