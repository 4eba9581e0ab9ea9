// SPDX-License-Identifier: MPL-2.0
// Triangular systems, solved in float and rounded at the end.

#ifndef HALF_CORE_SOLVERS_TRIANGULAR_H
#define HALF_CORE_SOLVERS_TRIANGULAR_H

#include <Eigen/Core>
#include <type_traits>

#include "../../Cpu/Triangles.h"
#include "../Products/Multiply.h"

namespace Half::HALF_ISA::internal::dense {

/// A matrix like Xpr, of another scalar.
template <class T, class Xpr, int Order = Xpr::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>
using MatrixLike = Eigen::Matrix<T, Xpr::RowsAtCompileTime, Xpr::ColsAtCompileTime, Order, Xpr::MaxRowsAtCompileTime,
                                 Xpr::MaxColsAtCompileTime>;

/// `x` is of half, real or complex, or of float.
template <int Side, int Mode, class Matrix, class Unknowns>
HALF_FUNC void solveInPlace(const Matrix& matrix, Unknowns& x) {
  if constexpr (kIsComplexHalf<Unknowns>) {
    MatrixLike<std::complex<float>, Unknowns> wide = x.template cast<std::complex<float>>();
    matrix.template cast<std::complex<float>>().eval().template triangularView<Mode>().template solveInPlace<Side>(
        wide);
    x = wide.template cast<ComplexHalf>();
  } else if constexpr (kIsHalf<Unknowns>) {
    MatrixLike<float, Unknowns> wide = x.template cast<float>();
    solveInPlace<Side, Mode>(matrix, wide);
    x = wide.template cast<half>();
  } else {
    static_assert(std::is_same_v<ScalarOf<Unknowns>, float>, "a half matrix solves for halves or floats");
    const Stored<Matrix> stored(matrix);
    constexpr bool kLeft = Side == Eigen::OnTheLeft;
    const auto t = kLeft ? stored.view() : stored.view().transposed();
    const auto shape = kLeft ? triangleOf(Mode) : triangleOf(Mode).transposed();
    const auto unknowns = kLeft ? viewOf(x) : viewOf(x).transposed();
    if constexpr (kUsesLoops<Matrix>) {
      cpu::substitute(t, shape, unknowns);
    } else {
      cpu::solveTriangle(t, shape, unknowns, workers());
    }
  }
}

inline constexpr int kWideSolver = -16;

struct WideSolverTraits {
  enum { Unrolling = kWideSolver, RhsVectors = Eigen::Dynamic };
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

#define HALF_IS_OURS(Unknowns) Half::internal::kIsNarrow<Half::internal::ScalarOf<Triangle>>
#define HALF_SPELL(Unknowns, side) trsolve_traits<Triangle, HALF_UNPACK Unknowns, side>
HALF_SPECIALISE_WHERE(HALF_IS_OURS, class, HALF_SPELL, (class Triangle, ), int, OnTheLeft,
                      Half::internal::dense::WideSolverTraits)
HALF_SPECIALISE_WHERE(HALF_IS_OURS, class, HALF_SPELL, (class Triangle, ), int, OnTheRight,
                      Half::internal::dense::WideSolverTraits)
#undef HALF_IS_OURS
#undef HALF_SPELL

template <class Matrix, class Unknowns, int Side, int Mode>
struct triangular_solver_selector<Matrix, Unknowns, Side, Mode, Half::internal::dense::kWideSolver, Dynamic> {
  HALF_FUNC static void run(const Matrix& matrix, Unknowns& x) {
    Half::internal::dense::solveInPlace<Side, Mode, std::remove_const_t<Matrix>>(matrix, x);
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_SOLVERS_TRIANGULAR_H
