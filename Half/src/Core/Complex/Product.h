// SPDX-License-Identifier: MPL-2.0
// Products in which an operand is of complex halves. Eigen's kernels for float do the work.

#ifndef HALF_CORE_COMPLEX_PRODUCT_H
#define HALF_CORE_COMPLEX_PRODUCT_H

#include <Eigen/Core>

#include "../../Cpu/Kernels/Common.h"
#include "../Sparse/Traits.h"
#include "Coefficients.h"

namespace Half::HALF_ISA::internal::dense {

/// The depth that one float accumulator takes. The sums of these stretches are added in double.
inline constexpr Eigen::Index kComplexStretch = 1024;

/// An operand, which may be real or a view, as a plain matrix of `Wide`.
template <class Wide, class Xpr>
auto plainOperand(const Xpr& xpr) {
  if constexpr (sparse::kIsSparse<Xpr>) {
    sparse::MatrixIn<half, Xpr> stored;
    stored = xpr;
    return Eigen::SparseMatrix<Wide, sparse::kOrderOf<Xpr>, typename Xpr::StorageIndex>(stored.template cast<Wide>());
  } else {
    const Eigen::Matrix<ScalarOf<Xpr>, Eigen::Dynamic, Eigen::Dynamic>& stored = xpr;
    return Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>(stored.template cast<Wide>());
  }
}

/// `destination` has the size of the product.
template <class Destination, class Lhs, class Rhs>
void multiplyComplex(Destination& destination, const Lhs& lhs, const Rhs& rhs, cpu::Update update) {
  refuseIfReproducible(kComplexHasNoOrder);
  // Named through the destination, so that a program without complex halves compiles none of this.
  using Double = WithParts<double, ScalarOf<Destination>>;
  Eigen::Matrix<Double, Eigen::Dynamic, Eigen::Dynamic> total;
  if constexpr (sparse::kIsSparse<Lhs> || sparse::kIsSparse<Rhs>) {
    total.noalias() = plainOperand<Double>(lhs) * plainOperand<Double>(rhs);
  } else {
    using Float = WithParts<float, Double>;
    const auto a = plainOperand<Float>(lhs), b = plainOperand<Float>(rhs);
    total.setZero(a.rows(), b.cols());
    for (Index first = 0; first < a.cols(); first += kComplexStretch) {
      const Index depth = cpu::lesser(kComplexStretch, a.cols() - first);
      total += (a.middleCols(first, depth) * b.middleRows(first, depth)).eval().template cast<Double>();
    }
  }
  total *= static_cast<double>(update.factor);
  if (update.accumulate) total += destination.template cast<Double>();
  destination = total.template cast<ScalarOf<Destination>>();
}

/// Writes only the triangle of `destination` that `Mode` names.
template <int Mode, class Destination, class Lhs, class Rhs>
void multiplyComplexIntoTriangle(Destination& destination, const Lhs& lhs, const Rhs& rhs, const ComplexHalf& factor,
                                 bool accumulate) {
  PlainIn<double, Destination> total;
  total.resize(destination.rows(), destination.cols());
  multiplyComplex(total, lhs, rhs, {});
  total *= scalarIn<double>(factor);
  if (accumulate) total += valueIn<double>(destination);
  // A unit or zero diagonal is left alone.
  constexpr int kWritten = (Mode & Eigen::UnitDiag) != 0 ? (Mode ^ Eigen::UnitDiag) | Eigen::ZeroDiag : Mode;
  destination.template triangularView<kWritten>() = rounded(total);
}

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_COMPLEX_PRODUCT_H
