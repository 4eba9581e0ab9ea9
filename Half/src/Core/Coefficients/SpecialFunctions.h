// SPDX-License-Identifier: MPL-2.0
// Eigen's special functions for half. Those that the scalar lacks are Eigen's for double, rounded once.

#ifndef HALF_CORE_COEFFICIENTS_SPECIAL_FUNCTIONS_H
#define HALF_CORE_COEFFICIENTS_SPECIAL_FUNCTIONS_H

#include <Eigen/Core>

#include "../Traits.h"

// Each template is declared here, because Eigen's SpecialFunctions module may come later or never.
namespace Eigen::internal {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define HALF_OWN(name)                                                      \
  template <class Scalar>                                                   \
  struct name##_impl;                                                       \
  template <>                                                               \
  struct name##_impl<Half::half> {                                          \
    HALF_FUNC static Half::half run(Half::half a) { return Half::name(a); } \
  };
#define HALF_THROUGH_DOUBLE(name)                                                 \
  template <class Scalar>                                                         \
  struct name##_impl;                                                             \
  template <>                                                                     \
  struct name##_impl<Half::half> {                                                \
    template <class Wide = double, class... Halves>                               \
    HALF_FUNC static Half::half run(Halves... arguments) {                        \
      return Half::half(name##_impl<Wide>::run(static_cast<Wide>(arguments)...)); \
    }                                                                             \
  };
// NOLINTEND(bugprone-macro-parentheses)

HALF_OWN(lgamma)
HALF_OWN(erf)
HALF_OWN(erfc)
HALF_THROUGH_DOUBLE(digamma)
HALF_THROUGH_DOUBLE(ndtri)
HALF_THROUGH_DOUBLE(zeta)
HALF_THROUGH_DOUBLE(polygamma)
HALF_THROUGH_DOUBLE(igamma)
HALF_THROUGH_DOUBLE(igammac)
HALF_THROUGH_DOUBLE(igamma_der_a)
HALF_THROUGH_DOUBLE(gamma_sample_der_alpha)
HALF_THROUGH_DOUBLE(betainc)
HALF_THROUGH_DOUBLE(bessel_i0)
HALF_THROUGH_DOUBLE(bessel_i0e)
HALF_THROUGH_DOUBLE(bessel_i1)
HALF_THROUGH_DOUBLE(bessel_i1e)
HALF_THROUGH_DOUBLE(bessel_j0)
HALF_THROUGH_DOUBLE(bessel_j1)
HALF_THROUGH_DOUBLE(bessel_k0)
HALF_THROUGH_DOUBLE(bessel_k0e)
HALF_THROUGH_DOUBLE(bessel_k1)
HALF_THROUGH_DOUBLE(bessel_k1e)
HALF_THROUGH_DOUBLE(bessel_y0)
HALF_THROUGH_DOUBLE(bessel_y1)

#undef HALF_OWN
#undef HALF_THROUGH_DOUBLE

}  // namespace Eigen::internal

#endif  // HALF_CORE_COEFFICIENTS_SPECIAL_FUNCTIONS_H
