// SPDX-License-Identifier: MPL-2.0
// Reductions of complex halves, carried in double and rounded once in each part.

#ifndef HALF_CORE_COMPLEX_MEMBERS_H
#define HALF_CORE_COMPLEX_MEMBERS_H

#include <Eigen/Core>
#include <utility>

#include "../Layer.h"
#include "../Reductions/ThroughBase.h"
#include "../WideMembers.h"
#include "Coefficients.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define HALF_IN_DOUBLE(name) \
  auto name() const { return rounded(terms().name()); }
#define HALF_LINES_IN_DOUBLE(name)                                               \
  auto name() const {                                                            \
    refuseIfReproducible(kComplexHasNoOrder);                                    \
    auto wide = valueIn<double>(this->_expression());                            \
    return rounded(Eigen::VectorwiseOp<decltype(wide), Direction>(wide).name()); \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// What colwise() and rowwise() return.
template <class Xpr, int Direction>
class ComplexVectorwise : public Eigen::VectorwiseOp<Xpr, Direction> {
 public:
  explicit ComplexVectorwise(Xpr& xpr) : Eigen::VectorwiseOp<Xpr, Direction>(xpr) {}
  using Eigen::VectorwiseOp<Xpr, Direction>::operator=;

  HALF_LINES_IN_DOUBLE(sum)
  HALF_LINES_IN_DOUBLE(mean)
  HALF_LINES_IN_DOUBLE(squaredNorm)
  HALF_LINES_IN_DOUBLE(norm)
  HALF_LINES_IN_DOUBLE(normalized)
  void normalize() { this->m_matrix = normalized(); }
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Eigen's classes stand between these and Derived.

template <class Derived, class Root>
class ComplexReducingMembers : public Root {
  HALF_PASS_THROUGH(ComplexReducingMembers, Root)
  auto wide() const { return this->template cast<std::complex<double>>(); }
  auto terms() const { return refuseIfReproducible(kComplexHasNoOrder), wide(); }

 public:
  HALF_IN_DOUBLE(mean)

  using Root::redux;
  Total<ComplexHalf> redux(Eigen::internal::scalar_sum_op<ComplexHalf, ComplexHalf>&& add) const {
    return {Root::redux(std::as_const(add))};
  }

  auto colwise() { return ComplexVectorwise<Derived, Eigen::Vertical>(this->derived()); }
  auto rowwise() { return ComplexVectorwise<Derived, Eigen::Horizontal>(this->derived()); }
  auto colwise() const { return ComplexVectorwise<const Derived, Eigen::Vertical>(this->derived()); }
  auto rowwise() const { return ComplexVectorwise<const Derived, Eigen::Horizontal>(this->derived()); }

  template <class Other>
  bool isApprox(const Eigen::DenseBase<Other>& other,
                half precision = Eigen::NumTraits<half>::dummy_precision()) const {
    return wide().isApprox(other.derived().template cast<std::complex<double>>(), precision);
  }

  /// Than a matrix, or than a size.
  template <class Other>
  bool isMuchSmallerThan(const Other& other, half precision = Eigen::NumTraits<half>::dummy_precision()) const {
    if constexpr (std::is_class_v<Other> && !std::is_same_v<Other, half>) {
      return wide().isMuchSmallerThan(other.template cast<std::complex<double>>(), precision);
    } else {
      return wide().isMuchSmallerThan(static_cast<double>(other), precision);
    }
  }
};

template <class Derived, class Root>
class ComplexArrayMembers : public ComplexReducingMembers<Derived, Root> {
  using Reducing = ComplexReducingMembers<Derived, Root>;
  HALF_PASS_THROUGH(ComplexArrayMembers, Reducing)

 public:
  auto matrix() { return Wrapped<Eigen::MatrixWrapper<Derived>>(Root::matrix()); }
  auto matrix() const { return Wrapped<Eigen::MatrixWrapper<const Derived>>(Root::matrix()); }
};

template <class Derived, class Root>
class ComplexMatrixMembers : public WideMembers<Derived, Root, ComplexReducingMembers<Derived, Root>> {
  using Below = WideMembers<Derived, Root, ComplexReducingMembers<Derived, Root>>;
  HALF_PASS_THROUGH(ComplexMatrixMembers, Below)
  using Below::terms;
  using Below::wide;

 public:
  auto array() { return Wrapped<Eigen::ArrayWrapper<Derived>>(Root::array()); }
  auto array() const { return Wrapped<Eigen::ArrayWrapper<const Derived>>(Root::array()); }

  HALF_IN_DOUBLE(squaredNorm)
  HALF_IN_DOUBLE(norm)
  HALF_IN_DOUBLE(normalized)
  half stableNorm() const { return norm(); }
  half blueNorm() const { return norm(); }
  half hypotNorm() const { return norm(); }
  auto stableNormalized() const { return normalized(); }
  void normalize() { this->derived() = normalized(); }
  void stableNormalize() { normalize(); }
  auto inverse() const { return rounded(wide().eval().inverse()); }

  template <int P>
  half lpNorm() const {
    return half(terms().template lpNorm<P>());
  }

  template <class Other>
  ComplexHalf dot(const Eigen::MatrixBase<Other>& other) const {
    return rounded(terms().dot(other.template cast<std::complex<double>>()));
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)
#undef HALF_LINES_IN_DOUBLE
#undef HALF_IN_DOUBLE

/// Sends sum(), prod() and trace() down a traversal of ours, also through a reference to Eigen's base.
inline constexpr int kComplexTraversal = -17;

struct ComplexRedux {
  using PacketType = ComplexHalf;
  enum { Traversal = kComplexTraversal, Unrolling = Eigen::NoUnrolling };
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Evaluator>
struct redux_traits<scalar_sum_op<Half::internal::ComplexHalf, Half::internal::ComplexHalf>, Evaluator>
    : Half::internal::dense::ComplexRedux {};
template <class Evaluator>
struct redux_traits<scalar_product_op<Half::internal::ComplexHalf, Half::internal::ComplexHalf>, Evaluator>
    : Half::internal::dense::ComplexRedux {};

template <template <class, class> class Functor, class T, class Evaluator>
struct redux_impl<Functor<T, T>, Evaluator, Half::internal::dense::kComplexTraversal, NoUnrolling> {
  template <class Xpr>
  HALF_FUNC static T run(const Evaluator& evaluator, const Functor<T, T>&, const Xpr& xpr) {
    Half::internal::refuseIfReproducible(Half::internal::kComplexHasNoOrder);
    using Wide = std::complex<double>;
    Wide total = std::is_same_v<Functor<T, T>, scalar_product_op<T, T>> ? 1 : 0;
    for (Index outer = 0; outer < xpr.outerSize(); ++outer) {
      for (Index inner = 0; inner < xpr.innerSize(); ++inner)
        total =
            Functor<Wide, Wide>()(total, Half::internal::scalarIn<double>(evaluator.coeffByOuterInner(outer, inner)));
    }
    return Half::internal::rounded(total);
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_COMPLEX_MEMBERS_H
