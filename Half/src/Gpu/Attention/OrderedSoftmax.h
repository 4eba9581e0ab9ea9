// SPDX-License-Identifier: MPL-2.0
// Attention's running softmax under a `Reproducible`, in the order of Accumulate/OrderedSoftmax.h. Across batches its
// powers are the hardware's.

#ifndef HALF_GPU_ATTENTION_ORDERED_SOFTMAX_H
#define HALF_GPU_ATTENTION_ORDERED_SOFTMAX_H

#include "../Program.h"
#include "Softmax.h"

namespace Half::HALF_ISA::internal::gpu::attention {

/// What has been learnt of a row, beside its sums.
struct RowTotal {
  float maximum, total;
};

/// As ordered::factorBetween.
HALF_LAZY HALF_KERNEL_FUNC float factorBetween(float from, float to, const Scaling& scaling) {
  if (scaling.acrossDevices) return ordered::factorBetween(from, to, scaling.rate);
  return Reference::of(from, scaling.rate).factorTo(Reference::of(to, scaling.rate), scaling.rate);
}

/// Takes the next segment's total into that of the earlier ones, and returns what does the same for their sums.
HALF_LAZY HALF_KERNEL_FUNC ordered::Joining join(RowTotal& earlier, const RowTotal& next, const Scaling& scaling) {
  const float maximum = ::fmaxf(earlier.maximum, next.maximum);
  const ordered::Joining joining = {factorBetween(earlier.maximum, maximum, scaling),
                                    factorBetween(next.maximum, maximum, scaling)};
  earlier = {maximum, joining(earlier.total, next.total)};
  return joining;
}

/// For one segment at a time. It has the members of `Softmax`.
template <class Fragments, bool Masked>
class OrderedSoftmax : public LaneRows<Fragments, Masked, true> {
  using Base = LaneRows<Fragments, Masked, true>;
  static constexpr int kRows = Fragments::kRows;
  static constexpr int kChains = ordered::kTotals / (Fragments::kPeersEnd / Fragments::kNearestPeer);

 public:
  HALF_KERNEL_FUNC OrderedSoftmax(const AttentionProblem& problem, const Schedule& schedule, const Work& work,
                                  int firstRow)
      : Base(problem, schedule, work, firstRow) {
    restart();
  }

  HALF_KERNEL_FUNC void restart() {
    HALF_UNROLL
    for (int i = 0; i < kRows * kChains; ++i) maxima_[i / kChains] = kNoMaximum, totals_[i / kChains][i % kChains] = 0;
  }

  template <int N>
  HALF_KERNEL_FUNC bool weigh(float (&scores)[N], const Scaling& scaling) {
    const Array<float, kRows> tops = Base::highest(scores, maxima_);
    bool risen = false;
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) risen |= ordered::rises(maxima_[r], tops[r], scaling.rate);
    risen = anyLane(risen);
    if (risen) raise(tops, scaling);
    if (scaling.acrossDevices) {
      HALF_UNROLL
      for (int i = 0; i < N; ++i)
        take(scores, i, ordered::weightOf(scores[i], maxima_[Fragments::slotOf(i)], scaling.rate));
      return risen;
    }
    Reference references[kRows];
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) references[r] = Reference::of(maxima_[r], scaling.rate);
    Base::takeBases(scores, references);
    HALF_UNROLL
    for (int i = 0; i < N; ++i)
      take(scores, i, quickExp2(::fmaf(scores[i], scaling.rate, references[Fragments::slotOf(i)].offset)));
    return risen;
  }

  template <int N>
  HALF_KERNEL_FUNC void rescale(float (&sums)[N]) const {
    HALF_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = (strict::Float(sums[i]) * factors_[Fragments::slotOf(i)]).value;
  }

  HALF_KERNEL_FUNC float maximum(int r) const { return maxima_[r]; }

  HALF_KERNEL_FUNC float total(int r) const {
    return Base::acrossRow(ordered::sumInPairs<kChains>(totals_[r]),
                           [](strict::Float a, float b) { return (a + b).value; });
  }

 private:
  HALF_KERNEL_FUNC void raise(const Array<float, kRows>& tops, const Scaling& scaling) {
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const float next = ordered::rises(maxima_[r], tops[r], scaling.rate) ? tops[r] : maxima_[r];
      factors_[r] = factorBetween(maxima_[r], next, scaling);
      maxima_[r] = next;
      HALF_UNROLL
      for (float& total : totals_[r]) total = (strict::Float(total) * factors_[r]).value;
    }
  }

  HALF_KERNEL_FUNC void take(float* scores, int i, float weight) {
    float& total = totals_[Fragments::slotOf(i)][i % kChains];
    scores[i] = weight;
    total = (strict::Float(total) + weight).value;
  }

  float maxima_[kRows], factors_[kRows] = {}, totals_[kRows][kChains];
};

/// What a thread keeps of a tile's earlier segments while it works on the next. Registers are spent, so this lies in
/// the thread's own memory, where it is read and written once for each segment.
template <class Fragments, int N>
class EarlierSegments {
  static constexpr int kRows = Fragments::kRows;

  struct alignas(Pack<float>) Kept {
    float sums[N];
    RowTotal rows[kRows];
    ordered::Joining joinings[kRows];
  };

 public:
  /// With room to start at either of two places. The compiler does not know which, and so cannot move it to registers.
  struct alignas(Kept) Memory {
    char bytes[sizeof(Kept) + alignof(Kept)];
  };

  HALF_KERNEL_FUNC EarlierSegments(Memory& memory, int zero)
      : kept_(*reinterpret_cast<Kept*>(memory.bytes + zero * alignof(Kept))) {}

  /// Ends a segment's softmax. Its sums may still be under way.
  template <class Softmax>
  HALF_KERNEL_FUNC void takeTotals(Softmax& softmax, const Scaling& scaling) {
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const RowTotal own = {softmax.maximum(r), softmax.total(r)};
      if (any_) {
        kept_.joinings[r] = join(kept_.rows[r], own, scaling);
      } else {
        kept_.rows[r] = own;
      }
    }
    softmax.restart();
  }

  /// Follows `takeTotals`, and leaves the sums at 0.
  HALF_KERNEL_FUNC void takeSums(float (&sums)[N]) {
    if (any_) addTo(sums);
    HALF_UNROLL
    for (int i = 0; i < N; ++i) kept_.sums[i] = sums[i], sums[i] = 0;
    any_ = true;
  }

  /// Ends the last segment. Returns the totals of all, and leaves their sums in `sums`.
  template <class Softmax>
  HALF_KERNEL_FUNC Array<RowTotal, kRows> finish(Softmax& softmax, float (&sums)[N], const Scaling& scaling) {
    Array<RowTotal, kRows> rows;
    if (any_) takeTotals(softmax, scaling), addTo(sums);
    HALF_UNROLL
    for (int r = 0; r < kRows; ++r) rows[r] = any_ ? kept_.rows[r] : RowTotal{softmax.maximum(r), softmax.total(r)};
    return rows;
  }

 private:
  HALF_KERNEL_FUNC void addTo(float (&sums)[N]) {
    HALF_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = kept_.joinings[Fragments::slotOf(i)](kept_.sums[i], sums[i]);
  }

  Kept& kept_;
  bool any_ = false;
};

/// Its stand-in without a guard, where a work is one segment.
struct OneSegment {
  using Memory = Nothing;
  HALF_KERNEL_FUNC OneSegment(Memory&, int) {}
};

template <class Fragments, bool Masked, bool Ordered>
using SoftmaxFor = std::conditional_t<Ordered, OrderedSoftmax<Fragments, Masked>, Softmax<Fragments, Masked>>;

template <class Fragments, int N, bool Ordered>
using SegmentsFor = std::conditional_t<Ordered, EarlierSegments<Fragments, N>, OneSegment>;

}  // namespace Half::HALF_ISA::internal::gpu::attention

#endif  // HALF_GPU_ATTENTION_ORDERED_SOFTMAX_H
