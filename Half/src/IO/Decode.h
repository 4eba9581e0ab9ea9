// SPDX-License-Identifier: MPL-2.0
// Turns the elements of a file into the type that was asked for.

#ifndef HALF_IO_DECODE_H
#define HALF_IO_DECODE_H

#include <array>
#include <cstdint>
#include <cstring>

#include "../../Bulk"
#include "../Shape/ShortList.h"
#include "Element.h"

namespace Half::HALF_ISA::internal::io {

/// How many elements are widened at once, on the stack.
inline constexpr Index kWideBatch = 256;

inline void swapBytes(char* bytes, Index count, int size) {
  const auto swapAll = [&](auto word, auto swap) {
    for (char* at = bytes; at != bytes + count * size; at += sizeof word) {
      std::memcpy(&word, at, sizeof word);
      word = swap(word);
      std::memcpy(at, &word, sizeof word);
    }
  };
  if (size == 2) swapAll(std::uint16_t{}, [](std::uint16_t word) { return __builtin_bswap16(word); });
  if (size == 4) swapAll(std::uint32_t{}, [](std::uint32_t word) { return __builtin_bswap32(word); });
  if (size == 8) swapAll(std::uint64_t{}, [](std::uint64_t word) { return __builtin_bswap64(word); });
}

/// E5M2 is the upper byte of a half.
inline float fromE5M2(unsigned byte) { return half::fromBits(static_cast<std::uint16_t>(byte << 8)); }

/// E4M3 has no infinity, and one NaN of each sign. Its other values are those of a half with the same fields, but for
/// the exponent's bias, which is 7 rather than 15.
inline float fromE4M3(unsigned byte) {
  constexpr unsigned kSign = 0x80, kNaN = 0x7F;
  if ((byte & kNaN) == kNaN) return fromE5M2(byte);
  return 0x1p8F * half::fromBits(static_cast<std::uint16_t>((byte & kSign) << 8 | (byte & ~kSign) << 7));
}

inline float fromBool(unsigned byte) { return byte != 0 ? 1.0F : 0.0F; }

/// For elements that `widen` turns into floats exactly.
template <class Word, class T, class Widen>
void convertThroughFloat(const void* from, Index count, T* to, Widen widen) {
  float wide[kWideBatch];
  for (Index first = 0; first < count; first += kWideBatch) {
    const Word* const words = static_cast<const Word*>(from) + first;
    const Index size = cpu::lesser(count - first, kWideBatch);
    // Only a loop of fixed length is vectorised at -O2.
    if (size == kWideBatch) {
      for (Index i = 0; i < kWideBatch; ++i) wide[i] = widen(words[i]);
    } else {
      for (Index i = 0; i < size; ++i) wide[i] = widen(words[i]);
    }
    cpu::convertRun(wide, size, to + first);
  }
}

template <float (&Widen)(unsigned), class T>
void convertBytes(const void* from, Index count, T* to) {
  static const auto values = [] {
    std::array<float, 256> all = {};
    for (unsigned byte = 0; byte < all.size(); ++byte) all[byte] = Widen(byte);
    return all;
  }();
  convertThroughFloat<std::uint8_t>(from, count, to, [](std::uint8_t byte) { return values[byte]; });
}

/// Converts elements in this machine's byte order to half, float or double, rounding once.
template <class T>
void convertElements(const Element& element, const void* from, Index count, T* to) {
  const auto convertIf = [&](auto sample) {
    using From = decltype(sample);
    if (element == elementOf<From>()) cpu::convertRun(static_cast<const From*>(from), count, to);
  };
  const auto convertAny = [&](auto... samples) { (convertIf(samples), ...); };
  if (element.safetensorsName == "BF16") {
    convertThroughFloat<std::uint16_t>(from, count, to, [](std::uint32_t bits) { return bitCast<float>(bits << 16); });
  } else if (element.safetensorsName == "F8_E4M3") {
    convertBytes<fromE4M3>(from, count, to);
  } else if (element.safetensorsName == "F8_E5M2") {
    convertBytes<fromE5M2>(from, count, to);
  } else if (element.safetensorsName == "BOOL") {
    convertBytes<fromBool>(from, count, to);
  } else {
    convertAny(half{}, float{}, double{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{},
               std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  }
}

// By their bits, since -ffast-math assumes that there is no infinity.
inline bool isInfinite(half x) { return (x.bits() & kMagnitudeMask) == kInfinity; }
inline bool isInfinite(float x) { return bitCast<std::uint32_t>(x) << 1 == std::uint32_t{0xFF} << 24; }
inline bool isInfinite(double x) { return bitCast<std::uint64_t>(x) << 1 == std::uint64_t{0x7FF} << 53; }

template <class T>
int countInfinities(const T* values, Index count) {
  int found = 0;
  for (Index i = 0; i < count; ++i) found += isInfinite(values[i]) ? 1 : 0;
  return found;
}

/// How many of the elements were finite, and are infinite in `converted`.
template <class T>
Index countOverflows(const Element& element, const char* from, Index count, const T* converted) {
  Index overflows = 0;
  for (Index first = 0; first < count; first += kWideBatch) {
    const Index size = cpu::lesser(count - first, kWideBatch);
    if (size == kWideBatch && countInfinities(converted + first, kWideBatch) == 0) continue;
    // No element overflows a double.
    double wide[kWideBatch];
    convertElements(element, from + first * element.size, size, wide);
    overflows += countInfinities(converted + first, size) - countInfinities(wide, size);
  }
  return overflows;
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_DECODE_H
