// SPDX-License-Identifier: MPL-2.0
// The type half2, with its operators.

#ifndef HALF_SCALAR_HALF2_H
#define HALF_SCALAR_HALF2_H

#include <cstdint>
#include <type_traits>

#include "../Backend/Select.h"
#include "Half.h"
#include "Traits.h"

namespace Half {

/// Two halves in 32 bits, on which a GPU works with one instruction. The low lane is the one at the lower address.
class __attribute__((may_alias)) half2 {
 public:
  half2() = default;
  HALF_FUNC constexpr half2(half lowLane, half highLane) : bits_(internal::pairOf(lowLane.bits(), highLane.bits())) {}
  HALF_FUNC constexpr explicit half2(half both) : half2(both, both) {}

  /// Rounds each number once.
  template <class Low, class High,
            internal::Require<(internal::kIsReal<Low> || internal::kActsAsInteger<Low>) &&
                              (internal::kIsReal<High> || internal::kActsAsInteger<High>)> = 0>
  HALF_FUNC constexpr explicit half2(Low lowLane, High highLane) : bits_(roundBoth(lowLane, highLane)) {}

  /// From the vendors' `__half2`, bit for bit.
  template <class T, internal::Require<std::is_same_v<T, ::__half2>> = 0>
  HALF_FUNC explicit half2(const T& x) : bits_(0) {
    __builtin_memcpy(&bits_, &x, sizeof bits_);
  }

  /// Reads and writes of a volatile object. As templates they leave the type trivial.
  template <class T, internal::Require<std::is_same_v<T, half2>> = 0>
  HALF_FUNC half2(const volatile T& other) : bits_(other.bits_) {}
  template <class = void>
  HALF_FUNC void operator=(half2 other) volatile {
    bits_ = other.bits_;
  }

  HALF_FUNC static constexpr half2 fromBits(std::uint32_t bits) { return half2(bits, Raw{}); }
  HALF_FUNC constexpr std::uint32_t bits() const { return bits_; }

  HALF_FUNC constexpr half low() const { return half::fromBits(internal::lowOf(bits_)); }
  HALF_FUNC constexpr half high() const { return half::fromBits(internal::highOf(bits_)); }
  HALF_FUNC constexpr half2 swapped() const { return {high(), low()}; }

 private:
  struct Raw {};
  HALF_FUNC constexpr half2(std::uint32_t bits, Raw) : bits_(bits) {}

  HALF_FUNC static constexpr std::uint32_t roundBoth(float x, float y) { return HALF_PRIMITIVE(fromFloats(x, y)); }
  template <class Low, class High>
  HALF_FUNC static constexpr std::uint32_t roundBoth(Low x, High y) {
    return internal::pairOf(half(x).bits(), half(y).bits());
  }

  std::uint32_t bits_;
};

/// To the vendors' `__half2`, bit for bit, or to any aggregate of two floats, such as `float2`.
template <class To>
HALF_FUNC constexpr To convert(half2 a) {
  if constexpr (std::is_same_v<To, ::__half2>) {
    To result{};
    __builtin_memcpy(static_cast<void*>(&result), &a, sizeof a);
    return result;
  } else {
    return To{static_cast<float>(a.low()), static_cast<float>(a.high())};
  }
}

HALF_FUNC constexpr half2 operator+(half2 a) { return a; }
HALF_FUNC constexpr half2 operator-(half2 a) { return half2::fromBits(HALF_PRIMITIVE(negatePair(a.bits()))); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define HALF_PAIR_ARITHMETIC(op, assign, primitive)                                     \
  HALF_FUNC constexpr half2 operator op(half2 a, half2 b) {                             \
    return half2::fromBits(HALF_PRIMITIVE(primitive(a.bits(), b.bits())));              \
  }                                                                                     \
  HALF_FUNC constexpr half2 operator op(half2 a, half b) { return a op half2(b); }      \
  HALF_FUNC constexpr half2 operator op(half a, half2 b) { return half2(a) op b; }      \
  HALF_FUNC constexpr half2& operator assign(half2 & a, half2 b) { return a = a op b; } \
  HALF_FUNC constexpr half2& operator assign(half2 & a, half b) { return a = a op b; }
HALF_PAIR_ARITHMETIC(+, +=, addPair)
HALF_PAIR_ARITHMETIC(-, -=, subtractPair)
HALF_PAIR_ARITHMETIC(*, *=, multiplyPair)
HALF_PAIR_ARITHMETIC(/, /=, dividePair)
#undef HALF_PAIR_ARITHMETIC
// NOLINTEND(bugprone-macro-parentheses)

HALF_FUNC constexpr half2& operator++(half2& a) { return a += half::fromBits(internal::kOne); }
HALF_FUNC constexpr half2& operator--(half2& a) { return a -= half::fromBits(internal::kOne); }
HALF_FUNC constexpr half2 operator++(half2& a, int) {
  const half2 before = a;
  ++a;
  return before;
}
HALF_FUNC constexpr half2 operator--(half2& a, int) {
  const half2 before = a;
  --a;
  return before;
}

}  // namespace Half

#endif  // HALF_SCALAR_HALF2_H
