// SPDX-License-Identifier: MPL-2.0
// Members that hide those of Eigen which have no hook and would overflow or round several times in half.

#ifndef HALF_CORE_MEMBERS_H
#define HALF_CORE_MEMBERS_H

#include <Eigen/Core>
#include <cmath>

#include "Complex/Members.h"
#include "Layer.h"
#include "Reductions/Partial.h"
#include "Reductions/ThroughBase.h"
#include "Solvers/Cofactors.h"
#include "Sparse/SolverCheck.h"
#include "WideMembers.h"

namespace Half::HALF_ISA::internal::dense {

// Rounding an integer bound first gives the same result as rounding afterwards, because rounding keeps order.
#define HALF_INTEGER_BOUND(name)                                                   \
  using Root::name;                                                                \
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0> \
  HALF_FUNC auto(name)(Integer bound) const {                                      \
    return (Root::name)(half(bound));                                              \
  }

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Eigen's classes stand between these and Derived.

/// For half expressions, and for those cast to float. `Root` is Eigen's class.
template <class Derived, class Root>
class SummingMembers : public Root {
  template <class Xpr, int Direction>
  using Lines = std::conditional_t<kIsHalf<Derived>, GeometricLines<Vectorwise<Xpr, Direction>>,
                                   WidenedVectorwise<Xpr, Direction>>;

  HALF_PASS_THROUGH(SummingMembers, Root)

 public:
  HALF_FUNC ScalarOf<Derived> sum() const {
    if constexpr (kIsSquaresOfMatrix<Derived> && !std::is_same_v<Root, Derived>) warnOfNorm<Derived>();
    return total();
  }

  using Root::redux;
  HALF_FUNC Total<half> redux(Eigen::internal::scalar_sum_op<half, half>&&) const { return {total()}; }
  HALF_FUNC half redux(Eigen::internal::scalar_hypot_op<half, half>&&) const {
    return reduce<cpu::NormReducer>(this->derived());
  }

  HALF_FUNC ScalarOf<Derived> mean() const { return reduce<cpu::MeanReducer>(this->derived()); }

  HALF_FUNC auto colwise() { return Lines<Derived, Eigen::Vertical>(this->derived()); }
  HALF_FUNC auto rowwise() { return Lines<Derived, Eigen::Horizontal>(this->derived()); }
  HALF_FUNC auto colwise() const { return Lines<const Derived, Eigen::Vertical>(this->derived()); }
  HALF_FUNC auto rowwise() const { return Lines<const Derived, Eigen::Horizontal>(this->derived()); }

 private:
  HALF_FUNC ScalarOf<Derived> total() const {
    if constexpr (kIsDotTerms<Derived>) {
      return dense::dot(this->derived().lhs(), this->derived().rhs());
    } else {
      return reduce<cpu::SumReducer>(this->derived());
    }
  }
};

template <class Derived, class Root>
class ArrayMembers : public SummingMembers<Derived, Root> {
  using Summing = SummingMembers<Derived, Root>;
  HALF_PASS_THROUGH(ArrayMembers, Summing)

 public:
  HALF_INTEGER_BOUND(min)
  HALF_INTEGER_BOUND(max)
  HALF_INTEGER_BOUND(cwiseMin)
  HALF_INTEGER_BOUND(cwiseMax)

  HALF_FUNC ArrayMembers& array() { return *this; }
  HALF_FUNC const ArrayMembers& array() const { return *this; }
  HALF_FUNC auto matrix() { return Wrapped<Eigen::MatrixWrapper<Derived>>(Root::matrix()); }
  HALF_FUNC auto matrix() const { return Wrapped<Eigen::MatrixWrapper<const Derived>>(Root::matrix()); }
};

template <class Derived, class Root>
class MatrixMembers : public WideMembers<Derived, Root, SummingMembers<Derived, Root>> {
  using Below = WideMembers<Derived, Root, SummingMembers<Derived, Root>>;
  using Plain = typename Root::PlainObject;
  HALF_PASS_THROUGH(MatrixMembers, Below)

 public:
  HALF_INTEGER_BOUND(cwiseMin)
  HALF_INTEGER_BOUND(cwiseMax)

  HALF_FUNC Derived& matrix() { return this->derived(); }
  HALF_FUNC const Derived& matrix() const { return this->derived(); }
  HALF_FUNC auto array() { return Wrapped<Eigen::ArrayWrapper<Derived>>(Root::array()); }
  HALF_FUNC auto array() const { return Wrapped<Eigen::ArrayWrapper<const Derived>>(Root::array()); }

  HALF_FUNC half squaredNorm() const { return reduce<cpu::SquaredNormReducer>(this->derived()); }
  HALF_FUNC half norm() const { return reduce<cpu::NormReducer>(this->derived()); }
  HALF_FUNC half stableNorm() const { return norm(); }
  HALF_FUNC half blueNorm() const { return norm(); }
  HALF_FUNC half hypotNorm() const { return norm(); }

  template <int P>
  HALF_FUNC half lpNorm() const {
    if constexpr (P == 1 || P == Eigen::Infinity) {
      return Root::template lpNorm<P>();
    } else if constexpr (P == 2) {
      return norm();
    } else {
      return powerNorm(this->derived(), P);
    }
  }

  HALF_FUNC void normalize() {
    const auto divisor =
        static_cast<float>(cpu::concluded<cpu::Conclusion::Divisor>(wideSquaredNorm(this->derived()), 0));
    this->derived() = (this->template cast<float>() / divisor).template cast<half>();
  }

  HALF_FUNC Plain normalized() const {
    Plain result = this->derived();
    result.normalize();
    return result;
  }

  HALF_FUNC void stableNormalize() { normalize(); }
  HALF_FUNC Plain stableNormalized() const { return normalized(); }

  template <class Other>
  bool isOrthogonal(const Eigen::MatrixBase<Other>& other,
                    const half& precision = Eigen::NumTraits<half>::dummy_precision()) const {
    const auto& a = this->eval();
    const auto& b = other.eval();
    return std::fabs(wideDot(a, b)) <= precision * std::sqrt(wideSquaredNorm(a) * wideSquaredNorm(b));
  }

  /// Evaluated, so that it has our members.
  HALF_FUNC auto inverse() const {
    if constexpr (kIsFixedUpTo<Root::RowsAtCompileTime, 4>) {
      return Plain(Root::inverse());
    } else {
      return Root::inverse();
    }
  }

  /// Eigen's default threshold, 0.01, would refuse most matrices.
  template <class Result>
  void computeInverseAndDetWithCheck(Result& result, half& det, bool& invertible,
                                     const half& threshold = half(0)) const {
    CofactorsInDouble::run(this->derived(), threshold, result, det, invertible);
  }

  template <class Result>
  void computeInverseWithCheck(Result& result, bool& invertible, const half& threshold = half(0)) const {
    half det;
    computeInverseAndDetWithCheck(result, det, invertible, threshold);
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)
#undef HALF_INTEGER_BOUND

template <class Derived>
inline constexpr bool kIsMatrixKind =
    std::is_same_v<typename Eigen::internal::traits<Derived>::XprKind, Eigen::MatrixXpr>;

template <class Derived, class Root>
using Members = std::conditional_t<
    kIsComplexHalf<Derived>,
    std::conditional_t<kIsMatrixKind<Derived>, ComplexMatrixMembers<Derived, Root>, ComplexArrayMembers<Derived, Root>>,
    std::conditional_t<kIsMatrixKind<Derived>, MatrixMembers<Derived, Root>, ArrayMembers<Derived, Root>>>;

/// What array(), matrix() and homogeneous() return.
template <class Wrapper>
class Wrapped : public Members<Wrapper, Wrapper> {
  using Below = Members<Wrapper, Wrapper>;

 public:
  HALF_FUNC explicit Wrapped(const Wrapper& wrapper) : Below(wrapper) {}
  using Below::operator=;
};

template <class Derived, class Root>
struct BaseOf : sparse::SolverCheck<Derived> {
  using type = std::conditional_t<kIsWidened<Derived>, SummingMembers<Derived, Root>, Members<Derived, Root>>;
};

template <class Derived>
using IfHasMembers = std::enable_if_t<kIsHalfOrWidened<Derived> || kIsComplexHalf<Derived>>;

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Eigen's Solve derives from this.
template <class Derived>
class SolutionBase : public Members<Derived, Eigen::MatrixBase<Derived>> {
 public:
  using Base = Eigen::MatrixBase<Derived>;
  EIGEN_DENSE_PUBLIC_INTERFACE(Derived)
  static_assert(std::is_empty_v<sparse::SolverCheck<Derived>>);
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Wrapper>
struct traits<Half::internal::dense::Wrapped<Wrapper>> : traits<Wrapper> {};

template <class Wrapper>
struct evaluator<Half::internal::dense::Wrapped<Wrapper>> : evaluator<Wrapper> {
  HALF_FUNC explicit evaluator(const Wrapper& wrapper) : evaluator<Wrapper>(wrapper) {}
};

// Puts our members under every expression. Each form of template must be named, to be more specific than Eigen is.
// NOLINTBEGIN(bugprone-macro-parentheses): an argument names a template.
#define HALF_BASE_OF(parameters, Xpr, Kind, Root)                                                          \
  template <HALF_UNPACK parameters>                                                                        \
  struct dense_xpr_base<HALF_UNPACK Xpr,                                                                   \
                        Half::internal::First<Kind, Half::internal::dense::IfHasMembers<HALF_UNPACK Xpr>>> \
      : Half::internal::dense::BaseOf<HALF_UNPACK Xpr, Root<HALF_UNPACK Xpr>> {};
// NOLINTEND(bugprone-macro-parentheses)
HALF_FOR_EACH_DENSE_FORM(HALF_BASE_OF, MatrixXpr, MatrixBase)
HALF_FOR_EACH_DENSE_FORM(HALF_BASE_OF, ArrayXpr, ArrayBase)
#undef HALF_BASE_OF

}  // namespace Eigen::internal

namespace Eigen {

// What solve() returns names its base directly too, but through a class that can be specialised for each form of
// solver. NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define HALF_SOLUTION_OF(parameters, ...)                                                        \
  template <HALF_UNPACK parameters, class Rhs>                                                   \
  class SolveImpl<__VA_ARGS__, Rhs, Half::internal::First<Dense, Half::internal::IfNarrow<Rhs>>> \
      : public Half::internal::dense::SolutionBase<Solve<__VA_ARGS__, Rhs>> {};
// NOLINTEND(bugprone-macro-parentheses)
HALF_SOLUTION_OF((template <class...> class Solver, class... Parts), Solver<Parts...>)
HALF_SOLUTION_OF((class M, int UpLo), LLT<M, UpLo>)
HALF_SOLUTION_OF((class M, int UpLo), LDLT<M, UpLo>)
HALF_SOLUTION_OF((template <class, int, class> class Solver, class M, int UpLo, class Part), Solver<M, UpLo, Part>)
HALF_SOLUTION_OF((class M, unsigned Mode), TriangularView<M, Mode>)
#undef HALF_SOLUTION_OF

}  // namespace Eigen

#endif  // HALF_CORE_MEMBERS_H
