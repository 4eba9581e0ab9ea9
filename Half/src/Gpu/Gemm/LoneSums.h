// SPDX-License-Identifier: MPL-2.0
// An einsum whose operands are first summed over the indices that only they have. Those sums are floats, which matrix
// cores do not take, so the rest is a reduction too.

#ifndef HALF_GPU_GEMM_LONE_SUMS_H
#define HALF_GPU_GEMM_LONE_SUMS_H

#include "../../Shape/Indices.h"
#include "../Assign.h"
#include "../Reduce.h"
#include "../Reducers.h"
#include "Epilogue.h"

namespace Half::HALF_ISA::internal::gpu {

/// Sums each run of `length` values to a float. Every einsum compiles this, so it has only the kernel for any strides.
template <class Tree>
void sumRuns(Context& context, const Program<Tree>& program, Index length, Index runs, float* sums) {
  using Reducer = WideReducer<typename Tree::Scalar, float, Plus>;
  const Rows rows = Rows::plan(context, {1, length, runs}, Program<Tree>::kDepth, Walk::AnyOrder);
  mergeInto(context, Sink<Reducer>{sums, nullptr, length, {}}, {1, rows.parts.divisor, runs}, [&](const auto& sink) {
    launch(ReduceRowsKernel<Reducer, Tree, false>{program, rows, sink}, rows.grid(), context.stream());
  });
}

struct FloatProduct {
  HALF_KERNEL_FUNC float operator()(float a, float b) const { return a * b; }
};

class LoneSums {
 public:
  HALF_LAZY explicit LoneSums(const ContractionIndices& shape) : shape_(shape), rest_(shape.afterLoneSums()) {
    const Contraction groups = rest_.dense();
    narrowerSide_ = lesser(extentOf(groups.m), extentOf(groups.n));
    AxisGroup axes = groups.k, kept;
    for (const AxisGroup* group : {&groups.m, &groups.n, &groups.batch})
      kept.insert(kept.end(), group->begin(), group->end());
    fold(kept, &ContractionAxis::c);
    axes.insert(axes.end(), kept.begin(), kept.end());
    for (const ContractionAxis& axis : axes) {
      terms_[0].append({axis.extent, axis.a});
      terms_[1].append({axis.extent, axis.b});
    }
  }

  bool beatsMatrixCores() const {
    // For a term, matrix cores are up to so many times faster than a reduction, but only if they reuse each operand.
    constexpr Index kMostAdvantage = 512;
    const double results = productOf(shape_.result);
    const double terms = results * rest_.depth() + productOf(shape_.a) + productOf(shape_.b);
    return rest_.depth() < shape_.depth() && greater(terms_[0].modes.size(), terms_[1].modes.size()) <= kMaxModes &&
           terms * lesser(narrowerSide_, kMostAdvantage) < results * shape_.depth();
  }

  /// As `contract`.
  template <class Product, int Instructions, class Tree>
  void assign(Context& context, View (&operands)[2], const Tree& tree, View* leaves, Destination& destination) const {
    const View factors[] = {summed<half>(context, operands[0], shape_.a, rest_.a, terms_[0]),
                            summed<half>(context, operands[1], shape_.b, rest_.b, terms_[1])};
    if (!destination.view().fitsKernels() || worthTransposing(destination.view())) destination.redirect();
    prepareLeaves(context, {leaves, Tree::kLeaves}, destination.view());
    // To the epilogue, the result is one column.
    Problem column = {};
    column.a.width = productOf(shape_.result);
    column.b.width = 1;
    const auto epilogue = epilogueOf<Product, Instructions>(column, tree, leaves, destination.view(), NoHook());
    throughPartials(context, epilogue, 1, 1, [&](const auto& routed) {
      const auto product = gpu::apply<float>(FloatProduct(), Load<float>(), Load<float>());
      sumRuns(context, programOf(product, factors), rest_.depth(), column.a.width, routed.partials);
    });
  }

 private:
  /// An operand's sums along the axes that are not `kept`, seen through `terms`. It is a template so that only a file
  /// with an einsum compiles its kernels.
  template <class Element>
  static View summed(Context& context, View& operand, const Extents& extents, const Extents& kept,
                     const Layout& terms) {
    const AxisList order = axesSortedBy(extents.size(), [&](int axis) { return kept[axis] == extents[axis]; });
    applyView(context, {&operand, 1}, extents, reordering(extents, order));
    if (!operand.fitsKernels()) materialise(context, operand);
    const Index count = productOf(kept);
    float* const sums = context.scratch<float>(count);
    sumRuns(context, programOf(Load<Element>(), &operand), productOf(extents) / count, count, sums);
    // Nothing copies this view, so it needs no kernels for that.
    return {reinterpret_cast<char*>(sums), sizeof(float), {}, terms};
  }

  ContractionIndices shape_, rest_;
  Index narrowerSide_;
  /// Where each operand's sums have the terms of each element of the result, the terms varying fastest.
  Layout terms_[2];
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_LONE_SUMS_H
