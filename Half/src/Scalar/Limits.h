// SPDX-License-Identifier: MPL-2.0
// std::numeric_limits and std::hash.

#ifndef HALF_SCALAR_LIMITS_H
#define HALF_SCALAR_LIMITS_H

#include <cstddef>
#include <limits>
#include <string_view>  // the lightest header that declares std::hash

#include "../Backend/Encoding.h"
#include "Half.h"

namespace std {

// The standard library derives the const and volatile forms from this one.
template <>
class numeric_limits<Half::half> {
  using half = Half::half;

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_iec559 = true;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr bool has_signaling_NaN = true;
  static constexpr float_denorm_style has_denorm = denorm_present;
  static constexpr bool has_denorm_loss = false;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
  static constexpr int radix = 2;
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  // The parentheses keep function-like macros called min and max away.
  HALF_FUNC static constexpr half(min)() noexcept { return half::fromBits(0x0400); }
  HALF_FUNC static constexpr half(max)() noexcept { return half::fromBits(0x7BFF); }
  HALF_FUNC static constexpr half lowest() noexcept { return half::fromBits(0xFBFF); }
  HALF_FUNC static constexpr half epsilon() noexcept { return half::fromBits(0x1400); }
  HALF_FUNC static constexpr half round_error() noexcept { return half::fromBits(0x3800); }
  HALF_FUNC static constexpr half infinity() noexcept { return half::fromBits(0x7C00); }
  HALF_FUNC static constexpr half quiet_NaN() noexcept { return half::fromBits(0x7E00); }
  HALF_FUNC static constexpr half signaling_NaN() noexcept { return half::fromBits(0x7D00); }
  HALF_FUNC static constexpr half denorm_min() noexcept { return half::fromBits(0x0001); }
};

template <>
struct hash<Half::half> {
  HALF_FUNC constexpr size_t operator()(Half::half a) const noexcept {
    return Half::internal::isZero(a.bits()) ? 0 : a.bits();
  }
};

}  // namespace std

#endif  // HALF_SCALAR_LIMITS_H
