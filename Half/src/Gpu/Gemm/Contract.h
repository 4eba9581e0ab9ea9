// SPDX-License-Identifier: MPL-2.0
// Runs a contraction of two views, and the rest of its expression, as the planner decides.

#ifndef HALF_GPU_GEMM_CONTRACT_H
#define HALF_GPU_GEMM_CONTRACT_H

#include "../../Shape/Indices.h"
#include "Planner.h"
#include "ResultOrder.h"
#include "Thin.h"

#include HALF_GPU_ENGINES_HEADER

namespace Half::HALF_ISA::internal::gpu {

/// The part of a contraction that does not depend on the expression around it.
class Preparation {
 public:
  /// `operands` are indexed as `shape` says, and `leaves` and `destination` as its result. On return those two are
  /// indexed as (row, column, batch) of `problem()`. With a depth of 0 the operands are not looked at.
  HALF_LAZY Preparation(Context& context, const ContractionIndices& shape, View (&operands)[2], Views leaves,
                        Destination& destination, const Planner::Facts& facts) {
    const bool empty = shape.depth() == 0;
    if (!empty && (operands[0].overlaps(destination.view()) || operands[1].overlaps(destination.view()))) {
      destination.redirect();
    }
    const StridedIndices indices = stridedIndices(context, shape, empty ? nullptr : operands, destination.view());
    const Planner planner(indices, empty ? facts : withAlignments(facts, operands));
    Plan plan = planner.best();
    for (int i = 0; i < 2 && !empty; ++i) place(context, planner, indices, plan, i, operands[i]);
    problem_ = {plan.operands[plan.first], plan.operands[1 - plan.first], empty ? 0 : planner.extentOf(plan.depth),
                planner.extentOf(plan.terms), planner.extentOf(plan.batches)};

    AxisList order;
    for (const AxisList* group : {&plan.side[plan.first], &plan.side[1 - plan.first], &plan.batches}) {
      for (const int i : *group) order.push(indices[i].resultAxis);
    }
    orderResult(context, shape.result, order, leaves, destination);
  }

  const Problem& problem() const { return problem_; }

  /// The plan that the constructor would follow, for a depth that is not 0.
  HALF_LAZY static Plan planOf(Context& context, const ContractionIndices& shape, View (&operands)[2],
                               const View& destination, const Planner::Facts& facts) {
    const StridedIndices indices = stridedIndices(context, shape, operands, destination);
    return Planner(indices, withAlignments(facts, operands)).best();
  }

 private:
  static Planner::Facts withAlignments(Planner::Facts facts, const View (&operands)[2]) {
    for (int i = 0; i < 2; ++i)
      facts.startsAligned[i] = misalignment(reinterpret_cast<const half*>(operands[i].data())) == 0;
    return facts;
  }

  HALF_LAZY static StridedIndices stridedIndices(Context& context, const ContractionIndices& shape, View* operands,
                                                 const View& destination) {
    const Extents a = operands != nullptr ? stridesOf(context, operands[0], shape.a) : Extents();
    const Extents b = operands != nullptr ? stridesOf(context, operands[1], shape.b) : Extents();
    // The destination's strides only guide the plan, so one that does not follow the axes counts as dense.
    AxisModes result;
    if (!result.split(destination.layout, shape.result)) {
      result = AxisModes();
      result.split(Layout::dense(productOf(shape.result)), shape.result);
    }
    const auto strideIn = [](const Extents& strides, int axis) {
      return axis < 0 || strides.empty() ? 0 : strides[axis];
    };
    StridedIndices indices;
    for (const TensorIndex& index : shape.inOrderOfTerms()) {
      if (index.extent <= 1) continue;
      indices.push({index.extent,
                    {index.inA >= 0, index.inB >= 0},
                    {strideIn(a, index.inA), strideIn(b, index.inB)},
                    index.inResult,
                    index.summed() ? 0 : result.stride(index.inResult)});
    }
    return indices;
  }

  /// Repacks an operand if the plan says so, and gives the plan its address.
  HALF_LAZY static void place(Context& context, const Planner& planner, const StridedIndices& indices, Plan& plan,
                              int which, View& operand) {
    if (plan.repacked[which]) {
      View packed = {nullptr, operand.elementBytes, operand.copyKernels, {}};
      operand.layout.modes = {};
      planner.forEachPacked(plan, which, [&](int i, Index stride) {
        operand.layout.append({indices[i].extent, indices[i].stride[which]});
        packed.layout.append({indices[i].extent, stride});
      });
      packed.base = reinterpret_cast<char*>(context.scratch<half>(packed.layout.highest() + 1));
      copyView(context, operand.copyKernels, packed, operand);
      operand = packed;
    }
    plan.operands[which].data = reinterpret_cast<const half*>(operand.data());
    plan.operands[which].begin = reinterpret_cast<const half*>(operand.begin());
    plan.operands[which].end = reinterpret_cast<const half*>(operand.end());
  }

  Problem problem_;
};

template <class Finish>
Planner::Facts factsFor(const Context& context, const Destination& destination) {
  return {{}, destination.view().elementBytes, context.multiprocessors(), throughputOf<Finish>(context), {}};
}

/// Assigns `tree`, whose `Supplied<Product>` leaf stands for the contraction. A hook is given the rows and columns of
/// the result as one matrix, in which `rowOperand` has the rows.
template <class Product, int Instructions, class Tree, class Hook>
void contract(Context& context, const ContractionIndices& shape, View (&operands)[2], const Tree& tree, View* leaves,
              Destination& destination, const Hook& hook, int rowOperand) {
  using Finish = Epilogue<Product, Tree, Hook, Instructions>;
  Planner::Facts facts = factsFor<Finish>(context, destination);
  if constexpr (!std::is_same_v<Hook, NoHook>) facts.fixedFirst = rowOperand;
  const Preparation preparation(context, shape, operands, {leaves, Tree::kLeaves}, destination, facts);
  const Problem& problem = preparation.problem();
  const Finish epilogue = epilogueOf<Product, Instructions>(problem, tree, leaves, destination.view(), hook);
  if (problem.depth == 0) {
    throughPartials(context, epilogue, problem.batches, 0, [](const Finish&) {});
  } else if (!reproducible() && thin::suits(problem, facts.throughput)) {
    thin::multiply(context, problem, epilogue);
  } else {
    multiply(context, problem, epilogue);
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_CONTRACT_H
