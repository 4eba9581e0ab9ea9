// SPDX-License-Identifier: MPL-2.0
// Near-minimax approximations. Written by scripts/generate/coefficients.py; do not edit.

#ifndef HALF_MATH_COEFFICIENTS_H
#define HALF_MATH_COEFFICIENTS_H

#include "Lanes.h"

namespace Half::HALF_ISA::internal::math {

// (e^t - 1) / t, for t in [-0.35, 0.35]; relative error 2^-26.1.
template <class V>
HALF_MATH V expm1Polynomial(V t) {
  return horner(t, 1.0F, 0x1.fffffep-2F, 0x1.5554aap-3F, 0x1.55567ep-5F, 0x1.122cf0p-7F, 0x1.6beb30p-10F);
}

// atanh(x) / x, t = x^2, for t in [0, 0.0296]; relative error 2^-30.2.
template <class V>
HALF_MATH V atanhPolynomial(V t) {
  return horner(t, 1.0F, 0x1.55557ap-2F, 0x1.995e26p-3F, 0x1.31f45ap-3F);
}

// sin(x) / x, t = x^2, for t in [0, 0.64]; relative error 2^-27.8.
template <class V>
HALF_MATH V sinPolynomial(V t) {
  return horner(t, 1.0F, -0x1.555544p-3F, 0x1.11067ap-7F, -0x1.99024ep-13F);
}

// cos(x), t = x^2, for t in [0, 0.64]; relative error 2^-24.4.
template <class V>
HALF_MATH V cosPolynomial(V t) {
  return horner(t, 1.0F, -0x1.ffffaap-2F, 0x1.553cb6p-5F, -0x1.64018ep-10F);
}

// atan(x) / x, t = x^2, for t in [0, 1]; relative error 2^-25.8.
template <class V>
HALF_MATH V atanPolynomial(V t) {
  return horner(t, 1.0F, -0x1.5554dcp-2F, 0x1.9978f4p-3F, -0x1.230adcp-3F, 0x1.b4e128p-4F, -0x1.3556b0p-4F,
                0x1.61fdcap-5F, -0x1.0c2c02p-6F, 0x1.7ed20cp-9F);
}

// tanh(x) / x, t = x^2, for t in [0, 20.4]; relative error 2^-25.2.
template <class V>
HALF_MATH V tanhNumerator(V t) {
  return horner(t, 1.0F, 0x1.020158p-3F, 0x1.4f7192p-9F, 0x1.717b10p-18F);
}
template <class V>
HALF_MATH V tanhDenominator(V t) {
  return horner(t, 1.0F, 0x1.d655f6p-2F, 0x1.6ddc5cp-6F, 0x1.6f8c2ap-13F);
}

// erf(x) / x * sqrt(pi) / 2, t = x^2, for t in [0, 6.9]; relative error 2^-24.3.
template <class V>
HALF_MATH V erfNumerator(V t) {
  return horner(t, 1.0F, 0x1.5b6dfcp-2F, 0x1.052398p-4F, 0x1.225886p-7F, 0x1.56f056p-13F);
}
template <class V>
HALF_MATH V erfDenominator(V t) {
  return horner(t, 1.0F, 0x1.586180p-1F, 0x1.80f68ep-3F, 0x1.cb69f8p-6F, 0x1.174c76p-9F);
}

// erfc(t) e^(t^2), for t in [0, 4]; relative error 2^-24.1.
template <class V>
HALF_MATH V erfcNumerator(V t) {
  return horner(t, 1.0F, 0x1.e04186p-1F, 0x1.a584f6p-2F, 0x1.33e114p-4F);
}
template <class V>
HALF_MATH V erfcDenominator(V t) {
  return horner(t, 1.0F, 0x1.087f04p+1F, 0x1.be4bdcp+0F, 0x1.74b0a8p-1F, 0x1.110a4cp-3F);
}

}  // namespace Half::HALF_ISA::internal::math

#endif  // HALF_MATH_COEFFICIENTS_H
