// SPDX-License-Identifier: MPL-2.0
// The contraction engines of AMD GPUs.

#ifndef HALF_GPU_HIP_ENGINES_H
#define HALF_GPU_HIP_ENGINES_H

#include "../Gemm/PlainCore.h"

namespace Half::internal::gpu {

template <class Epilogue>
Throughput throughputOf(const Context&) {
  return {blocked::kPlainThroughput, blocked::kPlainThroughput};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  blocked::multiply<blocked::PlainCore>(context, problem, epilogue, blocked::kPlainThroughput);
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_HIP_ENGINES_H
