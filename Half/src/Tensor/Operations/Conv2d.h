// SPDX-License-Identifier: MPL-2.0
// Half::conv2d, as a product of Eigen's patches, which every device reads through strides.

#ifndef HALF_TENSOR_OPERATIONS_CONV2D_H
#define HALF_TENSOR_OPERATIONS_CONV2D_H

#include <array>

#include "../Shapes.h"

namespace Half {

/// The options of `conv2d`. Each pair is (height, width), in both layouts.
struct Conv2dOptions {
  std::array<Eigen::Index, 2> stride{1, 1};
  /// The zeros on each of the two sides.
  std::array<Eigen::Index, 2> padding{0, 0};
  /// The distance between a filter's taps.
  std::array<Eigen::Index, 2> dilation{1, 1};
  /// Divides the channels and the outputs. A group's outputs see only its own channels.
  Eigen::Index groups = 1;
};

namespace HALF_ISA::internal {

/// In the comments, axes are in storage order.
struct Conv2dShape {
  PatchAxis across, down;
  /// (channel of a group, group, tap, pixel) and (channel of a group, tap, output of a group, group).
  Extents patches, filters;
  /// (output, width, height, batch).
  Extents result;

  HALF_LAZY HALF_NOINLINE static Conv2dShape of(const Extents& x, const Extents& w, const Conv2dOptions& options,
                                                bool rowMajor) {
    enum Axis { kChannel, kWidth, kHeight, kBatch, kOutput = kBatch };
    const Operation conv2d = {"conv2d", x, rowMajor};
    const Index groups = options.groups;
    const auto require = [&](bool holds, const char* need) {
      if (holds) return;
      conv2d.reject(need, "; x is ", conv2d.spell(x), ", w ", conv2d.spell(w), ", and groups ", groups);
    };
    require(groups >= 1 && x[kChannel] % groups == 0 && w[kOutput] % groups == 0,
            "the groups must divide the channels and the outputs");
    require(w[kChannel] == x[kChannel] / groups, "w must have the channels of one group of x");
    require(options.padding[0] >= 0 && options.padding[1] >= 0, "a padding may not be negative");
    const auto along = [&](Axis axis, std::size_t option) {
      return placePatches(conv2d, {x[axis], 1, w[axis], options.dilation[option], options.stride[option]},
                          {PatchPadding::kGiven, options.padding[option], options.padding[option]});
    };
    const PatchAxis across = along(kWidth, 1), down = along(kHeight, 0);
    const Index images = patchesAlong(conv2d, {across, down}).images, taps = across.taps * down.taps;
    return {across,
            down,
            {w[kChannel], groups, taps, across.patches * down.patches * images},
            {w[kChannel], taps, w[kOutput] / groups, groups},
            {w[kOutput], across.patches, down.patches, images}};
  }
};

template <class T, bool RowMajor>
Eigen::array<T, 4> fourDimensions(const Extents& extents) {
  const Extents e = inOtherOrder(extents, RowMajor);
  return {static_cast<T>(e[0]), static_cast<T>(e[1]), static_cast<T>(e[2]), static_cast<T>(e[3])};
}

/// `x` and `w` are of half, and `Out` is half or float.
template <class Out, class X, class W>
auto conv2dOf(const X& x, const W& w, const Conv2dOptions& options) {
  constexpr bool kRowMajor = kIsRowMajor<X>;
  const Eigen::DefaultDevice host;
  const Conv2dShape shape = Conv2dShape::of(extentsOf(x, host), extentsOf(w, host), options, kRowMajor);
  const PatchAxis &across = shape.across, &down = shape.down;
  const Eigen::TensorImagePatchOp<Eigen::Dynamic, Eigen::Dynamic, const X> extracted(
      x, across.taps, down.taps, across.stride, down.stride, across.dilation, down.dilation, 1, 1, across.before,
      across.before, down.before, down.before, half(0));
  const auto patches = extracted.reshape(fourDimensions<Index, kRowMajor>(shape.patches));
  const auto filters = w.reshape(fourDimensions<Index, kRowMajor>(shape.filters));
  const auto result = fourDimensions<typename Eigen::internal::traits<X>::Index, kRowMajor>(shape.result);
  const char* const text = kRowMajor ? "ptgc,gotc->pgo" : "cgtp,ctog->ogp";
  if constexpr (std::is_same_v<Out, half>) {
    return einsum<3>(text, patches, filters).reshape(result);
  } else {
    return einsum<3>(text, patches.template cast<float>(), filters.template cast<float>()).reshape(result);
  }
}

}  // namespace HALF_ISA::internal

/// Cross-correlation with the channels last. In `RowMajor`, x is (batch, height, width, channels), w is (outputs,
/// height, width, channels / groups), and the result (batch, height, width, outputs); in `ColMajor` they are reversed.
/// Two operands of the form `t.cast<float>()` give float. Throws std::invalid_argument if they do not fit the options.
template <class X, class W>
HALF_TAGGED auto conv2d(const internal::TensorExpression<X>& x, const internal::TensorExpression<W>& w,
                        const Conv2dOptions& options = {}) {
  static_assert((internal::kIsHalf<X> && internal::kIsHalf<W>) || (internal::kIsWidened<X> && internal::kIsWidened<W>),
                "conv2d takes two tensors of half, or for a float result two of the form x.cast<float>()");
  static_assert(internal::kRankOf<X> == 4 && internal::kRankOf<W> == 4, "conv2d takes tensors of rank 4");
  static_assert(internal::kIsRowMajor<X> == internal::kIsRowMajor<W>,
                "the operands of conv2d must have the same layout");
  return internal::conv2dOf<internal::ScalarOf<X>>(internal::unwidened(internal::derived(x)),
                                                   internal::unwidened(internal::derived(w)), options);
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_CONV2D_H
