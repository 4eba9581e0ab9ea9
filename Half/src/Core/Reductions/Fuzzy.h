// SPDX-License-Identifier: MPL-2.0
// isApprox() and isMuchSmallerThan(), whose squared norms would overflow or vanish in half.

#ifndef HALF_CORE_REDUCTIONS_FUZZY_H
#define HALF_CORE_REDUCTIONS_FUZZY_H

#include <Eigen/Core>

#include "Whole.h"

namespace Half::HALF_ISA::internal::dense {

HALF_FUNC double squared(double x) { return x * x; }

struct Closeness {
  template <class A, class B>
  HALF_FUNC static bool run(const A& a, const B& b, half precision) {
    const typename Eigen::internal::nested_eval<A, 2>::type x(a);
    const typename Eigen::internal::nested_eval<B, 2>::type y(b);
    const double sizeOfX = wideSquaredNorm(x), sizeOfY = wideSquaredNorm(y);
    return wideSquaredNorm(x.matrix() - y.matrix()) <= squared(precision) * (sizeOfY < sizeOfX ? sizeOfY : sizeOfX);
  }
};

struct SmallnessBesideMatrix {
  template <class A, class B>
  HALF_FUNC static bool run(const A& a, const B& b, half precision) {
    return wideSquaredNorm(a) <= squared(precision) * wideSquaredNorm(b);
  }
};

struct SmallnessBesideScalar {
  template <class A>
  HALF_FUNC static bool run(const A& a, half size, half precision) {
    return wideSquaredNorm(a) <= squared(precision) * squared(size);
  }
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

#define HALF_SPELL(Xpr, isInteger) isApprox_selector<HALF_UNPACK Xpr, Other, isInteger>
HALF_SPECIALISE_FOR_HALF(struct, HALF_SPELL, (class Other, ), bool, false, Half::internal::dense::Closeness)
#undef HALF_SPELL

#define HALF_SPELL(Xpr, isInteger) isMuchSmallerThan_object_selector<HALF_UNPACK Xpr, Other, isInteger>
HALF_SPECIALISE_FOR_HALF(struct, HALF_SPELL, (class Other, ), bool, false, Half::internal::dense::SmallnessBesideMatrix)
#undef HALF_SPELL

#define HALF_SPELL(Xpr, isInteger) isMuchSmallerThan_scalar_selector<HALF_UNPACK Xpr, isInteger>
HALF_SPECIALISE_FOR_HALF(struct, HALF_SPELL, (), bool, false, Half::internal::dense::SmallnessBesideScalar)
#undef HALF_SPELL

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_FUZZY_H
