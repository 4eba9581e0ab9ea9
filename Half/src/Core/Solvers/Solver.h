// SPDX-License-Identifier: MPL-2.0
// The part of a decomposition that solves: the right-hand side is in float from start to finish.

#ifndef HALF_CORE_SOLVERS_SOLVER_H
#define HALF_CORE_SOLVERS_SOLVER_H

#include <Eigen/Core>
#include <cmath>

#include "Decomposition.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// Which system a solver is asked for.
enum class System { Plain, Transposed, Adjoint };

/// Up to this many right-hand sides are solved as vectors. That is faster than Eigen's blocked substitution, and
/// divides where that multiplies by a reciprocal, so that a solution which float holds comes out exactly.
inline constexpr Index kSolvedAsVectors = 4;

template <System Which, class Decomposition, class Rhs, class Solution>
void solveWide(const Decomposition& wide, const Rhs& b, Solution& x) {
  constexpr bool kPlain = Which == System::Plain;
  eigen_assert(b.rows() == (kPlain ? wide.rows() : wide.cols()) && "the right-hand side has the wrong number of rows");
  x.resize(kPlain ? wide.cols() : wide.rows(), b.cols());
  if constexpr (Rhs::ColsAtCompileTime != 1) {
    if (b.cols() <= kSolvedAsVectors) {
      for (Index j = 0; j < b.cols(); ++j) {
        typename Solution::ColXpr::PlainObject column;
        solveWide<Which>(wide, b.col(j).eval(), column);
        x.col(j) = column;
      }
      return;
    }
  }
  if constexpr (kPlain) {
    x = wide.solve(b);
  } else {
    wide.template _solve_impl_transposed<Which == System::Adjoint>(b, x);
  }
}

/// The product of a vector's coefficients. Its exponent is kept apart, because the pivots of a large matrix can leave
/// even double's range on the way to a determinant that fits a half.
template <class Vector>
WithParts<double, typename Vector::Scalar> productOf(const Vector& factors) {
  constexpr Index kFarOutsideHalf = 200;
  WithParts<double, typename Vector::Scalar> product = 1;
  Index exponent = 0;
  for (Index i = 0; i < factors.size(); ++i) {
    product *= scalarIn<double>(factors.coeff(i));
    int step = 0;
    if ((std::isfinite)(std::abs(product))) std::frexp(std::abs(product), &step);
    product *= std::ldexp(1.0, -step);
    exponent += step;
  }
  exponent = cpu::greater(-kFarOutsideHalf, cpu::lesser(exponent, kFarOutsideHalf));
  return product * std::ldexp(1.0, static_cast<int>(exponent));
}

/// `Derived` is the class that Eigen's Solve expression names.
template <class Derived, class Matrix, class Wide>
class Solver : public InFloat<Matrix, Wide, Eigen::SolverBase<Derived>> {
 public:
  using Base = Eigen::SolverBase<Derived>;
  using Nested = typename Eigen::internal::ref_selector<Derived>::type;
  using StorageKind = Eigen::SolverStorage;
  using StorageIndex = typename Wide::StorageIndex;
  enum { Flags = Eigen::internal::traits<Derived>::Flags };

  using Solver::InFloat::InFloat;

  Index rows() const { return this->wide_.rows(); }
  Index cols() const { return this->wide_.cols(); }

  template <class Rhs, class Destination>
  void _solve_impl(const Rhs& b, Destination& x) const {
    solveRounded<System::Plain>(b, x);
  }

  template <bool Conjugate, class Rhs, class Destination>
  void _solve_impl_transposed(const Rhs& b, Destination& x) const {
    solveRounded<Conjugate ? System::Adjoint : System::Transposed>(b, x);
  }

  /// Eigen's would ask for a private member. The float decomposition makes the same checks when it solves.
  template <bool Transposed, class Rhs>
  void _check_solve_assertion(const Rhs&) const {}

  /// A body may hide this.
  template <System Which, class Rhs, class Solution>
  void solveInFloat(const Rhs& b, Solution& x) const {
    solveWide<Which>(this->wide_, b, x);
  }

 private:
  template <System Which, class Rhs, class Destination>
  void solveRounded(const Rhs& b, Destination& x) const {
    PlainIn<float, Destination> solution;
    static_cast<const Derived&>(*this).template solveInFloat<Which>(valueIn<float>(b), solution);
    x = solution.template cast<typename Destination::Scalar>();
  }
};

/// A solver that shows its factors packed into one matrix, which for a Ref is the caller's.
template <class Derived, class Matrix, class Wide>
class PackedSolver : public Solver<Derived, Matrix, Wide> {
 public:
  using PackedSolver::Solver::Solver;
  PackedSolver() = default;
  template <class Input>
  PackedSolver(InPlace, Input& matrix) : factors_(matrix) {}

 protected:
  Derived& self() { return static_cast<Derived&>(*this); }

  Matrix factors_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_SOLVERS_SOLVER_H
