// SPDX-License-Identifier: MPL-2.0
// Recognises tensor expressions on half, and their reducers.

#ifndef HALF_TENSOR_TRAITS_H
#define HALF_TENSOR_TRAITS_H

#include <type_traits>
#include <unsupported/Eigen/CXX11/Tensor>

#include "../Accumulate/Extremum.h"
#include "../Core/Traits.h"

namespace Eigen::internal {

template <int Options>
struct Include_Half_Tensor : compute_tensor_flags<float, Options> {};

}  // namespace Eigen::internal

namespace Half::HALF_ISA::internal {

template <class Nested>
struct Widening<Eigen::TensorConversionOp<float, Nested>> : std::bool_constant<kIsHalf<Nested>> {
  using Xpr = Eigen::TensorConversionOp<float, Nested>;
  using Source = std::conditional_t<kIsHalf<Nested>, std::remove_const_t<Nested>, Xpr>;
  HALF_FUNC static const Source& source(const Xpr& xpr) {
    if constexpr (kIsHalf<Nested>) {
      return xpr.expression();
    } else {
      return xpr;
    }
  }
};

/// Tells a matrix or an array, or an expression of them, from a tensor.
template <class X, class = void>
inline constexpr bool kIsMatrix = false;
template <class X>
inline constexpr bool kIsMatrix<X, std::void_t<decltype(X::RowsAtCompileTime)>> = true;

enum class ReducerKind { Other, Sum, Mean, Product, Extremum, ArgExtremum, Variance, StandardDeviation, LogSumExp };

template <ReducerKind Kind, Extreme Which = Extreme::Max, int NaNOption = Eigen::PropagateFast>
struct ReducerFacts {
  static constexpr ReducerKind kKind = Kind;
  static constexpr bool kIsDispersion = Kind == ReducerKind::Variance || Kind == ReducerKind::StandardDeviation;
  /// These two matter to extrema only.
  static constexpr Extreme kExtreme = Which;
  static constexpr NaNs kNaNs = NaNOption == Eigen::PropagateNumbers ? NaNs::Ignore : NaNs::Propagate;
};

/// What one of Eigen's reducers computes, whatever its scalar.
template <class Reducer>
struct ReducerOf : ReducerFacts<ReducerKind::Other> {};
template <class Reducer>
struct ReducerOf<const Reducer> : ReducerOf<Reducer> {};
template <class T>
struct ReducerOf<Eigen::internal::SumReducer<T>> : ReducerFacts<ReducerKind::Sum> {};
template <class T>
struct ReducerOf<Eigen::internal::MeanReducer<T>> : ReducerFacts<ReducerKind::Mean> {};
template <class T>
struct ReducerOf<Eigen::internal::ProdReducer<T>> : ReducerFacts<ReducerKind::Product> {};
template <class T, int NaNOption>
struct ReducerOf<Eigen::internal::MinReducer<T, NaNOption>>
    : ReducerFacts<ReducerKind::Extremum, Extreme::Min, NaNOption> {};
template <class T, int NaNOption>
struct ReducerOf<Eigen::internal::MaxReducer<T, NaNOption>>
    : ReducerFacts<ReducerKind::Extremum, Extreme::Max, NaNOption> {};
template <class Pair>
struct ReducerOf<Eigen::internal::HALF_ARGMIN_REDUCER<Pair>> : ReducerFacts<ReducerKind::ArgExtremum, Extreme::Min> {};
template <class Pair>
struct ReducerOf<Eigen::internal::HALF_ARGMAX_REDUCER<Pair>> : ReducerFacts<ReducerKind::ArgExtremum, Extreme::Max> {};

/// Whether a reduction or scan is ours: one of Eigen's own reducers, on halves or on halves cast to float.
template <class Reducer, class Xpr>
inline constexpr bool kIsHalfReduction = ReducerOf<Reducer>::kKind != ReducerKind::Other && kIsHalfOrWidened<Xpr>;

template <class Lhs, class Rhs>
using IfBothHalfOrWidened = std::enable_if_t<(kIsHalf<Lhs> && kIsHalf<Rhs>) || (kIsWidened<Lhs> && kIsWidened<Rhs>)>;

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_TRAITS_H
