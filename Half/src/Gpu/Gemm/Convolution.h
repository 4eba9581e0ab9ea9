// SPDX-License-Identifier: MPL-2.0
// Convolutions of images by the engines that find the patches, and their padding, themselves. To them the outputs are
// rows, the pixels columns, the channels the depth, and the taps terms.

#ifndef HALF_GPU_GEMM_CONVOLUTION_H
#define HALF_GPU_GEMM_CONVOLUTION_H

#include "../../Shape/ConvolutionAxes.h"
#include "../PadPixels.h"
#include "Contract.h"
#include "Depthwise.h"
#include "ResultOrder.h"

#include <numeric>

namespace Half::HALF_ISA::internal::gpu {

/// Where it pays, a row of a window counts as a single tap with that many more channels. Few channels then fill a block
/// of depth, and need only be padded until each window starts at a pack.
struct JoinedTaps {
  PaddedRow images, filters;

  static std::optional<JoinedTaps> of(const Patches& patches) {
    // A pass over the images has to save this share of the blocks, unless they need one anyway.
    constexpr Index kLeastSaving = 2;
    const PatchAxis& across = patches.axes[0];
    const Index channels = roundUp(patches.channels, kPackSize / std::gcd(across.stride, Index{kPackSize}));
    const Index joined = divideUp(channels * across.taps, kBlockDepth),
                separate = divideUp(patches.channels, kBlockDepth) * across.taps;
    const bool pays = patches.channels % kPackSize != 0 || joined * kLeastSaving <= separate;
    if (across.dilation != 1 || !pays) return {};
    return JoinedTaps{{channels, across.reach(), across.before}, {channels, across.taps, 0}};
  }
};

class Convolution {
 public:
  Convolution(const Patches& patches, const ConvolutionAxes& axes) : patches_(patches), axes_(axes) {}

  /// Whether such an engine takes it. The other way is `contractPatches`.
  HALF_NOINLINE bool suits(const Throughput& throughput) const {
    if (!Windows::describes(patches_)) return false;
    if (axes_.depthwise) return patches_.channels >= kLeastChannelsForPacks && taps() <= kMaxBlocksPerSum * kBlockDepth;
    const Windows windows = Windows::of(patches_, nullptr, patches_.channels);
    // Padding very few channels to a pack is only small beside a result that has as many.
    return throughput.loadsWindows != nullptr && throughput.loadsWindows(windows) &&
           (patches_.channels >= kLeastChannelsForPacks || axes_.outputs >= kPackSize);
  }

  /// Assigns `tree` as `contract` does. The images are dense halves, and do not overlap the destination.
  template <class Product, int Instructions, class T, class Tree>
  void assign(Context& context, const T* images, View filters, const Extents& filterExtents, const Extents& result,
              const Tree& tree, View* leaves, Destination& destination) const {
    if (filters.overlaps(destination.view())) destination.redirect();
    applyView(context, {&filters, 1}, filterExtents, reordering(filterExtents, axes_.filters));
    orderResult(context, result, axes_.result, {leaves, Tree::kLeaves}, destination);
    const auto epilogueFor = [&](const Problem& problem) {
      return epilogueOf<Product, Instructions>(problem, tree, leaves, destination.view(), NoHook());
    };
    if (axes_.depthwise) {
      const Windows windows = windowsInPacks(context, patches_, images);
      Problem sides = {};
      sides.a.width = windows.channels, sides.b.width = windows.pixels();
      depthwise::multiply(context, windows, depthwiseFilters<T>(context, filters), epilogueFor(sides));
    } else {
      Windows windows;
      const Problem problem = problemOf(context, images, filters, windows);
      multiply(context, problem, epilogueFor(problem));
    }
  }

 private:
  Index taps() const { return patches_.axes[0].taps * patches_.axes[1].taps; }

  /// The filters, whose elements are in the order of these extents.
  static PixelRows filterRows(Context& context, View& filters, Index channels, Index pixels, Index rows) {
    const Extents strides = stridesOf(context, filters, {channels, pixels, rows});
    return {reinterpret_cast<const half*>(filters.data()),
            {channels, strides[0]},
            {pixels, strides[1]},
            {rows, strides[2]}};
  }

  template <class T>
  const T* depthwiseFilters(Context& context, View& filters) const {
    const PixelRows rows = filterRows(context, filters, patches_.channels, taps(), 1);
    const Index channels = roundUp(patches_.channels, kPackSize);
    const bool ready = filters.layout.isDense() && channels == patches_.channels && isAligned(rows.data);
    return ready ? rows.data : padPixels<T>(context, rows, {channels, taps(), 0});
  }

  /// Filters whose channels or outputs are contiguous.
  static Operand operandOf(const PixelRows& filters) {
    const bool depthMajor = filters.channels.stride == 1;
    const auto strideOf = [](const Mode& mode) { return mode.extent == 1 ? kPackSize : mode.stride; };
    const Index pitch = strideOf(depthMajor ? filters.rows : filters.channels), tapStride = strideOf(filters.pixels);
    const bool aligned = (depthMajor || filters.rows.stride == 1) && isAligned(filters.data) &&
                         lesser(pitch, tapStride) > 0 && pitch % kPackSize == 0 && tapStride % kPackSize == 0;
    const OuterIndex tap = {Divider::by(1), Divider::by(filters.pixels.extent), tapStride, true};
    const half* const end = filters.data + Layout{0, {filters.channels, filters.pixels, filters.rows}}.highest() + 1;
    return {filters.data, filters.data, end, filters.rows.extent, depthMajor, pitch, 1, {tap}, aligned};
  }

  /// Copies what the engine could not read, and describes the patches in `windows`, at which the problem points.
  template <class T>
  Problem problemOf(Context& context, const T* images, View& filters, Windows& windows) const {
    const PatchAxis &across = patches_.axes[0], &down = patches_.axes[1];
    const auto paddedFilters = [&](const T* data, Index tapStep) {
      return operandOf(
          {data, {windows.channels, 1}, {windows.taps(), tapStep}, {axes_.outputs, windows.taps() * tapStep}});
    };
    Operand a = {};
    if (const auto joined = JoinedTaps::of(patches_)) {
      const PaddedRow& row = joined->images;
      windows = {padPixels<T>(context, rowsOf(patches_, images), row),
                 static_cast<int>(row.channels * across.taps),
                 static_cast<int>(patches_.images),
                 row.step() * down.extent,
                 WindowAxis::of({across.patches, 1, 1, 1, 1, 0, across.patches}, across.stride * row.channels),
                 WindowAxis::of(down, row.step())};
      const PixelRows rows = filterRows(context, filters, patches_.channels, across.taps, down.taps * axes_.outputs);
      a = paddedFilters(padPixels<T>(context, rows, joined->filters), joined->filters.step());
    } else {
      windows = windowsInPacks(context, patches_, images);
      const PixelRows rows = filterRows(context, filters, patches_.channels, taps(), axes_.outputs);
      a = operandOf(rows);
      if (!a.aligned)
        a = paddedFilters(padPixels<T>(context, rows, {windows.across.step, taps(), 0}), windows.across.step);
    }
    const half* const end = windows.data + windows.images * windows.imageStep;
    const Operand b = {windows.data, windows.data, end, windows.pixels(), true, windows.across.step, 0, {}, true};
    // Patches that are simply all the pixels are a matrix.
    const auto isWhole = [](const WindowAxis& axis) {
      return axis.taps == 1 && axis.stride == 1 && axis.before == 0 && axis.count() == axis.extent;
    };
    const bool matrix =
        isWhole(windows.across) && isWhole(windows.down) && windows.down.step == windows.across.extent * b.pitch;
    if (matrix) a.outerCount = 0;
    return {a, b, windows.channels, windows.taps(), 1, matrix ? nullptr : &windows};
  }

  const Patches& patches_;
  const ConvolutionAxes& axes_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_CONVOLUTION_H
