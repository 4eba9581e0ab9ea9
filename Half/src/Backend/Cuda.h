// SPDX-License-Identifier: MPL-2.0
// The back end of NVIDIA device code.
//
// It is written in PTX because <cuda_fp16.h> claims the global name `half`, and because --use_fast_math leaves
// assembly alone. An explicit .rn keeps ptxas from fusing a multiply with an add.

#ifndef HALF_BACKEND_CUDA_H
#define HALF_BACKEND_CUDA_H

#include <cstdint>
#include <type_traits>

#include "Encoding.h"
#include "Portable.h"
#include "SoftConversions.h"

// `cvt` in the direction R; `suffix` is "i" where the result is rounded to an integer.
#define HALF_PTX_CVT(suffix, types, output, input)                                                 \
  if constexpr (R == Rounding::Nearest) asm("cvt.rn" suffix types " %0, %1;" : output : input);    \
  if constexpr (R == Rounding::TowardZero) asm("cvt.rz" suffix types " %0, %1;" : output : input); \
  if constexpr (R == Rounding::Down) asm("cvt.rm" suffix types " %0, %1;" : output : input);       \
  if constexpr (R == Rounding::Up) asm("cvt.rp" suffix types " %0, %1;" : output : input)

// One function for each of the two forms of an instruction, .f16 and .f16x2.
#define HALF_PTX_BOTH(Form, name, instruction) \
  Form(Bits, "h", name, instruction ".f16") Form(PairBits, "r", name##Pair, instruction ".f16x2")
#define HALF_PTX_UNARY(T, reg, name, instruction)           \
  HALF_FUNC static T name(T a) {                            \
    T result;                                               \
    asm(instruction " %0, %1;" : "=" reg(result) : reg(a)); \
    return result;                                          \
  }
#define HALF_PTX_BINARY(T, reg, name, instruction)                      \
  HALF_FUNC static T name(T a, T b) {                                   \
    T result;                                                           \
    asm(instruction " %0, %1, %2;" : "=" reg(result) : reg(a), reg(b)); \
    return result;                                                      \
  }
#define HALF_PTX_TERNARY(T, reg, name, instruction)                                 \
  HALF_FUNC static T name(T a, T b, T c) {                                          \
    T result;                                                                       \
    asm(instruction " %0, %1, %2, %3;" : "=" reg(result) : reg(a), reg(b), reg(c)); \
    return result;                                                                  \
  }
#define HALF_PTX_COMPARISON(name, relation)                                                                        \
  HALF_FUNC static bool name(Bits a, Bits b) {                                                                     \
    std::uint32_t result;                                                                                          \
    asm("{.reg .pred p; setp." relation ".f16 p, %1, %2; selp.u32 %0, 1, 0, p;}" : "=r"(result) : "h"(a), "h"(b)); \
    return result != 0;                                                                                            \
  }                                                                                                                \
  HALF_PTX_BINARY(PairBits, "r", name##Mask, "set." relation ".u32.f16x2")

namespace Half::HALF_ISA::internal {

struct Cuda : Portable<Cuda> {
  HALF_FUNC static float toFloat(Bits a) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(a));
    return x;
  }
  HALF_FUNC static double toDouble(Bits a) {
    double x;
    asm("cvt.f64.f16 %0, %1;" : "=d"(x) : "h"(a));
    return x;
  }
  template <Rounding R>
  HALF_FUNC static Bits fromReal(float x) {
    Bits a;
    HALF_PTX_CVT("", ".f16.f32", "=h"(a), "f"(x));
    return a;
  }
  template <Rounding R>
  HALF_FUNC static Bits fromReal(double x) {
    Bits a;
    HALF_PTX_CVT("", ".f16.f64", "=h"(a), "d"(x));
    return a;
  }
  HALF_FUNC static Bits fromFloat(float x) { return fromReal<Rounding::Nearest>(x); }
  HALF_FUNC static Bits fromDouble(double x) { return fromReal<Rounding::Nearest>(x); }

  template <Rounding R, class Int>
  HALF_FUNC static Bits fromInteger(Int n) {
    Bits a;
    if constexpr (sizeof(Int) > 8) {
      a = Portable::fromInteger<R>(n);
    } else if constexpr (sizeof(Int) == 8 && soft::kIsSigned<Int>) {
      HALF_PTX_CVT("", ".f16.s64", "=h"(a), "l"(n));
    } else if constexpr (sizeof(Int) == 8) {
      HALF_PTX_CVT("", ".f16.u64", "=h"(a), "l"(n));
    } else if constexpr (soft::kIsSigned<Int>) {
      HALF_PTX_CVT("", ".f16.s32", "=h"(a), "r"(static_cast<std::int32_t>(n)));
    } else {
      HALF_PTX_CVT("", ".f16.u32", "=h"(a), "r"(static_cast<std::uint32_t>(n)));
    }
    return a;
  }

  template <class Int, Rounding R>
  HALF_FUNC static Int toInteger(Bits a) {
    constexpr int kType = (soft::kIsSigned<Int> ? -8 : 8) * static_cast<int>(sizeof(Int));
    if constexpr (sizeof(Int) > 8) {
      return Portable::toInteger<Int, R>(a);
    } else {
      std::conditional_t<sizeof(Int) == 8, std::uint64_t, std::uint32_t> n;
      if constexpr (kType == -8) {
        HALF_PTX_CVT("i", ".s8.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == 8) {
        HALF_PTX_CVT("i", ".u8.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == -16) {
        HALF_PTX_CVT("i", ".s16.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == 16) {
        HALF_PTX_CVT("i", ".u16.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == -32) {
        HALF_PTX_CVT("i", ".s32.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == 32) {
        HALF_PTX_CVT("i", ".u32.f16", "=r"(n), "h"(a));
      }
      if constexpr (kType == -64) {
        HALF_PTX_CVT("i", ".s64.f16", "=l"(n), "h"(a));
      }
      if constexpr (kType == 64) {
        HALF_PTX_CVT("i", ".u64.f16", "=l"(n), "h"(a));
      }
      // The 64-bit forms turn a NaN into 2^63.
      return sizeof(Int) == 8 && isNan(a) ? Int(0) : static_cast<Int>(n);
    }
  }

  template <Rounding R>
  HALF_FUNC static Bits roundToIntegral(Bits a) {
    Bits result;
    HALF_PTX_CVT("i", ".f16.f16", "=h"(result), "h"(a));
    return result;
  }

  static constexpr bool kHasEstimates = true;
  HALF_PTX_UNARY(float, "f", exp2Estimate, "ex2.approx.ftz.f32")
  HALF_PTX_UNARY(float, "f", reciprocalEstimate, "rcp.approx.ftz.f32")

  // For no half is the error of these estimates enough to cross a tie; the tests try them all.
  static constexpr bool kHasRoots = true;
  HALF_PTX_UNARY(float, "f", sqrtEstimate, "sqrt.approx.ftz.f32")
  HALF_PTX_UNARY(float, "f", rsqrtEstimate, "rsqrt.approx.ftz.f32")
  HALF_FUNC static Bits sqrt(Bits a) { return fromFloat(sqrtEstimate(toFloat(a))); }
  HALF_FUNC static Bits rsqrt(Bits a) { return fromFloat(rsqrtEstimate(toFloat(a))); }

  HALF_FUNC static Bits divide(Bits a, Bits b) {
    const float x = toFloat(a), y = toFloat(b);
    const float reciprocal = reciprocalEstimate(y);
    const float quotient = __fmul_rn(x, reciprocal);
    const float residual = __fmaf_rn(-y, quotient, x);
    // With a zero or an infinity the first quotient is right, and the residual is zero or NaN.
    return fromFloat(fabsf(residual) > 0 ? __fmaf_rn(residual, reciprocal, quotient) : quotient);
  }

#if __CUDA_ARCH__ >= 530
  HALF_PTX_BOTH(HALF_PTX_UNARY, negate, "neg")
  HALF_PTX_BOTH(HALF_PTX_UNARY, abs, "abs")
  HALF_PTX_BOTH(HALF_PTX_BINARY, add, "add.rn")
  HALF_PTX_BOTH(HALF_PTX_BINARY, subtract, "sub.rn")
  HALF_PTX_BOTH(HALF_PTX_BINARY, multiply, "mul.rn")
  HALF_PTX_BOTH(HALF_PTX_TERNARY, fma, "fma.rn")
  HALF_PTX_BOTH(HALF_PTX_BINARY, addSat, "add.rn.sat")
  HALF_PTX_BOTH(HALF_PTX_BINARY, subtractSat, "sub.rn.sat")
  HALF_PTX_BOTH(HALF_PTX_BINARY, multiplySat, "mul.rn.sat")
  HALF_PTX_BOTH(HALF_PTX_TERNARY, fmaSat, "fma.rn.sat")
  HALF_PTX_COMPARISON(equal, "eq")
  HALF_PTX_COMPARISON(less, "lt")
  HALF_PTX_COMPARISON(lessEqual, "le")
  HALF_PTX_COMPARISON(unordered, "nan")
#endif

#if __CUDA_ARCH__ >= 800
  HALF_PTX_BOTH(HALF_PTX_TERNARY, fmaRelu, "fma.rn.relu")
  HALF_PTX_BOTH(HALF_PTX_BINARY, minNumber, "min")
  HALF_PTX_BOTH(HALF_PTX_BINARY, maxNumber, "max")
  HALF_PTX_BOTH(HALF_PTX_BINARY, minimum, "min.NaN")
  HALF_PTX_BOTH(HALF_PTX_BINARY, maximum, "max.NaN")

  HALF_FUNC static PairBits fromFloats(float low, float high) {
    PairBits pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
  }
#endif

#if __CUDA_ARCH__ >= 860
  HALF_PTX_BINARY(PairBits, "r", clampMagnitudePair, "min.NaN.xorsign.abs.f16x2")
#endif
};

using backend = Cuda;

}  // namespace Half::HALF_ISA::internal

#undef HALF_PTX_CVT
#undef HALF_PTX_BOTH
#undef HALF_PTX_UNARY
#undef HALF_PTX_BINARY
#undef HALF_PTX_TERNARY
#undef HALF_PTX_COMPARISON

#endif  // HALF_BACKEND_CUDA_H
