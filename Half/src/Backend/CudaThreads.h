// SPDX-License-Identifier: MPL-2.0
// What threads of an NVIDIA GPU do together: shuffles and atomics. HipThreads.h defines the same names.

#ifndef HALF_BACKEND_CUDA_THREADS_H
#define HALF_BACKEND_CUDA_THREADS_H

#include <cstdint>

#include "Encoding.h"

namespace Half {

// Without these, the overloads below would hide the vendor's from code in this namespace.
using ::__shfl_down_sync;
using ::__shfl_sync;
using ::__shfl_up_sync;
using ::__shfl_xor_sync;

#define HALF_SHUFFLE(name, spelling, Lane)                                                            \
  template <class T>                                                                                  \
  HALF_DEVICE internal::IfOurs<T> spelling(unsigned mask, T value, Lane lane, int width = warpSize) { \
    return T::fromBits(::spelling(mask, std::uint32_t{value.bits()}, lane, width));                   \
  }                                                                                                   \
  template <class T>                                                                                  \
  HALF_DEVICE internal::IfOurs<T> name(T value, Lane lane, int width = warpSize) {                    \
    return spelling(0xFFFFFFFFU, value, lane, width);                                                 \
  }
HALF_SHUFFLE(shuffle, __shfl_sync, int)
HALF_SHUFFLE(shuffleUp, __shfl_up_sync, unsigned)
HALF_SHUFFLE(shuffleDown, __shfl_down_sync, unsigned)
HALF_SHUFFLE(shuffleXor, __shfl_xor_sync, int)
#undef HALF_SHUFFLE

namespace HALF_ISA::internal {

struct Threads {
#if defined(__CUDA_ARCH__)
  static constexpr int kArchitecture = __CUDA_ARCH__;
#else
  static constexpr int kArchitecture = 0;
#endif
#if defined(HALF_NO_NATIVE)
  static constexpr bool kAddsHalves = false, kAddsPairs = false;
#else
  static constexpr bool kAddsHalves = kArchitecture >= 700, kAddsPairs = kArchitecture >= 600;
#endif
  static constexpr bool kSwapsHalves = kArchitecture >= 700;

  HALF_DEVICE static Bits atomicAdd(Bits* address, Bits value) {
    Bits before;
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(before) : "l"(address), "h"(value) : "memory");
    return before;
  }
  HALF_DEVICE static PairBits atomicAdd(PairBits* address, PairBits value) {
    PairBits before;
    asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;" : "=r"(before) : "l"(address), "r"(value) : "memory");
    return before;
  }
};

}  // namespace HALF_ISA::internal
}  // namespace Half

using Half::__shfl_down_sync;
using Half::__shfl_sync;
using Half::__shfl_up_sync;
using Half::__shfl_xor_sync;

#endif  // HALF_BACKEND_CUDA_THREADS_H
