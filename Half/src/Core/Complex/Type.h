// SPDX-License-Identifier: MPL-2.0
// The class std::complex<half>. The standard's own could not be made from an integer, as Eigen makes its zeros and
// ones, and would multiply and divide in half, where a square overflows from 256 on.

#ifndef HALF_CORE_COMPLEX_TYPE_H
#define HALF_CORE_COMPLEX_TYPE_H

#include <complex>
#include <type_traits>

#include "../../../Scalar"

/// A complex number of two halves. Each part of a result is computed in double, and rounded once.
template <>
class std::complex<Half::half> {
  using Part = Half::half;

  template <class Re, class Im>
  constexpr complex& set(Re re, Im im) {
    real_ = Part(re);
    imag_ = Part(im);
    return *this;
  }

 public:
  using value_type = Half::half;

  constexpr complex(const Part& re = Part(), const Part& im = Part()) : real_(re), imag_(im) {}

  /// Explicit, as every conversion to half is.
  template <class Re, class Im = int, Half::internal::Require<std::is_arithmetic_v<Re> && std::is_arithmetic_v<Im>> = 0>
  constexpr explicit complex(Re re, Im im = 0) : real_(re), imag_(im) {}

  template <class T>
  constexpr complex(const std::complex<T>& z) : real_(z.real()), imag_(z.imag()) {}

  /// From a sum that Eigen is about to divide.
  template <class T, Half::internal::Require<std::is_same_v<T, complex>> = 0>
  explicit complex(Half::internal::Total<T>&& total) : complex(total.whenCast()) {}

  template <class T, Half::internal::Require<std::is_floating_point_v<T>> = 0>
  constexpr explicit operator std::complex<T>() const {
    return {static_cast<T>(real_), static_cast<T>(imag_)};
  }

  constexpr Part real() const { return real_; }
  constexpr Part imag() const { return imag_; }
  constexpr void real(Part value) { real_ = value; }
  constexpr void imag(Part value) { imag_ = value; }

  constexpr complex& operator=(const Part& x) { return set(x, Part()); }
  constexpr complex& operator+=(const Part& x) { return set(real_ + x, imag_); }
  constexpr complex& operator-=(const Part& x) { return set(real_ - x, imag_); }
  constexpr complex& operator*=(const Part& x) { return set(real_ * x, imag_ * x); }
  constexpr complex& operator/=(const Part& x) { return set(real_ / x, imag_ / x); }

  template <class T>
  constexpr complex& operator+=(const std::complex<T>& z) {
    return set(real_ + z.real(), imag_ + z.imag());
  }

  template <class T>
  constexpr complex& operator-=(const std::complex<T>& z) {
    return set(real_ - z.real(), imag_ - z.imag());
  }

  /// Products of halves are exact in double.
  template <class T>
  constexpr complex& operator*=(const std::complex<T>& z) {
    const double a = real_, b = imag_, c = z.real(), d = z.imag();
    return set(a * c - b * d, a * d + b * c);
  }

  /// The standard's division for double also knows the rules for zero and infinity.
  template <class T>
  constexpr complex& operator/=(const std::complex<T>& z) {
    const std::complex<double> quotient = std::complex<double>(real_, imag_) / std::complex<double>(z.real(), z.imag());
    return set(quotient.real(), quotient.imag());
  }

  /// libstdc++'s functions ask every complex number for this.
  constexpr complex __rep() const { return *this; }

 private:
  Part real_, imag_;
};

#endif  // HALF_CORE_COMPLEX_TYPE_H
