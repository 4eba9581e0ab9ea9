// SPDX-License-Identifier: MPL-2.0
// PartialPivLU, LLT and HouseholderQR: Eigen factorises a float copy, and the factors are rounded once.

#ifndef HALF_CORE_SOLVERS_FACTORISE_H
#define HALF_CORE_SOLVERS_FACTORISE_H

#include <Eigen/Core>

#include "Triangular.h"

// Declared here so that Eigen's modules for them may be included later, or never.
namespace Eigen::internal {

template <class Scalar, int Order, class PivotIndex, int Size>
struct partial_lu_impl;
template <class Scalar, int Triangle>
struct llt_inplace;
template <class Factors, class Coefficients, class Scalar, bool InnerStrideIsOne>
struct householder_qr_inplace_blocked;

template <int Order, class PivotIndex, int Size>
struct partial_lu_impl<Half::half, Order, PivotIndex, Size> {
  static Index blocked_lu(Index rows, Index columns, Half::half* data, Index stride, PivotIndex* transpositions,
                          PivotIndex& count) {
    Map<Matrix<Half::half, Size, Size, Order>, Unaligned, OuterStride<>> factors(data, rows, columns, stride);
    Matrix<float, Size, Size, Order> wide = factors.template cast<float>();
    const Index zeroPivot = partial_lu_impl<float, Order, PivotIndex, Size>::blocked_lu(
        rows, columns, wide.data(), wide.outerStride(), transpositions, count);
    factors = wide.template cast<Half::half>();
    return zeroPivot;
  }
};

/// Eigen handles the upper triangle as the transpose of this one.
template <>
struct llt_inplace<Half::half, Lower> {
  template <class Factor>
  static Index blocked(Factor& factor) {
    return inFloat(factor, [](auto& wide) { return InFloat<decltype(wide)>::blocked(wide); });
  }

  template <class Factor, class Vector>
  static Index rankUpdate(Factor& factor, const Vector& vector, Half::half sigma) {
    return inFloat(factor, [&](auto& wide) {
      return InFloat<decltype(wide)>::rankUpdate(wide, vector.template cast<float>().eval(), sigma);
    });
  }

 private:
  template <class Wide>
  using InFloat = llt_inplace<typename Half::internal::Bare<Wide>::Scalar, Lower>;

  template <class Factor, class Step>
  static Index inFloat(Factor& factor, const Step& step) {
    Half::internal::dense::MatrixLike<float, Factor> wide = factor.template cast<float>();
    const Index failure = step(wide);
    factor.template triangularView<Lower>() = wide.template cast<Half::half>();
    return failure;
  }
};

template <class Factors, class Coefficients, bool InnerStrideIsOne>
struct householder_qr_inplace_blocked<Factors, Coefficients, Half::half, InnerStrideIsOne> {
  static void run(Factors& factors, Coefficients& coefficients, Index blockSize = 32, Half::half* = nullptr) {
    Half::internal::dense::MatrixLike<float, Factors> wide = factors.template cast<float>();
    Half::internal::dense::MatrixLike<float, Coefficients> taus;
    taus.resize(coefficients.size());
    householder_qr_inplace_blocked<decltype(wide), decltype(taus), float, true>::run(wide, taus, blockSize);
    factors = wide.template cast<Half::half>();
    coefficients = taus.template cast<Half::half>();
  }
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_SOLVERS_FACTORISE_H
