// SPDX-License-Identifier: MPL-2.0
// Every scalar operation, as a name, a domain and an expression, for host and device tests alike.

#ifndef HALF_TEST_SCALAR_OPERATIONS_H
#define HALF_TEST_SCALAR_OPERATIONS_H

#include <climits>
#include <cmath>
#include <cstdint>

#include <Half/Scalar>

#include "Inputs.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define TEST_UNARY(X, name) X(name, Halves, name(a))
#define TEST_BINARY(X, name) X(name, Pairs, name(a, b))
#define TEST_RELATION(X, name) X(name, Pairs, asNumber(Half::compare<Half::Relation::name>(a, b)))

// clang-format off
/// What exists for both half and half2.
#define TEST_LANE_OPERATIONS(X)                                                                                     \
  X(add, Pairs, a + b) X(subtract, Pairs, a - b) X(multiply, Pairs, a * b) X(divide, Pairs, a / b)                  \
  X(negate, Halves, -a) X(increment, Halves, ++a) X(decrement, Halves, --a) X(selfSubtract, Halves, a - +a)         \
  X(timesZero, Halves, a * Half::half(0)) X(plusZero, Halves, a + Half::half(0)) X(overSix, Halves, a / Half::half(6)) \
  X(unfused, Triples, a * b + c) X(fma, Triples, fma(a, b, c)) X(fmaSat, Triples, fmaSat(a, b, c))                  \
  X(fmaRelu, Triples, fmaRelu(a, b, c)) TEST_BINARY(X, addSat) TEST_BINARY(X, subSat) TEST_BINARY(X, mulSat)        \
  TEST_BINARY(X, fmin) TEST_BINARY(X, fmax) TEST_BINARY(X, fminimum) TEST_BINARY(X, fmaximum) TEST_BINARY(X, fdim)  \
  TEST_BINARY(X, pow) TEST_BINARY(X, atan2) TEST_BINARY(X, hypot) TEST_BINARY(X, fmod) TEST_BINARY(X, remainder)    \
  TEST_BINARY(X, copysign) TEST_BINARY(X, nextafter) TEST_BINARY(X, midpoint) X(lerp, Triples, lerp(a, b, c))       \
  TEST_UNARY(X, abs) TEST_UNARY(X, exp) TEST_UNARY(X, exp2) TEST_UNARY(X, exp10) TEST_UNARY(X, expm1)               \
  TEST_UNARY(X, log) TEST_UNARY(X, log2) TEST_UNARY(X, log10) TEST_UNARY(X, log1p) TEST_UNARY(X, sqrt)              \
  TEST_UNARY(X, rsqrt) TEST_UNARY(X, cbrt) TEST_UNARY(X, reciprocal) TEST_UNARY(X, sin) TEST_UNARY(X, cos)          \
  TEST_UNARY(X, tan) TEST_UNARY(X, asin) TEST_UNARY(X, acos) TEST_UNARY(X, atan) TEST_UNARY(X, sinh)                \
  TEST_UNARY(X, cosh) TEST_UNARY(X, tanh) TEST_UNARY(X, asinh) TEST_UNARY(X, acosh) TEST_UNARY(X, atanh)            \
  TEST_UNARY(X, erf) TEST_UNARY(X, erfc) TEST_UNARY(X, lgamma) TEST_UNARY(X, tgamma) TEST_UNARY(X, sigmoid)         \
  TEST_UNARY(X, floor) TEST_UNARY(X, ceil) TEST_UNARY(X, trunc) TEST_UNARY(X, round) TEST_UNARY(X, rint)            \
  TEST_UNARY(X, nearbyint) TEST_UNARY(X, logb)                                                                      \
  TEST_RELATION(X, Equal) TEST_RELATION(X, LessOrGreater) TEST_RELATION(X, Less) TEST_RELATION(X, LessEqual)        \
  TEST_RELATION(X, Greater) TEST_RELATION(X, GreaterEqual) TEST_RELATION(X, Ordered) TEST_RELATION(X, Unordered)    \
  TEST_RELATION(X, EqualOrUnordered) TEST_RELATION(X, NotEqual) TEST_RELATION(X, LessOrUnordered)                   \
  TEST_RELATION(X, LessEqualOrUnordered) TEST_RELATION(X, GreaterOrUnordered) TEST_RELATION(X, GreaterEqualOrUnordered)

#define TEST_INTEGER(X, name, T)                                \
  X(from##name, Integers, roundFourWays(static_cast<T>(n)))     \
  X(to##name, Halves, truncateFourWays<T>(a))

/// What exists for half alone.
#define TEST_SCALAR_OPERATIONS(X)                                                                                   \
  X(fromFloat, Floats, roundFourWays(Half::internal::bitCast<float>(static_cast<std::uint32_t>(n))))                \
  X(fromDouble, Doubles, roundFourWays(Half::internal::bitCast<double>(n)))                                         \
  X(toFloat, Halves, Half::internal::bitCast<std::uint32_t>(static_cast<float>(a)))                                 \
  X(toDouble, Halves, Half::internal::bitCast<std::uint64_t>(static_cast<double>(a)))                               \
  TEST_INTEGER(X, Int8, std::int8_t) TEST_INTEGER(X, Uint8, std::uint8_t) TEST_INTEGER(X, Int16, std::int16_t)      \
  TEST_INTEGER(X, Uint16, std::uint16_t) TEST_INTEGER(X, Int32, std::int32_t) TEST_INTEGER(X, Uint32, std::uint32_t) \
  TEST_INTEGER(X, Int64, std::int64_t) TEST_INTEGER(X, Uint64, std::uint64_t)                                       \
  X(withInteger, HalfAndInteger, pack(a + n, a - n, a * n, a / n))                                                  \
  X(integerWith, HalfAndInteger, pack(n + a, n - a, n * a, n / a))                                                  \
  X(withUnsigned, HalfAndInteger, pack(a + u, u - a, a * u, a / u))                                                 \
  X(integerPowers, HalfAndInteger, pack(pow(a, n), fmin(a, n), fmax(n, a)))                                         \
  X(compare, Pairs, relations(a, b)) X(compareInteger, HalfAndInteger, relations(a, n))                             \
  X(integerCompare, HalfAndInteger, relations(n, a)) X(compareUnsigned, HalfAndInteger, relations(a, u))            \
  X(classify, Halves, flags(isnan(a), isinf(a), isfinite(a), isnormal(a), signbit(a), !a, static_cast<bool>(a)))    \
  X(ldexp, HalfAndInteger, pack(ldexp(a, static_cast<int>(n)), ldexp(a, static_cast<int>(n % 45))))                 \
  X(split, Halves, split(a)) X(ilogb, Halves, portableIlogb(a)) TEST_UNARY(X, fpclassify)                                         \
  X(constantEvaluation, Triples, asInConstantExpressions(a.bits(), b.bits(), c.bits()))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

namespace test {

using Half::half;
using Half::half2;
using Half::Rounding;

/// Which NaN comes out is unspecified.
HALF_FUNC std::uint64_t encode(half a) { return (a.bits() & 0x7FFF) > 0x7C00 ? 0x7E00 : a.bits(); }
HALF_FUNC std::uint64_t encode(int n) { return static_cast<std::uint64_t>(n); }
HALF_FUNC std::uint64_t encode(std::uint32_t word) { return word; }
HALF_FUNC std::uint64_t encode(std::uint64_t word) { return word; }

template <class... Halves>
HALF_FUNC std::uint64_t pack(Halves... results) {
  std::uint64_t word = 0;
  ((word = word << 16 | encode(results)), ...);
  return word;
}

template <class... Bools>
HALF_FUNC std::uint64_t flags(Bools... results) {
  std::uint64_t word = 0;
  ((word = word << 1 | (results ? 1 : 0)), ...);
  return word;
}

HALF_FUNC half asNumber(bool holds) { return half(holds); }
HALF_FUNC half2 asNumber(half2 lanes) { return lanes; }

template <class A, class B>
HALF_FUNC std::uint64_t relations(A a, B b) {
  return flags(a == b, a != b, (a < b), a <= b, (a > b), a >= b);
}

template <class T>
HALF_FUNC std::uint64_t roundFourWays(T x) {
  return pack(half(x), Half::convert<half, Rounding::TowardZero>(x), Half::convert<half, Rounding::Down>(x),
              Half::convert<half, Rounding::Up>(x));
}

/// A fingerprint of four integers. Its weights are odd, so that no single wrong result can hide.
template <class T>
HALF_FUNC std::uint64_t mix(T nearest, T towardZero, T down, T up) {
  std::uint64_t word = 0;
  const T all[] = {nearest, towardZero, down, up};
  for (const T n : all) word = word * 1000003 + static_cast<std::uint64_t>(+n);
  return word;
}

template <class T>
HALF_FUNC std::uint64_t truncateFourWays(half a) {
  return mix(Half::convert<T>(a), static_cast<T>(a), Half::convert<T, Rounding::Down>(a),
             Half::convert<T, Rounding::Up>(a));
}

HALF_FUNC std::uint64_t split(half a) {
  half whole{};
  int exponent = 0;
  const half fraction = modf(a, &whole), significand = frexp(a, &exponent);
  return pack(whole, fraction, significand, half(exponent));
}

HALF_FUNC int portableIlogb(half a) {
  const int exponent = ilogb(a);
  return (!a && exponent == FP_ILOGB0) || (isnan(a) && exponent == FP_ILOGBNAN) ? INT_MIN : exponent;
}

HALF_FUNC std::uint64_t asInConstantExpressions(std::uint16_t a, std::uint16_t b, std::uint16_t c) {
  using Half::internal::Constant;
  return pack(half::fromBits(Constant::subtract(a, b)), half::fromBits(Constant::multiply(a, b)),
              half::fromBits(Constant::divide(a, b)), half::fromBits(Constant::fma(a, b, c)));
}

#define TEST_ENUMERATOR(name, domain, ...) name,
enum class Operation { TEST_LANE_OPERATIONS(TEST_ENUMERATOR) TEST_SCALAR_OPERATIONS(TEST_ENUMERATOR) };

struct Description {
  Operation operation;
  const char* name;
  Domain domain;
};
#define TEST_DESCRIPTION(name, domain, ...) {Operation::name, #name, Domain::domain},
inline constexpr Description kLaneOperations[] = {TEST_LANE_OPERATIONS(TEST_DESCRIPTION)};
inline constexpr Description kScalarOperations[] = {TEST_SCALAR_OPERATIONS(TEST_DESCRIPTION)};

template <class T>
HALF_FUNC T runOnLanes(Operation operation, T a, T b, T c) {
#define TEST_LANE_CASE(name, domain, ...) \
  case Operation::name:                   \
    return __VA_ARGS__;
  switch (operation) {
    TEST_LANE_OPERATIONS(TEST_LANE_CASE)
    default:
      return T{};
  }
}

HALF_FUNC std::uint64_t run(Operation operation, Input input) {
  const half a = half::fromBits(input.a), b = half::fromBits(input.b), c = half::fromBits(input.c);
  const std::uint64_t u = input.word;
  const auto n = static_cast<std::int64_t>(u);
  // A widened NaN may have any payload.
  const bool widens = operation == Operation::toFloat || operation == Operation::toDouble;
  if (widens && isnan(a)) return pack(half(static_cast<float>(a)), half(static_cast<double>(a)));
#define TEST_SCALAR_CASE(name, domain, ...) \
  case Operation::name:                     \
    return encode(__VA_ARGS__);
  switch (operation) {
    TEST_SCALAR_OPERATIONS(TEST_SCALAR_CASE)
    default:
      return encode(runOnLanes(operation, a, b, c));
  }
}

/// The results for `high` and `low`, packed in that order, from one call on half2.
HALF_FUNC std::uint64_t runOnPair(Operation operation, Input high, Input low) {
  const half2 result = runOnLanes(operation, half2(half::fromBits(low.a), half::fromBits(high.a)),
                                  half2(half::fromBits(low.b), half::fromBits(high.b)),
                                  half2(half::fromBits(low.c), half::fromBits(high.c)));
  return pack(result.high(), result.low());
}

}  // namespace test

#endif  // HALF_TEST_SCALAR_OPERATIONS_H
