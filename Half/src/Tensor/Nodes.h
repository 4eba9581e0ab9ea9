// SPDX-License-Identifier: MPL-2.0
// Our own nodes of tensor expressions, and einsum.

#ifndef HALF_TENSOR_NODES_H
#define HALF_TENSOR_NODES_H

#include "../Shape/EinsumText.h"
#include "Traits.h"

#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace Half::HALF_ISA::internal {

template <class Xpr>
inline constexpr int kRankOf = Eigen::internal::traits<std::remove_const_t<Xpr>>::NumDimensions;

template <class Xpr>
inline constexpr bool kIsRowMajor =
    int{Eigen::internal::traits<std::remove_const_t<Xpr>>::Layout} == int{Eigen::RowMajor};

template <class Description, class... Operands>
class OwnOp;

template <int Rank, class Lhs, class Rhs>
class EinsumOp;

/// The traits of a read-only node with the index type and layout of `Model`.
template <class Model, int Rank, class T = ScalarOf<Model>>
struct NodeTraits {
  using Scalar = T;
  using StorageKind = typename Eigen::internal::traits<Model>::StorageKind;
  using Index = typename Eigen::internal::traits<Model>::Index;
  using PointerType = Scalar*;
  static constexpr int NumDimensions = Rank;
  static constexpr int Layout = Eigen::internal::traits<Model>::Layout;
  enum { Flags = 0 };
};

}  // namespace Half::HALF_ISA::internal

namespace Eigen::internal {

template <class Description, class Model, class... Others>
struct traits<Half::internal::OwnOp<Description, Model, Others...>>
    : Half::internal::NodeTraits<Model, Description::kRank, typename Description::Scalar> {};

template <int Rank, class Lhs, class Rhs>
struct traits<Half::internal::EinsumOp<Rank, Lhs, Rhs>> : Half::internal::NodeTraits<Lhs, Rank> {};

}  // namespace Eigen::internal

namespace Half {
namespace HALF_ISA::internal {

/// The member types that Eigen expects of an expression. A parent holds the node by value.
template <class Derived>
class Node : public Eigen::TensorBase<Derived, Eigen::ReadOnlyAccessors> {
 public:
  using Scalar = ScalarOf<Derived>;
  using RealScalar = Scalar;
  using CoeffReturnType = Scalar;
  using Nested = Derived;
  using StorageKind = typename Eigen::internal::traits<Derived>::StorageKind;
  using Index = typename Eigen::internal::traits<Derived>::Index;

 private:
  Node() = default;
  friend Derived;
};

template <std::size_t At, class Operand>
struct NestedOperand {
  typename Operand::Nested operand;
};

/// Unlike a std::tuple it is trivially copyable, as a GPU compiler needs a node to be.
template <class Numbers, class... Operands>
struct NestedOperands;
template <std::size_t... At, class... Operands>
struct NestedOperands<std::index_sequence<At...>, Operands...> : NestedOperand<At, Operands>... {
  std::tuple<const Operands&...> tied() const { return {NestedOperand<At, Operands>::operand...}; }
};

template <class T, int Rank>
struct Describes {
  using Scalar = T;
  static constexpr int kRank = Rank;
  /// Whether `onGpu` is as fast for a destination that is shuffled.
  static constexpr bool kStoresThroughStrides = false;
  /// Whether `onGpu` takes the rest of the expression, lowered, after the destination.
  static constexpr bool kHasEpilogue = false;
};

/// The node of an operation that kernels compute whole. Its `Description` is trivially copyable, derives from
/// `Describes` with the result's scalar and rank, and has
///
///   extents(const Extents* operands)               the result's, in storage order; throws if the operands do not fit
///   onCpu(workers, Scalar* out, inputs...)         `out` is dense, not empty, and overlaps no operand; see host::Input
///   onGpu(evaluation, destination, operands...)    where HALF_GPU_KERNELS is defined; the result is not empty
template <class Description, class... Operands>
class OwnOp : public Node<OwnOp<Description, Operands...>> {
 public:
  explicit OwnOp(const Description& description, const Operands&... operands)
      : description_(description), operands_{{operands}...} {}

  const Description& description() const { return description_; }
  std::tuple<const Operands&...> operands() const { return operands_.tied(); }

 private:
  Description description_;
  NestedOperands<std::index_sequence_for<Operands...>, Operands...> operands_;
};

template <int Rank, class Lhs, class Rhs>
class EinsumOp : public Node<EinsumOp<Rank, Lhs, Rhs>> {
  static_assert((kIsHalf<Lhs> && kIsHalf<Rhs>) || (kIsWidened<Lhs> && kIsWidened<Rhs>),
                "einsum takes two tensors of half, or for a float result two of the form x.cast<float>()");
  static_assert(kIsRowMajor<Lhs> == kIsRowMajor<Rhs>, "the operands of einsum must have the same layout");

 public:
  EinsumOp(std::string_view text, const Lhs& lhs, const Rhs& rhs)
      : lhs_(lhs), rhs_(rhs), text_(text, kRankOf<Lhs>, kRankOf<Rhs>, Rank) {}

  HALF_FUNC const Bare<typename Lhs::Nested>& lhsExpression() const { return lhs_; }
  HALF_FUNC const Bare<typename Rhs::Nested>& rhsExpression() const { return rhs_; }
  const EinsumText& text() const { return text_; }

 private:
  typename Lhs::Nested lhs_;
  typename Rhs::Nested rhs_;
  EinsumText text_;
};

template <class Derived>
using TensorExpression = Eigen::TensorBase<Derived, Eigen::ReadOnlyAccessors>;

template <class Derived>
const Derived& derived(const TensorExpression<Derived>& xpr) {
  return static_cast<const Derived&>(xpr);
}

}  // namespace HALF_ISA::internal

/// A contraction in NumPy's notation, such as "bij,bjk->bik", with a result of the given rank. Throws
/// std::invalid_argument for a bad text.
template <int Rank, class A, class B>
HALF_TAGGED internal::EinsumOp<Rank, A, B> einsum(std::string_view text, const internal::TensorExpression<A>& a,
                                                  const internal::TensorExpression<B>& b) {
  return {text, internal::derived(a), internal::derived(b)};
}

}  // namespace Half

#endif  // HALF_TENSOR_NODES_H
