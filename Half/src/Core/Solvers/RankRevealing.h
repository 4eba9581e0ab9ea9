// SPDX-License-Identifier: MPL-2.0
// The decompositions that reveal rank, with a default threshold that suits half.

#ifndef HALF_CORE_SOLVERS_RANK_REVEALING_H
#define HALF_CORE_SOLVERS_RANK_REVEALING_H

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "Triangular.h"

// Eigen's threshold, epsilon times the size, reaches 1 at size 1024 and so discards every pivot. It is computed in a
// member with no hook, so each class is specialised to derive from Eigen's own, which it reaches by naming the same
// matrix with DontAlign.

namespace Half::internal::dense {

/// Rounding errors are independent, so they grow with the square root of the size.
inline half defaultThreshold(Index rows, Index columns) {
  return half(std::sqrt(static_cast<double>(cpu::greater(1, cpu::lesser(rows, columns)))) * 0x1p-10);
}

template <class Matrix>
using Unaligned = MatrixLike<half, Matrix, int{Matrix::Options} | int{Eigen::DontAlign}>;

/// `Algorithm::run(decomposition, matrix)` does the work of compute().
template <class Derived, class Matrix, class Original, class Algorithm>
class RankRevealing : public Original {
 public:
  using MatrixType = Matrix;

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Derived inherits these constructors.
  RankRevealing() = default;
  RankRevealing(Index rows, Index columns) : Original(rows, columns) {}

  template <class Input>
  explicit RankRevealing(const Eigen::EigenBase<Input>& matrix) {
    factorise(matrix.derived());
  }

  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  template <class Input>
  Derived& compute(const Eigen::EigenBase<Input>& matrix) {
    factorise(matrix.derived());
    return static_cast<Derived&>(*this);
  }

  Derived& setThreshold(const half& value) {
    isChosen_ = true;
    Original::setThreshold(value);
    return static_cast<Derived&>(*this);
  }

  Derived& setThreshold(Eigen::Default_t) {
    isChosen_ = false;
    Original::setThreshold(defaultThreshold(this->rows(), this->cols()));
    return static_cast<Derived&>(*this);
  }

  /// FullPivLU's, evaluated at once: Eigen's would keep a reference to a converted copy of the matrix.
  auto image(const Matrix& matrix) const { return Original::image(matrix).eval(); }

 private:
  friend Algorithm;

  void factorise(const Matrix& matrix) {
    if (!isChosen_) Original::setThreshold(defaultThreshold(matrix.rows(), matrix.cols()));
    Algorithm::run(*this, matrix);
  }

  Original& original() { return *this; }

  bool isChosen_ = false;
};

/// Each algorithm below runs Eigen's on a float copy, and rounds what that leaves in its protected members.
template <class Wide>
struct FullPivLuInFloat : Wide {
  using Wide::Wide;

  template <class Lu, class Matrix>
  static void run(Lu& lu, const Matrix& matrix) {
    const FullPivLuInFloat wide(matrix.template cast<float>());
    lu.m_lu = wide.m_lu.template cast<half>();
    lu.m_p = wide.m_p;
    lu.m_q = wide.m_q;
    lu.m_l1_norm = half(wide.m_l1_norm);
    lu.m_det_pq = wide.m_det_pq;
    lu.m_nonzero_pivots = wide.m_nonzero_pivots;
    lu.m_maxpivot = half(wide.m_maxpivot);
    lu.m_isInitialized = true;
  }
};

template <class Wide, bool PivotsRows>
struct PivotedQrInFloat : Wide {
  using Wide::Wide;

  template <class Qr, class Matrix>
  static void run(Qr& qr, const Matrix& matrix) {
    const PivotedQrInFloat wide(matrix.template cast<float>());
    qr.m_qr = wide.m_qr.template cast<half>();
    qr.m_hCoeffs = wide.m_hCoeffs.template cast<half>();
    if constexpr (PivotsRows) {
      qr.m_rows_transpositions = wide.m_rows_transpositions;
      qr.m_cols_permutation = wide.m_cols_permutation;
    } else {
      qr.m_colsPermutation = wide.m_colsPermutation;
    }
    qr.HALF_COLUMN_PIVOT_SIGN = wide.HALF_COLUMN_PIVOT_SIGN;
    qr.m_nonzero_pivots = wide.m_nonzero_pivots;
    qr.m_maxpivot = half(wide.m_maxpivot);
    qr.m_isInitialized = true;
  }
};

template <class Wide>
using ColPivQrInFloat = PivotedQrInFloat<Wide, false>;
template <class Wide>
using FullPivQrInFloat = PivotedQrInFloat<Wide, true>;

/// Runs Eigen's algorithm in half, on our Householder reflections.
template <class Wide>
struct InHalf {
  template <class Decomposition, class Matrix>
  static void run(Decomposition& decomposition, const Matrix& matrix) {
    decomposition.original().compute(matrix);
  }
};

}  // namespace Half::internal::dense

namespace Eigen {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
#define HALF_MATRIX(Scalar, Options) Matrix<Scalar, R, C, Options, MaxR, MaxC>
#define HALF_RANK_REVEALING_IN(Order, Name, Algorithm)                                               \
  template <int R, int C, int MaxR, int MaxC HALF_AND_PIVOT(class)>                                  \
  class Name<HALF_MATRIX(Half::half, Order) HALF_AND_PIVOT()>                                        \
      : public Half::internal::dense::RankRevealing<                                                 \
            Name<HALF_MATRIX(Half::half, Order) HALF_AND_PIVOT()>, HALF_MATRIX(Half::half, Order),   \
            Name<Half::internal::dense::Unaligned<HALF_MATRIX(Half::half, Order)> HALF_AND_PIVOT()>, \
            Half::internal::dense::Algorithm<Name<HALF_MATRIX(float, Order) HALF_AND_PIVOT()>>> {    \
   public:                                                                                           \
    using Name::RankRevealing::RankRevealing;                                                        \
  };
#define HALF_RANK_REVEALING(Name, Algorithm)        \
  HALF_RANK_REVEALING_IN(ColMajor, Name, Algorithm) \
  HALF_RANK_REVEALING_IN(RowMajor, Name, Algorithm)

// NOLINTEND(bugprone-macro-parentheses)

HALF_RANK_REVEALING(FullPivLU, FullPivLuInFloat)
HALF_RANK_REVEALING(ColPivHouseholderQR, ColPivQrInFloat)
HALF_RANK_REVEALING(FullPivHouseholderQR, FullPivQrInFloat)
HALF_RANK_REVEALING(CompleteOrthogonalDecomposition, InHalf)

#undef HALF_RANK_REVEALING
#undef HALF_RANK_REVEALING_IN
#undef HALF_MATRIX

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_RANK_REVEALING_H
