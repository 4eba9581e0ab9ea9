// SPDX-License-Identifier: MPL-2.0
// The functions of Eigen::numext that do not reach ours by argument-dependent lookup, or that round more than once.

#ifndef HALF_CORE_COEFFICIENTS_NUMEXT_H
#define HALF_CORE_COEFFICIENTS_NUMEXT_H

#include <Eigen/Core>

#include "../Traits.h"

namespace Eigen {
namespace numext {

// In device code Eigen 3.4 asks only the global functions.
template <>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE bool(isnan)(const Half::half& a) {
  return Half::isnan(a);
}
template <>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE bool(isinf)(const Half::half& a) {
  return Half::isinf(a);
}
template <>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE bool(isfinite)(const Half::half& a) {
  return Half::isfinite(a);
}

template <>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE Half::half absdiff(const Half::half& a, const Half::half& b) {
  return Half::abs(a - b);
}

}  // namespace numext

namespace internal {

template <>
struct rsqrt_impl<Half::half> {
  HALF_FUNC static Half::half run(Half::half a) { return Half::rsqrt(a); }
};

template <>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE Half::half positive_real_hypot(const Half::half& a, const Half::half& b) {
  return Half::hypot(a, b);
}

template <class Exponent>
struct pow_impl<Half::half, Exponent, false> {
  using result_type = decltype(Half::pow(Half::half(), Exponent()));
  HALF_FUNC static result_type run(Half::half a, Exponent b) { return Half::pow(a, b); }
};

/// In float, because a small value times a precision underflows in half.
template <>
struct scalar_fuzzy_impl<Half::half> {
  using InFloat = scalar_fuzzy_impl<float>;

  template <class Other>
  HALF_FUNC static bool isMuchSmallerThan(float x, const Other& y, float precision) {
    return InFloat::isMuchSmallerThan(x, static_cast<float>(y), precision);
  }
  HALF_FUNC static bool isApprox(float x, float y, float precision) { return InFloat::isApprox(x, y, precision); }
  HALF_FUNC static bool isApproxOrLessThan(float x, float y, float precision) {
    return InFloat::isApproxOrLessThan(x, y, precision);
  }
};

/// Eigen would fuse this for scalars on some CPUs, and then they would differ from packets.
template <>
struct madd_impl<Half::half> {
  HALF_FUNC static Half::half run(Half::half a, Half::half b, Half::half c) { return a * b + c; }
};

}  // namespace internal
}  // namespace Eigen

#endif  // HALF_CORE_COEFFICIENTS_NUMEXT_H
