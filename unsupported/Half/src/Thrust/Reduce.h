// SPDX-License-Identifier: MPL-2.0
// thrust::reduce of halves into a wider type. Thrust reads through a proxy, from which C++ will not convert twice: to
// half, and then to float. Thrust finds these overloads by argument-dependent lookup.

#ifndef HALF_THRUST_REDUCE_H
#define HALF_THRUST_REDUCE_H

#include "../../../../Half/src/Backend/InstructionSet.h"

#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/transform_reduce.h>

#include <iterator>
#include <type_traits>

namespace Half {
namespace HALF_ISA::internal {

template <class Wide>
struct WidenTo {
  HALF_FUNC Wide operator()(half a) const { return a; }
};

template <class Policy, class Iterator, class Wide>
using IfWideningReduction =
    Require<std::is_base_of_v<thrust::detail::execution_policy_base<Policy>, Policy> && kIsReal<Wide> &&
            std::is_same_v<typename std::iterator_traits<Iterator>::value_type, half>>;

}  // namespace HALF_ISA::internal

template <class Policy, class Iterator, class Wide, class Operation,
          internal::IfWideningReduction<Policy, Iterator, Wide> = 0>
HALF_FUNC Wide reduce(Policy& policy, Iterator first, Iterator last, Wide start, Operation operation) {
  return thrust::transform_reduce(policy, first, last, internal::WidenTo<Wide>(), start, operation);
}

template <class Policy, class Iterator, class Wide, internal::IfWideningReduction<Policy, Iterator, Wide> = 0>
HALF_FUNC Wide reduce(Policy& policy, Iterator first, Iterator last, Wide start) {
  return Half::reduce(policy, first, last, start, thrust::plus<Wide>());
}

}  // namespace Half

#endif  // HALF_THRUST_REDUCE_H
