// SPDX-License-Identifier: MPL-2.0
// Half::take.

#ifndef HALF_TENSOR_OPERATIONS_TAKE_H
#define HALF_TENSOR_OPERATIONS_TAKE_H

#include <algorithm>
#include <limits>

#include "../../Shape/Selection.h"
#include "../Host/Own.h"

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
#include "../../Gpu/Take.h"
#include "../Gpu/Lines.h"
#endif

namespace Half {
namespace HALF_ISA::internal {

template <class Table, class Indices>
struct Taking : Describes<ScalarOf<Table>, kRankOf<Table>> {
  using Scalar = ScalarOf<Table>;
  using Integer = ScalarOf<Indices>;
  static_assert(kIsOneOf<Scalar, half, float>, "take takes a table of half or float");
  static_assert(std::is_integral_v<Integer> && !std::is_same_v<Integer, bool> && kRankOf<Indices> == 1,
                "the indices of take must be a tensor of integers, of rank 1");

  Index axis;

  static Operation on(const Extents& table) { return {"take", table, kIsRowMajor<Table>}; }

  Extents extents(const Extents* operands) const {
    Extents result = operands[0];
    result[on(operands[0]).axis(axis)] = operands[1][0];
    return result;
  }

  /// Only the runs that are taken are computed.
  template <class TableInput, class IndexInput>
  void onCpu(const cpu::Workers& available, Scalar* out, const TableInput& table, const IndexInput& list) const {
    constexpr Index kElementsPerTask = 1 << 15;
    const Lines lines = on(table.extents()).lines(axis);
    const host::StoredOperand<Integer> indices(list.evaluator, available);
    const Index count = list.extents()[0], runs = count * lines.outer, each = divideUp(kElementsPerTask, lines.inner);
    available.run(divideUp(runs, each), [&](Index task, int /*thread*/) {
      for (Index run = task * each; run < cpu::lesser(runs, (task + 1) * each); ++run) {
        const Integer index = indices.data()[run % count];
        Scalar* const to = out + run * lines.inner;
        if (isWithin(index, lines.length)) {
          host::evaluateRange(table.evaluator, (run / count * lines.length + static_cast<Index>(index)) * lines.inner,
                              lines.inner, to);
        } else {
          std::fill_n(to, lines.inner, Scalar{std::numeric_limits<half>::quiet_NaN()});
        }
      }
    });
  }

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
  void onGpu(gpu::Evaluation& evaluation, gpu::Destination& destination, const Table& table,
             const Indices& indices) const {
    const Lines lines = on(evaluation.extents(table)).lines(axis);
    if (lines.length == 0) return gpu::fill(evaluation, destination, std::numeric_limits<Scalar>::quiet_NaN());
    gpu::Lowered<Table> lowered(evaluation, table);
    for (gpu::View& leaf : lowered.views()) {
      if (leaf.overlaps(destination.view())) destination.redirect();
      if (!leaf.fitsKernels()) gpu::materialise(evaluation, leaf);
    }
    auto* const output = destination.denseData<Scalar>();
    gpu::take(evaluation, gpu::programOf(lowered.tree(), lowered.leaves()), lines,
              gpu::denseDataOf(evaluation, indices, destination.view()), evaluation.extents(indices)[0], output);
  }
#endif
};

}  // namespace HALF_ISA::internal

/// The parts of `table` at the given `indices` along `axis`, as NumPy's `take`. An index outside the axis, so also a
/// negative one, gives NaN.
template <class Table, class Indices>
HALF_TAGGED auto take(const internal::TensorExpression<Table>& table,
                      const internal::TensorExpression<Indices>& indices, Eigen::Index axis) {
  return internal::OwnOp<internal::Taking<Table, Indices>, Table, Indices>({{}, axis}, internal::derived(table),
                                                                           internal::derived(indices));
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_TAKE_H
