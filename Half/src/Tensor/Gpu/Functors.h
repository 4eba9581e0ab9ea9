// SPDX-License-Identifier: MPL-2.0
// Eigen's coefficient-wise functors as our kernels call them, on two halves at once wherever half2 has the operation.

#ifndef HALF_TENSOR_GPU_FUNCTORS_H
#define HALF_TENSOR_GPU_FUNCTORS_H

#include "../../Gpu/Program.h"
#include "../Kinds.h"

namespace Half::internal::gpu {

/// A functor that has no form on half2 is used as it is.
template <class Functor>
struct PairedForm {
  static Functor of(const Functor& functor) { return functor; }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a parameter list and a type
#define HALF_PAIRED(parameters, result, ...)                                 \
  template <>                                                                \
  struct PairedForm<Eigen::internal::__VA_ARGS__> : TakesPairs {             \
    static PairedForm of(const Eigen::internal::__VA_ARGS__&) { return {}; } \
    HALF_KERNEL_FUNC half2 operator() parameters const { return result; }    \
  };
HALF_PAIRED((half2 a, half2 b), a + b, scalar_sum_op<half, half>)
HALF_PAIRED((half2 a, half2 b), a - b, scalar_difference_op<half, half>)
HALF_PAIRED((half2 a, half2 b), a* b, scalar_product_op<half, half>)
HALF_PAIRED((half2 a, half2 b), a / b, scalar_quotient_op<half, half>)
HALF_PAIRED((half2 a), -a, scalar_opposite_op<half>)
HALF_PAIRED((half2 a), abs(a), scalar_abs_op<half>)
HALF_PAIRED((half2 a), a* a, scalar_square_op<half>)
HALF_PAIRED((half2 a), exp(a), scalar_exp_op<half>)
HALF_PAIRED((half2 a), log(a), scalar_log_op<half>)
HALF_PAIRED((half2 a), sqrt(a), scalar_sqrt_op<half>)
HALF_PAIRED((half2 a), rsqrt(a), scalar_rsqrt_op<half>)
HALF_PAIRED((half2 a), tanh(a), scalar_tanh_op<half>)
HALF_PAIRED((half2 a), sigmoid(a), scalar_logistic_op<half>)
#undef HALF_PAIRED
// NOLINTEND(bugprone-macro-parentheses)

/// A paired operation with one operand fixed.
template <class Operation, bool FirstIsFixed>
struct Bound : TakesPairs {
  half2 fixed;

  HALF_KERNEL_FUNC half2 operator()(half2 other) const {
    return FirstIsFixed ? Operation()(fixed, other) : Operation()(other, fixed);
  }
};

template <class Operation, bool FirstIsFixed, class Binder>
struct BoundForm {
  static auto of(const Binder& binder) {
    if constexpr (std::is_base_of_v<TakesPairs, PairedForm<Operation>>) {
      return Bound<PairedForm<Operation>, FirstIsFixed>{{}, half2(binder.m_value)};
    } else {
      return binder;
    }
  }
};

template <class Operation>
struct PairedForm<Eigen::internal::bind1st_op<Operation>>
    : BoundForm<Operation, true, Eigen::internal::bind1st_op<Operation>> {};
template <class Operation>
struct PairedForm<Eigen::internal::bind2nd_op<Operation>>
    : BoundForm<Operation, false, Eigen::internal::bind2nd_op<Operation>> {};

template <class To>
struct Cast {
  template <class From>
  HALF_KERNEL_FUNC To operator()(const From& value) const {
    return Eigen::internal::scalar_cast_op<From, To>()(value);
  }
};

struct Choose {
  template <class Condition, class T>
  HALF_KERNEL_FUNC T operator()(const Condition& condition, const T& ifTrue, const T& ifFalse) const {
    return static_cast<bool>(condition) ? ifTrue : ifFalse;
  }
};

/// The functor of a node of the kind Map.
template <class Xpr>
auto functorOf([[maybe_unused]] const Xpr& xpr) {
  if constexpr (kIsNode<Eigen::TensorConversionOp, Xpr>) {
    return Cast<ScalarOf<Xpr>>();
  } else if constexpr (kIsNode<Eigen::TensorSelectOp, Xpr>) {
    return Choose();
  } else {
    return PairedForm<Bare<decltype(xpr.functor())>>::of(xpr.functor());
  }
}

/// The tree of halves under one that only widens them; any other tree as it is.
template <class Tree>
Tree narrowed(const Tree& tree) {
  return tree;
}

template <class Child, std::enable_if_t<std::is_same_v<typename Child::Scalar, half>, int> = 0>
Child narrowed(const Apply<float, Cast<float>, Child>& tree) {
  return static_cast<const Slot<0, Child>&>(tree.children).value;
}

}  // namespace Half::internal::gpu

#endif  // HALF_TENSOR_GPU_FUNCTORS_H
