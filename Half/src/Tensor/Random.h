// SPDX-License-Identifier: MPL-2.0
// Eigen's uniform and normal tensor generators, for half.

#ifndef HALF_TENSOR_RANDOM_H
#define HALF_TENSOR_RANDOM_H

#include <cstdint>

#include "Traits.h"

namespace Eigen::internal {

/// Rounded toward zero, so that 1 never comes out and each half is as likely as the interval that it starts.
template <>
HALF_FUNC Half::half RandomToTypeUniform<Half::half>(std::uint64_t* state, std::uint64_t stream) {
  return Half::convert<Half::half, Half::Rounding::TowardZero>(RandomToTypeUniform<float>(state, stream));
}

template <>
HALF_FUNC Half::half RandomToTypeNormal<Half::half>(std::uint64_t* state, std::uint64_t stream) {
  return Half::half(RandomToTypeNormal<float>(state, stream));
}

}  // namespace Eigen::internal

#endif  // HALF_TENSOR_RANDOM_H
