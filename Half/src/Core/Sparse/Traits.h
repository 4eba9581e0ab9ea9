// SPDX-License-Identifier: MPL-2.0
// Recognises and widens sparse expressions, whether or not <Eigen/SparseCore> has been included yet.

#ifndef HALF_CORE_SPARSE_TRAITS_H
#define HALF_CORE_SPARSE_TRAITS_H

#include <Eigen/Core>

#include "../Reductions/Reader.h"
#include "../Wide.h"

namespace Eigen {

template <class Scalar, int Options, class Position>
class SparseMatrix;
template <class Scalar, int Options, class Position>
class SparseVector;
template <class Derived>
class SparseCompressedBase;

namespace internal {

struct LowerBoundIndex;
struct SparseTriangularShape;
struct SparseSelfAdjointShape;

}  // namespace internal
}  // namespace Eigen

namespace Half::HALF_ISA::internal::sparse {

using dense::Evaluator;
using Eigen::Index;

template <class Xpr>
inline constexpr bool kIsSparse =
    kIsOneOf<typename Eigen::internal::evaluator_traits<Xpr>::Shape, Eigen::SparseShape,
             Eigen::internal::SparseTriangularShape, Eigen::internal::SparseSelfAdjointShape>;

template <class Xpr>
inline constexpr int kOrderOf =
    (Eigen::internal::traits<Xpr>::Flags & Eigen::RowMajorBit) != 0 ? Eigen::RowMajor : Eigen::ColMajor;

/// The sparse matrix that holds Xpr's value with parts of the type `Real`.
template <class Real, class Xpr>
using MatrixIn = Eigen::SparseMatrix<WithParts<Real, ScalarOf<Xpr>>, kOrderOf<Xpr>, typename Xpr::StorageIndex>;

/// Evaluates a sparse expression with parts of the type `Real`.
template <class Real, class Xpr>
MatrixIn<Real, Xpr> matrixIn(const Xpr& xpr) {
  return xpr.template cast<WithParts<Real, ScalarOf<Xpr>>>();
}

/// Calls `visit(value)` for each stored coefficient.
template <class Xpr, class Visit>
void forEachStored(const Xpr& xpr, const Visit& visit) {
  const Evaluator<Xpr> evaluator(xpr);
  const bool byRows = (Evaluator<Xpr>::Flags & Eigen::RowMajorBit) != 0;
  for (Index line = 0; line < (byRows ? xpr.rows() : xpr.cols()); ++line) {
    for (typename Evaluator<Xpr>::InnerIterator it(evaluator, line); it; ++it) visit(it.value());
  }
}

}  // namespace Half::HALF_ISA::internal::sparse

#endif  // HALF_CORE_SPARSE_TRAITS_H
