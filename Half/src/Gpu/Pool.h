// SPDX-License-Identifier: MPL-2.0
// Pooling: reduces each channel of each window. A thread has a pack of channels at one pixel, and the caches serve the
// overlap of the windows.

#ifndef HALF_GPU_POOL_H
#define HALF_GPU_POOL_H

#include "PadPixels.h"
#include "ShortSum.h"

namespace Half::HALF_ISA::internal::gpu {

/// Larger windows are few, and need more than a thread each.
inline constexpr Index kMostPooledTaps = 256;
static_assert(kMostPooledTaps <= kLongestShortSum);

/// The reducers that it is for, whose results do not depend on the order of the taps.
template <class Reducer>
inline constexpr bool kPools = false;
template <class Out, bool Mean>
inline constexpr bool kPools<ExactSumReducer<Out, Mean>> = true;
template <class Out, Extreme Which, NaNs Rule>
inline constexpr bool kPools<ExtremumReducer<half, Out, Which, Rule>> = true;

/// The state of each lane of a pack.
template <class Reducer>
class LaneStates {
 public:
  HALF_KERNEL_FUNC LaneStates() {
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) states_[j] = Reducer::identity();
  }

  HALF_KERNEL_FUNC void add(const Pack<half>& values) {
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) Reducer::add(states_[j], Array<half, 1>{{unpack(values)[j]}}, 0, 0);
  }

  HALF_KERNEL_FUNC typename Reducer::State operator[](int lane) const { return states_[lane]; }

 private:
  Lanes<typename Reducer::State> states_;
};

/// An extremum takes two lanes in one instruction.
template <class Out, Extreme Which, NaNs Rule>
class LaneStates<ExtremumReducer<half, Out, Which, Rule>> {
 public:
  HALF_KERNEL_FUNC LaneStates() : states_(splat(ExtremumReducer<half, Out, Which, Rule>::identity())) {}

  HALF_KERNEL_FUNC void add(const Pack<half>& values) {
    HALF_UNROLL
    for (int i = 0; i < kPackSize / 2; ++i) {
      const half2 a = half2::fromBits(states_.words[i]), b = half2::fromBits(values.words[i]);
      if constexpr (Rule == NaNs::Ignore) {
        states_.words[i] = (Which == Extreme::Max ? fmax(a, b) : fmin(a, b)).bits();
      } else {
        states_.words[i] = (Which == Extreme::Max ? fmaximum(a, b) : fminimum(a, b)).bits();
      }
    }
  }

  HALF_KERNEL_FUNC half operator[](int lane) const { return unpack(states_)[lane]; }

 private:
  Pack<half> states_;
};

template <class Reducer>
struct PoolKernel {
  static constexpr int kMaxThreads = kBlockThreads;
  /// The taps of a row that are loaded at once.
  static constexpr int kAtOnce = 3;

  Windows windows;
  half padding;
  Divider packs;
  typename Reducer::Output* output;
  Reducer reducer;

  HALF_KERNEL_FUNC void operator()() const {
    const WindowAxis &across = windows.across, &down = windows.down;
    auto pixel = static_cast<int>(globalThread());
    const int channel = packs.takeDigit(pixel) * kPackSize;
    int image = pixel;
    const int x = across.patches.takeDigit(image), y = down.patches.takeDigit(image);
    if (image >= windows.images) return;
    const half* const origin = windows.data + image * windows.imageStep + channel;

    LaneStates<Reducer> states;
    HALF_NO_UNROLL
    for (int tapDown = 0; tapDown < down.taps; ++tapDown) {
      const int row = down.placeOf(y, tapDown);
      HALF_NO_UNROLL
      for (int first = 0; first < across.taps; first += kAtOnce) {
        Array<Pack<half>, kAtOnce> values;
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) {
          const int column = across.placeOf(x, lesser(first + u, across.taps - 1));
          const bool inside = first + u < across.taps && down.has(row) && across.has(column);
          values[u] = inside ? loadAligned(origin + (row * down.step + column * across.step)) : splat(padding);
        }
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) {
          if (u == 0 || first + u < across.taps) states.add(values[u]);
        }
      }
    }
    Lanes<typename Reducer::Output> results;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) results[j] = reducer.finish(states[j], windows.taps());
    storeRun(output + Index{pixel} * windows.channels + channel, pack(results), {0, windows.channels - channel});
  }
};

/// Whether `pool` takes these patches.
inline bool suitsPooling(const Patches& patches) {
  return Windows::describes(patches) && patches.channels >= kLeastChannelsForPacks &&
         patches.axes[0].taps * patches.axes[1].taps <= kMostPooledTaps;
}

/// `output` is dense, as (channel, pixel), and does not overlap the images.
template <class Reducer>
void pool(Context& context, const Patches& patches, const half* images, half padding, typename Reducer::Output* output,
          const Reducer& reducer) {
  const Windows windows = windowsInPacks<typename Reducer::Input>(context, patches, images);
  const Index packs = divideUp(windows.channels, kPackSize);
  launch(PoolKernel<ShortReducer<Reducer>>{windows, padding, Divider::by(packs), output,
                                           forShortLines(reducer, windows.taps())},
         gridOf(packs * windows.pixels()), context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_POOL_H
