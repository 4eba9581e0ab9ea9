// SPDX-License-Identifier: MPL-2.0
// Routes every way in which Eigen evaluates a product of halves to our kernels.

#ifndef HALF_CORE_PRODUCTS_EVALUATORS_H
#define HALF_CORE_PRODUCTS_EVALUATORS_H

#include <Eigen/Core>
#include <type_traits>

#include "Multiply.h"

namespace Half::HALF_ISA::internal::dense {

template <class Xpr>
inline constexpr bool kIsHomogeneous = kHasShape<Xpr, Eigen::HomogeneousShape>;

/// Whether we multiply a dense matrix with this, on either side. An outer product with a sparse vector is sparse.
template <class Other, class Lhs, class Rhs>
constexpr bool goesWithDense() {
  if constexpr (sparse::kIsSparse<Other>) {
    return int{Eigen::internal::product_type<Lhs, Rhs>::value} != int{Eigen::OuterProduct};
  } else if constexpr (kIsHomogeneous<Other>) {
    // A Transform passes for dense, but is no matrix.
    return std::is_base_of_v<Eigen::MatrixBase<Lhs>, Lhs>;
  } else {
    return kIsDense<Other> || kIsTriangle<Other>;
  }
}

/// Products of halves are ours, and those of floats in which a matrix, or both operands, are halves cast to float.
template <class Lhs, class Rhs>
constexpr bool isOurProduct() {
  if constexpr (kIsNarrow<ScalarOf<Lhs>> && kIsNarrow<ScalarOf<Rhs>>) {
    return (kIsDense<Lhs> && goesWithDense<Rhs, Lhs, Rhs>()) || (kIsDense<Rhs> && goesWithDense<Lhs, Lhs, Rhs>());
  } else if constexpr (ReadsHalves<Lhs>::value || ReadsHalves<Rhs>::value) {
    return std::is_same_v<ScalarOf<Lhs>, ScalarOf<Rhs>> && kIsDense<Lhs> && kIsDense<Rhs> &&
           ((ReadsHalves<Lhs>::value && (ReadsHalves<Rhs>::value || Lhs::RowsAtCompileTime != 1)) ||
            (ReadsHalves<Rhs>::value && Rhs::ColsAtCompileTime != 1));
  } else {
    return false;
  }
}

template <class Lhs, class Rhs>
inline constexpr bool kIsOurProduct = isOurProduct<std::remove_const_t<Lhs>, std::remove_const_t<Rhs>>();

template <class Lhs, class Rhs>
using IfOurProduct = std::enable_if_t<kIsOurProduct<Lhs, Rhs>>;

/// Recognises one of our products under any number of scalar factors and divisors.
template <class Xpr, bool IsScaled = Scaling<Xpr>::value>
struct ScaledProduct : std::false_type {};

template <class Lhs, class Rhs, int Option>
struct ScaledProduct<Eigen::Product<Lhs, Rhs, Option>, false> : std::bool_constant<kIsOurProduct<Lhs, Rhs>> {
  template <class Destination>
  HALF_FUNC static void evaluate(Destination& destination, const Eigen::Product<Lhs, Rhs, Option>& xpr,
                                 cpu::Update update) {
    multiply(destination, xpr.lhs(), xpr.rhs(), update);
  }
};

/// A float's reciprocal, which -ffast-math puts in place of a division, would move those quotients that lie midway
/// between two halves. A product with a double's reciprocal rounds to the same float as the true quotient.
template <class S, class T, class Left, class Right>
struct ScaledProduct<Eigen::CwiseBinaryOp<Eigen::internal::scalar_quotient_op<S, T>, Left, Right>, true>
    : std::bool_constant<ScaledProduct<std::remove_const_t<Left>>::value> {
  template <class Destination, class Xpr>
  HALF_FUNC static void evaluate(Destination& destination, const Xpr& xpr, cpu::Update update) {
    using Wide = WithParts<float, ScalarOf<Destination>>;
    PlainIn<float, Destination> sums;
    sums.resize(destination.rows(), destination.cols());
    ScaledProduct<std::remove_const_t<Left>>::evaluate(sums, xpr.lhs(), {update.factor, false});
    const double reciprocal = opaque(1 / opaque(double{Scaling<Xpr>::divisor(xpr)}));
    sums = (sums.template cast<WithParts<double, Wide>>() * reciprocal).template cast<Wide>();
    if (update.accumulate) sums += destination.template cast<Wide>();
    destination = sums.template cast<ScalarOf<Destination>>();
  }
};

template <class Xpr>
struct ScaledProduct<Xpr, true> : std::bool_constant<ScaledProduct<typename Scaling<Xpr>::Inner>::value> {
  template <class Destination>
  HALF_FUNC static void evaluate(Destination& destination, const Xpr& xpr, cpu::Update update) {
    update.factor *= Scaling<Xpr>::factor(xpr);
    ScaledProduct<typename Scaling<Xpr>::Inner>::evaluate(destination, Scaling<Xpr>::inner(xpr), update);
  }
};

/// Eigen itself moves the factor of `s * (a * b)` onto a, where an Operand finds it.
template <class Left, class Right>
inline constexpr bool kEigenMovesFactor = false;
template <class Left, class A, class B>
inline constexpr bool kEigenMovesFactor<Left, const Eigen::Product<A, B, Eigen::DefaultProduct>> = kIsConstant<Left>;

template <class Op, class Left, class Right>
using IfScaledProduct =
    std::enable_if_t<ScaledProduct<Eigen::CwiseBinaryOp<Op, Left, Right>>::value && !kEigenMovesFactor<Left, Right>>;

/// How an assignment operator treats a product, for the three that can be applied in float.
template <class Functor>
struct UpdateOf;
template <class T>
struct UpdateOf<Eigen::internal::assign_op<T, T>> {
  static constexpr int kSign = 1, kAccumulates = 0;
};
template <class T>
struct UpdateOf<Eigen::internal::add_assign_op<T, T>> {
  static constexpr int kSign = 1, kAccumulates = 1;
};
template <class T>
struct UpdateOf<Eigen::internal::sub_assign_op<T, T>> {
  static constexpr int kSign = -1, kAccumulates = 1;
};

struct ProductAssignment {
  template <class Destination, class Xpr, class Functor>
  HALF_FUNC static void run(Destination& destination, const Xpr& xpr, const Functor& functor) {
    Eigen::internal::resize_if_allowed(destination, xpr, functor);
    ScaledProduct<Xpr>::evaluate(destination, xpr, {UpdateOf<Functor>::kSign, UpdateOf<Functor>::kAccumulates != 0});
  }
};

/// An evaluator that holds its expression's whole value, which `Compute::run(value, xpr, assign_op)` gives.
template <class Xpr, class Compute>
class ValueEvaluator : public Evaluator<typename Xpr::PlainObject> {
  using Plain = typename Xpr::PlainObject;

 public:
  enum { Flags = Evaluator<Plain>::Flags | Eigen::EvalBeforeNestingBit };

  HALF_FUNC explicit ValueEvaluator(const Xpr& xpr) {
    Compute::run(value_, xpr, Eigen::internal::assign_op<ScalarOf<Xpr>, ScalarOf<Xpr>>());
    // The base comes to life before the value that it points to, so it is made again.
    ::new (static_cast<Evaluator<Plain>*>(this)) Evaluator<Plain>(value_);
  }

 private:
  Plain value_;
};

template <class Xpr>
class RealLazyEvaluator : public Eigen::internal::evaluator_base<Xpr> {
 public:
  using XprType = Xpr;
  using Scalar = ScalarOf<Xpr>;
  using CoeffReturnType = Scalar;
  enum {
    CoeffReadCost = Eigen::HugeCost,
    Flags = (Xpr::Flags & Eigen::RowMajorBit) | (Xpr::IsVectorAtCompileTime ? Eigen::LinearAccessBit : 0),
    Alignment = 0
  };

  HALF_FUNC explicit RealLazyEvaluator(const Xpr& xpr) : a_(xpr.lhs()), b_(xpr.rhs()) {}

  HALF_FUNC Scalar coeff(Index row, Index column) const {
    if constexpr (kHasGuards<Xpr> && kHasKernels) {
      if (reproducible()) {
        const Index depth = a_.view().columns;
        Scalar value;
        cpu::multiplyAsContraction(a_.view().block(row, 0, 1, depth), b_.view().block(0, column, depth, 1),
                                   cpu::MatrixView<Scalar>{&value, 1, 1, 1, 1}, {}, {a_.factor * b_.factor, false});
        return value;
      }
    }
    return static_cast<Scalar>(a_.factor * b_.factor * cpu::productAt(a_.view(), b_.view(), row, column));
  }

  HALF_FUNC Scalar coeff(Index index) const { return Xpr::RowsAtCompileTime == 1 ? coeff(0, index) : coeff(index, 0); }

 private:
  Operand<Bare<typename Xpr::Lhs>> a_;
  Operand<Bare<typename Xpr::Rhs>> b_;
};

template <class Xpr>
using LazyEvaluator =
    std::conditional_t<kIsComplexHalf<Xpr>, ValueEvaluator<Xpr, ProductAssignment>, RealLazyEvaluator<Xpr>>;

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Lhs, class Rhs>
struct evaluator<Product<Lhs, Rhs, HALF_VALUE_IF(int, DefaultProduct, Half::internal::dense::kIsOurProduct<Lhs, Rhs>)>>
    : Half::internal::dense::ValueEvaluator<Product<Lhs, Rhs, DefaultProduct>,
                                            Half::internal::dense::ProductAssignment> {
  using evaluator::ValueEvaluator::ValueEvaluator;
};

template <class Lhs, class Rhs>
struct evaluator<Product<Lhs, Rhs, HALF_VALUE_IF(int, LazyProduct, Half::internal::dense::kIsOurProduct<Lhs, Rhs>)>>
    : Half::internal::dense::LazyEvaluator<Product<Lhs, Rhs, LazyProduct>> {
  HALF_FUNC explicit evaluator(const Product<Lhs, Rhs, LazyProduct>& xpr)
      : Half::internal::dense::LazyEvaluator<Product<Lhs, Rhs, LazyProduct>>(xpr) {}
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
#define HALF_ASSIGN_PRODUCT(Functor, Option)                                                                 \
  template <class Destination, class Lhs, class Rhs, class T>                                                \
  struct Assignment<Destination, Product<Lhs, Rhs, Option>, Functor<T, T>,                                   \
                    Half::internal::First<Dense2Dense, Half::internal::dense::IfOurProduct<Lhs, Rhs>>, void> \
      : Half::internal::dense::ProductAssignment {};
#define HALF_SCALED(Op) CwiseBinaryOp<Op<S, T>, Left, Right>
#define HALF_IF_SCALED(Op, Type) \
  Half::internal::First<Type, Half::internal::dense::IfScaledProduct<Op<S, T>, Left, Right>>
#define HALF_ASSIGN_SCALED(Functor, Op)                                                                 \
  template <class Destination, class S, class T, class Left, class Right, class U>                      \
  struct Assignment<Destination, HALF_SCALED(Op), Functor<U, U>, HALF_IF_SCALED(Op, Dense2Dense), void> \
      : Half::internal::dense::ProductAssignment {};
#define HALF_ASSIGN_PRODUCTS(Functor)            \
  HALF_ASSIGN_PRODUCT(Functor, DefaultProduct)   \
  HALF_ASSIGN_PRODUCT(Functor, LazyProduct)      \
  HALF_ASSIGN_SCALED(Functor, scalar_product_op) \
  HALF_ASSIGN_SCALED(Functor, scalar_quotient_op)
#define HALF_EVALUATE_SCALED(Op)                                                                           \
  template <class S, class T, class Left, class Right>                                                     \
  struct evaluator<HALF_IF_SCALED(Op, HALF_SCALED(Op))>                                                    \
      : Half::internal::dense::ValueEvaluator<HALF_SCALED(Op), Half::internal::dense::ProductAssignment> { \
    using evaluator::ValueEvaluator::ValueEvaluator;                                                       \
  };                                                                                                       \
  template <class S, class T, class Left, class Right>                                                     \
  struct evaluator_assume_aliasing<HALF_SCALED(Op), HALF_IF_SCALED(Op, DenseShape)> : std::true_type {};
// NOLINTEND(bugprone-macro-parentheses)
HALF_ASSIGN_PRODUCTS(assign_op)
HALF_ASSIGN_PRODUCTS(add_assign_op)
HALF_ASSIGN_PRODUCTS(sub_assign_op)
HALF_EVALUATE_SCALED(scalar_product_op)
HALF_EVALUATE_SCALED(scalar_quotient_op)
#undef HALF_EVALUATE_SCALED
#undef HALF_ASSIGN_SCALED
#undef HALF_IF_SCALED
#undef HALF_SCALED
#undef HALF_ASSIGN_PRODUCTS
#undef HALF_ASSIGN_PRODUCT

/// Eigen would turn `d = c + a * b` into `d = c; d += a * b`, which rounds differently from the expression.
template <class Destination, class Other, class Product, template <class, class> class Functor, class Second>
struct assignment_from_xpr_op_product<Destination, Other, Product, Functor<Half::half, Half::half>, Second> {
  template <class Xpr, class Original>
  HALF_FUNC static void run(Destination& destination, const Xpr& xpr, const Original& functor) {
    call_dense_assignment_loop(destination, xpr, functor);
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_PRODUCTS_EVALUATORS_H
