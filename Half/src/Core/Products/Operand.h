// SPDX-License-Identifier: MPL-2.0
// Finds the memory and the scalar factor behind an operand of a matrix product.

#ifndef HALF_CORE_PRODUCTS_OPERAND_H
#define HALF_CORE_PRODUCTS_OPERAND_H

#include <Eigen/Core>
#include <type_traits>

#include "../../Cpu/Kernels/Common.h"
#include "../Reductions/Reader.h"

namespace Half::HALF_ISA::internal::dense {

template <class Xpr>
HALF_FUNC auto viewOf(Xpr& xpr) {
  return cpu::MatrixView<std::remove_pointer_t<decltype(xpr.data())>>{xpr.data(), xpr.rows(), xpr.cols(),
                                                                      xpr.rowStride(), xpr.colStride()};
}

/// An expression's own memory, or else its value. `Element` is what that memory holds.
template <class Xpr, bool InMemory = kLiesInMemory<Xpr>>
struct Stored {
  using Element = ScalarOf<Xpr>;

  HALF_FUNC explicit Stored(const Xpr& xpr) : view_(viewOf(xpr).readOnly()) {}
  HALF_FUNC cpu::MatrixView<const Element> view() const { return view_; }

  float factor = 1;

 private:
  cpu::MatrixView<const Element> view_;
};

template <class Xpr>
struct Stored<Xpr, false> {
  using Element = ScalarOf<Xpr>;

  HALF_FUNC explicit Stored(const Xpr& xpr) { value_ = xpr; }
  HALF_FUNC cpu::MatrixView<const Element> view() const { return viewOf(value_); }

  float factor = 1;

 private:
  typename Xpr::PlainObject value_;
};

/// Recognises `s * x`, `x * s`, `x / s` and `-x`, where s is real.
template <class Xpr>
struct Scaling : std::false_type {};

template <class Xpr>
inline constexpr bool kIsConstant = false;
template <class T, class Plain>
inline constexpr bool kIsConstant<const Eigen::CwiseNullaryOp<Eigen::internal::scalar_constant_op<T>, Plain>> = true;

template <class S, class T, class Left, class Right>
struct Scaling<Eigen::CwiseBinaryOp<Eigen::internal::scalar_product_op<S, T>, Left, Right>>
    : std::bool_constant<kIsConstant<Left> != kIsConstant<Right> &&
                         !Eigen::NumTraits<std::conditional_t<kIsConstant<Left>, S, T>>::IsComplex> {
  using Inner = std::remove_const_t<std::conditional_t<kIsConstant<Left>, Right, Left>>;

  template <class Xpr>
  HALF_FUNC static const Inner& inner(const Xpr& xpr) {
    if constexpr (kIsConstant<Left>) {
      return xpr.rhs();
    } else {
      return xpr.lhs();
    }
  }

  template <class Xpr>
  HALF_FUNC static float factor(const Xpr& xpr) {
    if constexpr (kIsConstant<Left>) {
      return static_cast<float>(xpr.lhs().functor().m_other);
    } else {
      return static_cast<float>(xpr.rhs().functor().m_other);
    }
  }
};

template <class S, class T, class Left, class Right>
struct Scaling<Eigen::CwiseBinaryOp<Eigen::internal::scalar_quotient_op<S, T>, Left, Right>>
    : std::bool_constant<!kIsConstant<Left> && kIsConstant<Right> && !Eigen::NumTraits<T>::IsComplex> {
  using Xpr = Eigen::CwiseBinaryOp<Eigen::internal::scalar_quotient_op<S, T>, Left, Right>;
  using Inner = std::remove_const_t<Left>;
  HALF_FUNC static const Inner& inner(const Xpr& xpr) { return xpr.lhs(); }
  HALF_FUNC static float divisor(const Xpr& xpr) { return static_cast<float>(xpr.rhs().functor().m_other); }
  HALF_FUNC static float factor(const Xpr& xpr) { return 1 / divisor(xpr); }
};

template <class T, class Nested>
struct Scaling<Eigen::CwiseUnaryOp<Eigen::internal::scalar_opposite_op<T>, Nested>> : std::true_type {
  using Xpr = Eigen::CwiseUnaryOp<Eigen::internal::scalar_opposite_op<T>, Nested>;
  using Inner = std::remove_const_t<Nested>;
  HALF_FUNC static const Inner& inner(const Xpr& xpr) { return xpr.nestedExpression(); }
  HALF_FUNC static float factor(const Xpr&) { return -1; }
};

/// Looks through a cast to float, and no further.
template <class Xpr>
struct Unscaled : Stored<Unwidened<Xpr>> {
  HALF_FUNC explicit Unscaled(const Xpr& xpr) : Stored<Unwidened<Xpr>>(unwidened(xpr)) {}
};

/// Also looks through scalar factors and transposes.
template <class Xpr, bool IsScaled = Scaling<Xpr>::value>
struct Operand : Unscaled<Xpr> {
  HALF_FUNC explicit Operand(const Xpr& xpr) : Unscaled<Xpr>(xpr) {}
};

template <class Xpr>
struct Operand<Xpr, true> : Operand<typename Scaling<Xpr>::Inner> {
  HALF_FUNC explicit Operand(const Xpr& xpr) : Operand<typename Scaling<Xpr>::Inner>(Scaling<Xpr>::inner(xpr)) {
    this->factor *= Scaling<Xpr>::factor(xpr);
  }
};

template <class Nested>
struct Operand<Eigen::Transpose<Nested>, false> : Operand<std::remove_const_t<Nested>> {
  using Inner = Operand<std::remove_const_t<Nested>>;
  HALF_FUNC explicit Operand(const Eigen::Transpose<Nested>& xpr) : Inner(xpr.nestedExpression()) {}
  HALF_FUNC auto view() const { return Inner::view().transposed(); }
};

/// Whether an Operand of this float expression would read halves.
template <class Xpr, bool IsScaled = Scaling<Xpr>::value>
struct ReadsHalves : std::bool_constant<kIsWidened<Xpr>> {};
template <class Xpr>
struct ReadsHalves<Xpr, true> : ReadsHalves<typename Scaling<Xpr>::Inner> {};
template <class Nested>
struct ReadsHalves<Eigen::Transpose<Nested>, false> : ReadsHalves<std::remove_const_t<Nested>> {};

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_PRODUCTS_OPERAND_H
