// SPDX-License-Identifier: MPL-2.0
// The extents of any tensor expression. Finding them checks every node, where Eigen's evaluators would only assert.

#ifndef HALF_TENSOR_SHAPES_H
#define HALF_TENSOR_SHAPES_H

#include "Axes.h"
#include "Children.h"
#include "Patches.h"

#include <tuple>

namespace Half::HALF_ISA::internal {

/// In storage order. Throws std::invalid_argument if the expression's parts do not fit together.
template <class Xpr, class Device>
Extents extentsOf(const Xpr& xpr, const Device& device);

/// For a node whose `operands` have been checked.
template <class Xpr, class Device>
Extents extentsGiven(const Xpr& xpr, [[maybe_unused]] const Device& device, const Extents* operands,
                     [[maybe_unused]] int count) {
  constexpr bool kRowMajor = kIsRowMajor<Xpr>;
  const Extents& input = operands[0];
  Extents result;
  if constexpr (kIsKind<Xpr, Kind::Map, Kind::Nullary, Kind::ForcedEvaluation>) {
    for (int i = 1; i < count; ++i) Operation{"coefficient-wise operands differ", input, kRowMajor}.match(operands[i]);
    result = input;
  } else if constexpr (kIsNode<Eigen::TensorLayoutSwapOp, Xpr>) {
    result = input;
  } else if constexpr (kIsKind<Xpr, Kind::Reshape>) {
    result = Operation{"reshape", input, kRowMajor}.reshaped(entriesOf(xpr.dimensions()));
  } else if constexpr (kIsKind<Xpr, Kind::Shuffle, Kind::Cut>) {
    int chipped = -1;
    if constexpr (kRankOf<Xpr> < kRankOf<Bare<decltype(xpr.expression())>>)
      chipped = storageAxis(xpr.dim(), input.size(), kRowMajor);
    for (const Cut& cut : cutsOf(xpr, input)) {
      if (cut.axis != chipped) result.push(cut.count * cut.repeat);
    }
  } else if constexpr (kIsKind<Xpr, Kind::Reduction, Kind::ArgReduction, Kind::Trace>) {
    const AxisList reduced = reducedAxesOf(xpr, input);
    for (int axis = 0; axis < input.size(); ++axis) {
      if (!reduced.contains(axis)) result.push(input[axis]);
    }
  } else if constexpr (kIsKind<Xpr, Kind::Patches>) {
    result = extentsOfPatches(patchesOf(xpr, input), input);
  } else if constexpr (kIsKind<Xpr, Kind::Scan>) {
    linesOf(xpr, input);
    result = input;
  } else if constexpr (kIsKind<Xpr, Kind::Own>) {
    result = xpr.description().extents(operands);
  } else if constexpr (kIsKind<Xpr, Kind::Contraction>) {
    result = indicesOf(xpr, input, operands[1]).result;
  } else if constexpr (kIsKind<Xpr, Kind::Convolution>) {
    result = input;
    const AxisList axes = convolvedAxesOf(xpr, input, operands[1]);
    for (int i = 0; i < axes.size(); ++i) result[axes[i]] -= operands[1][i] - 1;
  } else if constexpr (kIsKind<Xpr, Kind::Concatenation>) {
    const Operation join = {"concatenate", input, kRowMajor};
    const int axis = join.axis(xpr.axis());
    result = operands[1];
    result[axis] = input[axis];
    if (result != input) join.reject(join.spell(input), " and ", join.spell(operands[1]), " differ in another axis");
    result[axis] += operands[1][axis];
  } else if constexpr (kIsKind<Xpr, Kind::Padding>) {
    const Extents before = paddingOf(xpr, input, true), after = paddingOf(xpr, input, false);
    for (int axis = 0; axis < input.size(); ++axis) result.push(before[axis] + input[axis] + after[axis]);
  } else {
    result = inOtherOrder(entriesOf(Eigen::TensorEvaluator<const Xpr, Device>(xpr, device).dimensions()), kRowMajor);
  }
  return result;
}

template <class Xpr, class Device>
Extents extentsOf(const Xpr& xpr, [[maybe_unused]] const Device& device) {
  if constexpr (kIsKind<Xpr, Kind::Stored>) {
    return inOtherOrder(entriesOf(xpr.dimensions()), kIsRowMajor<Xpr>);
  } else {
    const auto given = [&](const auto&... children) {
      static_assert(!kIsKind<Xpr, Kind::Map, Kind::Contraction, Kind::Convolution, Kind::Concatenation> ||
                        ((kIsRowMajor<Bare<decltype(children)>> == kIsRowMajor<Xpr>) && ...),
                    "the operands must have the same layout");
      const Extents operands[] = {extentsOf(children, device)..., Extents()};
      return extentsGiven(xpr, device, operands, sizeof...(children));
    };
    return std::apply(given, childrenOf(xpr));
  }
}

/// Returns the extents that both sides have.
template <class Lhs, class Rhs, class Device>
Extents checkAssignment(const Lhs& lhs, const Rhs& rhs, const Device& device) {
  static_assert(kIsRowMajor<Lhs> == kIsRowMajor<Rhs>, "both sides of an assignment must have the same layout");
  const Extents to = extentsOf(lhs, device), from = extentsOf(rhs, device);
  Operation{"assignment", to, kIsRowMajor<Lhs>}.receive(from);
  return to;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_SHAPES_H
