// SPDX-License-Identifier: MPL-2.0
// Sparse triangular systems, solved in double and rounded at the end.

#ifndef HALF_CORE_SPARSE_TRIANGULAR_H
#define HALF_CORE_SPARSE_TRIANGULAR_H

#include <Eigen/Core>

#include "Traits.h"

namespace Half::HALF_ISA::internal::sparse {

template <int Mode>
struct Substitution {
  template <class Matrix, class Unknowns>
  static void run(const Matrix& matrix, Unknowns& x) {
    auto wide = [&] {
      if constexpr (kIsSparse<Unknowns>) {
        return matrixIn<double>(x);
      } else {
        return valueIn<double>(x);
      }
    }();
    matrixIn<double>(matrix).template triangularView<Mode>().solveInPlace(wide);
    x = wide.template cast<ScalarOf<Unknowns>>();
  }
};

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen::internal {

// For dense and for sparse unknowns.
template <class Matrix, class Unknowns, int Mode, int Side, int Order>
struct sparse_solve_triangular_selector;
template <class Matrix, class Unknowns, int Mode, int Side, int Order>
struct sparse_solve_triangular_sparse_selector;

// NOLINTBEGIN(bugprone-macro-parentheses): an argument names a template.
#define HALF_SUBSTITUTE_IN(Order, Selector, Mode, Side)                                                         \
  template <class Matrix, class Unknowns>                                                                       \
  struct Selector<Matrix, Half::internal::First<Unknowns, Half::internal::IfNarrow<Matrix>>, Mode, Side, Order> \
      : Half::internal::sparse::Substitution<Mode> {};
#define HALF_SUBSTITUTE(Mode, Side)                                                 \
  HALF_SUBSTITUTE_IN(ColMajor, sparse_solve_triangular_selector, Mode, Side)        \
  HALF_SUBSTITUTE_IN(RowMajor, sparse_solve_triangular_selector, Mode, Side)        \
  HALF_SUBSTITUTE_IN(ColMajor, sparse_solve_triangular_sparse_selector, Mode, Side) \
  HALF_SUBSTITUTE_IN(RowMajor, sparse_solve_triangular_sparse_selector, Mode, Side)
// NOLINTEND(bugprone-macro-parentheses)
HALF_SUBSTITUTE(Lower, Lower)
HALF_SUBSTITUTE(UnitLower, Lower)
HALF_SUBSTITUTE(Upper, Upper)
HALF_SUBSTITUTE(UnitUpper, Upper)
#undef HALF_SUBSTITUTE
#undef HALF_SUBSTITUTE_IN

}  // namespace Eigen::internal

#endif  // HALF_CORE_SPARSE_TRIANGULAR_H
