// SPDX-License-Identifier: MPL-2.0
// Sums, norms and dot products of sparse expressions, which Eigen would accumulate in half.

#ifndef HALF_CORE_SPARSE_MEMBERS_H
#define HALF_CORE_SPARSE_MEMBERS_H

#include <Eigen/Core>
#include <cmath>

#include "../../Accumulate/ExactSum.h"
#include "../Reductions/ThroughBase.h"
#include "Traits.h"

namespace Half::HALF_ISA::internal::sparse {

template <class Xpr>
inline constexpr bool kIsProduct = false;
template <class Lhs, class Rhs>
inline constexpr bool kIsProduct<Eigen::Product<Lhs, Rhs, Eigen::AliasFreeProduct>> = true;

template <class Xpr>
auto withMembers(const Xpr& xpr);

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses): Eigen's classes stand between this
// and Derived, and the macros' arguments are names.
#define HALF_VIEW_IF(qualifier, finish, name)                                  \
  template <int... Sizes, class... Arguments>                                  \
  decltype(auto) name(const Arguments&... arguments) qualifier {               \
    if constexpr (sizeof...(Sizes) == 0) {                                     \
      return finish(withMembers(Root::name(arguments...)));                    \
    } else {                                                                   \
      return finish(withMembers(Root::template name<Sizes...>(arguments...))); \
    }                                                                          \
  }
#define HALF_VIEW(name) HALF_VIEW_IF(, , name) HALF_VIEW_IF(const, asConstant, name)

/// `Root` is Eigen's class.
template <class Derived, class Root = Eigen::SparseMatrixBase<Derived>>
class Members : public Root {
  using Wide = WithParts<double, ScalarOf<Derived>>;

 public:
  Members() = default;
  explicit Members(const Root& root) : Root(root) {}
  using Root::operator=;

  ScalarOf<Derived> sum() const {
    if constexpr (kIsSquaresOfMatrix<Derived> && !std::is_same_v<Root, Derived>) warnOfNorm<Derived>();
    if constexpr (kIsHalf<Derived>) {
      ExactSum total{};
      forEachStored(this->derived(), [&](half value) { total.add(value); });
      return total.sum<half>();
    } else {
      return rounded(terms().sum());
    }
  }

  /// Wrapped, so that its sum is not taken for one of Eigen's norms.
  decltype(auto) cwiseAbs2() const {
    using Squares = SquaresOf<Derived>;
    return asConstant(Members<Squares, Squares>(Squares(this->derived())));
  }

  half squaredNorm() const { return half(terms().squaredNorm()); }
  half norm() const { return half(terms().norm()); }
  half blueNorm() const { return norm(); }

  /// The other vector is dense or sparse.
  template <class Other>
  ScalarOf<Derived> dot(const Other& other) const {
    return rounded(terms().dot(other.template cast<Wide>()));
  }

  using Root::isApprox;
  template <class Other>
  bool isApprox(const Eigen::SparseMatrixBase<Other>& other,
                const half& precision = Eigen::NumTraits<half>::dummy_precision()) const {
    return wide().isApprox(other.template cast<Wide>(), precision);
  }

  auto pruned(const ScalarOf<Derived>& reference = ScalarOf<Derived>(half(0)),
              const half& epsilon = Eigen::NumTraits<half>::dummy_precision()) const {
    if constexpr (kIsProduct<Derived>) {
      // Eigen would multiply and prune in one pass, with sums in half.
      MatrixIn<half, Derived> product = this->derived();
      product.prune(reference, epsilon);
      return product;
    } else {
      return withMembers(Root::pruned(reference, epsilon));
    }
  }

  auto transpose() { return withMembers(Root::transpose()); }
  decltype(auto) transpose() const { return asConstant(withMembers(Root::transpose())); }
  decltype(auto) adjoint() const { return asConstant(withMembers(Root::adjoint())); }
  auto row(Index i) { return withMembers(Root::row(i)); }
  decltype(auto) row(Index i) const { return asConstant(withMembers(Root::row(i))); }
  auto col(Index j) { return withMembers(Root::col(j)); }
  decltype(auto) col(Index j) const { return asConstant(withMembers(Root::col(j))); }

  template <int Mode>
  decltype(auto) triangularView() const {
    return asConstant(withMembers(Root::template triangularView<Mode>()));
  }

  HALF_VIEW(block)
  HALF_VIEW(topRows)
  HALF_VIEW(middleRows)
  HALF_VIEW(bottomRows)
  HALF_VIEW(leftCols)
  HALF_VIEW(middleCols)
  HALF_VIEW(rightCols)
  HALF_VIEW(topLeftCorner)
  HALF_VIEW(topRightCorner)
  HALF_VIEW(bottomLeftCorner)
  HALF_VIEW(bottomRightCorner)
  HALF_VIEW(head)
  HALF_VIEW(segment)
  HALF_VIEW(tail)

 private:
  auto wide() const { return this->derived().template cast<Wide>(); }
  auto terms() const { return refuseIfReproducible(kSparseHasNoOrder), wide(); }
};

#undef HALF_VIEW
#undef HALF_VIEW_IF
// NOLINTEND(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses)

/// Some of Eigen's views name their base directly, and get our members on top.
template <class Xpr>
auto withMembers(const Xpr& xpr) {
  if constexpr (std::is_base_of_v<Members<Xpr>, Xpr>) {
    return xpr;
  } else {
    return Members<Xpr, Xpr>(xpr);
  }
}

template <class Op, class Lhs, class Rhs>
class BinaryBase : public Members<Eigen::CwiseBinaryOp<Op, Lhs, Rhs>> {
 public:
  using Derived = Eigen::CwiseBinaryOp<Op, Lhs, Rhs>;
  using Base = Eigen::SparseMatrixBase<Derived>;
  EIGEN_GENERIC_PUBLIC_INTERFACE(Derived)

  BinaryBase() {
    static_assert(!kIsSparse<Bare<Lhs>> || !kIsSparse<Bare<Rhs>> ||
                      ((Evaluator<Lhs>::Flags ^ Evaluator<Rhs>::Flags) & Eigen::RowMajorBit) == 0,
                  "both sparse operands must have the same storage order");
  }
};

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen {

template <class Op, class Lhs, class Rhs, class StorageKind>
class CwiseBinaryOpImpl;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define HALF_BINARY_BASE(parameters, ...)                                                            \
  template <HALF_UNPACK parameters, class Lhs, class Rhs>                                            \
  class CwiseBinaryOpImpl<                                                                           \
      __VA_ARGS__, Lhs, Rhs,                                                                         \
      Half::internal::First<Sparse, Half::internal::IfNarrow<CwiseBinaryOp<__VA_ARGS__, Lhs, Rhs>>>> \
      : public Half::internal::sparse::BinaryBase<__VA_ARGS__, Lhs, Rhs> {};
HALF_BINARY_BASE((template <class...> class Op, class... Scalars), Op<Scalars...>)
HALF_BINARY_BASE((template <class, class, int> class Op, class S, class T, int NaNs), Op<S, T, NaNs>)
#undef HALF_BINARY_BASE

namespace internal {

#define HALF_SPARSE_BASE(parameters, ...)                                                                       \
  template <HALF_UNPACK parameters>                                                                             \
  struct generic_xpr_base<__VA_ARGS__, Half::internal::First<MatrixXpr, Half::internal::IfNarrow<__VA_ARGS__>>, \
                          Sparse> {                                                                             \
    using type = Half::internal::sparse::Members<__VA_ARGS__>;                                                  \
  };
HALF_SPARSE_BASE((template <class...> class Node, class... Parts), Node<Parts...>)
HALF_SPARSE_BASE((class Lhs, class Rhs, int Option), Product<Lhs, Rhs, Option>)
#undef HALF_SPARSE_BASE
// NOLINTEND(bugprone-macro-parentheses)

template <class Xpr>
struct traits<Half::internal::sparse::Members<Xpr, Xpr>> : traits<Xpr> {};

}  // namespace internal
}  // namespace Eigen

#endif  // HALF_CORE_SPARSE_MEMBERS_H
