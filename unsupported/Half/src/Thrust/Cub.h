// SPDX-License-Identifier: MPL-2.0
// Describes half to CUB as a floating type.

#ifndef HALF_THRUST_CUB_H
#define HALF_THRUST_CUB_H

#include <cub/util_type.cuh>
#include <cub/version.cuh>

#if CUB_VERSION >= 300000

template <>
inline constexpr bool cuda::is_floating_point_v<Half::half> = true;

CUB_NAMESPACE_BEGIN
template <>
struct NumericTraits<Half::half> : BaseTraits<FLOATING_POINT, true, unsigned short, Half::half> {};
CUB_NAMESPACE_END

#else

CUB_NAMESPACE_BEGIN
template <>
struct FpLimits<Half::half> {
  HALF_FUNC static Half::half Max() { return (::std::numeric_limits<Half::half>::max)(); }
  HALF_FUNC static Half::half Lowest() { return ::std::numeric_limits<Half::half>::lowest(); }
};
template <>
struct NumericTraits<Half::half> : BaseTraits<FLOATING_POINT, true, false, unsigned short, Half::half> {};
CUB_NAMESPACE_END

#endif

#endif  // HALF_THRUST_CUB_H
