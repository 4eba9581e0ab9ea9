// SPDX-License-Identifier: MPL-2.0
// Eigen's coefficient-wise functors as our kernels call them, on two halves at once wherever half2 has the operation.

#ifndef HALF_TENSOR_GPU_FUNCTORS_H
#define HALF_TENSOR_GPU_FUNCTORS_H

#include "../../Gpu/Program.h"
#include "../Kinds.h"

namespace Half::HALF_ISA::internal::gpu {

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
HALF_PAIRED((half2 a), sigmoid(a), scalar_logistic_op<half>)
#undef HALF_PAIRED
// NOLINTEND(bugprone-macro-parentheses)

template <>
struct PairedForm<Eigen::internal::scalar_tanh_op<half>> {
  static PairedTanh of(const Eigen::internal::scalar_tanh_op<half>&) { return {}; }
};

/// Sums of floats and doubles, which a GPU compiler would fuse with the product in the node below.
template <class Functor, class T, bool Subtracts>
struct SeparateSum {
  static PairedForm<Functor> of(const Functor&) { return {}; }
  HALF_KERNEL_FUNC T operator()(T a, T b) const { return separateSum(a, Subtracts ? -b : b); }
};

template <class T>
using IfWide = std::enable_if_t<kIsOneOf<T, float, double>, T>;
template <class T>
struct PairedForm<Eigen::internal::scalar_sum_op<T, IfWide<T>>>
    : SeparateSum<Eigen::internal::scalar_sum_op<T, T>, T, false> {};
template <class T>
struct PairedForm<Eigen::internal::scalar_difference_op<T, IfWide<T>>>
    : SeparateSum<Eigen::internal::scalar_difference_op<T, T>, T, true> {};

/// One of the forms above with one operand fixed.
template <class Operation, bool FirstIsFixed, class T>
struct Bound : std::conditional_t<std::is_same_v<T, half2>, TakesPairs, Nothing> {
  T fixed;

  HALF_KERNEL_FUNC T operator()(T other) const {
    return FirstIsFixed ? Operation()(fixed, other) : Operation()(other, fixed);
  }
};

template <class Operation, bool FirstIsFixed, class Binder>
struct BoundForm {
  static auto of(const Binder& binder) {
    using Form = PairedForm<Operation>;
    if constexpr (std::is_same_v<decltype(Form::of(binder)), Form>) {
      using T = std::conditional_t<std::is_base_of_v<TakesPairs, Form>, half2, decltype(binder.m_value)>;
      return Bound<Form, FirstIsFixed, T>{{}, T(binder.m_value)};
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
    using Functor = Bare<decltype(xpr.functor())>;
    static_assert(
        !kHidesItsResult<Functor> || std::is_same_v<ScalarOf<Xpr>, int>,
        "write the lambda as [] __host__ __device__ (...): nvcc hides from Eigen what a __device__ one returns");
    return PairedForm<Functor>::of(xpr.functor());
  }
}

/// A guess at the instructions that a functor or a tree takes for an element. Eigen's costs are a CPU's, and only tell
/// arithmetic from math functions.
template <class Functor>
inline constexpr int kInstructions = int{Eigen::internal::functor_traits<Functor>::Cost} >= 8 ? 28 : 2;
template <class Functor>
inline constexpr int kInstructions<PairedForm<Functor>> = kInstructions<Functor> / 2;
template <class Operation, bool FirstIsFixed, class T>
inline constexpr int kInstructions<Bound<Operation, FirstIsFixed, T>> = kInstructions<Operation>;
template <>
inline constexpr int kInstructions<PairedTanh> = 14;
template <class To>
inline constexpr int kInstructions<Cast<To>> = 1;
template <>
inline constexpr int kInstructions<Choose> = 1;
template <class T>
inline constexpr int kInstructions<Load<T>> = 2;
template <class T>
inline constexpr int kInstructions<Constant<T>> = 0;
template <class T>
inline constexpr int kInstructions<Supplied<T>> = 0;
template <class Result, class Functor, class... Children>
inline constexpr int kInstructions<Apply<Result, Functor, Children...>> =
    (kInstructions<Functor> + ... + kInstructions<Children>);

/// The tree of halves under one that only widens them; any other tree as it is.
template <class Tree>
Tree narrowed(const Tree& tree) {
  return tree;
}

template <class Child, std::enable_if_t<std::is_same_v<typename Child::Scalar, half>, int> = 0>
Child narrowed(const Apply<float, Cast<float>, Child>& tree) {
  return static_cast<const Slot<0, Child>&>(tree.children).value;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_FUNCTORS_H
