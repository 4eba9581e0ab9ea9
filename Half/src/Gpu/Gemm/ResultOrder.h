// SPDX-License-Identifier: MPL-2.0
// Fits the views of an epilogue to the order in which an engine produces a contraction's result.

#ifndef HALF_GPU_GEMM_RESULT_ORDER_H
#define HALF_GPU_GEMM_RESULT_ORDER_H

#include "../Assign.h"

namespace Half::HALF_ISA::internal::gpu {

/// The leaves and the destination have the extents `result`. On return a kernel can take them, with their axes in this
/// `order`, which may leave out those of extent 1.
HALF_LAZY HALF_NOINLINE inline void orderResult(Context& context, const Extents& result, const AxisList& order,
                                                Views leaves, Destination& destination) {
  if (!std::is_sorted(order.begin(), order.end())) {
    const Cuts cuts = reordering(result, order);
    applyView(context, leaves, result, cuts);
    destination.apply(result, cuts);
  }
  if (!destination.view().fitsKernels() || worthTransposing(destination.view())) destination.redirect();
  prepareLeaves(context, leaves, destination.view());
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_RESULT_ORDER_H
