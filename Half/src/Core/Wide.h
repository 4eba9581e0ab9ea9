// SPDX-License-Identifier: MPL-2.0
// Moves scalars and matrices, real or complex, between half and the wider type in which Eigen's algorithms then run.

#ifndef HALF_CORE_WIDE_H
#define HALF_CORE_WIDE_H

#include <Eigen/Core>
#include <complex>
#include <type_traits>

#include "Complex/Type.h"
#include "Traits.h"

namespace Half::HALF_ISA::internal {

using ComplexHalf = std::complex<half>;

/// Whether T is half or a complex number of halves.
template <class T>
inline constexpr bool kIsNarrow = kIsOneOf<T, half, ComplexHalf>;

template <class Xpr>
inline constexpr bool kIsComplexHalf = std::is_same_v<ScalarOf<Xpr>, ComplexHalf>;

template <class Xpr>
using IfNarrow = std::enable_if_t<kIsNarrow<ScalarOf<Xpr>>>;

/// `Real` if T is real, and the complex number of two such if it is complex.
template <class Real, class T>
using WithParts = std::conditional_t<Eigen::NumTraits<T>::IsComplex, std::complex<Real>, Real>;

template <class T, class Plain>
struct Rebinding;
template <class T, class Old, int R, int C, int Options, int MaxR, int MaxC>
struct Rebinding<T, Eigen::Matrix<Old, R, C, Options, MaxR, MaxC>> {
  using Type = Eigen::Matrix<T, R, C, Options, MaxR, MaxC>;
};
template <class T, class Old, int R, int C, int Options, int MaxR, int MaxC>
struct Rebinding<T, Eigen::Array<Old, R, C, Options, MaxR, MaxC>> {
  using Type = Eigen::Array<T, R, C, Options, MaxR, MaxC>;
};

/// The plain matrix or array that holds Xpr's value with parts of the type `Real`.
template <class Real, class Xpr>
using PlainIn = typename Rebinding<WithParts<Real, typename Xpr::Scalar>, Bare<typename Xpr::PlainObject>>::Type;

/// Evaluates an expression with parts of the type `Real`.
template <class Real, class Xpr>
HALF_FUNC PlainIn<Real, Xpr> valueIn(const Xpr& xpr) {
  return xpr.template cast<WithParts<Real, typename Xpr::Scalar>>();
}

template <class Real, class T>
HALF_FUNC Real scalarIn(const T& x) {
  return static_cast<Real>(x);
}

template <class Real, class T>
HALF_FUNC std::complex<Real> scalarIn(const std::complex<T>& z) {
  return {static_cast<Real>(z.real()), static_cast<Real>(z.imag())};
}

/// Eigen returns read-only views as constants. On one that is not, transpose() would need a matrix to write to.
template <class View>
HALF_FUNC const View asConstant(const View& view) {
  return view;
}

/// Rounds a scalar, or evaluates and rounds an expression.
template <class T>
HALF_FUNC auto rounded(const T& x) {
  if constexpr (kIsOneOf<T, float, double, std::complex<float>, std::complex<double>>) {
    return scalarIn<half>(x);
  } else {
    return valueIn<half>(x);
  }
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_CORE_WIDE_H
