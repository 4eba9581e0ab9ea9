// SPDX-License-Identifier: MPL-2.0
// The coefficients of Tuned.h. Written by scripts/generate/tuned.cpp; do not edit.

#ifndef HALF_MATH_TUNED_COEFFICIENTS_H
#define HALF_MATH_TUNED_COEFFICIENTS_H

#include "Tuned.h"

namespace Half::HALF_ISA::internal::math {

template <class F>
struct TunedCoefficients;

// clang-format off
template <>
struct TunedCoefficients<Exp> {
  static constexpr float kValues[] = {
      -0x1.cdf08cp-25F, 0x1p+0F, 0x1p+0F, 0x1.fffff4p-2F, 0x1.555756p-3F, 0x1.555ceap-5F, 0x1.115a0ep-7F, 0x1.66853ap-10F,
  };
};
template <>
struct TunedCoefficients<Sigmoid> {
  static constexpr float kValues[] = {
      0x1.000004p+0F, -0x1.fffff8p-1F, 0x1.fffd1p-2F, -0x1.55542p-3F, 0x1.5763dcp-5F, -0x1.11b408p-7F,
  };
};
template <>
struct TunedCoefficients<Tanh> {
  static constexpr float kValues[] = {
      0x1p+0F, 0x1.02015cp-3F, 0x1.4f7176p-9F, 0x1.717a2ep-18F, 0x1p+0F, 0x1.d655f8p-2F, 0x1.6ddc64p-6F, 0x1.6f8c1ep-13F,
  };
};
template <>
struct TunedCoefficients<Log> {
  static constexpr float kValues[] = {
      0x1.62e43p-1F, 0x1.000006p+1F, 0x1.55644cp-1F, 0x1.95a4c6p-2F, 0x1.0a0988p-2F,
  };
};
// clang-format on

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_TUNED_COEFFICIENTS_H
