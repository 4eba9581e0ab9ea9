// SPDX-License-Identifier: MPL-2.0
// Reads and checks the arguments of Eigen's extract_image_patches and extract_volume_patches.

#ifndef HALF_TENSOR_PATCHES_H
#define HALF_TENSOR_PATCHES_H

#include "../Shape/Patches.h"
#include "Axes.h"

namespace Half::HALF_ISA::internal {

/// Sizes, strides and paddings stay below this, so that no product of two overflows.
inline constexpr Index kPatchLimit = Index{1} << 30;

struct PatchPadding {
  enum Kind { kGiven, kSame, kSameOrCropped } kind;
  Index before, after;
};

/// Settles the padding and the number of patches along an axis.
HALF_LAZY HALF_NOINLINE inline PatchAxis placePatches(const Operation& operation, PatchAxis axis,
                                                      PatchPadding padding) {
  for (const Index argument : {axis.inflation, axis.taps, axis.dilation, axis.stride}) {
    if (argument < 1 || argument >= kPatchLimit)
      operation.reject("a size, stride or dilation is ", argument, ", but must be 1 to 2^30 - 1");
  }
  for (const Index margin : {padding.before, padding.after}) {
    if (margin <= -kPatchLimit || margin >= kPatchLimit) operation.reject("a padding must be below 2^30");
  }
  if (padding.kind == PatchPadding::kGiven) {
    const Index room = axis.inflated() + padding.before + padding.after;
    axis.patches = room < axis.span() ? 0 : (room - axis.span()) / axis.stride + 1;
    axis.before = padding.before;
  } else {
    axis.patches = divideUp(axis.inflated(), axis.stride);
    axis.before = (axis.reach() - axis.inflated()) / 2;
    if (padding.kind == PatchPadding::kSame) axis.before = axis.inputStart();
  }
  if (axis.patches == 0) {
    operation.reject("a window of ", axis.span(), " does not fit the extent ", axis.extent, " of ",
                     operation.spell(operation.extents), " with its padding");
  }
  return axis;
}

HALF_NOINLINE inline Patches patchesAlong(const Operation& operation, const ShortList<PatchAxis>& axes) {
  Patches patches = {operation.extents[0], 1, axes};
  for (int i = 1 + axes.size(); i < operation.rank(); ++i) patches.images *= operation.extents[i];
  constexpr double kMostElements = 0x1p60;
  double elements = static_cast<double>(std::max<Index>(patches.channels, 1) * std::max<Index>(patches.images, 1));
  for (const PatchAxis& axis : axes)
    elements *= std::max(static_cast<double>(axis.framed()), static_cast<double>(axis.taps) * axis.patches);
  if (elements > kMostElements) operation.reject("the padded input or its patches have over 2^60 elements");
  return patches;
}

template <class Xpr>
PatchPadding paddingIn(const Xpr& x, PatchPadding::Kind same, Index before, Index after) {
  if (x.padding_explicit()) return {PatchPadding::kGiven, before, after};
  return {x.padding_type() == Eigen::PADDING_SAME ? same : PatchPadding::kGiven, 0, 0};
}

/// Eigen's rows are the axis after the channels in storage order, in either layout.
template <Eigen::DenseIndex Rows, Eigen::DenseIndex Columns, class Input>
Patches patchesOf(const Eigen::TensorImagePatchOp<Rows, Columns, Input>& x, const Extents& input) {
  static_assert(kRankOf<Input> >= 3, "extract_image_patches takes a tensor of rank 3 or more");
  const Operation extract = {"extract_image_patches", input, kIsRowMajor<Input>};
  const PatchAxis rows = {input[1], x.row_inflate_strides(), x.patch_rows(), x.in_row_strides(), x.row_strides()},
                  columns = {input[2], x.col_inflate_strides(), x.patch_cols(), x.in_col_strides(), x.col_strides()};
  constexpr auto kSame = PatchPadding::kSame;
  return patchesAlong(extract,
                      {placePatches(extract, rows, paddingIn(x, kSame, x.padding_top(), x.padding_bottom())),
                       placePatches(extract, columns, paddingIn(x, kSame, x.padding_left(), x.padding_right()))});
}

/// Unlike those of an image, these are centred even if they cover less than the input.
template <Eigen::DenseIndex Planes, Eigen::DenseIndex Rows, Eigen::DenseIndex Columns, class Input>
Patches patchesOf(const Eigen::TensorVolumePatchOp<Planes, Rows, Columns, Input>& x, const Extents& input) {
  static_assert(kRankOf<Input> >= 4, "extract_volume_patches takes a tensor of rank 4 or more");
  const Operation extract = {"extract_volume_patches", input, kIsRowMajor<Input>};
  const auto place = [&](const PatchAxis& axis, Index before, Index after) {
    return placePatches(extract, axis, paddingIn(x, PatchPadding::kSameOrCropped, before, after));
  };
  return patchesAlong(
      extract, {place({input[1], x.plane_inflate_strides(), x.patch_planes(), x.in_plane_strides(), x.plane_strides()},
                      x.padding_top_z(), x.padding_bottom_z()),
                place({input[2], x.row_inflate_strides(), x.patch_rows(), x.in_row_strides(), x.row_strides()},
                      x.padding_top(), x.padding_bottom()),
                place({input[3], x.col_inflate_strides(), x.patch_cols(), x.in_col_strides(), x.col_strides()},
                      x.padding_left(), x.padding_right())});
}

/// Channels, taps along each axis, all patches of an image, and the input's other axes.
HALF_NOINLINE inline Extents extentsOfPatches(const Patches& patches, const Extents& input) {
  Extents extents = {patches.channels};
  Index count = 1;
  for (const PatchAxis& axis : patches.axes) extents.push(axis.taps), count *= axis.patches;
  extents.push(count);
  for (int i = 1 + patches.axes.size(); i < input.size(); ++i) extents.push(input[i]);
  return extents;
}

/// The first node of an expression that is not a reshape.
template <class Xpr>
const auto& beneathReshapes(const Xpr& xpr) {
  if constexpr (kIsKind<Xpr, Kind::Reshape>) {
    return beneathReshapes(xpr.expression());
  } else {
    return xpr;
  }
}

/// Whether an operand is patches, perhaps reshaped and then widened.
template <class Xpr>
inline constexpr bool kIsPatches =
    kIsKind<decltype(beneathReshapes(std::declval<const Unwidened<Xpr>&>())), Kind::Patches>;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_PATCHES_H
