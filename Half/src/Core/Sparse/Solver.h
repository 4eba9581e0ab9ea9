// SPDX-License-Identifier: MPL-2.0
// What the sparse solvers share. Each holds Eigen's own for double: sparse systems are large, and the condition of a
// discretised equation grows with its size until float leaves no digit.

#ifndef HALF_CORE_SPARSE_SOLVER_H
#define HALF_CORE_SPARSE_SOLVER_H

#include <Eigen/Core>
#include <limits>

#include "../Solvers/Decomposition.h"
#include "SolverCheck.h"
#include "Traits.h"

namespace Eigen {

template <class Derived>
class SparseSolverBase;

}  // namespace Eigen

namespace Half::HALF_ISA::internal::sparse {

/// Replaces the halves in a type's template arguments by doubles.
template <class Matrix>
struct InDouble {
  using Type = PlainIn<double, Matrix>;
};
template <class T, int Options, class Position>
struct InDouble<Eigen::SparseMatrix<T, Options, Position>> {
  using Type = Eigen::SparseMatrix<WithParts<double, T>, Options, Position>;
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Derived inherits these constructors.

/// A body derives from this, and has a `_solve_impl` for dense unknowns.
template <class Derived, class Matrix, class Wide>
class Solver : public Eigen::SparseSolverBase<Derived>, public SolvesInDouble {
 public:
  using MatrixType = Matrix;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = half;
  using StorageIndex = typename Matrix::StorageIndex;
  enum { ColsAtCompileTime = Matrix::ColsAtCompileTime, MaxColsAtCompileTime = Matrix::MaxColsAtCompileTime };

  Index rows() const { return wide_.rows(); }
  Index cols() const { return wide_.cols(); }

 protected:
  using WideMatrix = typename InDouble<Matrix>::Type;

  template <class Input>
  static WideMatrix widen(const Eigen::EigenBase<Input>& input) {
    Matrix matrix;
    matrix = input.derived();
    return matrix.template cast<typename WideMatrix::Scalar>();
  }

  Wide wide_;
};

/// The constructors, and the steps. They come last, so that the body's members exist when `prepare` fills them.
template <class Derived, class Body>
class Computing : public Body {
 public:
  Computing() = default;

  template <class Input>
  explicit Computing(const Eigen::EigenBase<Input>& matrix) {
    computeBoth(matrix);
  }

  template <class Input>
  Derived& analyzePattern(const Eigen::EigenBase<Input>& matrix) {
    this->prepare(this->widen(matrix), false, [](auto& solver, const auto& wide) { solver.analyzePattern(wide); });
    this->m_isInitialized = true;
    return this->derived();
  }

  template <class Input>
  Derived& factorize(const Eigen::EigenBase<Input>& matrix) {
    this->prepare(this->widen(matrix), true, [](auto& solver, const auto& wide) { solver.factorize(wide); });
    return this->derived();
  }

  template <class Input>
  Derived& compute(const Eigen::EigenBase<Input>& matrix) {
    computeBoth(matrix);
    return this->derived();
  }

 private:
  template <class Input>
  void computeBoth(const Eigen::EigenBase<Input>& matrix) {
    this->prepare(this->widen(matrix), true, [](auto& solver, const auto& wide) { solver.compute(wide); });
    this->m_isInitialized = true;
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::sparse

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists.

/// Passes on a setting that only some of the wide solvers have.
#define HALF_SETTING(name)          \
  template <class... Values>        \
  Derived& name(Values... values) { \
    this->wide_.name(values...);    \
    return this->derived();         \
  }

/// Specialises Eigen's `Name` with `Body`, for one kind of matrix. `Root` is the base that Eigen gives it, which is
/// what has the members. `more` and `rest` declare and name the template arguments after the matrix, and `wideRest` has
/// those of the wide solver.
#define HALF_SPARSE_SOLVER_OF(Name, Root, Body, more, rest, wideRest, parameters, type)                           \
  template <HALF_UNPACK parameters, HALF_UNPACK more>                                                             \
  class Root<Name<HALF_UNPACK type, HALF_UNPACK rest>>                                                            \
      : public Half::internal::sparse::Computing<                                                                 \
            Name<HALF_UNPACK type, HALF_UNPACK rest>,                                                             \
            Half::internal::sparse::Body<                                                                         \
                Name<HALF_UNPACK type, HALF_UNPACK rest>, HALF_UNPACK type,                                       \
                Name<typename Half::internal::sparse::InDouble<HALF_UNPACK type>::Type, HALF_UNPACK wideRest>>> { \
   public:                                                                                                        \
    using Root::Computing::Computing;                                                                             \
  };                                                                                                              \
  template <HALF_UNPACK parameters, HALF_UNPACK more>                                                             \
  class Name<HALF_UNPACK type, HALF_UNPACK rest> : public Root<Name<HALF_UNPACK type, HALF_UNPACK rest>> {        \
   public:                                                                                                        \
    using Root<Name>::Root;                                                                                       \
  };

/// Declares it too, and takes real and complex sparse matrices.
#define HALF_SPARSE_SOLVER(Name, Root, Body, more, rest, wideRest)                            \
  template <class MatrixType, HALF_UNPACK more>                                               \
  class Name;                                                                                 \
  HALF_SPARSE_SOLVER_OF(Name, Root, Body, more, rest, wideRest, (int Layout, class Position), \
                        (SparseMatrix<Half::half, Layout, Position>))                         \
  HALF_SPARSE_SOLVER_OF(Name, Root, Body, more, rest, wideRest, (int Layout, class Position), \
                        (SparseMatrix<Half::internal::ComplexHalf, Layout, Position>))

// NOLINTEND(bugprone-macro-parentheses)

#endif  // HALF_CORE_SPARSE_SOLVER_H
