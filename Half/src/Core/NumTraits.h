// SPDX-License-Identifier: MPL-2.0
// Describes half to Eigen.

#ifndef HALF_CORE_NUM_TRAITS_H
#define HALF_CORE_NUM_TRAITS_H

#include <Eigen/Core>
#include <limits>

#include "../../Scalar"
#include "../Scalar/MissingHeader.h"

namespace Eigen {

namespace internal {

template <>
struct is_arithmetic<Half::half> {
  enum { value = true };
};

template <int Size>
struct Include_Half_Core {
  // The detour through Size delays the look-up until half's packets have been declared.
  using type = typename find_best_packet_helper<
      Size, typename packet_traits<std::conditional_t<(Size >= Dynamic), Half::half, void>>::type>::type;
};

/// Eigen's FullPrecision would print three digits, which do not read back as the same half.
template <>
struct significant_decimals_impl<Half::half> {
  HALF_TAGGED static int run() { return std::numeric_limits<Half::half>::max_digits10; }
};

}  // namespace internal

template <>
struct NumTraits<Half::half> : GenericNumTraits<Half::half> {
  /// The default tolerance of isApprox() and its kin: 0.01, about ten units in the last place.
  HALF_FUNC static constexpr Half::half dummy_precision() { return Half::half::fromBits(0x211F); }
};

}  // namespace Eigen

#endif  // HALF_CORE_NUM_TRAITS_H
