// SPDX-License-Identifier: MPL-2.0
// minCoeff() and maxCoeff() with an index: the value that they give without one, and the first place that has it.

#ifndef HALF_CORE_REDUCTIONS_LOCATE_H
#define HALF_CORE_REDUCTIONS_LOCATE_H

#include <Eigen/Core>

#include "../../Accumulate/Extremum.h"
#include "Reader.h"

namespace Half::HALF_ISA::internal::dense {

template <Extreme Which, int NaNPropagation>
struct Locate {
  /// Visits the columns in order or, if `ByRows`, the rows.
  template <bool ByRows, class Coefficients>
  HALF_FUNC static half first(const Coefficients& coefficients, Index lines, Index length, Index& line, Index& place) {
    using Order = Extremum<Which, NaNPropagation == Eigen::PropagateNumbers ? NaNs::Ignore : NaNs::Propagate>;
    Order best = Order::empty();
    line = place = 0;
    for (Index j = 0; j < lines; ++j) {
      for (Index i = 0; i < length; ++i) {
        const std::int16_t key = Order::keyOf(ByRows ? coefficients.coeff(j, i) : coefficients.coeff(i, j));
        if (key <= best.key) continue;
        best.key = key;
        line = j;
        place = i;
      }
    }
    return best.value();
  }

  /// As Eigen 3.4 calls it.
  template <class Coefficients, class Visitor>
  HALF_FUNC static void run(const Coefficients& coefficients, Visitor& visitor) {
    visitor.res = first<false>(coefficients, coefficients.cols(), coefficients.rows(), visitor.col, visitor.row);
  }

  /// As Eigen 5 calls it, for a matrix and for a vector.
  template <class Xpr, class Functor>
  HALF_FUNC static void run(const Xpr& xpr, Functor&, half& value, Index& outer, Index& inner) {
    value = first < Xpr::IsRowMajor != 0 > (Evaluator<Xpr>(xpr), xpr.outerSize(), xpr.innerSize(), outer, inner);
  }

  template <class Xpr, class Functor>
  HALF_FUNC static void run(const Xpr& xpr, Functor&, half& value, Index& index) {
    Index row = 0, column = 0;
    value = first<false>(Evaluator<Xpr>(xpr), xpr.cols(), xpr.rows(), column, row);
    index = row + column;
  }
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

HALF_LOCATE_EXTREMUM(min, Half::internal::dense::Locate<Half::internal::Extreme::Min, NaNPropagation>)
HALF_LOCATE_EXTREMUM(max, Half::internal::dense::Locate<Half::internal::Extreme::Max, NaNPropagation>)

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_LOCATE_H
