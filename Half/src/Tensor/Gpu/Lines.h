// SPDX-License-Identifier: MPL-2.0
// Reductions, scans and traces: picks the reducer, and arranges the operand as lines.

#ifndef HALF_TENSOR_GPU_LINES_H
#define HALF_TENSOR_GPU_LINES_H

#include "../../Gpu/Reduce.h"
#include "../../Gpu/Reducers.h"
#include "../../Gpu/Scan.h"
#include "../../Gpu/Statistics.h"
#include "../../Gpu/Tallied.h"
#include "Images.h"
#include "Lower.h"

namespace Half::HALF_ISA::internal::gpu {

/// Our reducer for one of Eigen's, or void. A scan cannot afford to finish an exact sum at every element.
template <class EigenReducer, class In, class Out, bool Scanning>
constexpr auto chooseReducer() {
  using Facts = ReducerOf<EigenReducer>;
  constexpr bool kHalf = std::is_same_v<In, half>, kMean = Facts::kKind == ReducerKind::Mean;
  constexpr bool kAll = std::is_same_v<EigenReducer, Eigen::internal::AndReducer>;
  constexpr bool kAny = std::is_same_v<EigenReducer, Eigen::internal::OrReducer>;
  if constexpr (!(kHalf || std::is_arithmetic_v<In>) || (kMean && Scanning) ||
                (Facts::kKind == ReducerKind::Other && !kAll && !kAny)) {
    return static_cast<void*>(nullptr);
  } else if constexpr (Facts::kIsDispersion) {
    return static_cast<DispersionReducer<Out, Facts::kKind == ReducerKind::StandardDeviation>*>(nullptr);
  } else if constexpr (Facts::kKind == ReducerKind::LogSumExp) {
    return static_cast<LogSumExpReducer<Out>*>(nullptr);
  } else if constexpr (kHalf && !Scanning && (kMean || Facts::kKind == ReducerKind::Sum)) {
    return static_cast<ExactSumReducer<Out, kMean>*>(nullptr);
  } else if constexpr (kAny || kMean || Facts::kKind == ReducerKind::Sum) {
    return static_cast<WideReducer<In, Out, Plus, kMean>*>(nullptr);
  } else if constexpr (kHalf && Facts::kKind == ReducerKind::Product) {
    return static_cast<ProductReducer<Out>*>(nullptr);
  } else if constexpr (kAll || Facts::kKind == ReducerKind::Product) {
    return static_cast<WideReducer<In, Out, Times>*>(nullptr);
  } else if constexpr (Facts::kKind == ReducerKind::Extremum) {
    return static_cast<ExtremumReducer<In, Out, Facts::kExtreme, Facts::kNaNs>*>(nullptr);
  } else {
    return static_cast<ArgExtremumReducer<In, Out, Facts::kExtreme>*>(nullptr);
  }
}

template <class Xpr>
auto eigenReducerOf(const Xpr& xpr) {
  if constexpr (kIsKind<Xpr, Kind::Reduction>) {
    return xpr.reducer();
  } else if constexpr (kIsKind<Xpr, Kind::ArgReduction>) {
    return xpr.reduce_op();
  } else if constexpr (kIsKind<Xpr, Kind::Scan>) {
    return xpr.accumulator();
  } else {
    return Eigen::internal::SumReducer<ScalarOf<Xpr>>();
  }
}

/// For a node of the kind Reduction, ArgReduction, Scan or Trace.
template <class Xpr>
using ReducerFor = std::remove_pointer_t<
    decltype(chooseReducer<decltype(eigenReducerOf(std::declval<const Xpr&>())),
                           std::conditional_t<holdsHalves<ChildOf<Xpr>>(), half, ScalarOf<ChildOf<Xpr>>>, ScalarOf<Xpr>,
                           kIsKind<Xpr, Kind::Scan>>())>;

/// An operand, ready for a kernel that writes `destination`. If `Input` is half, it is not widened.
template <class Input, class Xpr, bool Fusing>
auto programFor(Evaluation& evaluation, Lowered<Xpr, Fusing>& operand, const Destination& destination) {
  prepareLeaves(evaluation, operand.views(), destination.view());
  if constexpr (std::is_same_v<Input, half>) {
    return programOf(narrowed(operand.tree()), operand.leaves());
  } else {
    return programOf(operand.tree(), operand.leaves());
  }
}

/// Moves the reduced axes together, behind the kept ones that come before them all.
HALF_LAZY inline Lines gatherReduced(Context& context, Views leaves, const Extents& extents, const AxisList& reduced) {
  int first = 0;
  while (first < extents.size() && !(reduced.contains(first) && extents[first] > 1)) ++first;
  const auto group = [&](int axis) { return axis < first ? 0 : reduced.contains(axis) ? 1 : 2; };
  const AxisList order = axesSortedBy(extents.size(), group);
  if (!std::is_sorted(order.begin(), order.end())) applyView(context, leaves, extents, reordering(extents, order));
  Index sizes[] = {1, 1, 1};
  for (const int axis : order) sizes[group(axis)] *= extents[axis];
  return {sizes[0], sizes[1], sizes[2]};
}

/// Takes the diagonal of the traced axes as one more axis, after the kept ones.
HALF_LAZY inline Lines gatherDiagonal(Context& context, Views leaves, const Extents& extents, const AxisList& traced) {
  Layout view;
  Mode diagonal = {traced.empty() ? 1 : extents[traced[0]], 0};
  Index stride = 1;
  for (int axis = 0; axis < extents.size(); stride *= extents[axis++]) {
    if (traced.contains(axis)) {
      diagonal.stride += stride;
    } else {
      view.append({extents[axis], stride});
    }
  }
  const Lines lines = {view.size(), diagonal.extent, 1};
  view.append(diagonal);
  for (View& leaf : leaves) {
    if (!leaf.layout.isDense()) materialise(context, leaf);
    leaf.layout.modes = view.modes;
  }
  return lines;
}

/// Calls `use` with the node's reducer or, under a `Reproducible`, with one that is the same in any order.
template <class Xpr, class Use>
void withReducer(const Xpr& xpr, Use use) {
  using Reducer = ReducerFor<Xpr>;
  using Facts = ReducerOf<decltype(eigenReducerOf(xpr))>;
  using Out = typename Reducer::Output;
  Reducer reducer = {};
  if constexpr (Facts::kIsDispersion) reducer.dispersion = {xpr.reducer().correction};
  if constexpr (kHasGuards<Xpr> && std::is_same_v<typename Reducer::Input, half>) {
    if constexpr (Facts::kIsDispersion) {
      using Dispersion = tallied::Dispersion<Facts::kKind == ReducerKind::StandardDeviation>;
      if (reproducible()) return use(TalliedReducer<Dispersion, Out>{{}, {xpr.reducer().correction}});
    } else if constexpr (Facts::kKind == ReducerKind::LogSumExp) {
      if (reproducible()) return use(TalliedReducer<tallied::LogSumExp, Out>());
    } else if constexpr (Facts::kKind == ReducerKind::Product) {
      if (reproducible()) return use(TalliedReducer<tallied::Product, Out>());
    } else if constexpr (Facts::kKind == ReducerKind::Sum && kIsKind<Xpr, Kind::Scan>) {
      if (reproducible()) return use(ExactSumReducer<Out, false>());
    }
  }
  use(reducer);
}

template <class Xpr>
void evaluateReduction(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  withReducer(xpr, [&](auto reducer) {
    using Reducer = decltype(reducer);
    const Extents extents = evaluation.extents(xpr.expression());
    if (productOf(extents) == 0) return fill(evaluation, destination, reducer.finish(Reducer::identity(), 0));
    if constexpr (kMayPoolImages<Xpr, Reducer>) {
      if (poolImages(evaluation, xpr, extents, reducer, destination)) return;
    }
    Lowered<ChildOf<Xpr>> operand(evaluation, xpr.expression());
    const auto gather = kIsKind<Xpr, Kind::Trace> ? gatherDiagonal<> : gatherReduced<>;
    const Lines lines = gather(evaluation, operand.views(), extents, reducedAxesOf(xpr, extents));
    auto* const output = destination.denseData<ScalarOf<Xpr>>();
    reduce<Reducer>(evaluation, programFor<typename Reducer::Input>(evaluation, operand, destination), lines, output,
                    reducer);
  });
}

template <class Xpr>
void evaluateScan(Evaluation& evaluation, const Xpr& xpr, Destination& destination) {
  withReducer(xpr, [&](auto reducer) {
    using Reducer = decltype(reducer);
    Lowered<ChildOf<Xpr>> operand(evaluation, xpr.expression());
    auto* const output = destination.denseData<ScalarOf<Xpr>>();
    scan<Reducer>(evaluation, programFor<typename Reducer::Input>(evaluation, operand, destination),
                  linesOf(xpr, operand.extents()), xpr.exclusive(), output);
  });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_LINES_H
