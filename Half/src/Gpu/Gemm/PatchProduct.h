// SPDX-License-Identifier: MPL-2.0
// Contractions of patches, whose elements overlap in memory. The engines read them in place where the planner finds
// that quickest. Otherwise they are repacked, which multiplies their size, and so is done a band at a time.

#ifndef HALF_GPU_GEMM_PATCH_PRODUCT_H
#define HALF_GPU_GEMM_PATCH_PRODUCT_H

#include "../../Shape/SplitIndices.h"
#include "Contract.h"

#include <vector>

namespace Half::HALF_ISA::internal::gpu {

/// A band may always take so much scratch, which keeps launches few and leaves it in a large GPU's L2 cache.
/// Tests lower it.
inline Index& bandBytes() {
  static Index bytes = Index{32} << 20;
  return bytes;
}

/// A contraction, or a part of one, with the views that its epilogue reads.
struct Band {
  ContractionIndices shape;
  View operands[2];
  std::vector<View> leaves;

  /// Keeps `count` values of an index that the result has.
  HALF_LAZY HALF_NOINLINE void cut(Context& context, Destination& destination, int which, Index first, Index count) {
    TensorIndex& index = shape.indices[which];
    const auto cutsOf = [&](const Extents& extents, int cutAxis) {
      Cuts cuts;
      for (int axis = 0; axis < extents.size(); ++axis)
        cuts.push(axis == cutAxis ? Cut{axis, first, count, 1, 1} : Cut{axis, 0, extents[axis], 1, 1});
      return cuts;
    };
    applyView(context, {&operands[0], 1}, shape.a, cutsOf(shape.a, index.inA));
    applyView(context, {&operands[1], 1}, shape.b, cutsOf(shape.b, index.inB));
    const Cuts cuts = cutsOf(shape.result, index.inResult);
    applyView(context, {leaves.data(), static_cast<int>(leaves.size())}, shape.result, cuts);
    destination.apply(shape.result, cuts);
    index.extent = shape.result[index.inResult] = count;
    if (index.inA >= 0) shape.a[index.inA] = count;
    if (index.inB >= 0) shape.b[index.inB] = count;
  }

  /// The index that is outermost in the result among an operand's, or -1.
  int outermostOf(int operand) const {
    int found = -1;
    for (int i = 0; i < shape.indices.size(); ++i) {
      const TensorIndex& index = shape.indices[i];
      if (index.summed() || index.extent == 1 || (operand == 0 ? index.inA : index.inB) < 0) continue;
      if (found < 0 || index.inResult > shape.indices[found].inResult) found = i;
    }
    return found;
  }
};

/// Calls `run(context, band, destination)` for bands in which no operand repacks to more than `mostBytes`.
template <class Run>
void forEachBand(Context& context, Band& whole, Destination& destination, const Planner::Facts& facts, Index mostBytes,
                 const Run& run) {
  const Plan plan = Preparation::planOf(context, whole.shape, whole.operands, destination.view(), facts);
  const auto bytesOf = [&](int i) {
    return plan.repacked[i] ? whole.operands[i].layout.size() * Index{sizeof(half)} : 0;
  };
  const int larger = bytesOf(1) > bytesOf(0) ? 1 : 0, which = whole.outermostOf(larger);
  if (bytesOf(larger) <= mostBytes || which < 0) return run(context, whole, destination);

  const Index extent = whole.shape.indices[which].extent;
  const Index each = divideUp(extent, divideUp(extent, greater<Index>(1, mostBytes / (bytesOf(larger) / extent))));
  // One band may not overwrite what another reads.
  if (whole.operands[0].overlaps(destination.view()) || whole.operands[1].overlaps(destination.view()))
    destination.redirect();
  prepareLeaves(context, {whole.leaves.data(), static_cast<int>(whole.leaves.size())}, destination.view());
  for (Index first = 0; first < extent; first += each) {
    Context own(context.stream());
    Destination part(own, destination.view());
    Band band = whole;
    band.cut(own, part, which, first, lesser(each, extent - first));
    forEachBand(own, band, part, facts, mostBytes, run);
    part.finish();
  }
}

/// As `contract`. A hook counts rows and columns in the whole result, which therefore is one band.
template <class Product, int Instructions, class Tree, class Hook>
void contractPatches(Context& context, const ContractionIndices& shape, View (&operands)[2], const Tree& tree,
                     View* leaves, Destination& destination, const Hook& hook, int rowOperand) {
  Band whole = {shape, {}, {leaves, leaves + Tree::kLeaves}};
  if (shape.depth() > 0) std::copy_n(operands, 2, whole.operands);
  const auto run = [&](Context& within, Band& band, Destination& to) {
    contract<Product, Instructions>(within, band.shape, band.operands, tree, band.leaves.data(), to, hook, rowOperand);
  };
  const bool split = shape.depth() > 0 && splitIndices(whole.shape, operands[0].layout, operands[1].layout);
  if (!split || !std::is_same_v<Hook, NoHook>) return run(context, whole, destination);
  const Index operandBytes = (operands[0].end() - operands[0].begin()) + (operands[1].end() - operands[1].begin());
  forEachBand(context, whole, destination, factsFor<Epilogue<Product, Tree, Hook, Instructions>>(context, destination),
              greater(bandBytes(), operandBytes), run);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_PATCH_PRODUCT_H
