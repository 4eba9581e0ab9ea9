// SPDX-License-Identifier: MPL-2.0
// JacobiSVD and BDCSVD.

#ifndef HALF_CORE_SOLVERS_SVD_H
#define HALF_CORE_SOLVERS_SVD_H

#include "RankRevealing.h"

namespace Half::HALF_ISA::internal::dense {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): these are layers, whose constructors Derived inherits.

/// Stands in for Eigen's SVDBase, which is the class that solves.
template <class Derived, class Matrix, class Wide>
class Svd : public RankRevealing<Derived, Solver<Eigen::SVDBase<Derived>, Matrix, Wide>, Wide, Truncates::InSolve> {
 public:
  using MatrixUType = PlainIn<half, typename Wide::MatrixUType>;
  using MatrixVType = PlainIn<half, typename Wide::MatrixVType>;
  using SingularValuesType = PlainIn<half, typename Wide::SingularValuesType>;
  using Svd::RankRevealing::RankRevealing;

  Derived& derived() { return static_cast<Derived&>(*this); }
  const Derived& derived() const { return static_cast<const Derived&>(*this); }

  const SingularValuesType& singularValues() const { return values_; }
  const MatrixUType& matrixU() const {
    eigen_assert(computeU() && "U was not asked for");
    return u_;
  }
  const MatrixVType& matrixV() const {
    eigen_assert(computeV() && "V was not asked for");
    return v_;
  }

  bool computeU() const { return this->wide_.computeU(); }
  bool computeV() const { return this->wide_.computeV(); }
  HALF_SAME_AS_WIDE(nonzeroSingularValues)
  HALF_SAME_AS_WIDE(diagSize)
  void setSwitchSize(int size) { this->wide_.setSwitchSize(size); }

 protected:
  template <class... Options>
  void run(const typename Wide::MatrixType& matrix, Options... options) {
    // Rounding the entries moves no singular value by more than about epsilon times the largest, at any size.
    this->reveal(matrix, half(kHalfEpsilon), [&](Wide& wide) {
// Eigen 5 deprecates options at run time in compute(), but not in the constructor, which comes here too.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
      wide.compute(matrix, static_cast<unsigned>(options)...);
#pragma GCC diagnostic pop
    });
    this->keep(values_, this->wide_.singularValues());
    if (computeU()) this->keep(u_, this->wide_.matrixU());
    if (computeV()) this->keep(v_, this->wide_.matrixV());
    if (this->wide_.info() == Eigen::InvalidInput) values_.setConstant(std::numeric_limits<half>::quiet_NaN());
  }

 private:
  SingularValuesType values_;
  MatrixUType u_;
  MatrixVType v_;
};

template <class Derived, class Matrix, class Wide>
using SvdBase = Eigen::SVDBase<Derived>;

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists.
#define HALF_SVD_BASE(Name, more, rest, parameters, type)                                                            \
  template <HALF_UNPACK parameters HALF_UNPACK more>                                                                 \
  class SVDBase<Name<HALF_UNPACK type HALF_UNPACK rest>>                                                             \
      : public Half::internal::dense::Svd<Name<HALF_UNPACK type HALF_UNPACK rest>, HALF_UNPACK type,                 \
                                          Name<Half::internal::PlainIn<float, HALF_UNPACK type> HALF_UNPACK rest>> { \
   public:                                                                                                           \
    using SVDBase::Svd::Svd;                                                                                         \
  };
#define HALF_SVD(Name, more, rest) \
  HALF_FOR_MATRICES(HALF_SVD_BASE, Name, more, rest) HALF_DECOMPOSITION(Name, SvdBase, more, rest)
// NOLINTEND(bugprone-macro-parentheses)

HALF_SVD(JacobiSVD, (, int SvdOptions), (, SvdOptions))
HALF_SVD(BDCSVD, (HALF_AND_SVD_OPTIONS(int)), (HALF_AND_SVD_OPTIONS()))

#undef HALF_SVD
#undef HALF_SVD_BASE

}  // namespace Eigen

#endif  // HALF_CORE_SOLVERS_SVD_H
