// SPDX-License-Identifier: MPL-2.0
// umeyama(), whose sums over the points would overflow half.

#ifndef HALF_CORE_GEOMETRY_FITTING_H
#define HALF_CORE_GEOMETRY_FITTING_H

#include <Eigen/Core>

#include "../Members.h"

namespace Eigen {

/// Preferred to Eigen's, because our members are a nearer base than MatrixBase.
template <class From, class FromRoot, class To, class ToRoot>
auto umeyama(const Half::internal::dense::MatrixMembers<From, FromRoot>& from,
             const Half::internal::dense::MatrixMembers<To, ToRoot>& to, bool withScaling = true) {
  using Half::internal::valueIn;
  return Half::internal::rounded(umeyama(valueIn<double>(from.derived()), valueIn<double>(to.derived()), withScaling));
}

}  // namespace Eigen

#endif  // HALF_CORE_GEOMETRY_FITTING_H
