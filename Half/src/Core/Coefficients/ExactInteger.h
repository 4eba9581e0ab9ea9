// SPDX-License-Identifier: MPL-2.0
// An integer scalar inside an Eigen expression of halves, and the functors that apply it.

#ifndef HALF_CORE_COEFFICIENTS_EXACT_INTEGER_H
#define HALF_CORE_COEFFICIENTS_EXACT_INTEGER_H

#include <Eigen/Core>
#include <cmath>
#include <cstdint>

#include "../Traits.h"
#include "PacketMath.h"

namespace Half::HALF_ISA::internal {

/// A type of its own, because letting half and int mix would also let whole matrices of them mix, in Eigen's kernels.
class ExactInteger {
 public:
  ExactInteger() = default;
  template <class Int, Require<kActsAsInteger<Int>> = 0>
  HALF_FUNC ExactInteger(Int n) : value_(keepParity(+n)) {}

  HALF_FUNC std::int64_t value() const { return value_; }
  HALF_FUNC explicit operator float() const { return static_cast<float>(value_); }

 private:
  // Only a power can tell numbers this large apart, and only by their parity.
  template <class Int>
  HALF_FUNC static std::int64_t keepParity(Int n) {
    return soft::clampInteger(n, (std::int64_t{1} << 62) + static_cast<std::int64_t>(n & 1));
  }

  std::int64_t value_;
};

/// `a Op n`, or `n Op a` if Swapped, where Op is + - * / or ^ for a power.
template <char Op, bool Swapped>
struct WithInteger {
  HALF_FUNC explicit WithInteger(ExactInteger integer) : n(integer.value()), rounded(n), isHalf(rounded == n) {}

  HALF_FUNC half operator()(half a) const {
    if constexpr (Op != '^') {
      return applyWithInteger<Op, Swapped>(a, n);
    } else if constexpr (Swapped) {
      return isHalf ? Half::pow(rounded, a) : half(Half::pow(static_cast<double>(n), a));
    } else {
      return Half::pow(a, n);
    }
  }

#if defined(HALF_PACKETS)
  template <class Packet>
  HALF_ALWAYS_INLINE Packet packetOp(const Packet& a) const {
    if (isHalf) {
      const Packet b = packet::broadcast(rounded), x = Swapped ? b : a, y = Swapped ? a : b;
      if constexpr (Op == '^') {
        return !Swapped && n == 2 ? a * a : packet::evaluate(math::Pow(), x, y);
      } else {
        return apply<Op>(x, y);
      }
    }
    if constexpr (Op == '^') {
      return packet::generate([&](int i) { return (*this)(a[i]); });
    } else {
      const packet::Floats x = packet::widen(a.bits), y = opaque(math::splat<packet::Floats>(static_cast<float>(n)));
      packet::Shorts unsure = packet::exceeds(a, kLargestFinite) | ~packet::exceeds(a, 0);
      const Packet result = packet::settle(Swapped ? apply<Op>(y, x) : apply<Op>(x, y), 0x1p-21F, unsure);
      if (!packet::any(unsure)) return result;
      return packet::mend(result, unsure, [*this, a](int i) { return (*this)(a[i]).bits(); });
    }
  }
#endif

  std::int64_t n;
  half rounded;
  bool isHalf;
};

}  // namespace Half::HALF_ISA::internal

template <>
struct Eigen::NumTraits<Half::internal::ExactInteger> {
  using Real = Half::internal::ExactInteger;
  using NonInteger = Half::half;
  using Literal = Real;
  using Nested = Real;
  enum {
    IsInteger = 1,
    IsSigned = 1,
    IsComplex = 0,
    RequireInitialization = 0,
    ReadCost = 1,
    AddCost = 1,
    MulCost = 1
  };
};

#endif  // HALF_CORE_COEFFICIENTS_EXACT_INTEGER_H
