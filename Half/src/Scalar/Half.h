// SPDX-License-Identifier: MPL-2.0
// The type half and its conversions.

#ifndef HALF_SCALAR_HALF_H
#define HALF_SCALAR_HALF_H

#include <cfloat>
#include <cstdint>
#include <type_traits>

#include "../Backend/Select.h"
#include "Traits.h"

namespace Half {
namespace HALF_ISA::internal {

/// The bits of the double nearest `x` that has an odd last digit, or of `x` itself if double holds it. Rounding that
/// again, to half and in any direction, gives the same as rounding `x`.
template <class LongDouble>
HALF_HOST_CONSTEXPR std::uint64_t roundToOddDouble(LongDouble x) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  constexpr std::uint64_t kDoubleInfinity = soft::Layout<double>::kInfinite;
  if (isConstantEvaluated() && x == x) {  // NOLINT(misc-redundant-expression): false for a NaN
    // Overflow and underflow are not constant expressions.
    const LongDouble size = x < 0 ? -x : x;
    const std::uint64_t sign = x < 0 ? kSign : 0;
    if (size > DBL_MAX) return sign | (size > LDBL_MAX ? kDoubleInfinity : kDoubleInfinity - 1);
    if (size < DBL_MIN && size > 0) return sign | 1;
  }
  const std::uint64_t word = keepNonFinite(bitCast<std::uint64_t>(static_cast<double>(x)));
  if ((word & ~kSign) > kDoubleInfinity) return word;
  const LongDouble rounded = isConstantEvaluated() ? bitCast<double>(word) : opaque(bitCast<double>(word));
  if (rounded == x) return word;
  const bool grew = (word & kSign) ? rounded < x : rounded > x;
  return (word - (grew ? 1 : 0)) | 1;
}

/// Rounds an integer, a float or a double once.
template <Rounding R, class T>
HALF_FUNC constexpr Bits roundToHalf(T x) {
  if constexpr (kActsAsInteger<T>) {
    return HALF_PRIMITIVE(fromInteger<R>(+x));
  } else {
    return HALF_PRIMITIVE(fromReal<R>(x));
  }
}

}  // namespace HALF_ISA::internal

/// An IEEE 754 binary16 number. Like float, it is left uninitialised by `half h;` and is zero after `half h{};`.
// may_alias makes it safe to read an array of another library's halves in place; see `view`.
class __attribute__((may_alias)) half {
 public:
  half() = default;

  HALF_FUNC constexpr explicit half(float x) : bits_(internal::roundToHalf<Rounding::Nearest>(x)) {}
  HALF_FUNC constexpr explicit half(double x) : bits_(internal::roundToHalf<Rounding::Nearest>(x)) {}
  template <class T, internal::Require<internal::kActsAsInteger<T>> = 0>
  HALF_FUNC constexpr explicit half(T x) : bits_(internal::roundToHalf<Rounding::Nearest>(x)) {}
  template <class T, internal::Require<internal::kIsLongDouble<T>> = 0>
  HALF_HOST_CONSTEXPR explicit half(T x)
      : bits_(internal::soft::narrowWord<Rounding::Nearest, double>(internal::roundToOddDouble(x))) {}

  /// From `Eigen::half`, `__half`, `_Float16` or `__fp16`, bit for bit.
  template <class T, internal::Require<internal::kIsForeignHalf<T>> = 0>
  HALF_FUNC explicit half(const T& x) : bits_(0) {
    __builtin_memcpy(&bits_, &x, sizeof bits_);
  }

  /// From a sum that Eigen is about to divide.
  template <class T, internal::Require<std::is_same_v<T, half>> = 0>
  HALF_FUNC explicit half(internal::Total<T>&& total) : bits_(total.whenCast().bits()) {}

  /// Reads and writes of a volatile object. As templates they leave the type trivial.
  template <class T, internal::Require<std::is_same_v<T, half>> = 0>
  HALF_FUNC half(const volatile T& other) : bits_(other.bits_) {}
  template <class = void>
  HALF_FUNC void operator=(half other) volatile {
    bits_ = other.bits_;
  }

  HALF_FUNC static constexpr half fromBits(std::uint16_t bits) { return half(bits, Raw{}); }
  HALF_FUNC constexpr std::uint16_t bits() const { return bits_; }

  /// Exact. A template, so that it cannot be followed by a standard conversion to an integer.
  template <class T, internal::Require<internal::kIsReal<T>> = 0>
  HALF_FUNC constexpr operator T() const {
    if constexpr (std::is_same_v<T, float>) {
      return HALF_PRIMITIVE(toFloat(bits_));
    } else {
      return HALF_PRIMITIVE(toDouble(bits_));
    }
  }
  template <class T, internal::Require<internal::kIsLongDouble<T>> = 0>
  HALF_HOST_CONSTEXPR operator T() const {
    return static_cast<double>(*this);
  }

  /// Truncates and saturates; a NaN gives 0. To bool: whether it is not zero.
  template <class T, internal::Require<internal::kIsInteger<T>> = 0>
  HALF_FUNC constexpr explicit operator T() const {
    if constexpr (std::is_same_v<T, bool>) {
      return !internal::isZero(bits_);
    } else {
      return HALF_PRIMITIVE(toInteger<T, Rounding::TowardZero>(bits_));
    }
  }

  /// As std::min and std::max, for generic code that calls them unqualified. The parentheses keep macros away.
  HALF_FUNC friend constexpr auto(min)(half a, half b) -> half {
    return HALF_PRIMITIVE(less(b.bits_, a.bits_)) ? b : a;
  }
  HALF_FUNC friend constexpr auto(max)(half a, half b) -> half {
    return HALF_PRIMITIVE(less(a.bits_, b.bits_)) ? b : a;
  }

 private:
  struct Raw {};
  HALF_FUNC constexpr half(std::uint16_t bits, Raw) : bits_(bits) {}

  std::uint16_t bits_;
};

/// Converts an arithmetic value to half, or a half to an arithmetic type, rounding once in the direction R. Integer
/// results saturate, and a NaN gives 0. Between half and another binary16 type it copies the bits.
template <class To, Rounding R = Rounding::Nearest, class From,
          internal::Require<(std::is_same_v<To, half> && !internal::kIsLongDouble<From>) ||
                            (std::is_same_v<From, half> && !internal::kIsLongDouble<To>)> = 0>
HALF_FUNC constexpr To convert(From x) {
  if constexpr (internal::kIsReal<From> || internal::kActsAsInteger<From>) {
    return half::fromBits(internal::roundToHalf<R>(x));
  } else if constexpr (internal::kIsForeignHalf<To>) {
    To result{};
    __builtin_memcpy(static_cast<void*>(&result), &x, sizeof x);
    return result;
  } else if constexpr (internal::kIsInteger<To> && !std::is_same_v<To, bool>) {
    return HALF_PRIMITIVE(toInteger<To, R>(x.bits()));
  } else {
    return static_cast<To>(x);
  }
}

template <class To, Rounding R = Rounding::Nearest, class From,
          internal::Require<std::is_same_v<To, half> && internal::kIsLongDouble<From>> = 0>
HALF_HOST_CONSTEXPR half convert(From x) {
  return half::fromBits(internal::soft::narrowWord<R, double>(internal::roundToOddDouble(x)));
}
template <class To, Rounding R = Rounding::Nearest, internal::Require<internal::kIsLongDouble<To>> = 0>
HALF_HOST_CONSTEXPR To convert(half a) {
  return a;
}

/// The same array as another binary16 type, without a copy: `view<half>(eigenHalves)`, `view<__half>(halves)`.
template <class To, class From>
HALF_FUNC auto* view(From* data) {
  using Source = std::remove_const_t<From>;
  using Target = std::remove_const_t<To>;
  static_assert((std::is_same_v<Target, half> && internal::kIsForeignHalf<Source>) ||
                    (std::is_same_v<Source, half> && internal::kIsForeignHalf<Target>) ||
                    (std::is_same_v<Target, half2> && std::is_same_v<Source, ::__half2>) ||
                    (std::is_same_v<Source, half2> && std::is_same_v<Target, ::__half2>),
                "Half::view goes between half and Eigen::half, __half, _Float16 or __fp16, or half2 and __half2");
  return reinterpret_cast<std::conditional_t<std::is_const_v<From>, const To, To>*>(data);
}

}  // namespace Half

#endif  // HALF_SCALAR_HALF_H
