// SPDX-License-Identifier: MPL-2.0
// The engine for a filter on each channel, which memory bounds and matrix cores cannot help. A thread has a pack of
// channels in a strip of pixels below each other, so that it widens a value once for all the taps that meet it.

#ifndef HALF_GPU_GEMM_DEPTHWISE_H
#define HALF_GPU_GEMM_DEPTHWISE_H

#include "../Windows.h"
#include "Epilogue.h"

namespace Half::HALF_ISA::internal::gpu::depthwise {

inline constexpr int kStripPixels = 4;
static_assert(kStripPixels <= Windows::kSparePatches);

/// With a stride and a dilation of 1, so many taps below each other share their loads.
inline constexpr int kSharingTaps = 3;

template <class Epilogue>
struct Kernel {
  static constexpr int kMaxThreads = kBlockThreads, kBlocksAtOnce = Epilogue::kBare ? 3 : 2;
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
    HALF_NO_UNROLL
    for (int tapAcross = 0; tapAcross < across.taps; ++tapAcross) {
      const int column = across.placeOf(x, tapAcross);
      const auto weightsOf = [&](int tap) {
        return filters + ((tap * across.taps + tapAcross) * across.step + channel);
      };
      int tap = 0;
      HALF_NO_UNROLL
      for (; tap + kSharingTaps <= sharing; tap += kSharingTaps)
        add<kSharingTaps>(sums, origin, column, down.placeOf(y, tap), 1, weightsOf(tap));
      HALF_NO_UNROLL
      for (; tap < down.taps; ++tap) add<1>(sums, origin, column, down.placeOf(y, tap), down.stride, weightsOf(tap));
    }
    finish(sums, channel, (image * down.count() + y) * across.count() + x, down.count() - y);
  }

  /// Adds `Taps` taps below each other. The pixels that they meet start at `top`, and lie `rowsApart`.
  template <int Taps>
  HALF_KERNEL_FUNC void add(Sums& sums, const half* origin, int column, int top, int rowsApart,
                            const half* weights) const {
    const WindowAxis &across = windows.across, &down = windows.down;
    constexpr int kRows = kStripPixels + Taps - 1;
    Array<Pack<half>, kRows> values;
    HALF_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const int row = top + i * rowsApart;
      const bool inside = across.has(column) && down.has(row);
      values[i] = inside ? loadAligned(origin + (row * down.step + column * across.step)) : Pack<half>();
    }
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
    constexpr int kAtOnce = Epilogue::kBare ? kStripPixels : lesser(Epilogue::kDepth, 2);
    Array<Pack<Product>, kStripPixels> queue;
    HALF_UNROLL
    for (int i = 0; i < kStripPixels; ++i) queue[i] = rounded<Product>(sums[i]);
    HALF_NO_UNROLL
    for (int first = 0; first < lesser(count, kStripPixels); first += kAtOnce) {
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
  const Index packs = divideUp(windows.channels, kPackSize), strips = divideUp(windows.down.count(), kStripPixels);
  launch(Kernel<Epilogue>{windows, filters, Divider::by(packs), Divider::by(strips), epilogue},
         gridOf(packs * windows.across.count() * strips * windows.images), context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu::depthwise

#endif  // HALF_GPU_GEMM_DEPTHWISE_H
