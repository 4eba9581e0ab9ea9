// SPDX-License-Identifier: MPL-2.0
// Conversion of arrays from and to half.

#ifndef HALF_CPU_CONVERT_H
#define HALF_CPU_CONVERT_H

#include <cstddef>
#include <type_traits>

#include "Dispatch.h"

namespace Half {
namespace HALF_ISA::internal::cpu {

template <class T>
inline constexpr bool kHasVectorConversion = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class From, class To>
void convertRun(const From* from, Index count, To* to) {
  if constexpr ((std::is_same_v<From, half> && kHasVectorConversion<To>) ||
                (std::is_same_v<To, half> && kHasVectorConversion<From>)) {
    dispatch([&](auto target) { target.convert(from, count, to); });
  } else {
    Index i = 0;
    if constexpr ((kIsPlainInteger<From> && std::is_same_v<To, half>) ||
                  (std::is_same_v<From, half> && kIsPlainInteger<To>)) {
      dispatch([&](auto target) { target.convertIntegers(from, count / kIntegerBatch, to); });
      i = count - count % kIntegerBatch;
    }
    for (; i < count; ++i) to[i] = static_cast<To>(from[i]);
  }
}

}  // namespace HALF_ISA::internal::cpu

/// Converts `count` values from half to any arithmetic type or the reverse, each as a cast would. The arguments are in
/// the order of std::copy_n, and the arrays must not overlap. Returns the end of the output.
template <class From, class To, std::enable_if_t<std::is_same_v<From, half> || std::is_same_v<To, half>, int> = 0>
HALF_TAGGED To* convert(const From* from, std::size_t count, To* to) {
  internal::cpu::convertRun(from, static_cast<std::ptrdiff_t>(count), to);
  return to + count;
}

}  // namespace Half

#endif  // HALF_CPU_CONVERT_H
