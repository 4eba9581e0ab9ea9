// SPDX-License-Identifier: MPL-2.0
// Determinants and inverses of up to 4 x 4. Eigen finds them by cofactors, which are products of several coefficients.

#ifndef HALF_CORE_SOLVERS_COFACTORS_H
#define HALF_CORE_SOLVERS_COFACTORS_H

#include <Eigen/Core>

#include "../Wide.h"

namespace Half::HALF_ISA::internal::dense {

/// Has the `run` of each of Eigen's three hooks.
struct CofactorsInDouble {
  template <class Matrix>
  HALF_FUNC static auto run(const Matrix& matrix) {
    return rounded(valueIn<double>(matrix).determinant());
  }

  template <class Matrix, class Result>
  HALF_FUNC static void run(const Matrix& matrix, Result& inverse) {
    inverse = rounded(valueIn<double>(matrix).inverse().eval());
  }

  template <class Matrix, class Result>
  static void run(const Matrix& matrix, half threshold, Result& inverse, typename Result::Scalar& determinant,
                  bool& invertible) {
    PlainIn<double, Matrix> wide;
    WithParts<double, typename Result::Scalar> wideDeterminant = 0;
    valueIn<double>(matrix).computeInverseAndDetWithCheck(wide, wideDeterminant, invertible, threshold);
    determinant = rounded(wideDeterminant);
    if (invertible) inverse = rounded(wide);
  }
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Matrix, int Size>
struct determinant_impl;
template <class Matrix, class Result, int Size>
struct compute_inverse;
template <class Matrix, class Result, int Size>
struct compute_inverse_and_det_with_check;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define HALF_NARROW(Xpr) Half::internal::First<HALF_UNPACK Xpr, Half::internal::IfNarrow<HALF_UNPACK Xpr>>
#define HALF_COFACTORS(parameters, Xpr, size)                                                           \
  template <HALF_UNPACK parameters>                                                                     \
  struct determinant_impl<HALF_NARROW(Xpr), size> : Half::internal::dense::CofactorsInDouble {};        \
  template <HALF_UNPACK parameters, class Result>                                                       \
  struct compute_inverse<HALF_NARROW(Xpr), Result, size> : Half::internal::dense::CofactorsInDouble {}; \
  template <HALF_UNPACK parameters, class Result>                                                       \
  struct compute_inverse_and_det_with_check<HALF_NARROW(Xpr), Result, size>                             \
      : Half::internal::dense::CofactorsInDouble {};
// NOLINTEND(bugprone-macro-parentheses)
HALF_FOR_EACH_DENSE_FORM(HALF_COFACTORS, 2)
HALF_FOR_EACH_DENSE_FORM(HALF_COFACTORS, 3)
HALF_FOR_EACH_DENSE_FORM(HALF_COFACTORS, 4)
#undef HALF_COFACTORS
#undef HALF_NARROW

}  // namespace Eigen::internal

#endif  // HALF_CORE_SOLVERS_COFACTORS_H
