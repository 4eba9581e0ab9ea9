// SPDX-License-Identifier: MPL-2.0
// What the decompositions that reveal rank share: a default threshold that suits half, and its effect on solve().

#ifndef HALF_CORE_SOLVERS_RANK_REVEALING_H
#define HALF_CORE_SOLVERS_RANK_REVEALING_H

#include <Eigen/Core>
#include <cmath>
#include <optional>

#include "Solver.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

inline constexpr float kHalfEpsilon = 0x1p-10F;

/// Rounding errors are independent, so in a pivot they grow with the square root of the size. Eigen's threshold,
/// epsilon times the size, would reach 1 at size 1024 and discard every pivot.
inline half pivotThreshold(Index rows, Index columns) {
  return half(std::sqrt(static_cast<double>(cpu::greater(1, cpu::lesser(rows, columns)))) * double{kHalfEpsilon});
}

/// When Eigen applies the threshold, apart from rank().
enum class Truncates { Never, InSolve, InCompute };

/// A square matrix can be singular at half's precision and still have an exact solution, which dropping its small
/// pivots would miss. So unless the user chose the threshold, they are dropped only for a right-hand side that does not
/// need them; the others go to a second decomposition, with float's threshold.
template <class Derived, class Below, class Wide, Truncates When>
class RankRevealing : public Below {
  using WideMatrix = typename Wide::MatrixType;

 public:
  using Below::Below;

  HALF_SAME_AS_WIDE(rank)
  HALF_SAME_AS_WIDE(dimensionOfKernel)
  HALF_SAME_AS_WIDE(isInjective)
  HALF_SAME_AS_WIDE(isSurjective)
  HALF_SAME_AS_WIDE(isInvertible)
  HALF_SAME_AS_WIDE(nonzeroPivots)
  HALF_ROUNDED_FROM_WIDE(maxPivot)
  HALF_ROUNDED_FROM_WIDE(threshold)

  Derived& setThreshold(const half& value) {
    isChosen_ = true;
    this->wide_.setThreshold(value);
    return static_cast<Derived&>(*this);
  }

  Derived& setThreshold(Eigen::Default_t) {
    isChosen_ = false;
    this->wide_.setThreshold(default_);
    return static_cast<Derived&>(*this);
  }

  template <System Which, class Rhs, class Solution>
  void solveInFloat(const Rhs& b, Solution& x) const {
    solveWide<Which>(this->wide_, b, x);
    if constexpr (When != Truncates::Never) {
      if (!fine_ || isChosen_) return;
      const Fine& fine = *fine_;
      Solution exact;
      solveWide<Which>(fine.decomposition, b, exact);
      for (Index j = 0; j < b.cols(); ++j) {
        if (!solves<Which>(fine.matrix, x, b, j)) x.col(j) = exact.col(j);
      }
    }
  }

 protected:
  /// `compute(decomposition)` applies a float decomposition to `matrix`.
  template <class Compute>
  void reveal(const WideMatrix& matrix, half defaultThreshold, const Compute& compute) {
    default_ = defaultThreshold;
    if (!isChosen_) this->wide_.setThreshold(default_);
    compute(this->wide_);
    fine_.reset();
    if constexpr (When != Truncates::Never) {
      if (matrix.rows() != matrix.cols() || this->info() != Eigen::Success || rank() == matrix.rows()) return;
      Wide& fine = fine_.emplace(Fine{this->wide_, matrix}).decomposition;
      fine.setThreshold(Eigen::Default);
      if constexpr (When == Truncates::InCompute) compute(fine);
      if (fine.rank() == rank()) fine_.reset();
    }
  }

  void revealByPivots(const WideMatrix& matrix) {
    reveal(matrix, pivotThreshold(matrix.rows(), matrix.cols()), [&](Wide& wide) { wide.compute(matrix); });
  }

  const Wide& untruncated() const { return fine_ && !isChosen_ ? fine_->decomposition : this->wide_; }

 private:
  /// Whether the residual of one column is no more than rounding the matrix and the right-hand side would cause.
  template <System Which, class Solution, class Rhs>
  static bool solves(const WideMatrix& a, const Solution& x, const Rhs& b, Index column) {
    double residual = 0, sizeOfA = 0, sizeOfX = 0, sizeOfB = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      auto difference = scalarIn<double>(b(i, column));
      for (Index k = 0; k < a.rows(); ++k) {
        const auto entry = scalarIn<double>(Which == System::Plain ? a(i, k) : a(k, i));
        difference -= (Which == System::Adjoint ? Eigen::numext::conj(entry) : entry) * scalarIn<double>(x(k, column));
        sizeOfA += std::norm(entry);
      }
      residual += std::norm(difference);
      sizeOfX += std::norm(scalarIn<double>(x(i, column)));
      sizeOfB += std::norm(scalarIn<double>(b(i, column)));
    }
    const double typicalProduct = std::sqrt(sizeOfA * sizeOfX / static_cast<double>(a.rows()));
    return std::sqrt(residual) <= double{kHalfEpsilon} * (typicalProduct + std::sqrt(sizeOfB));
  }

  struct Fine {
    Wide decomposition;
    WideMatrix matrix;
  };

  std::optional<Fine> fine_;
  float default_ = kHalfEpsilon;
  bool isChosen_ = false;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_SOLVERS_RANK_REVEALING_H
