// SPDX-License-Identifier: MPL-2.0
// The kernels on AVX-512.

#ifndef HALF_CPU_TARGETS_AVX512_H
#define HALF_CPU_TARGETS_AVX512_H

#include "../Kernels/Common.h"

#define HALF_SIMD __attribute__((target("avx512f,avx512bw,avx512vl,avx2,f16c,fma")))

namespace Half::HALF_ISA::internal::cpu {

struct Avx512Kernels {
  static constexpr int kBytes = 64, kTileVectors = 4;
#include "../Kernels/Vectors.inc"
#include "X86.inc"
#include "../Kernels/All.inc"
};

/// A half is a significand of 11 bits times a signed power of two, in units of 2^-24. The top six bits choose that
/// power from here, so that it fits a short: from the lower 15 powers, or with `upper` from the others, over 2^15.
struct SignedPowers {
  constexpr explicit SignedPowers(bool upper) {
    for (int top = 0; top < 64; ++top) {
      const int field = top % 32, power = (field == 0 ? 0 : field - 1) - (upper ? kSplit : 0);
      if (power >= 0 && power < kSplit) values[top] = static_cast<std::int16_t>((top < 32 ? 1 : -1) * (1 << power));
    }
  }

  static constexpr int kSplit = 15;
  std::int16_t values[64] = {};
};

struct Avx512 : Avx512Kernels {
  /// On the halves' own 16 bits, which takes two thirds of the time that widening them does.
  HALF_LAZY HALF_SIMD_ENTRY static Index addExactly(const half* data, Index count, ExactSum& total) {
    // A lane gains less than 2^26 in each step, and two sums take the steps in turn.
    constexpr Index kWidth = 2 * kLanes, kRun = 2 * 32 * kWidth, kRunsPerFlush = 32;
    if (count < kWidth) return 0;
    for (Index first = 0; first < count; first += kRunsPerFlush * kRun) {
      const Index last = lesser(count, first + kRunsPerFlush * kRun);
      Shorts largest{};
      // The sums of runs are kept in two parts of 16 bits, which cannot overflow.
      Ints lowerParts[2] = {}, upperParts[2] = {};
      for (Index run = first; run < last; run += kRun) {
        const Index end = lesser(last, run + kRun);
        Units even{}, odd{};
        Index i = run;
        for (; i + 2 * kWidth <= end; i += 2 * kWidth) {
          prefetchVectors<4>(data + i, kFarAhead);
          addUnits(load<Shorts>(data + i), even, largest);
          addUnits(load<Shorts>(data + i + kWidth), odd, largest);
        }
        if (i + kWidth <= end) addUnits(load<Shorts>(data + i), even, largest), i += kWidth;
        if (i < end) addUnits(lastOf(data + end, end - i), odd, largest);
        addInParts(even.lower, odd.lower, lowerParts);
        addInParts(even.upper, odd.upper, upperParts);
      }
      const Ints notFinite = (Ints)(largest >= splatKey(0x7C00));
      if (sumOfLanes(notFinite & 0x10001) == 0) {
        total.addUnits(joined(lowerParts) + joined(upperParts) * (1 << SignedPowers::kSplit));
      } else if (total.nonFinite != ExactSum::kNaN) {
        addOneByOne(data + first, last - first, total);
      }
    }
    return count;
  }

 private:
  /// Sums of the halves below and from 2^kSplit units on, as SignedPowers scales them.
  struct Units {
    Ints lower, upper;
  };

  HALF_SIMD static HALF_ALWAYS_INLINE void addUnits(Shorts bits, Units& sums, Shorts& largest) {
    static constexpr SignedPowers kLower(false), kUpper(true);
    bits = pinned(bits);  // or GCC would load them three times
    const Shorts size = bits & splatKey(0x7FFF), top = bits >> 10;
    const Shorts significand = smaller(size, (bits & splatKey(0x3FF)) | splatKey(0x400));
    largest = larger(largest, size);
    sums.lower = addScaled(significand, top, kLower, sums.lower);
    sums.upper = addScaled(significand, top, kUpper, sums.upper);
  }

  HALF_SIMD static HALF_ALWAYS_INLINE void addInParts(Ints a, Ints b, Ints* parts) {
    parts[0] += (a & 0xFFFF) + (b & 0xFFFF), parts[1] += (a >> 16) + (b >> 16);
  }

  /// The vector that ends at `end`, with zeros for all but its last `count` halves.
  HALF_SIMD static Shorts lastOf(const half* end, Index count) {
    const Shorts following = {31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16,
                              15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0};
    return load<Shorts>(end - 2 * kLanes) & (following < splatKey(static_cast<int>(count)));
  }

  /// Adds neighbouring products to each sum. Only six bits of `top` count.
  HALF_SIMD static Ints addScaled(Shorts significands, Shorts top, const SignedPowers& powers, Ints sums) {
    asm("vpermi2w {%2, %1, %0|%0, %1, %2}"
        : "+v"(top)
        : "v"(load<Shorts>(powers.values)), "v"(load<Shorts>(powers.values + 32)));
#if defined(__AVX512VNNI__)
    asm("vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+v"(sums) : "v"(significands), "v"(top));
    return sums;
#else
    Ints products;
    asm("vpmaddwd {%2, %1, %0|%0, %1, %2}" : "=v"(products) : "v"(significands), "v"(top));
    return sums + products;
#endif
  }

  HALF_SIMD static std::int32_t sumOfLanes(Ints x) {
    std::int32_t lanes[kLanes], sum = 0;
    store(x, lanes);
    for (const std::int32_t lane : lanes) sum += lane;
    return sum;
  }

  HALF_SIMD static std::int64_t joined(const Ints* parts) {
    return sumOfLanes(parts[0]) + std::int64_t{sumOfLanes(parts[1])} * (1 << 16);
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#undef HALF_SIMD

#endif  // HALF_CPU_TARGETS_AVX512_H
