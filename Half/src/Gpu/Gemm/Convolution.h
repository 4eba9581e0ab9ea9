// SPDX-License-Identifier: MPL-2.0
// Convolutions of images by the engines that find the patches, and their padding, themselves. To them the outputs are
// rows, the pixels columns, the channels the depth, and the taps terms.

#ifndef HALF_GPU_GEMM_CONVOLUTION_H
#define HALF_GPU_GEMM_CONVOLUTION_H

#include "../../Shape/ConvolutionAxes.h"
#include "Contract.h"
#include "Depthwise.h"
#include "JoinedTaps.h"
#include "ResultOrder.h"

namespace Half::HALF_ISA::internal::gpu {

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

  /// The filters as images of this width. They are copied if that takes more strides, or an int could not hold them.
  HALF_LAZY HALF_NOINLINE StridedImages filterImages(Context& context, View& filters, Index width) const {
    if (filters.layout.highest() - filters.layout.lowest() >= Windows::kMostElements) materialise(context, filters);
    const Extents extents = {patches_.channels, width, taps() / width, axes_.outputs};
    const Extents strides = stridesOf(context, filters, extents);
    const auto mode = [&](int axis) { return Mode{extents[axis], strides[axis]}; };
    return {reinterpret_cast<const half*>(filters.data()), mode(0), mode(1), mode(2), mode(3)};
  }

  template <class T>
  const T* depthwiseFilters(Context& context, View& filters) const {
    const StridedImages given = filterImages(context, filters, taps());
    const bool ready = filters.layout.isDense() && patches_.channels % kPackSize == 0 && isAligned(given.data);
    return ready ? given.data : padChannels<T>(context, given);
  }

  /// For filters with a single row of taps. It is `aligned` if the engine can read it.
  HALF_NOINLINE static Operand operandOf(const StridedImages& filters) {
    const Mode &channels = filters.channels, &taps = filters.across, &outputs = filters.images;
    const bool depthMajor = channels.stride == 1;
    const auto strideOf = [](const Mode& mode) { return mode.extent == 1 ? kPackSize : mode.stride; };
    const Index pitch = strideOf(depthMajor ? outputs : channels), tapStride = strideOf(taps);
    const bool aligned = (depthMajor || outputs.stride == 1) && isAligned(filters.data) &&
                         lesser(pitch, tapStride) > 0 && pitch % kPackSize == 0 && tapStride % kPackSize == 0;
    const OuterIndex tap = {Divider::by(1), Divider::by(taps.extent), tapStride, true};
    const half* const end = filters.data + Layout{0, {channels, taps, outputs}}.highest() + 1;
    return {filters.data, filters.data, end, outputs.extent, depthMajor, pitch, 1, {tap}, aligned};
  }

  /// Copies what the engine could not read, and describes the patches in `windows`, at which the problem points.
  template <class T>
  Problem problemOf(Context& context, const T* images, View& filters, Windows& windows) const {
    const auto copiedFilters = [&](const T* copy, Index tapStep) {
      return operandOf(
          {copy, {windows.channels, 1}, {windows.taps(), tapStep}, {1, 0}, {axes_.outputs, windows.taps() * tapStep}});
    };
    Operand a = {};
    if (const auto joined = JoinedTaps::of(patches_, axes_.outputs)) {
      windows =
          joined->windowsOver(patches_, padPixels<T>(context, StridedImages::dense(patches_, images), joined->images));
      const StridedImages given = filterImages(context, filters, patches_.axes[0].taps);
      a = copiedFilters(padPixels<T>(context, given, joined->filters), joined->filters.step());
    } else {
      windows = windowsInPacks(context, patches_, images);
      const StridedImages given = filterImages(context, filters, taps());
      a = operandOf(given);
      if (!a.aligned) a = copiedFilters(padChannels<T>(context, given), windows.across.step);
    }
    const half* const end = windows.data + windows.images * windows.imageStep;
    const Operand b = {windows.data, windows.data, end, windows.pixels(), true, windows.across.step, 0, {}, true};
    const bool matrix = windows.areAllPixels();
    if (matrix) a.outerCount = 0;
    return {a, b, windows.channels, windows.taps(), 1, matrix ? nullptr : &windows};
  }

  const Patches& patches_;
  const ConvolutionAxes& axes_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_CONVOLUTION_H
