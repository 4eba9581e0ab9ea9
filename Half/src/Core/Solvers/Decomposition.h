// SPDX-License-Identifier: MPL-2.0
// What the dense decompositions of halves share. Each holds Eigen's own for float, and shows its results rounded.

#ifndef HALF_CORE_SOLVERS_DECOMPOSITION_H
#define HALF_CORE_SOLVERS_DECOMPOSITION_H

#include <Eigen/Core>
#include <type_traits>

#include "../Reductions/Reader.h"
#include "../Wide.h"

// Eigen's algorithms have no hook for their working type, so each class is specialised as a whole. A specialisation is
// `Computing` on top of a body, and a body derives from `InFloat` and has the accessors and a `run`. They use only the
// public members of Eigen's classes, and nothing is instantiated until a program names one.

namespace Half::HALF_ISA::internal::dense {

/// Asks for the constructor that keeps the factors in the caller's matrix, for a decomposition of a Ref.
struct InPlace {};

struct NotASolver {};

template <class Matrix, class Wide, class Root = NotASolver>
class InFloat : public Root {
 public:
  using MatrixType = Matrix;
  using PlainObject = typename Matrix::PlainObject;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = half;
  using ComplexScalar = ComplexHalf;
  using Index = Eigen::Index;
  using RowVectorType = typename Eigen::internal::plain_row_type<PlainObject>::type;
  using ColVectorType = typename Eigen::internal::plain_col_type<PlainObject>::type;
  enum {
    Options = PlainObject::Options,
    DiagSizeAtCompileTime = Eigen::internal::plain_diag_type<PlainObject>::diag_size,
    MaxDiagSizeAtCompileTime = Eigen::internal::plain_diag_type<PlainObject>::max_diag_size,
    RowsAtCompileTime = Matrix::RowsAtCompileTime,
    ColsAtCompileTime = Matrix::ColsAtCompileTime,
    MaxRowsAtCompileTime = Matrix::MaxRowsAtCompileTime,
    MaxColsAtCompileTime = Matrix::MaxColsAtCompileTime
  };

  InFloat() = default;
  template <class... Rest>
  explicit InFloat(Index size, Rest... rest) : wide_(size, rest...) {}

  /// Eigen's verdict, or NumericalIssue if a factor that the accessors show has overflowed half.
  Eigen::ComputationInfo info() const {
    const Eigen::ComputationInfo verdict = infoOf(wide_, 0);
    return verdict == Eigen::Success && overflows_ ? Eigen::NumericalIssue : verdict;
  }

 protected:
  template <class Result, class Value>
  void keep(Result& result, const Value& value) {
    result = value.template cast<typename Result::Scalar>();
    if (!result.allFinite() && value.allFinite()) overflows_ = true;
  }

  Wide wide_;
  bool overflows_ = false;

 private:
  template <class Decomposition>
  static auto infoOf(const Decomposition& wide, int /*preferred*/) -> decltype(wide.info()) {
    return wide.info();
  }
  static Eigen::ComputationInfo infoOf(const Wide&, long /*fallback*/) { return Eigen::Success; }
};

/// An argument of compute() as the float decomposition takes it: a matrix widened, and an option as it is.
template <class Matrix, class Argument>
auto widenArgument(const Argument& argument) {
  using Plain = typename Matrix::PlainObject;
  if constexpr (!std::is_class_v<Argument>) {
    return argument;
  } else if constexpr (std::is_base_of_v<Eigen::MatrixBase<Argument>, Argument>) {
    return PlainIn<float, Plain>(argument.template cast<WithParts<float, typename Argument::Scalar>>());
  } else {
    return valueIn<float>(Plain(argument.derived()));
  }
}

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Derived inherits these constructors.

/// The constructors and compute(). They come last, so that the body's members exist when its `run` fills them.
template <class Derived, class Body>
class Computing : public Body {
  using Matrix = typename Body::MatrixType;
  static constexpr bool kInPlace = !std::is_same_v<Matrix, typename Body::PlainObject>;

 public:
  Computing() = default;
  template <class... Rest>
  explicit Computing(Index size, Rest... rest) : Body(size, rest...) {}

  template <class Input, class... Rest>
  explicit Computing(const Eigen::EigenBase<Input>& matrix, const Rest&... rest) {
    factorise(matrix.derived(), rest...);
  }

  template <class Input, bool Enabled = kInPlace, Require<Enabled> = 0>
  explicit Computing(Eigen::EigenBase<Input>& matrix) : Body(InPlace{}, matrix.derived()) {
    factorise(matrix.derived());
  }

  template <class Input, class... Rest>
  Derived& compute(const Eigen::EigenBase<Input>& matrix, const Rest&... rest) {
    factorise(matrix.derived(), rest...);
    return static_cast<Derived&>(*this);
  }

 private:
  template <class... Arguments>
  void factorise(const Arguments&... arguments) {
    this->overflows_ = false;
    this->run(widenArgument<Matrix>(arguments)...);
  }
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace Half::HALF_ISA::internal::dense

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists.

/// Accessors that pass on what the wide solver gives: as it is, or rounded.
#define HALF_SAME_AS_WIDE(name) \
  decltype(auto) name() const { return this->wide_.name(); }
#define HALF_ROUNDED_FROM_WIDE(name) \
  auto name() const { return rounded(this->wide_.name()); }

/// Calls `Apply(..., parameters, type)` with each kind of matrix that Eigen decomposes.
#define HALF_MATRIX_PARAMETERS int R, int C, int Layout, int MaxR, int MaxC
#define HALF_FOR_MATRICES_OF(Scalar, Apply, ...)                                           \
  Apply(__VA_ARGS__, (HALF_MATRIX_PARAMETERS), (Matrix<Scalar, R, C, Layout, MaxR, MaxC>)) \
      Apply(__VA_ARGS__, (HALF_MATRIX_PARAMETERS, int Alignment, class Strides),           \
            (Ref<Matrix<Scalar, R, C, Layout, MaxR, MaxC>, Alignment, Strides>))
#define HALF_FOR_MATRICES(...) \
  HALF_FOR_MATRICES_OF(Half::half, __VA_ARGS__) HALF_FOR_MATRICES_OF(Half::internal::ComplexHalf, __VA_ARGS__)

/// Specialises Eigen's `Name` with `Body`. `more` and `rest` declare and name the template arguments after the matrix,
/// each with a comma before it.
#define HALF_DECOMPOSITION(Name, Body, more, rest) HALF_FOR_MATRICES(HALF_DECOMPOSITION_OF, Name, Body, more, rest)
#define HALF_DECOMPOSITION_OF(Name, Body, more, rest, parameters, type)                                             \
  template <HALF_UNPACK parameters HALF_UNPACK more>                                                                \
  class Name<HALF_UNPACK type HALF_UNPACK rest>                                                                     \
      : public Half::internal::dense::Computing<                                                                    \
            Name<HALF_UNPACK type HALF_UNPACK rest>,                                                                \
            Half::internal::dense::Body<Name<HALF_UNPACK type HALF_UNPACK rest>, HALF_UNPACK type,                  \
                                        Name<Half::internal::PlainIn<float, HALF_UNPACK type> HALF_UNPACK rest>>> { \
   public:                                                                                                          \
    using Name::Computing::Computing;                                                                               \
  };

// NOLINTEND(bugprone-macro-parentheses)

#endif  // HALF_CORE_SOLVERS_DECOMPOSITION_H
