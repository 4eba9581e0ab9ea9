// SPDX-License-Identifier: MPL-2.0
// All that differs between Eigen's releases. No other file asks which one it has.
//
// A template that only some releases have is declared here for the others, where specialising it then does nothing. The
// development branch carries the number of the last release, so nothing may tell the two apart by number.

#ifndef HALF_CORE_EIGEN_VERSION_H
#define HALF_CORE_EIGEN_VERSION_H

#include "../Backend/NeedsCompiler.h"

#if !defined(HALF_REFUSED)
// Eigen marks its defaulted constructors for the device, which nvcc warns of dozens of times in each file.
#if defined(__NVCC__)
#pragma nv_diag_suppress 20012
#endif
#include <Eigen/Core>
#include <cstddef>

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)

#define HALF_REFUSED
#error "Half needs Eigen 3.4.0 or later"

#elif EIGEN_MAJOR_VERSION >= 5

#define HALF_EIGEN_5

/// The template argument that Eigen 5 added to its pivoting decompositions.
#define HALF_AND_PIVOT(keyword) , keyword PivotIndex
/// The one that it added to BDCSVD.
#define HALF_AND_SVD_OPTIONS(keyword) , keyword SvdOptions
/// Gives the search for the position of the `min` or `max` to a class that may depend on `NaNPropagation`.
#define HALF_LOCATE_EXTREMUM(which, ...)   \
  template <class Xpr, int NaNPropagation> \
  struct find_coeff_impl<Xpr, which##_coeff_functor<Half::half, NaNPropagation, false>> : __VA_ARGS__ {};
/// The functor of a matrix's cast().
#define HALF_CAST_OP core_cast_op
/// The node of a tensor's argmin() and argmax(), and their reducers.
#define HALF_ARG_REDUCTION_OP TensorPairReducerOp
#define HALF_ARGMIN_REDUCER ArgMinPairReducer
#define HALF_ARGMAX_REDUCER ArgMaxPairReducer

#else

#define HALF_AND_PIVOT(keyword)
#define HALF_AND_SVD_OPTIONS(keyword)
// Eigen has a specialisation for each of these counts of unrolled steps, which ours must outrank.
#define HALF_LOCATE_EXTREMUM(which, ...)                         \
  HALF_LOCATE_IN_STEPS(which, (, int Steps), Steps, __VA_ARGS__) \
  HALF_LOCATE_IN_STEPS(which, (), 0, __VA_ARGS__)                \
  HALF_LOCATE_IN_STEPS(which, (), 1, __VA_ARGS__)                \
  HALF_LOCATE_IN_STEPS(which, (), Dynamic, __VA_ARGS__)
#define HALF_LOCATE_IN_STEPS(which, more, steps, ...)                                                    \
  template <class Xpr, int NaNPropagation HALF_UNPACK more>                                              \
  struct visitor_impl<which##_coeff_visitor<Xpr, NaNPropagation>,                                        \
                      Half::internal::First<visitor_evaluator<Xpr>, Half::internal::IfHalf<Xpr>>, steps> \
      : __VA_ARGS__ {};
#define HALF_CAST_OP scalar_cast_op
#define HALF_ARG_REDUCTION_OP TensorTupleReducerOp
#define HALF_ARGMIN_REDUCER ArgMinTupleReducer
#define HALF_ARGMAX_REDUCER ArgMaxTupleReducer

// New in Eigen 5.
namespace Eigen::internal {

template <class Scalar>
struct scalar_exp2_op;
template <class Scalar>
struct scalar_cbrt_op;
template <class Scalar>
struct scalar_trunc_op;
template <class Lhs, class Rhs>
struct scalar_atan2_op;
template <class Base, class Exponent, bool = NumTraits<Base>::IsInteger, bool = NumTraits<Exponent>::IsInteger,
          bool = false, bool = false>
struct scalar_unary_pow_op;
template <class Scalar>
struct equalspaced_op;
template <class Scalar>
struct madd_impl;
template <class Xpr, class Scalar>
struct squared_norm_impl;
template <class Lhs, class Rhs, bool Conjugates>
struct scalar_inner_product_op;
template <class Functor, class Lhs, class Rhs>
struct inner_product_evaluator;
template <class Evaluator, bool Vectorize>
struct inner_product_impl;
template <class Lhs, class Rhs>
struct inner_product_assert;

}  // namespace Eigen::internal

#endif
#endif

#if !defined(HALF_REFUSED)

// The development branch has a squaredNorm() of its own for strides that are 1 at run time, which ours must outrank.
// The macro came to that branch just after it.
#if defined(EIGEN_FIXED_SIZE_GEMM_TO_COEFFBASED_THRESHOLD)
#define HALF_STRIDED_SQUARED_NORM(Ours) \
  template <class Xpr>                  \
  struct squared_norm_impl<Xpr, Half::half, std::enable_if_t<squared_norm_runtime_unit_stride<Xpr>::value>> : Ours {};
#else
#define HALF_STRIDED_SQUARED_NORM(Ours)
#endif

// Gone from the development branch.
namespace Eigen::internal {

template <std::size_t Size>
struct Selector;
template <class Packet>
EIGEN_DEVICE_FUNC Packet pblend(const Selector<unpacket_traits<Packet>::size>&, const Packet&, const Packet&);

}  // namespace Eigen::internal

#endif  // HALF_REFUSED

#endif  // HALF_CORE_EIGEN_VERSION_H
