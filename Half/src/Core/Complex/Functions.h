// SPDX-License-Identifier: MPL-2.0
// The functions of std::complex<half>, computed in double and rounded once in each part.

#ifndef HALF_CORE_COMPLEX_FUNCTIONS_H
#define HALF_CORE_COMPLEX_FUNCTIONS_H

#include <complex>

#include "../Wide.h"

// The standard library's formulas would run in half, where a square overflows from 256 on. Argument-dependent lookup
// finds these overloads and prefers them to its templates.

namespace Half {
namespace HALF_ISA::internal {

inline std::complex<double> inDouble(const ComplexHalf& z) { return scalarIn<double>(z); }

}  // namespace HALF_ISA::internal

#if defined(_LIBCPP_VERSION)
// This library's operators do not call the assignments.
HALF_TAGGED inline std::complex<half> operator*(std::complex<half> a, const std::complex<half>& b) { return a *= b; }
HALF_TAGGED inline std::complex<half> operator/(std::complex<half> a, const std::complex<half>& b) { return a /= b; }
#endif

/// A complex power, within 1 ulp in each part.
HALF_TAGGED inline std::complex<half> pow(const std::complex<half>& z, const std::complex<half>& exponent) {
  return internal::rounded(std::pow(internal::inDouble(z), internal::inDouble(exponent)));
}

/// A real power of a complex half.
HALF_TAGGED inline std::complex<half> pow(const std::complex<half>& z, double exponent) {
  return internal::rounded(std::pow(internal::inDouble(z), exponent));
}
HALF_TAGGED inline std::complex<half> pow(const std::complex<half>& z, half exponent) {
  return pow(z, static_cast<double>(exponent));
}
HALF_TAGGED inline std::complex<half> pow(const std::complex<half>& z, int exponent) {
  return pow(z, static_cast<double>(exponent));
}

}  // namespace Half

// A call such as std::abs(z) is reached by a specialisation. HIP's wrapper of <complex> turns these templates into
// device functions, which a host function cannot specialise.
#if defined(__GLIBCXX__) && !defined(HALF_HIP)
#define HALF_QUALIFIED(Result, name)                                \
  template <>                                                       \
  inline Result std::name(const std::complex<Half::half>& number) { \
    return Half::name(number);                                      \
  }
#else
#define HALF_QUALIFIED(Result, name)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define HALF_COMPLEX_FUNCTION(Result, name)                     \
  namespace Half {                                              \
  HALF_TAGGED inline Result name(const std::complex<half>& z) { \
    return internal::rounded(std::name(internal::inDouble(z))); \
  }                                                             \
  }                                                             \
  HALF_QUALIFIED(Result, name)
// NOLINTEND(bugprone-macro-parentheses)

HALF_COMPLEX_FUNCTION(Half::half, abs)
HALF_COMPLEX_FUNCTION(Half::half, arg)
HALF_COMPLEX_FUNCTION(Half::half, norm)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, sqrt)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, exp)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, log)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, log10)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, sin)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, cos)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, tan)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, asin)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, acos)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, atan)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, sinh)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, cosh)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, tanh)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, asinh)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, acosh)
HALF_COMPLEX_FUNCTION(std::complex<Half::half>, atanh)

#undef HALF_COMPLEX_FUNCTION
#undef HALF_QUALIFIED

#endif  // HALF_CORE_COMPLEX_FUNCTIONS_H
