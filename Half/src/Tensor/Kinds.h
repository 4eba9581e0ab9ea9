// SPDX-License-Identifier: MPL-2.0
// Sorts the nodes of tensor expressions by what they do.

#ifndef HALF_TENSOR_KINDS_H
#define HALF_TENSOR_KINDS_H

#include "Nodes.h"

namespace Half::HALF_ISA::internal {

enum class Kind {
  /// A tensor in memory.
  Stored,
  Nullary,
  /// Coefficient-wise work on one or more operands.
  Map,
  /// The same elements in the same storage order.
  Reshape,
  Shuffle,
  /// Any other selection or repetition of elements that strides can express.
  Cut,
  /// Overlapping windows of a padded image or volume.
  Patches,
  Reduction,
  ArgReduction,
  Scan,
  Trace,
  /// An operation of ours that describes itself.
  Own,
  Contraction,
  Convolution,
  Concatenation,
  Padding,
  ForcedEvaluation,
  Other
};

template <Kind Value>
using KindIs = std::integral_constant<Kind, Value>;

// Overloads, not specialisations, so that a class derived from a TensorMap counts as one.
KindIs<Kind::Other> kindOf(const void*);
template <class T, int Rank, int Options, class IndexType>
KindIs<Kind::Stored> kindOf(const Eigen::Tensor<T, Rank, Options, IndexType>*);
template <class T, class Sizes, int Options, class IndexType>
KindIs<Kind::Stored> kindOf(const Eigen::TensorFixedSize<T, Sizes, Options, IndexType>*);
template <class Plain, int Options>
KindIs<Kind::Stored> kindOf(const Eigen::TensorMap<Plain, Options>*);
template <Eigen::DenseIndex Axis, class X>
KindIs<Kind::Cut> kindOf(const Eigen::TensorChippingOp<Axis, X>*);
template <Eigen::DenseIndex Rows, Eigen::DenseIndex Columns, class X>
KindIs<Kind::Patches> kindOf(const Eigen::TensorImagePatchOp<Rows, Columns, X>*);
template <Eigen::DenseIndex Planes, Eigen::DenseIndex Rows, Eigen::DenseIndex Columns, class X>
KindIs<Kind::Patches> kindOf(const Eigen::TensorVolumePatchOp<Planes, Rows, Columns, X>*);
template <class Reducer, class Axes, class X>
KindIs<Kind::Reduction> kindOf(const Eigen::TensorReductionOp<Reducer, Axes, X>*);
template <class... Parts>
KindIs<Kind::Own> kindOf(const OwnOp<Parts...>*);
template <int Rank, class Lhs, class Rhs>
KindIs<Kind::Contraction> kindOf(const EinsumOp<Rank, Lhs, Rhs>*);

#define HALF_KIND(kind, Op) \
  template <class... Parts> \
  KindIs<Kind::kind> kindOf(const Eigen::Op<Parts...>*);
HALF_KIND(Nullary, TensorCwiseNullaryOp)
HALF_KIND(Map, TensorCwiseUnaryOp)
HALF_KIND(Map, TensorCwiseBinaryOp)
HALF_KIND(Map, TensorCwiseTernaryOp)
HALF_KIND(Map, TensorSelectOp)
HALF_KIND(Map, TensorConversionOp)
HALF_KIND(Reshape, TensorReshapingOp)
HALF_KIND(Reshape, TensorLayoutSwapOp)
HALF_KIND(Shuffle, TensorShufflingOp)
HALF_KIND(Cut, TensorBroadcastingOp)
HALF_KIND(Cut, TensorSlicingOp)
HALF_KIND(Cut, TensorStridingSlicingOp)
HALF_KIND(Cut, TensorStridingOp)
HALF_KIND(Cut, TensorReverseOp)
HALF_KIND(ArgReduction, HALF_ARG_REDUCTION_OP)
HALF_KIND(Scan, TensorScanOp)
HALF_KIND(Trace, TensorTraceOp)
HALF_KIND(Contraction, TensorContractionOp)
HALF_KIND(Convolution, TensorConvolutionOp)
HALF_KIND(Concatenation, TensorConcatenationOp)
HALF_KIND(Padding, TensorPaddingOp)
HALF_KIND(ForcedEvaluation, TensorForcedEvalOp)
#undef HALF_KIND

template <class Xpr>
inline constexpr Kind kKindOf = decltype(kindOf(static_cast<const Bare<Xpr>*>(nullptr)))::value;

template <class Xpr, Kind... Any>
inline constexpr bool kIsKind = ((kKindOf<Xpr> == Any) || ...);

template <class Xpr>
inline constexpr bool kIsEinsum = false;
template <int Rank, class Lhs, class Rhs>
inline constexpr bool kIsEinsum<EinsumOp<Rank, Lhs, Rhs>> = true;

template <template <class...> class Op, class Xpr>
inline constexpr bool kIsNode = false;
template <template <class...> class Op, class... Parts>
inline constexpr bool kIsNode<Op, Op<Parts...>> = true;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_KINDS_H
