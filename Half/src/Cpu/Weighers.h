// SPDX-License-Identifier: MPL-2.0
// The two ways in which attention on the CPU turns scores into weights. A weigher keeps each row's running softmax, and
// chooses the arithmetic of the products around it.

#ifndef HALF_CPU_WEIGHERS_H
#define HALF_CPU_WEIGHERS_H

#include <algorithm>
#include <cstdint>

#include "../Accumulate/OrderedSoftmax.h"
#include "../Shape/Attention.h"
#include "Buffer.h"
#include "Kernels/Common.h"

namespace Half::HALF_ISA::internal::cpu {

/// In float throughout. A row's bits depend on no other row.
template <class Target>
class VectorWeigher {
 public:
  /// As many keys as leave a panel's scores in the first-level cache.
  static constexpr Index kMostKeys = 12 * kTileColumns;

  VectorWeigher(Carver& memory, const AttentionProblem& problem, Index rows)
      : valueSize_(problem.valueSize), maxima_(memory.take<float>(rows)), totals_(memory.take<float>(rows)) {}

  static Index blockKeys() { return kMostKeys; }

  void start(Index rows) {
    std::fill_n(maxima_, rows, ordered::kNoMaximum);
    std::fill_n(totals_, rows, 0.0F);
  }

  static void multiply(const float* a, const MatrixView<const float>& b, const PanelSums& c) {
    Target::multiplyPanels(a, b, c);
  }

  /// For the panel that starts at `row`.
  void weigh(const ScorePanel& panel, Index row) { Target::weighScores(panel, maxima_ + row, totals_ + row); }

  /// `averages` holds zeros.
  void average(Index row, const float* sums, float* averages) const {
    // By its bits, since a compiler may assume that no total is NaN.
    if (bitCast<std::uint32_t>(totals_[row]) == 0) return;
    const float reciprocal = 1 / totals_[row];
    for (Index i = 0; i < valueSize_; ++i) averages[i] = sums[i * Target::kTileRows] * reciprocal;
  }

 private:
  Index valueSize_;
  float *maxima_, *totals_;
};

/// As a Hopper GPU does under `Across::Devices`. The products take most of the time, so this is not vectorised.
template <class Target>
class OrderedWeigher {
 public:
  static constexpr Index kMostKeys = ordered::kSmallHeadKeys;

  OrderedWeigher(Carver& memory, const AttentionProblem& problem, Index rows)
      : p_(problem),
        scaling_(ordered::Scaling::of(problem.scale)),
        rows_(memory.take<Row>(rows)),
        earlierSums_(memory.take<float>(rows * problem.valueSize)) {}

  Index blockKeys() const { return ordered::blockKeysFor(p_.size, p_.valueSize); }

  void start(Index rows) {
    std::fill_n(rows_, rows, Row{ordered::kNoMaximum, {}, ordered::kNoMaximum, 0});
    std::fill_n(earlierSums_, rows * p_.valueSize, 0.0F);
  }

  static void multiply(const float* a, const MatrixView<const float>& b, const PanelSums& c) {
    Target::multiplyPanelsAsHopper(a, b, c);
  }

  void weigh(const ScorePanel& panel, Index first) {
    for (Index r = 0; r < panel.rows; ++r) {
      if (panel.firstKey % ordered::kSegmentKeys == 0) endSegment(first + r, panel.sums + r);
      weighRow(panel, r, rows_[first + r]);
    }
  }

  void average(Index row, float* sums, float* averages) {
    endSegment(row, sums);
    const ordered::Averaging averaging(rows_[row].earlierTotal);
    for (Index i = 0; i < p_.valueSize; ++i) averages[i] = averaging(earlierSums_[row * p_.valueSize + i]);
  }

 private:
  static constexpr Index kStride = Target::kTileRows;

  struct Row {
    float maximum, totals[ordered::kTotals];
    float earlierMaximum, earlierTotal;
  };

  void weighRow(const ScorePanel& panel, Index r, Row& row) const {
    const auto within = [&](Index key) { return greater(0, lesser(key - panel.firstKey, panel.keys)); };
    const Index begin = within(panel.begins[r]), end = within(panel.ends[r]);
    float* const scores = panel.scores + r;
    float top = row.maximum;
    for (Index key = begin; key < end; ++key) {
      float& score = scores[key * kStride];
      score = panel.mask != nullptr ? scaling_.masked(score, panel.mask[r + key * kStride]) : scaling_.scaled(score);
      top = score > top ? score : top;
    }
    if (ordered::rises(row.maximum, top, scaling_.rate)) {
      const strict::Float factor = ordered::factorBetween(row.maximum, top, scaling_.rate);
      row.maximum = top;
      for (float& total : row.totals) total = (factor * total).value;
      for (Index i = r; i < p_.valueSize * kStride; i += kStride) panel.sums[i] = (factor * panel.sums[i]).value;
    }
    float weights[kMostKeys] = {};
    for (Index key = begin; key < end; ++key) {
      float& total = row.totals[key % ordered::kTotals];
      weights[key] = ordered::weightOf(scores[key * kStride], row.maximum, scaling_.rate);
      total = (strict::Float(total) + weights[key]).value;
    }
    half rounded[kMostKeys];
    Target::convert(weights, panel.keys, rounded);
    Target::convert(rounded, panel.keys, weights);
    for (Index key = 0; key < panel.keys; ++key) scores[key * kStride] = weights[key];
  }

  void endSegment(Index number, float* sums) {
    const Row& row = rows_[number];
    const float maximum = row.maximum > row.earlierMaximum ? row.maximum : row.earlierMaximum;
    const ordered::Joining joining = {ordered::factorBetween(row.earlierMaximum, maximum, scaling_.rate),
                                      ordered::factorBetween(row.maximum, maximum, scaling_.rate)};
    float* const earlier = earlierSums_ + number * p_.valueSize;
    for (Index i = 0; i < p_.valueSize; ++i) earlier[i] = joining(earlier[i], std::exchange(sums[i * kStride], 0.0F));
    const float total = joining(row.earlierTotal, ordered::sumInPairs<ordered::kTotals>(row.totals));
    rows_[number] = {ordered::kNoMaximum, {}, maximum, total};
  }

  const AttentionProblem& p_;
  ordered::Scaling scaling_;
  Row* rows_;
  float* earlierSums_;
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_WEIGHERS_H
