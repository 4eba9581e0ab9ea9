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

#include "../Teams.h"
#include "Schedule.h"

#include <cmath>
#include <limits>

namespace Half::HALF_ISA::internal::gpu::attention {

/// How scores become powers of two: 2^(rate * (prescale * score + mask)). The rate is positive, and holds the scale
/// wherever it can, since that saves a multiplication.
struct Scaling {
  float prescale, rate;

  static Scaling of(const AttentionProblem& problem) {
    constexpr float kLog2E = 1.44269504F, kTiny = 0x1p-60F;
    const bool folds = problem.scale > kTiny && problem.mask.rows.data == nullptr;
    return folds ? Scaling{1, problem.scale * kLog2E} : Scaling{problem.scale, kLog2E};
  }
};

/// What a row's weights are relative to: a score's is 2^((score - base) * rate + offset).
struct Reference {
  /// The maximum's weight is 2^14, so that small ones do not underflow half. That leaves room to pass it a little.
  static constexpr float kTopExponent = 14, kSlack = 1.5F;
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

/// Finite, so that a hidden score less the maximum is never NaN.
inline constexpr float kNoMaximum = std::numeric_limits<float>::lowest();

/// Whether a block's scores need `adjust`.
template <bool Masked>
HALF_KERNEL_FUNC bool needsAdjusting(const Work& work, const Scaling& scaling, int firstKey, int keys) {
  return Masked || scaling.prescale != 1 || firstKey < work.common.begin || firstKey + keys > work.common.end;
}

template <class Fragments, bool Masked>
class Softmax {
  static constexpr int kRows = Fragments::kRows;
  /// Each row has two running maxima and totals, so that fewer instructions wait for each other.
  static constexpr int kChains = 2;

 public:
  /// For the warp whose rows begin at `firstRow` of the tile.
  HALF_KERNEL_FUNC Softmax(const AttentionProblem& problem, const Schedule& schedule, const Work& work, int firstRow) {
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Row row = schedule.row(problem, work, firstRow + Fragments::rowOf(laneIndex(), r));
      visible_[r] = problem.visibleTo(row.query, work.length);
      if constexpr (Masked) masks_[r] = problem.mask.rows.at(work.sequence, row.head, row.query);
      maxima_[r] = kNoMaximum, references_[r] = {kNoMaximum, Reference::kTopExponent};
    }
  }

  /// Adds the mask and hides keys.
  template <int N>
  HALF_KERNEL_FUNC void adjust(float (&scores)[N], int firstKey, float prescale,
                               [[maybe_unused]] Index maskStride) const {
    const int own = firstKey + Fragments::keyOf(laneIndex(), 0);
    if (Masked || prescale != 1) {
      HALF_UNROLL
      for (int i = 0; i < N; ++i) {
        // A key past the end takes the last one's mask, and is then hidden.
        const int r = Fragments::slotOf(i), key = greater(lesser(own + Fragments::keyOf(0, i), visible_[r].end - 1), 0);
        scores[i] = Masked ? ::fmaf(scores[i], prescale, masks_[r][key * maskStride]) : scores[i] * prescale;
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

  /// Turns scores into weights. Returns whether the earlier sums of values need `rescale`.
  template <int N>
  HALF_KERNEL_FUNC bool weigh(float (&scores)[N], float rate) {
    float highest[kRows][kChains];
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) highest[r][0] = highest[r][1] = maxima_[r];
    HALF_UNROLL
    for (int i = 0; i < N; ++i) {
      float& chain = highest[Fragments::slotOf(i)][i % kChains];
      chain = ::fmaxf(chain, scores[i]);
    }
    bool risen = false, based = false;
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const float top =
          acrossRow(::fmaxf(highest[r][0], highest[r][1]), [](float a, float b) { return ::fmaxf(a, b); });
      const bool rises = (top - maxima_[r]) * rate > Reference::kSlack;
      maxima_[r] = rises ? top : maxima_[r];
      const Reference next = Reference::of(maxima_[r], rate);
      factors_[r] = references_[r].factorTo(next, rate);
      references_[r] = next;
      totals_[r][0] *= factors_[r], totals_[r][1] *= factors_[r];
      risen |= rises, based |= next.base != 0;
    }
    if (anyLane(based)) {
      HALF_UNROLL
      for (int i = 0; i < N; ++i) scores[i] -= references_[Fragments::slotOf(i)].base;
    }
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
    return acrossRow(totals_[r][0] + totals_[r][1], [](float a, float b) { return a + b; });
  }

 private:
  template <class Combine>
  static HALF_KERNEL_FUNC float acrossRow(float value, Combine combine) {
    HALF_UNROLL
    for (int distance = Fragments::kNearestPeer; distance < Fragments::kPeersEnd; distance *= 2)
      value = combine(value, valueOfLane(value, laneIndex() ^ distance));
    return value;
  }

  KeyRange visible_[kRows];
  const half* masks_[kRows] = {};
  Reference references_[kRows];
  float maxima_[kRows], factors_[kRows] = {}, totals_[kRows][kChains] = {};
};

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_SOFTMAX_H
