// SPDX-License-Identifier: MPL-2.0
// Describes half to rocPRIM, which rocThrust and hipCUB are built on, as a floating type.

#ifndef HALF_THRUST_ROC_PRIM_H
#define HALF_THRUST_ROC_PRIM_H

#include <rocprim/rocprim.hpp>

// ROCm 6.4 brought a public way to say this, which ROCm 7's sorts go by alone.
#if ROCPRIM_VERSION >= 300400
template <>
struct rocprim::traits::define<Half::half> {
  using is_arithmetic = rocprim::traits::is_arithmetic::values<true>;
  using number_format =
      rocprim::traits::number_format::values<rocprim::traits::number_format::kind::floating_point_type>;
  using float_bit_mask =
      rocprim::traits::float_bit_mask::values<std::uint16_t, Half::internal::kSignBit, Half::internal::kInfinity,
                                              Half::internal::kFractionMask>;
};
#else
template <>
struct rocprim::detail::float_bit_mask<Half::half> : float_bit_mask<rocprim::half> {};
#endif

#if ROCPRIM_VERSION < 400000
template <>
struct rocprim::detail::radix_key_codec_base<Half::half> : radix_key_codec_floating<Half::half, unsigned short> {};
#endif

#endif  // HALF_THRUST_ROC_PRIM_H
