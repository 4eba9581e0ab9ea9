// SPDX-License-Identifier: MPL-2.0
// Gives attention's engines aligned rows: a view's own where it has them, and otherwise a copy's.

#ifndef HALF_GPU_ATTENTION_OPERANDS_H
#define HALF_GPU_ATTENTION_OPERANDS_H

#include "../../Shape/Attention.h"
#include "../Assign.h"

#include HALF_GPU_ENGINES_HEADER

namespace Half::HALF_ISA::internal::gpu::attention {

/// Whether a view of (size, tokens, heads, sequences) has aligned rows, each in a place of its own.
inline bool findRows(const View& view, const Extents& extents, Heads<half>& rows) {
  Extents strides;
  if (!findStrides(view.layout, extents, strides) || !isAligned(view.data()) || (extents[0] > 1 && strides[0] != 1))
    return false;
  for (int axis = 1; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) strides[axis] = kPackSize;
    if (strides[axis] <= 0 || strides[axis] % kPackSize != 0) return false;
  }
  rows = {reinterpret_cast<half*>(view.data()), strides[1], strides[2], strides[3]};
  return true;
}

/// Scratch memory for a view, with rows of whole packs.
HALF_LAZY inline View paddedLike(Context& context, View view, const Extents& extents) {
  const Index pitch = roundUp(extents[0], kPackSize), rows = productOf(extents) / extents[0];
  view.base = reinterpret_cast<char*>(context.scratch<half>(pitch * rows));
  view.layout = Layout::dense(extents[0]);
  view.layout.append({rows, pitch});
  return view;
}

HALF_LAZY inline Heads<const half> rowsOf(Context& context, const View& view, const Extents& extents) {
  Heads<half> rows = {};
  if (!findRows(view, extents, rows)) {
    const View padded = paddedLike(context, view, extents);
    copyView(context, view.copyKernels, padded, view);
    findRows(padded, extents, rows);
  }
  return {rows.data, rows.tokenStride, rows.headStride, rows.sequenceStride};
}

template <bool Masked>
void attendAsGuarded(Context& context, const AttentionProblem& problem) {
  if constexpr (kHasGuards<std::bool_constant<Masked>>) {
    if (reproducible()) return gpu::attend<Masked, true>(context, problem);
  }
  gpu::attend<Masked, false>(context, problem);
}

/// `operands` are the queries, keys, values and any mask, none of them empty.
template <int Count>
void attendViews(Context& context, const AttentionShape& shape, View (&operands)[Count], const Extents* extents,
                 const View& destination) {
  AttentionProblem problem = {shape,
                              rowsOf(context, operands[0], extents[0]),
                              rowsOf(context, operands[1], extents[1]),
                              rowsOf(context, operands[2], extents[2]),
                              {},
                              {}};
  constexpr bool kMasked = Count == 4;
  if constexpr (kMasked) {
    const Extents strides = stridesOf(context, operands[3], extents[3]);
    problem.mask = {{reinterpret_cast<const half*>(operands[3].data()), strides[1], strides[2], strides[3]},
                    strides[0]};
  }
  const Extents result = {shape.valueSize, shape.queries, shape.heads, shape.sequences};
  bool direct = shape.valueSize % kPackSize == 0 && findRows(destination, result, problem.out);
  for (const View& operand : operands) direct &= !operand.overlaps(destination);
  if (direct) return attendAsGuarded<kMasked>(context, problem);
  const View padded = paddedLike(context, destination, result);
  findRows(padded, result, problem.out);
  attendAsGuarded<kMasked>(context, problem);
  copyView(context, destination.copyKernels, destination, padded);
}

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_OPERANDS_H
