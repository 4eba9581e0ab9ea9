// SPDX-License-Identifier: MPL-2.0
// isApprox() and isMuchSmallerThan(), whose squared norms would overflow or vanish in half.

#ifndef HALF_CORE_REDUCTIONS_FUZZY_H
#define HALF_CORE_REDUCTIONS_FUZZY_H

#include <Eigen/Core>

#include "Whole.h"

namespace Half::internal::dense {

HALF_FUNC double squared(double x) { return x * x; }

}  // namespace Half::internal::dense

namespace Eigen::internal {

template <class A, class B>
struct isApprox_selector<A, B, HALF_VALUE_IF(bool, false, Half::internal::kIsHalf<A>)> {
  HALF_FUNC static bool run(const A& a, const B& b, Half::half precision) {
    using namespace Half::internal::dense;
    const typename nested_eval<A, 2>::type x(a);
    const typename nested_eval<B, 2>::type y(b);
    const double sizeOfX = wideSquaredNorm(x), sizeOfY = wideSquaredNorm(y);
    return wideSquaredNorm(x.matrix() - y.matrix()) <= squared(precision) * (sizeOfY < sizeOfX ? sizeOfY : sizeOfX);
  }
};

template <class A, class B>
struct isMuchSmallerThan_object_selector<A, B, HALF_VALUE_IF(bool, false, Half::internal::kIsHalf<A>)> {
  HALF_FUNC static bool run(const A& a, const B& b, Half::half precision) {
    using namespace Half::internal::dense;
    return wideSquaredNorm(a) <= squared(precision) * wideSquaredNorm(b);
  }
};

template <class A>
struct isMuchSmallerThan_scalar_selector<A, HALF_VALUE_IF(bool, false, Half::internal::kIsHalf<A>)> {
  HALF_FUNC static bool run(const A& a, Half::half size, Half::half precision) {
    using namespace Half::internal::dense;
    return wideSquaredNorm(a) <= squared(precision) * squared(size);
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_FUZZY_H
