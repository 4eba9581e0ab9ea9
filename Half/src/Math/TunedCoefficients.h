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
      -0x1.bf593ep-25F, 0x1.fffff6p-1F, 0x1.00055p-1F, 0x1.559c92p-3F, 0x1p+0F, 0x1.f72b82p-1F,
      0x1.f06fe2p-1F, 0x1.ebfdacp-1F, 0x1.ea09e6p-1F, 0x1.eace54p-1F, 0x1.ee89fap-1F, 0x1.f5818ep-1F,
  };
};
template <>
struct TunedCoefficients<Sigmoid> {
  static constexpr float kValues[] = {
      0x1p+0F, -0x1.000002p+0F, 0x1.00070ep-1F, -0x1.54a76cp-3F, 0x1p+0F, 0x1.f72b84p-1F,
      0x1.f06fe2p-1F, 0x1.ebfdbp-1F, 0x1.ea09e8p-1F, 0x1.eace52p-1F, 0x1.ee89fcp-1F, 0x1.f5818cp-1F,
  };
};
template <>
struct TunedCoefficients<Tanh> {
  static constexpr float kValues[] = {
      0x1.649cc6p+12F, 0x1.6767dap+9F, 0x1.d34746p+3F, 0x1.0158dp-5F, 0x1.649cc6p+12F, 0x1.4797c8p+11F,
      0x1.fda66ep+6F,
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
