// SPDX-License-Identifier: MPL-2.0
// Makes half in an Eigen matrix or tensor a compile error that names the header it lacks.

#ifndef HALF_SCALAR_MISSING_HEADER_H
#define HALF_SCALAR_MISSING_HEADER_H

namespace Half {
class half;
}

// Declarations only, so that <Half/Scalar> needs no Eigen and may come before or after it.
namespace Eigen::internal {

/// Defined by <Half/Core>. Without that header, Eigen would add and multiply matrices with a half accumulator.
template <int Size>
struct Include_Half_Core;

/// Defined by <Half/Tensor>, which tensors need for the same reason.
template <int Options>
struct Include_Half_Tensor;

// Every dense expression instantiates the first of these templates, and every tensor the second.
template <class Scalar, int Size>
struct find_best_packet;
template <class Scalar, int Options>
class compute_tensor_flags;

template <int Size>
struct find_best_packet<Half::half, Size> : Include_Half_Core<Size> {};  // include <Half/Core>

template <int Options>
class compute_tensor_flags<Half::half, Options> : public Include_Half_Tensor<Options> {};  // include <Half/Tensor>

template <int Options>
class compute_tensor_flags<const Half::half, Options> : public compute_tensor_flags<Half::half, Options> {};

}  // namespace Eigen::internal

#endif  // HALF_SCALAR_MISSING_HEADER_H
