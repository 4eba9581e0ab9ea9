// SPDX-License-Identifier: MPL-2.0
// Warns of an iterative solver that Half has not replaced, such as one on a matrix-free operator.

#ifndef HALF_CORE_SPARSE_SOLVER_CHECK_H
#define HALF_CORE_SPARSE_SOLVER_CHECK_H

#include <Eigen/Core>

#include "../Warnings.h"

namespace Eigen {

template <class Derived>
class IterativeSolverBase;
template <class Solver, class Rhs, class Guess>
class SolveWithGuess;

}  // namespace Eigen

namespace Half::HALF_ISA::internal::sparse {

/// A base of all that it has replaced.
struct SolvesInDouble {};

template <class Solver>
auto checkSolver() {
  if constexpr (std::is_base_of_v<Eigen::IterativeSolverBase<Solver>, Solver> &&
                !std::is_base_of_v<SolvesInDouble, Solver>) {
    warnOfSolver<Solver>();
  }
  return std::true_type();
}

/// Instantiating this for an expression gives the warning, if it is the solution of such a solver.
template <class Xpr>
struct SolverCheck {};
template <class Solver, class Rhs>
struct SolverCheck<Eigen::Solve<Solver, Rhs>> : decltype(checkSolver<Solver>()) {};
template <class Solver, class Rhs, class Guess>
struct SolverCheck<Eigen::SolveWithGuess<Solver, Rhs, Guess>> : decltype(checkSolver<Solver>()) {};

}  // namespace Half::HALF_ISA::internal::sparse

#endif  // HALF_CORE_SPARSE_SOLVER_CHECK_H
