// SPDX-License-Identifier: MPL-2.0
// Products under `Across::Devices` on a GPU whose matrix cores are not known to agree with Hopper's: the blocked
// engine, on a core that computes Accumulate/TensorCore.h with ordinary instructions.

#ifndef HALF_GPU_GEMM_MODEL_CORE_H
#define HALF_GPU_GEMM_MODEL_CORE_H

#include "../../Accumulate/TensorCore.h"
#include "PlainCore.h"

namespace Half::HALF_ISA::internal::gpu::blocked {

static_assert(kBlockDepth == tensorCore::Slices::kBlock && kMaxBlocksPerSum == tensorCore::Slices::kMostBlocks);

/// One row's part in the step that starts at depth `first` of a stage.
HALF_KERNEL_FUNC tensorCore::Factors factorsAt(const char* operand, bool depthMajor, int row, int first) {
  tensorCore::Factors factors;
  HALF_UNROLL
  for (int k = 0; k < tensorCore::kStep; ++k) factors.set(k, elementAt(operand, depthMajor, row, first + k));
  return factors;
}

/// A step takes hundreds of instructions, so the loops stay rolled and the sums lie in the thread's own memory.
class ModelCore : public PlainCore {
 public:
  HALF_KERNEL_FUNC ModelCore(bool aDepthMajor, bool bDepthMajor, int rows, int columns)
      : PlainCore(aDepthMajor, bDepthMajor, rows, columns), rows_(rows), columns_(columns) {}

  HALF_KERNEL_FUNC void multiply(const char* a, const char* b) {
    HALF_NO_UNROLL
    for (int first = 0; first < kBlockDepth; first += tensorCore::kStep) {
      HALF_NO_UNROLL
      for (int i = 0, row = firstRow(); row < rows_; ++i, row += kRowStep) {
        const tensorCore::Factors left = factorsAt(a, aDepthMajor_, row, first);
        HALF_NO_UNROLL
        for (int j = 0, column = firstColumn(); column < columns_; ++j, column += kColumnStep)
          sums_[j][i] = tensorCore::addStep(sums_[j][i], left, factorsAt(b, bDepthMajor_, column, first));
      }
    }
  }

 private:
  int rows_, columns_;
};

/// It leaves partial sums, so that it is compiled once for all epilogues.
template <class Finish, class Core = ModelCore>
void multiplyAsHopper(Context& context, const Problem& problem, const Finish& epilogue) {
  const Launch plan = Launch::of(context, problem, kPlainThroughput);
  throughPartials(context, epilogue, problem.batches, plan.schedule.tiling.splits, [&](const Finish& routed) {
    Epilogue<float, Supplied<float>, NoHook> bare = {};
    bare.rows = routed.rows, bare.columns = routed.columns;
    bare.partials = routed.partials, bare.splitStride = routed.splitStride;
    plan.queue<Core>(context, problem, bare);
  });
}

}  // namespace Half::HALF_ISA::internal::gpu::blocked

#endif  // HALF_GPU_GEMM_MODEL_CORE_H
