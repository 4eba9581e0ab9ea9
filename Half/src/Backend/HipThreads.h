// SPDX-License-Identifier: MPL-2.0
// What threads of an AMD GPU do together: shuffles and atomics. CudaThreads.h defines the same names.

#ifndef HALF_BACKEND_HIP_THREADS_H
#define HALF_BACKEND_HIP_THREADS_H

#include <cstdint>

#include "Encoding.h"

namespace Half {

// Without these, the overloads below would hide the vendor's from code in this namespace.
using ::__shfl;
using ::__shfl_down;
using ::__shfl_up;
using ::__shfl_xor;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define HALF_SHUFFLE(name, spelling, Lane)                                             \
  template <class T>                                                                   \
  HALF_DEVICE internal::IfOurs<T> spelling(T value, Lane lane, int width = warpSize) { \
    return T::fromBits(::spelling(std::uint32_t{value.bits()}, lane, width));          \
  }                                                                                    \
  template <class T>                                                                   \
  HALF_DEVICE internal::IfOurs<T> name(T value, Lane lane, int width = warpSize) {     \
    return spelling(value, lane, width);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
HALF_SHUFFLE(shuffle, __shfl, int)
HALF_SHUFFLE(shuffleUp, __shfl_up, unsigned)
HALF_SHUFFLE(shuffleDown, __shfl_down, unsigned)
HALF_SHUFFLE(shuffleXor, __shfl_xor, int)
#undef HALF_SHUFFLE

namespace HALF_ISA::internal {

// The packed add of gfx90a does not work on every kind of memory, so all atomics are compare-and-swap loops.
struct Threads {
  static constexpr bool kAddsHalves = false, kAddsPairs = false, kSwapsHalves = false;
};

}  // namespace HALF_ISA::internal
}  // namespace Half

using Half::__shfl;
using Half::__shfl_down;
using Half::__shfl_up;
using Half::__shfl_xor;

#endif  // HALF_BACKEND_HIP_THREADS_H
