// SPDX-License-Identifier: MPL-2.0
// A 128-digit MPFR number, with the rounding to half that the oracles share. It uses nothing from Half.

#ifndef HALF_TEST_SCALAR_REAL_H
#define HALF_TEST_SCALAR_REAL_H

#include <algorithm>
#include <cstdint>

#include <mpfr.h>

namespace test {

class Real {
 public:
  Real() { mpfr_init2(value_, 128); }
  explicit Real(long double x) : Real() { mpfr_set_ld(value_, x, MPFR_RNDN); }
  Real(const Real& other) : Real() { mpfr_set(value_, other, MPFR_RNDN); }
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  static Real ofHalf(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const unsigned fraction = bits & 1023;
    Real x;
    if (exponent < 31)
      mpfr_set_ui_2exp(x.value_, fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25, MPFR_RNDN);
    if (exponent == 31 && fraction == 0) mpfr_set_inf(x.value_, 1);
    mpfr_setsign(x.value_, x.value_, (bits & 0x8000) != 0, MPFR_RNDN);
    return x;
  }

  /// The result of an MPFR function.
  template <class Function, class... Arguments>
  static Real of(Function function, const Arguments&... arguments) {
    Real x;
    function(x.value_, arguments..., MPFR_RNDN);
    return x;
  }

  operator mpfr_srcptr() const { return value_; }
  double toDouble() const { return mpfr_get_d(value_, MPFR_RNDN); }

  std::uint64_t toHalf(mpfr_rnd_t mode = MPFR_RNDN) const {
    if (mpfr_nan_p(value_)) return 0x7E00;
    const std::uint64_t sign = mpfr_signbit(value_) ? 0x8000 : 0;
    if (!mpfr_regular_p(value_)) return sign | (mpfr_inf_p(value_) ? 0x7C00 : 0);
    const long last = std::max<long>(mpfr_get_exp(value_) - 11, -24);
    Real units = of(mpfr_mul_2si, *this, -last);
    mpfr_rint(units.value_, units, mode);
    const long bits = (last + 24) * 1024 + std::abs(mpfr_get_si(units, MPFR_RNDN));
    const bool stopsShort = mode == MPFR_RNDZ || mode == (sign ? MPFR_RNDU : MPFR_RNDD);
    return sign | std::min<long>(bits, stopsShort ? 0x7BFF : 0x7C00);
  }

 private:
  mpfr_t value_;
};

}  // namespace test

#endif  // HALF_TEST_SCALAR_REAL_H
