// SPDX-License-Identifier: MPL-2.0
// Our own nodes of tensor expressions, and the public functions that make them.

#ifndef HALF_TENSOR_NODES_H
#define HALF_TENSOR_NODES_H

#include "../Shape/EinsumText.h"
#include "Traits.h"

#include <string_view>
#include <type_traits>

namespace Half::HALF_ISA::internal {

template <class Xpr>
inline constexpr int kRankOf = Eigen::internal::traits<std::remove_const_t<Xpr>>::NumDimensions;

template <class Xpr>
inline constexpr bool kIsRowMajor =
    int{Eigen::internal::traits<std::remove_const_t<Xpr>>::Layout} == int{Eigen::RowMajor};

enum class Normalisation { Softmax, LogSoftmax, LayerNorm };

template <Normalisation Kind, class Operand>
class NormalisationOp;

template <int Rank, class Lhs, class Rhs>
class EinsumOp;

/// The traits of a read-only node with the scalar, index type and layout of `Model`.
template <class Model, int Rank>
struct NodeTraits {
  using Scalar = ScalarOf<Model>;
  using StorageKind = typename Eigen::internal::traits<Model>::StorageKind;
  using Index = typename Eigen::internal::traits<Model>::Index;
  using PointerType = Scalar*;
  static constexpr int NumDimensions = Rank;
  static constexpr int Layout = Eigen::internal::traits<Model>::Layout;
  enum { Flags = 0 };
};

}  // namespace Half::HALF_ISA::internal

namespace Eigen::internal {

template <Half::internal::Normalisation Kind, class Operand>
struct traits<Half::internal::NormalisationOp<Kind, Operand>>
    : Half::internal::NodeTraits<Operand, Half::internal::kRankOf<Operand>> {};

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

template <Normalisation Kind, class Operand>
class NormalisationOp : public Node<NormalisationOp<Kind, Operand>> {
  static_assert(kIsHalf<Operand> || std::is_same_v<ScalarOf<Operand>, float>,
                "softmax, logSoftmax and layerNorm take a tensor of half or float");

 public:
  static constexpr Normalisation kKind = Kind;

  NormalisationOp(const Operand& operand, Eigen::Index axis, float epsilon)
      : operand_(operand), axis_(axis), epsilon_(epsilon) {}

  HALF_FUNC const Bare<typename Operand::Nested>& expression() const { return operand_; }
  Eigen::Index axis() const { return axis_; }
  float epsilon() const { return epsilon_; }

 private:
  typename Operand::Nested operand_;
  Eigen::Index axis_;
  float epsilon_;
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

/// exp(x) / sum(exp(x)) along `axis`, within 1 ulp at any length. An entry of -inf gives +0; a line with a NaN or +inf,
/// or with only -inf, gives NaN.
template <class X>
HALF_TAGGED internal::NormalisationOp<internal::Normalisation::Softmax, X> softmax(
    const internal::TensorExpression<X>& x, Eigen::Index axis) {
  return {internal::derived(x), axis, 0};
}

/// The logarithm of `softmax`, within 1 ulp.
template <class X>
HALF_TAGGED internal::NormalisationOp<internal::Normalisation::LogSoftmax, X> logSoftmax(
    const internal::TensorExpression<X>& x, Eigen::Index axis) {
  return {internal::derived(x), axis, 0};
}

/// (x - mean) / sqrt(variance + epsilon) along `axis`, within 1 ulp. The variance divides by the length.
template <class X>
HALF_TAGGED internal::NormalisationOp<internal::Normalisation::LayerNorm, X> layerNorm(
    const internal::TensorExpression<X>& x, Eigen::Index axis, float epsilon = 1e-5F) {
  return {internal::derived(x), axis, epsilon};
}

/// A contraction in NumPy's notation, such as "bij,bjk->bik", with a result of the given rank. Throws
/// std::invalid_argument for a bad text.
template <int Rank, class A, class B>
HALF_TAGGED internal::EinsumOp<Rank, A, B> einsum(std::string_view text, const internal::TensorExpression<A>& a,
                                                  const internal::TensorExpression<B>& b) {
  return {text, internal::derived(a), internal::derived(b)};
}

}  // namespace Half

#endif  // HALF_TENSOR_NODES_H
