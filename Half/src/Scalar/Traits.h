// SPDX-License-Identifier: MPL-2.0
// The kinds of type that half converts to and from.

#ifndef HALF_SCALAR_TRAITS_H
#define HALF_SCALAR_TRAITS_H

#include <type_traits>

#include "../Backend/Encoding.h"
#include "../Backend/Macros.h"

// Declared rather than included: the user may include the vendors' headers before ours, after them or never.
struct __half;
struct __half2;
namespace Eigen {
struct half;
}

namespace Half {

namespace HALF_ISA::internal {

template <bool Condition>
using Require = std::enable_if_t<Condition, int>;

template <class T, class... Candidates>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Candidates> || ...);

// Not std::is_floating_point, which some headers extend to 16-bit types.
template <class T>
inline constexpr bool kIsReal = kIsOneOf<T, float, double>;

// Apart from kIsReal because it is for the host only: nvcc warns about it in any function that is also for the device.
template <class T>
inline constexpr bool kIsLongDouble = std::is_same_v<T, long double>;

template <class T>
inline constexpr bool kIsInteger = std::is_integral_v<T>;
#if defined(__SIZEOF_INT128__)
template <>
inline constexpr bool kIsInteger<__int128_t> = true;
template <>
inline constexpr bool kIsInteger<__uint128_t> = true;
#endif

/// Integers, and the enumerations that act as integers in arithmetic.
template <class T>
inline constexpr bool kActsAsInteger =
    kIsInteger<T> || std::conjunction_v<std::is_enum<T>, std::is_convertible<T, long long>>;

/// A value that acts as a T, but knows when it is cast to one.
template <class T>
struct Total;

/// Other libraries' and compilers' names for binary16.
template <class T>
inline constexpr bool kIsForeignHalf = kIsOneOf<T, ::__half, Eigen::half>;
// Before version 13, GCC offers _Float16 to C++ only on x86.
#if defined(__FLT16_MANT_DIG__) && !defined(__CUDA_ARCH__) && \
    (defined(__clang__) || defined(__SSE2__) || __GNUC__ >= 13)
#define HALF_HAS_FLOAT16
template <>
inline constexpr bool kIsForeignHalf<_Float16> = true;
#endif
#if defined(__ARM_FP16_FORMAT_IEEE) && !defined(__CUDA_ARCH__)
template <>
inline constexpr bool kIsForeignHalf<__fp16> = true;
#endif

}  // namespace HALF_ISA::internal
}  // namespace Half

#if defined(HALF_HIP)
// Clang's HIP math header asks this of every argument of a call to fma, and the question is a hard error for a type
// that converts to both float and double.
template <>
struct __hip::__numeric_type<Half::half> {
  static constexpr bool value = false;
};
#endif

#endif  // HALF_SCALAR_TRAITS_H
