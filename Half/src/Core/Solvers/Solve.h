// SPDX-License-Identifier: MPL-2.0
// solve() and inverse() of the decompositions, with the right-hand side in float from start to finish.

#ifndef HALF_CORE_SOLVERS_SOLVE_H
#define HALF_CORE_SOLVERS_SOLVE_H

#include <Eigen/Core>

#include "../Products/Evaluators.h"
#include "Triangular.h"

namespace Half::internal::dense {

/// Each solver replaces the float right-hand side `b` by its own intermediates and writes the solution to `x`.
struct PartialPivLuSolver {
  template <class Lu, class Wide, class Solution>
  static void solve(const Lu& lu, Wide& b, Solution& x) {
    b = lu.permutationP() * b;
    lu.matrixLU().template triangularView<Eigen::UnitLower>().solveInPlace(b);
    lu.matrixLU().template triangularView<Eigen::Upper>().solveInPlace(b);
    x = b.template cast<half>();
  }
};

struct LltSolver {
  template <class Llt, class Wide, class Solution>
  static void solve(const Llt& llt, Wide& b, Solution& x) {
    llt.matrixL().solveInPlace(b);
    llt.matrixU().solveInPlace(b);
    x = b.template cast<half>();
  }
};

struct LdltSolver {
  template <class Ldlt, class Wide, class Solution>
  static void solve(const Ldlt& ldlt, Wide& b, Solution& x) {
    b = ldlt.transpositionsP() * b;
    ldlt.matrixL().solveInPlace(b);
    for (Index i = 0; i < b.rows(); ++i) {
      const float pivot = ldlt.matrixLDLT().coeff(i, i);
      b.row(i) *= pivot == 0 ? 0 : 1 / pivot;
    }
    ldlt.matrixU().solveInPlace(b);
    b = ldlt.transpositionsP().transpose() * b;
    x = b.template cast<half>();
  }
};

/// The last step of the solvers below: the leading `rank` unknowns from the upper triangle, and zeros for the rest.
template <class Factors, class Wide, class Solution>
void finishWithUpper(const Factors& factors, Index rank, Wide& b, Solution& x) {
  factors.topLeftCorner(rank, rank).template triangularView<Eigen::Upper>().solveInPlace(b.topRows(rank));
  x.topRows(rank) = b.topRows(rank).template cast<half>();
  x.bottomRows(x.rows() - rank).setZero();
}

struct FullPivLuSolver {
  template <class Lu, class Wide, class Solution>
  static void solve(const Lu& lu, Wide& b, Solution& x) {
    const Index rank = lu.rank();
    b = lu.permutationP() * b;
    lu.matrixLU().topLeftCorner(rank, rank).template triangularView<Eigen::UnitLower>().solveInPlace(b.topRows(rank));
    finishWithUpper(lu.matrixLU(), rank, b, x);
    x = lu.permutationQ() * x;
  }
};

/// Applies the transpose of the first `count` reflections.
template <class Qr, class Wide>
void reflect(const Qr& qr, Index count, Wide& b) {
  const auto vectors = qr.matrixQR().template cast<float>().eval();
  const auto taus = qr.hCoeffs().template cast<float>().eval();
  Eigen::HouseholderSequence<Bare<decltype(vectors)>, Bare<decltype(taus)>, Eigen::OnTheLeft> q(vectors, taus);
  b.applyOnTheLeft(q.setLength(count).transpose());
}

struct HouseholderQrSolver {
  template <class Qr, class Wide, class Solution>
  static void solve(const Qr& qr, Wide& b, Solution& x) {
    reflect(qr, qr.hCoeffs().size(), b);
    finishWithUpper(qr.matrixQR(), qr.hCoeffs().size(), b, x);
  }
};

struct ColPivQrSolver {
  template <class Qr, class Wide, class Solution>
  static void solve(const Qr& qr, Wide& b, Solution& x) {
    // A pivot that float found may have vanished in half.
    Index rank = 0;
    while (rank < qr.nonzeroPivots() && qr.matrixQR().coeff(rank, rank) != 0) ++rank;
    reflect(qr, rank, b);
    finishWithUpper(qr.matrixQR(), rank, b, x);
    x = qr.colsPermutation() * x;
  }
};

struct FullPivQrSolver {
  template <class Qr, class Wide, class Solution>
  static void solve(const Qr& qr, Wide& b, Solution& x) {
    const Index rank = qr.rank();
    auto workspace = b.colwise().sum().eval();
    for (Index k = 0; k < rank; ++k) {
      b.row(k).swap(b.row(qr.rowsTranspositions().coeff(k)));
      const auto essential = qr.matrixQR().col(k).tail(b.rows() - k - 1).template cast<float>().eval();
      b.bottomRows(b.rows() - k).applyHouseholderOnTheLeft(essential, qr.hCoeffs().coeff(k), workspace.data());
    }
    finishWithUpper(qr.matrixQR(), rank, b, x);
    x = qr.colsPermutation() * x;
  }
};

template <class Solver>
struct SolveAssignment {
  template <class Destination, class Xpr, class Functor>
  static void run(Destination& destination, const Xpr& xpr, const Functor& functor) {
    MatrixLike<float, Bare<decltype(xpr.rhs())>> b = xpr.rhs().template cast<float>();
    Eigen::internal::resize_if_allowed(destination, xpr, functor);
    Solver::solve(xpr.dec(), b, destination);
  }
};

}  // namespace Half::internal::dense

namespace Eigen::internal {

#define HALF_SOLVE_WITH(Solver, parameters, ...)                                                                       \
  template <class Destination, class Rhs, HALF_UNPACK parameters>                                                      \
  struct Assignment<Destination, Solve<__VA_ARGS__, Rhs>, assign_op<Half::half, Half::half>, Dense2Dense, void>        \
      : Half::internal::dense::SolveAssignment<Half::internal::dense::Solver> {};                                      \
  template <class Rhs, HALF_UNPACK parameters>                                                                         \
  struct evaluator<Solve<__VA_ARGS__, Rhs>>                                                                            \
      : Half::internal::dense::ValueEvaluator<Solve<__VA_ARGS__, Rhs>,                                                 \
                                              Half::internal::dense::SolveAssignment<Half::internal::dense::Solver>> { \
    using evaluator::ValueEvaluator::ValueEvaluator;                                                                   \
  };
#define HALF_SHAPE int R, int C, int Options, int MaxR, int MaxC
#define HALF_MATRIX Matrix<Half::half, R, C, Options, MaxR, MaxC>

HALF_SOLVE_WITH(LltSolver, (HALF_SHAPE, int UpLo), LLT<HALF_MATRIX, UpLo>)
HALF_SOLVE_WITH(LdltSolver, (HALF_SHAPE, int UpLo), LDLT<HALF_MATRIX, UpLo>)
HALF_SOLVE_WITH(HouseholderQrSolver, (HALF_SHAPE), HouseholderQR<HALF_MATRIX>)
HALF_SOLVE_WITH(PartialPivLuSolver, (HALF_SHAPE HALF_AND_PIVOT(class)), PartialPivLU<HALF_MATRIX HALF_AND_PIVOT()>)
HALF_SOLVE_WITH(FullPivLuSolver, (HALF_SHAPE HALF_AND_PIVOT(class)), FullPivLU<HALF_MATRIX HALF_AND_PIVOT()>)
HALF_SOLVE_WITH(ColPivQrSolver, (HALF_SHAPE HALF_AND_PIVOT(class)), ColPivHouseholderQR<HALF_MATRIX HALF_AND_PIVOT()>)
HALF_SOLVE_WITH(FullPivQrSolver, (HALF_SHAPE HALF_AND_PIVOT(class)), FullPivHouseholderQR<HALF_MATRIX HALF_AND_PIVOT()>)

#undef HALF_MATRIX
#undef HALF_SHAPE
#undef HALF_SOLVE_WITH

}  // namespace Eigen::internal

#endif  // HALF_CORE_SOLVERS_SOLVE_H
