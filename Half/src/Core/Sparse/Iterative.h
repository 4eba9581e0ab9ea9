// SPDX-License-Identifier: MPL-2.0
// The iterative solvers, for sparse and for dense matrices.

#ifndef HALF_CORE_SPARSE_ITERATIVE_H
#define HALF_CORE_SPARSE_ITERATIVE_H

#include <utility>

#include "Solver.h"

namespace Eigen {

class IdentityPreconditioner;
template <class Scalar>
class DiagonalPreconditioner;
template <class Scalar>
class LeastSquareDiagonalPreconditioner;
template <class Scalar>
class IncompleteLU;
template <class Scalar, class Position>
class IncompleteLUT;
template <class Scalar, int Side, class Order>
class IncompleteCholesky;

}  // namespace Eigen

namespace Half::HALF_ISA::internal::sparse {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// Lets a preconditioner that knows only halves serve a solver in double.
template <class Preconditioner>
class RoundingPreconditioner : public Preconditioner {
 public:
  template <class Matrix>
  void analyzePattern(const Matrix& matrix) {
    Preconditioner::analyzePattern(narrow(matrix));
  }
  template <class Matrix>
  void factorize(const Matrix& matrix) {
    Preconditioner::factorize(narrow(matrix));
  }
  template <class Matrix>
  void compute(const Matrix& matrix) {
    Preconditioner::compute(narrow(matrix));
  }

  /// A residual soon falls below half's range, so it is scaled to 1.
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::MatrixBase<Rhs>& b) const {
    const double size = b.cwiseAbs().maxCoeff();
    if (size == 0) return b;
    const auto scaled = rounded(b / size);
    return valueIn<double>(PlainIn<half, Rhs>(Preconditioner::solve(scaled))) * size;
  }

 private:
  template <class Matrix>
  static auto narrow(const Matrix& matrix) {
    return matrix.template cast<WithParts<half, typename Matrix::Scalar>>().eval();
  }
};

/// Eigen's own preconditioners are replaced by those for double.
template <class Preconditioner>
struct WidePreconditioner {
  using Type = RoundingPreconditioner<Preconditioner>;
};
template <>
struct WidePreconditioner<Eigen::IdentityPreconditioner> {
  using Type = Eigen::IdentityPreconditioner;
};
template <class T>
struct WidePreconditioner<Eigen::DiagonalPreconditioner<T>> {
  using Type = Eigen::DiagonalPreconditioner<WithParts<double, T>>;
};
template <class T>
struct WidePreconditioner<Eigen::LeastSquareDiagonalPreconditioner<T>> {
  using Type = Eigen::LeastSquareDiagonalPreconditioner<WithParts<double, T>>;
};
template <class T>
struct WidePreconditioner<Eigen::IncompleteLU<T>> {
  using Type = Eigen::IncompleteLU<WithParts<double, T>>;
};
template <class T, class Position>
struct WidePreconditioner<Eigen::IncompleteLUT<T, Position>> {
  using Type = Eigen::IncompleteLUT<WithParts<double, T>, Position>;
};
template <class T, int Side, class Order>
struct WidePreconditioner<Eigen::IncompleteCholesky<T, Side, Order>> {
  using Type = Eigen::IncompleteCholesky<WithParts<double, T>, Side, Order>;
};

template <class Derived, class Matrix, class Wide>
class Iterative : public Solver<Derived, Matrix, Wide> {
  /// A solution's error is its residual times the condition, so one at half's epsilon may have no right digit. Unless
  /// the user sets a tolerance, the solver aims for the first of these, and succeeds if it has reached the second.
  static constexpr double kAim = 0x1p-30, kAcceptable = 0x1p-10;

 public:
  using Preconditioner = typename Wide::Preconditioner;
  using Eigen::SparseSolverBase<Derived>::_solve_impl;

  Iterative() { this->wide_.setTolerance(kAim); }

  half tolerance() const { return half(tolerance_); }
  Derived& setTolerance(double tolerance) {
    tolerance_ = tolerance;
    this->wide_.setTolerance(tolerance);
    return this->derived();
  }

  Eigen::ComputationInfo info() const { return info_; }
  Preconditioner& preconditioner() { return this->wide_.preconditioner(); }
  HALF_SAME_AS_WIDE(preconditioner)
  HALF_SAME_AS_WIDE(maxIterations)
  HALF_SAME_AS_WIDE(iterations)
  HALF_ROUNDED_FROM_WIDE(error)
  HALF_SETTING(setMaxIterations)
  HALF_SETTING(set_restart)
  HALF_SETTING(setEigenv)
  HALF_SETTING(setMaxEigenv)
  HALF_SETTING(setS)
  HALF_SETTING(setL)
  HALF_SETTING(setSmoothing)
  HALF_SETTING(setAngle)
  HALF_SETTING(setResidualUpdate)
  Index get_restart() { return this->wide_.get_restart(); }

  template <class Rhs, class Guess>
  Eigen::SolveWithGuess<Derived, Rhs, Guess> solveWithGuess(const Eigen::MatrixBase<Rhs>& b, const Guess& guess) const {
    return {this->derived(), b.derived(), guess};
  }

  template <class Rhs, class Destination>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Destination>& x) const {
    iterate(b, x, false);
  }

  template <class Rhs, class Destination>
  void _solve_with_guess_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Destination>& x) const {
    iterate(b, x, true);
  }

 protected:
  template <class Step>
  void prepare(typename Wide::MatrixType matrix, bool /*factorises*/, const Step& step) {
    // The solver keeps a reference to it.
    matrix_.swap(matrix);
    step(this->wide_, matrix_);
    info_ = this->wide_.info();
  }

 private:
  template <class Rhs, class Destination>
  void iterate(const Rhs& b, Destination& x, bool hasGuess) const {
    using Column = Eigen::Matrix<typename Wide::Scalar, Eigen::Dynamic, 1>;
    info_ = Eigen::Success;
    for (Index j = 0; j < b.cols(); ++j) {
      const Column right = b.col(j).template cast<typename Wide::Scalar>();
      Column guess = Column::Zero(this->cols());
      if (hasGuess) guess = x.col(j).template cast<typename Wide::Scalar>();
      x.col(j) = rounded(Column(this->wide_.solveWithGuess(right, guess)));
      const bool isCloseEnough = this->wide_.info() == Eigen::NoConvergence && this->wide_.error() <= tolerance_;
      if (this->wide_.info() != Eigen::Success && !isCloseEnough) info_ = this->wide_.info();
      if (!x.col(j).allFinite()) info_ = Eigen::NumericalIssue;
    }
  }

  typename Wide::MatrixType matrix_;
  double tolerance_ = kAcceptable;
  mutable Eigen::ComputationInfo info_ = Eigen::Success;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define HALF_ITERATIVE_WITH(Name, more, rest, wideRest)                                                       \
  HALF_SPARSE_SOLVER(Name, IterativeSolverBase, Iterative, more, rest, wideRest)                              \
  HALF_SPARSE_SOLVER_OF(Name, IterativeSolverBase, Iterative, more, rest, wideRest, (HALF_MATRIX_PARAMETERS), \
                        (Matrix<Half::half, R, C, Layout, MaxR, MaxC>))
#define HALF_WIDE_PRECONDITIONER typename Half::internal::sparse::WidePreconditioner<Helper>::Type
#define HALF_ITERATIVE(Name) HALF_ITERATIVE_WITH(Name, (class Helper), (Helper), (HALF_WIDE_PRECONDITIONER))
#define HALF_SYMMETRIC_ITERATIVE(Name) \
  HALF_ITERATIVE_WITH(Name, (int Side, class Helper), (Side, Helper), (Side, HALF_WIDE_PRECONDITIONER))
// NOLINTEND(bugprone-macro-parentheses)

HALF_SYMMETRIC_ITERATIVE(ConjugateGradient)
HALF_SYMMETRIC_ITERATIVE(MINRES)
HALF_ITERATIVE(LeastSquaresConjugateGradient)
HALF_ITERATIVE(BiCGSTAB)
HALF_ITERATIVE(BiCGSTABL)
HALF_ITERATIVE(GMRES)
HALF_ITERATIVE(DGMRES)
HALF_ITERATIVE(IDRS)
HALF_ITERATIVE(IDRSTABL)

#undef HALF_SYMMETRIC_ITERATIVE
#undef HALF_ITERATIVE
#undef HALF_WIDE_PRECONDITIONER
#undef HALF_ITERATIVE_WITH

}  // namespace Eigen

#endif  // HALF_CORE_SPARSE_ITERATIVE_H
