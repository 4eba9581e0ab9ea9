// SPDX-License-Identifier: MPL-2.0
// Folds any indices into rows, columns, depth and outer indices. For each operand it weighs reading it where it lies
// against repacking it, and for the result storing it directly against transposing it afterwards.

#ifndef HALF_GPU_GEMM_PLANNER_H
#define HALF_GPU_GEMM_PLANNER_H

#include "../../Shape/Reproducible.h"
#include "Costs.h"

#include <optional>

namespace Half::HALF_ISA::internal::gpu {

/// An index of extent 2 or more. The arrays are indexed by operand.
struct StridedIndex {
  Index extent;
  bool in[2];
  Index stride[2];
  /// Its axis in the result, or -1, and the destination's stride along that.
  int resultAxis;
  Index resultStride;

  bool summed() const { return resultAxis < 0; }
  bool freeIn(int operand) const { return !summed() && !in[1 - operand]; }
};

using StridedIndices = ShortList<StridedIndex>;

/// The lists hold positions in the `StridedIndices`, the fastest first.
struct Plan {
  /// The operand that gives the rows.
  int first = 0;
  bool repacked[2] = {};
  /// Whether each side takes only such indices as are one stride in the destination too.
  bool followsResult = false;
  AxisList side[2], depth, terms, batches;
  /// Complete but for the pointers.
  Operand operands[2] = {};
  /// Whether the rows are not the destination's contiguous direction.
  bool transposesResult = false;
  /// Left at 0 for a plain product.
  double clocks = 0;
};

class Planner {
 public:
  struct Facts {
    bool startsAligned[2];
    int resultBytes, multiprocessors;
    Throughput throughput;
    /// Set where rows and columns must be the result's own, in its order, and the named operand gives the rows.
    std::optional<int> fixedFirst;
  };

  Planner(const StridedIndices& indices, const Facts& facts) : indices_(indices), facts_(facts) {}

  Index extentOf(const AxisList& list) const {
    Index extent = 1;
    for (const int i : list) extent *= indices_[i].extent;
    return extent;
  }

  HALF_LAZY Plan best() const {
    const AxisList order = byResult([](const StridedIndex& index) { return !index.summed(); });
    const int natural = facts_.fixedFirst.value_or(!order.empty() && indices_[order[0]].freeIn(1) ? 1 : 0);
    std::optional<Plan> winner;
    // Each way to repack the operands is tried as it is, with their roles swapped, and with sides that follow the
    // result.
    constexpr int kRepackings = 4, kSwapped = 1, kFollowingResult = 2, kArrangements = 3;
    for (int choice = 0; choice < kRepackings * (facts_.fixedFirst ? 1 : kArrangements); ++choice) {
      Plan plan;
      plan.repacked[0] = (choice & 1) != 0;
      plan.repacked[1] = (choice & 2) != 0;
      plan.first = choice / kRepackings == kSwapped ? 1 - natural : natural;
      plan.followsResult = choice / kRepackings == kFollowingResult;
      if (!complete(plan)) continue;
      // A plain aligned matrix product, the commonest call, is not worth the search.
      if (choice == 0 && isPlain(plan)) return plan;
      plan.clocks = estimate(plan);
      // Nor is one that is done before another launch could be.
      if (choice == 0 && plan.clocks < kLaunchClocks && unalignedClocks(plan)) return plan;
      if (!winner || plan.clocks < winner->clocks) winner = plan;
    }
    // Repacking both operands always works.
    return winner.value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// The indices of a repacked operand from the fastest on, each with its stride there.
  template <class Visit>
  void forEachPacked(const Plan& plan, int operand, Visit visit) const {
    const Operand& shape = plan.operands[operand];
    Index stride = 1;
    const auto run = [&](const AxisList& list) {
      for (const int i : list) {
        if (!indices_[i].in[operand] && !indices_[i].summed()) continue;
        visit(i, stride);
        stride *= indices_[i].extent;
      }
    };
    run(shape.depthMajor ? plan.depth : plan.side[operand]);
    stride = shape.pitch;
    run(shape.depthMajor ? plan.side[operand] : plan.depth);
    run(plan.terms);
    run(plan.batches);
  }

 private:
  template <class Predicate>
  AxisList byResult(Predicate wanted) const {
    const auto key = [&](int i) {
      return facts_.fixedFirst ? indices_[i].resultAxis : std::abs(indices_[i].resultStride);
    };
    AxisList list;
    for (const int i : axesSortedBy(indices_.size(), key)) {
      if (wanted(indices_[i])) list.push(i);
    }
    return list;
  }

  /// The index along which an operand is contiguous, or -1.
  int unitIndex(int operand) const {
    for (int i = 0; i < indices_.size(); ++i) {
      if (indices_[i].stride[operand] == 1) return i;
    }
    return -1;
  }

  /// The longest run from `seed` on that is one stride in each operand for which `direct` is set.
  AxisList chain(int seed, const AxisList& candidates, const bool (&direct)[2]) const {
    AxisList run = {seed};
    for (bool grown = true; grown;) {
      grown = false;
      for (const int i : candidates) {
        const StridedIndex& last = indices_[run.back()];
        const auto follows = [&](int o) { return !direct[o] || indices_[i].stride[o] == last.stride[o] * last.extent; };
        if (run.contains(i) || !follows(0) || !follows(1)) continue;
        run.push(i);
        grown = true;
      }
    }
    return run;
  }

  /// The start of a list, as far as it is one stride in the destination.
  AxisList evenStart(const AxisList& list) const {
    AxisList start;
    for (const int i : list) {
      if (!start.empty() && indices_[i].resultStride != indices_[start[0]].resultStride * extentOf(start)) break;
      start.push(i);
    }
    return start;
  }

  AxisList chooseSide(const Plan& plan, int operand, const AxisList& free) const {
    if (plan.repacked[operand] || free.empty()) return free;
    const bool direct[2] = {operand == 0, operand == 1};
    if (free.contains(unitIndex(operand))) return chain(unitIndex(operand), free, direct);
    // Any index will do. The rows should follow the destination; the columns only need to be many.
    AxisList longest = chain(free[0], free, direct);
    for (const int seed : free) {
      const AxisList run = chain(seed, free, direct);
      const bool keepsOrder = operand == plan.first && indices_[free[0]].resultStride == 1;
      if (!keepsOrder && extentOf(run) > extentOf(longest)) longest = run;
    }
    return longest;
  }

  AxisList chooseDepth(const Plan& plan, const AxisList& summed) const {
    if (summed.empty()) return summed;
    const bool direct[2] = {!plan.repacked[0], !plan.repacked[1]};
    if (reproducible()) {
      AxisList start;
      for (const int i : chain(summed[0], summed, direct)) {
        if (i != summed[start.size()]) break;
        start.push(i);
      }
      return start;
    }
    for (int operand = 0; operand < 2; ++operand) {
      if (direct[operand] && summed.contains(unitIndex(operand))) return chain(unitIndex(operand), summed, direct);
    }
    AxisList longest;
    for (const int seed : summed) {
      const AxisList run = chain(seed, summed, direct);
      if (extentOf(run) > extentOf(longest)) longest = run;
    }
    return longest;
  }

  /// Fills in a plan whose first operand and repacking are chosen. Returns false if the engines could not run it.
  HALF_LAZY bool complete(Plan& plan) const {
    for (int operand = 0; operand < 2; ++operand) {
      const AxisList free = byResult([&](const StridedIndex& index) { return index.freeIn(operand); });
      plan.side[operand] = chooseSide(plan, operand, free);
      if (plan.followsResult) plan.side[operand] = evenStart(plan.side[operand]);
      if (facts_.fixedFirst && plan.side[operand] != free) return false;
    }
    // Summed indices follow the operand with more free elements, so that repacking it moves long runs. Under a
    // guard they stay in the order in which they were given.
    const int larger = extentOf(plan.side[0]) >= extentOf(plan.side[1]) ? 0 : 1;
    const auto place = [&](int i) { return reproducible() ? Index{i} : std::abs(indices_[i].stride[larger]); };
    AxisList summed;
    for (const int i : axesSortedBy(indices_.size(), place)) {
      if (indices_[i].summed()) summed.push(i);
    }
    plan.depth = chooseDepth(plan, summed);
    for (const int i : summed) {
      if (!plan.depth.contains(i)) plan.terms.push(i);
    }
    // Each term is padded to whole blocks, which would regroup the products.
    if (reproducible() && !plan.terms.empty() && extentOf(plan.depth) % kBlockDepth != 0) return false;
    for (const int i : byResult([](const StridedIndex& index) { return !index.summed(); })) {
      if (!plan.side[0].contains(i) && !plan.side[1].contains(i)) plan.batches.push(i);
    }
    if (!describe(plan, 0) || !describe(plan, 1)) return false;

    const AxisList& rows = plan.side[plan.first];
    const int leading = !rows.empty() ? rows[0] : -1;
    for (int i = 0; i < indices_.size(); ++i) {
      plan.transposesResult |= leading >= 0 && i != leading && !indices_[i].summed() && indices_[i].resultStride == 1;
    }
    return true;
  }

  HALF_LAZY bool describe(Plan& plan, int operand) const {
    Operand& shape = plan.operands[operand];
    const AxisList& side = plan.side[operand];
    shape.width = extentOf(side);
    Extents strides;
    for (const StridedIndex& index : indices_) strides.push(plan.repacked[operand] ? 0 : index.stride[operand]);
    const auto contiguous = [&](const AxisList& list) { return list.empty() || strides[list[0]] == 1; };

    if (plan.repacked[operand]) {
      shape.depthMajor = side.empty() || plan.depth.contains(unitIndex(operand));
      const Index line = shape.depthMajor ? extentOf(plan.depth) : shape.width;
      constexpr Index kLongLine = 8 * kCacheLineHalves;
      shape.pitch = roundUp(line, line >= kLongLine ? kCacheLineHalves : kPackSize);
      forEachPacked(plan, operand, [&](int i, Index stride) { strides[i] = stride; });
    } else {
      shape.depthMajor = contiguous(plan.depth) && (!plan.depth.empty() || side.empty() || !contiguous(side));
      if (!shape.depthMajor && !contiguous(side)) return false;
      const AxisList& across = shape.depthMajor ? side : plan.depth;
      shape.pitch = across.empty() ? kPackSize : strides[across[0]];
      if (shape.pitch <= 0) return false;
    }
    shape.aligned = (plan.repacked[operand] || facts_.startsAligned[operand]) && shape.pitch % kPackSize == 0;
    return describeOuter(shape, plan.terms, strides, true) && describeOuter(shape, plan.batches, strides, false);
  }

  bool describeOuter(Operand& shape, const AxisList& list, const Extents& strides, bool summed) const {
    Index weight = 1;
    for (const int i : list) {
      const OuterIndex index = {Divider::by(weight), Divider::by(indices_[i].extent), strides[i], summed};
      weight *= indices_[i].extent;
      if (index.stride == 0) continue;
      if (index.stride < 0) return false;
      shape.aligned &= index.stride % kPackSize == 0;
      OuterIndex& last = shape.outer[greater(shape.outerCount - 1, 0)];
      if (shape.outerCount > 0 && last.summed == summed &&
          last.weight.divisor * last.extent.divisor == index.weight.divisor &&
          last.stride * last.extent.divisor == index.stride) {
        last.extent = Divider::by(last.extent.divisor * indices_[i].extent);
      } else if (shape.outerCount < kMaxOuterIndices) {
        shape.outer[shape.outerCount++] = index;
      } else {
        return false;
      }
    }
    return true;
  }

  static bool isPlain(const Plan& plan) {
    // With fewer, swapping the operands may be quicker.
    constexpr Index kLeastRows = 4 * kPackSize;
    return plan.operands[0].aligned && plan.operands[1].aligned && plan.terms.empty() && plan.batches.empty() &&
           !plan.transposesResult && plan.operands[plan.first].width >= kLeastRows;
  }

  /// What storing the tiles costs, as a multiple of a dense matrix's.
  double unevenness(const Plan& plan) const {
    const AxisList &rows = plan.side[plan.first], &columns = plan.side[1 - plan.first];
    const AxisList evenRows = evenStart(rows), evenColumns = evenStart(columns);
    if (plan.transposesResult) return 1;
    Index run = extentOf(evenRows);
    if (!columns.empty() && indices_[columns[0]].resultStride == run) run *= extentOf(evenColumns);
    return (evenRows == rows && evenColumns == columns ? 1 : kUnevenStoreFactor) *
           (1 + kBytesLostPerRun / run / facts_.resultBytes);
  }

  /// Empty unless the plan would run on an engine for misaligned operands.
  HALF_LAZY std::optional<double> unalignedClocks(const Plan& plan) const {
    const Problem problem = {plan.operands[plan.first], plan.operands[1 - plan.first], extentOf(plan.depth),
                             extentOf(plan.terms), extentOf(plan.batches)};
    if (facts_.throughput.unalignedClocks == nullptr || (problem.a.aligned && problem.b.aligned) ||
        lesser(problem.a.width, problem.b.width) <= kMostVectors)
      return {};
    return facts_.throughput.unalignedClocks(problem, facts_.multiprocessors);
  }

  HALF_LAZY double estimate(const Plan& plan) const {
    const double bandwidth = kMemoryBytesPerClock * facts_.multiprocessors;
    const auto pass = [&](double bytes) { return kLaunchClocks + 2 * bytes / bandwidth; };
    const double batches = extentOf(plan.batches), terms = extentOf(plan.terms);
    const Index rows = plan.operands[plan.first].width, columns = plan.operands[1 - plan.first].width;
    const double resultBytes = batches * rows * columns * facts_.resultBytes;

    double clocks = plan.transposesResult ? pass(resultBytes) : 0, bytes = resultBytes * unevenness(plan);
    for (int operand = 0; operand < 2; ++operand) {
      double size = sizeof(half);
      for (const StridedIndex& index : indices_) size *= index.in[operand] ? index.extent : 1;
      if (plan.repacked[operand]) clocks += pass(size);
      bytes += plan.operands[operand].aligned ? size : kMisalignedLoadFactor * size;
    }
    if (const auto engine = unalignedClocks(plan)) return clocks + greater(*engine, bytes / bandwidth);
    const bool aligned = plan.operands[0].aligned && plan.operands[1].aligned;
    const Index blocks = divideUp(extentOf(plan.depth), kBlockDepth);
    const double padded =
        batches * terms * roundUp(rows, kTileRows) * roundUp(columns, kLeastTileColumns) * (blocks * kBlockDepth);
    const double rate = aligned ? facts_.throughput.aligned : facts_.throughput.misaligned;
    const Overhead& overhead =
        !aligned && lesser(rows, columns) > kMostVectors ? facts_.throughput.misalignedOverhead : kUsualOverhead;
    clocks += overhead.ofDepth(terms * blocks);
    const double turnovers = batches * divideUp(rows, kTileRows) * overhead.ofRowOfTiles(columns);
    return clocks + greater((padded / rate + turnovers) / facts_.multiprocessors, bytes / bandwidth);
  }

  const StridedIndices& indices_;
  Facts facts_;
};

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_PLANNER_H
