// SPDX-License-Identifier: MPL-2.0
// Read-only loads and atomic addition in device code. The shuffles come with the back end.

#ifndef HALF_SCALAR_THREADS_H
#define HALF_SCALAR_THREADS_H

#include <cstdint>

#include "../Backend/Select.h"
#include "Half.h"
#include "Half2.h"
#include "Operators.h"

#if defined(HALF_GPU_COMPILER)

namespace Half {
namespace HALF_ISA::internal {

/// Replaces the word by `update` of it, and returns what it held. Comparing bits lets the loop end on a NaN.
template <class Word, class Update>
HALF_DEVICE Word updateAtomically(Word* address, Update update) {
  Word seen = *static_cast<volatile Word*>(address), expected;
  do {
    expected = seen;
    seen = atomicCAS(address, expected, update(expected));
  } while (seen != expected);
  return seen;
}

template <class Hardware>
HALF_DEVICE Bits addAtomically(Bits* address, Bits value) {
  if constexpr (Hardware::kAddsHalves) {
    return Hardware::atomicAdd(address, value);
  } else if constexpr (Hardware::kSwapsHalves) {
    return updateAtomically(address, [value](auto old) { return backend::add(old, value); });
  } else {
    // The smallest atomic is the aligned word around the half, whose other half is written back as it was found.
    const bool high = (reinterpret_cast<std::uintptr_t>(address) & 2) != 0;
    const PairBits before = updateAtomically(reinterpret_cast<PairBits*>(address - (high ? 1 : 0)), [=](PairBits old) {
      const Bits sum = backend::add(high ? highOf(old) : lowOf(old), value);
      return high ? pairOf(lowOf(old), sum) : pairOf(sum, highOf(old));
    });
    return high ? highOf(before) : lowOf(before);
  }
}

template <class Hardware>
HALF_DEVICE PairBits addAtomically(PairBits* address, PairBits value) {
  if constexpr (Hardware::kAddsPairs) {
    return Hardware::atomicAdd(address, value);
  } else {
    return updateAtomically(address, [value](PairBits old) { return backend::addPair(old, value); });
  }
}

}  // namespace HALF_ISA::internal

// Without these, the overloads below would hide the vendor's from code in this namespace.
using ::__ldg;
using ::atomicAdd;

/// Loads global memory that nothing writes to while the kernel runs.
template <class T>
HALF_DEVICE internal::IfOurs<T> loadReadOnly(const T* address) {
  return T::fromBits(::__ldg(reinterpret_cast<const decltype(address->bits())*>(address)));
}
template <class T>
HALF_DEVICE internal::IfOurs<T> __ldg(const T* address) {
  return loadReadOnly(address);
}

/// Adds to global or shared memory and returns the value before. Each lane of a half2 is atomic on its own.
template <class T>
HALF_DEVICE T atomicAdd(T* address, internal::IfOurs<T> value) {
  using Word = decltype(value.bits());
  return T::fromBits(internal::addAtomically<internal::Threads>(reinterpret_cast<Word*>(address), value.bits()));
}

}  // namespace Half

using Half::__ldg;
using Half::atomicAdd;

#endif  // HALF_GPU_COMPILER

#endif  // HALF_SCALAR_THREADS_H
