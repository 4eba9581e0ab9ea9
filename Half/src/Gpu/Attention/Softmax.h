// SPDX-License-Identifier: MPL-2.0
// Attention's running softmax, on the sums that matrix instructions leave in a warp's registers.
//
// A `Fragments` says which lane holds what of 16 rows:
//
//   kRows                       the rows that a lane has a part in
//   rowOf(lane, r), slotOf(i)   the r-th of them, and the r of the lane's i-th sum
//   keyOf(lane, i)              that sum's column in a product with keys. It is keyOf(lane, 0) + keyOf(0, i).
//   valueOf(lane, i)            the same in a product with values
//   kNearestPeer, kPeersEnd     the lanes that share a row differ in these bits of their number

#ifndef HALF_GPU_ATTENTION_SOFTMAX_H
#define HALF_GPU_ATTENTION_SOFTMAX_H

#include "../../Accumulate/OrderedSoftmax.h"
#include "../Teams.h"
#include "Schedule.h"

#include <cmath>
#include <limits>

namespace Half::HALF_ISA::internal::gpu::attention {

using ordered::kNoMaximum;

struct Scaling : ordered::Scaling {
  bool acrossDevices;

  /// Without a guard a mask is added as it is, in one instruction with the scale.
  static Scaling of(const AttentionProblem& problem) {
    if (problem.mask.rows.data != nullptr && !reproducible())
      return {{problem.scale, 1, static_cast<float>(strict::kLog2E)}, false};
    return {ordered::Scaling::of(problem.scale), internal::acrossDevices()};
  }
};

/// What a row's weights are relative to: a score's is 2^((score - base) * rate + offset).
struct Reference {
  static constexpr float kTopExponent = ordered::kTopExponent;
  /// Beyond this exponent, an offset would be rounded so far that the maximum's weight is no longer a half. Only then
  /// is there a base.
  static constexpr float kLargestOffset = 0x1p10F;

  float base, offset;

  static HALF_KERNEL_FUNC Reference of(float maximum, float rate) {
    const bool large = ::fabsf(maximum * rate) > kLargestOffset;
    return {large ? maximum : 0, large ? kTopExponent : ::fmaf(-maximum, rate, kTopExponent)};
  }

  /// Turns this one's weights into those of another with a larger maximum.
  HALF_KERNEL_FUNC float factorTo(const Reference& next, float rate) const {
    return quickExp2(::fmaf(base - next.base, rate, opaque(next.offset - offset)));
  }
};

/// Whether a block's scores need `adjust`.
template <bool Masked>
HALF_KERNEL_FUNC bool needsAdjusting(const Work& work, const Scaling& scaling, int firstKey, int keys) {
  return Masked || scaling.prescale != 1 || firstKey < work.common.begin || firstKey + keys > work.common.end;
}

/// The keys that a lane's rows see, and what any softmax does across a row.
template <class Fragments, bool Masked, bool Ordered>
class LaneRows {
  static constexpr int kRows = Fragments::kRows;

 public:
  /// For the warp whose rows begin at `firstRow` of the tile.
  HALF_KERNEL_FUNC LaneRows(const AttentionProblem& problem, const Schedule& schedule, const Work& work, int firstRow) {
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Row row = schedule.row(problem, work, firstRow + Fragments::rowOf(laneIndex(), r));
      visible_[r] = problem.visibleTo(row.query, work.length);
      if constexpr (Masked) masks_[r] = problem.mask.rows.at(work.sequence, row.head, row.query);
    }
  }

  /// Adds the mask and hides keys.
  template <int N>
  HALF_KERNEL_FUNC void adjust(float (&scores)[N], int firstKey, const Scaling& scaling,
                               [[maybe_unused]] Index maskStride) const {
    const int own = firstKey + Fragments::keyOf(laneIndex(), 0);
    if (Masked || scaling.prescale != 1) {
      HALF_UNROLL
      for (int i = 0; i < N; ++i) {
        // A key past the end takes the last one's mask, and is then hidden.
        const int r = Fragments::slotOf(i), key = greater(lesser(own + Fragments::keyOf(0, i), visible_[r].end - 1), 0);
        if constexpr (Masked) {
          const float mask = masks_[r][key * maskStride];
          scores[i] = Ordered ? scaling.masked(scores[i], mask) : ::fmaf(scores[i], scaling.prescale, mask);
        } else {
          scores[i] = scaling.scaled(scores[i]);
        }
      }
    }
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      const KeyRange& visible = visible_[Fragments::slotOf(i)];
      const int step = Fragments::keyOf(0, i);
      const bool seen = (step >= visible.begin - own) & (step < visible.end - own);
      scores[i] = seen ? scores[i] : -std::numeric_limits<float>::infinity();
    }
  }

 protected:
  /// Each row has two running maxima, and totals, so that fewer instructions wait for each other.
  static constexpr int kChains = 2;

  /// Of each whole row's scores and its maximum so far.
  template <int N>
  static HALF_KERNEL_FUNC Array<float, kRows> highest(const float (&scores)[N], const float (&maxima)[kRows]) {
    float chains[kRows][kChains];
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) chains[r][0] = chains[r][1] = maxima[r];
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      float& chain = chains[Fragments::slotOf(i)][i % kChains];
      chain = ::fmaxf(chain, scores[i]);
    }
    Array<float, kRows> tops;
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r)
      tops[r] = acrossRow(::fmaxf(chains[r][0], chains[r][1]), [](float a, float b) { return ::fmaxf(a, b); });
    return tops;
  }

  template <int N>
  static HALF_KERNEL_FUNC void takeBases(float (&scores)[N], const Reference (&references)[kRows]) {
    bool based = false;
    HALF_UNROLL
    for (const Reference& reference : references) based |= reference.base != 0;
    if (!anyLane(based)) return;
    HALF_UNROLL
    for (int i = 0; i < N; ++i) scores[i] -= references[Fragments::slotOf(i)].base;
  }

  template <class Combine>
  static HALF_KERNEL_FUNC float acrossRow(float value, Combine combine) {
    HALF_UNROLL
    for (int distance = Fragments::kNearestPeer; distance < Fragments::kPeersEnd; distance *= 2)
      value = combine(value, valueOfLane(value, laneIndex() ^ distance));
    return value;
  }

 private:
  KeyRange visible_[kRows];
  const half* masks_[kRows] = {};
};

template <class Fragments, bool Masked>
class Softmax : public LaneRows<Fragments, Masked, false> {
  using Base = LaneRows<Fragments, Masked, false>;
  static constexpr int kRows = Fragments::kRows, kChains = Base::kChains;

 public:
  HALF_KERNEL_FUNC Softmax(const AttentionProblem& problem, const Schedule& schedule, const Work& work, int firstRow)
      : Base(problem, schedule, work, firstRow) {
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) maxima_[r] = kNoMaximum, references_[r] = {kNoMaximum, Reference::kTopExponent};
  }

  /// Turns scores into weights. Returns whether the earlier sums of values need `rescale`.
  template <int N>
  HALF_KERNEL_FUNC bool weigh(float (&scores)[N], const Scaling& scaling) {
    const float rate = scaling.rate;
    const Array<float, kRows> tops = Base::highest(scores, maxima_);
    bool risen = false;
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const bool rises = ordered::rises(maxima_[r], tops[r], rate);
      maxima_[r] = rises ? tops[r] : maxima_[r];
      const Reference next = Reference::of(maxima_[r], rate);
      factors_[r] = references_[r].factorTo(next, rate);
      references_[r] = next;
      totals_[r][0] *= factors_[r], totals_[r][1] *= factors_[r];
      risen |= rises;
    }
    Base::takeBases(scores, references_);
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      scores[i] = quickExp2(::fmaf(scores[i], rate, references_[Fragments::slotOf(i)].offset));
      totals_[Fragments::slotOf(i)][i % kChains] += scores[i];
    }
    return anyLane(risen);
  }

  template <int N>
  HALF_KERNEL_FUNC void rescale(float (&sums)[N]) const {
    HALF_UNROLL
    for (int i = 0; i < N; ++i) sums[i] *= factors_[Fragments::slotOf(i)];
  }

  HALF_KERNEL_FUNC float maximum(int r) const { return maxima_[r]; }

  /// Of the whole row. Every lane must take part.
  HALF_KERNEL_FUNC float total(int r) const {
    return Base::acrossRow(totals_[r][0] + totals_[r][1], [](float a, float b) { return a + b; });
  }

 private:
  Reference references_[kRows];
  float maxima_[kRows], factors_[kRows] = {}, totals_[kRows][kChains] = {};
};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_SOFTMAX_H
