// SPDX-License-Identifier: MPL-2.0
// Eigen's Polynomials module on halves: its own functions in double, rounded once.

#ifndef HALF_CORE_POLYNOMIALS_H
#define HALF_CORE_POLYNOMIALS_H

#include <Eigen/Core>
#include <vector>

#include "Wide.h"

namespace Eigen {

// These overloads are more specific than Eigen's, which they then call.

template <class Polynomial>
Half::half poly_eval_horner(const Polynomial& polynomial, const Half::half& x) {
  double value = 0;
  for (auto i = polynomial.size(); i-- > 0;) value = value * x + static_cast<double>(polynomial[i]);
  return Half::half(value);
}

template <class Polynomial>
Half::half poly_eval(const Polynomial& polynomial, const Half::half& x) {
  return poly_eval_horner(polynomial, x);
}

template <class Polynomial>
std::complex<Half::half> poly_eval(const Polynomial& polynomial, const std::complex<Half::half>& z) {
  using namespace Half::internal;
  return rounded(poly_eval(valueIn<double>(polynomial), scalarIn<double>(z)));
}

template <int R, int C, int Options, int MaxR, int MaxC>
Half::half cauchy_max_bound(const Matrix<Half::half, R, C, Options, MaxR, MaxC>& polynomial) {
  return Half::convert<Half::half, Half::Rounding::Up>(cauchy_max_bound(Half::internal::valueIn<double>(polynomial)));
}

template <int R, int C, int Options, int MaxR, int MaxC>
Half::half cauchy_min_bound(const Matrix<Half::half, R, C, Options, MaxR, MaxC>& polynomial) {
  return Half::convert<Half::half, Half::Rounding::Down>(cauchy_min_bound(Half::internal::valueIn<double>(polynomial)));
}

template <class Roots, class T, int R, int C, int Options, int MaxR, int MaxC,
          Half::internal::Require<Half::internal::kIsNarrow<T>> = 0>
void roots_to_monicPolynomial(const Roots& roots, Matrix<T, R, C, Options, MaxR, MaxC>& polynomial) {
  Matrix<Half::internal::WithParts<double, T>, R, C, Options, MaxR, MaxC> wide;
  roots_to_monicPolynomial(Half::internal::valueIn<double>(roots), wide);
  polynomial = Half::internal::rounded(wide);
}

template <class Scalar, int Degree>
class PolynomialSolver;

}  // namespace Eigen

namespace Half::HALF_ISA::internal {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define HALF_REAL_ROOT(name)                                                                  \
  half name(bool& exists, half threshold = Eigen::NumTraits<half>::dummy_precision()) const { \
    return half(wide_.name(exists, threshold));                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T, int Degree>
class RootFinder {
 public:
  using Scalar = T;
  using RealScalar = half;
  using RootType = ComplexHalf;
  using RootsType = Eigen::Matrix<RootType, Degree, 1>;

  RootFinder() = default;
  template <class Polynomial>
  RootFinder(const Eigen::DenseBase<Polynomial>& polynomial) {
    compute(polynomial);
  }

  template <class Polynomial>
  void compute(const Eigen::DenseBase<Polynomial>& polynomial) {
    wide_.compute(valueIn<double>(polynomial.derived()));
    roots_ = rounded(wide_.roots());
  }

  const RootsType& roots() const { return roots_; }
  RootType greatestRoot() const { return rounded(wide_.greatestRoot()); }
  RootType smallestRoot() const { return rounded(wide_.smallestRoot()); }
  HALF_REAL_ROOT(greatestRealRoot)
  HALF_REAL_ROOT(smallestRealRoot)
  HALF_REAL_ROOT(absGreatestRealRoot)
  HALF_REAL_ROOT(absSmallestRealRoot)

  template <class Sequence>
  void realRoots(Sequence& found, half threshold = Eigen::NumTraits<half>::dummy_precision()) const {
    std::vector<double> wide;
    wide_.realRoots(wide, threshold);
    found.clear();
    for (const double root : wide) found.push_back(half(root));
  }

 private:
  Eigen::PolynomialSolver<WithParts<double, T>, Degree> wide_;
  RootsType roots_;
};

#undef HALF_REAL_ROOT

}  // namespace Half::HALF_ISA::internal

template <int Degree>
class Eigen::PolynomialSolver<Half::half, Degree> : public Half::internal::RootFinder<Half::half, Degree> {
 public:
  using PolynomialSolver::RootFinder::RootFinder;
};

template <int Degree>
class Eigen::PolynomialSolver<Half::internal::ComplexHalf, Degree>
    : public Half::internal::RootFinder<Half::internal::ComplexHalf, Degree> {
 public:
  using PolynomialSolver::RootFinder::RootFinder;
};

#endif  // HALF_CORE_POLYNOMIALS_H
