// SPDX-License-Identifier: MPL-2.0
// Plans a contraction on the CPU: orients it, chooses the kernel, and shares its blocks among threads.

#ifndef HALF_CPU_CONTRACT_H
#define HALF_CPU_CONTRACT_H

#include <utility>

#include "../Shape/Contraction.h"
#include "Buffer.h"
#include "Product/Batched.h"
#include "Product/Gemm.h"
#include "Product/Gemv.h"
#include "Product/Skinny.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// The depth at which a float has taken 16,384 sums of stretches.
inline constexpr Index kLongestSlab = 16384 * kStretch;

class ContractionPlan {
 public:
  ContractionPlan(Contraction shape, Operand a, Operand b, Result c, Update update)
      : shape_(std::move(shape)), a_(a), b_(b), c_(c), update_(update) {
    batches_ = extentOf(shape_.batch);
    rows_ = extentOf(shape_.m);
    columns_ = extentOf(shape_.n);
    depth_ = extentOf(shape_.k);
    asHopper_ = acrossDevices() && a.halves != nullptr && b.halves != nullptr;
  }

  HALF_LAZY void run(const Workers& available) {
    const Index outputs = batches_ * rows_ * columns_;
    if (outputs == 0) return;
    if (depth_ == 0) return storeSlabs(nullptr, 0);
    orient();
    const double terms = static_cast<double>(outputs) * static_cast<double>(depth_);
    // The fewest terms that repay a thread: about ten microseconds of work.
    constexpr double kVectorTerms = 0x1p17, kMatrixTerms = 0x1p19;
    const Workers workers = available.limitedTo(terms, columns_ == 1 ? kVectorTerms : kMatrixTerms);

    if (!reproducible() && suitsSideBySide()) return multiplySideBySide(shape_, a_, b_, c_, update_, workers);

    // A long depth is cut into slabs, by the shape alone so that threads cannot change a bit. That gives threads work
    // when there are few outputs, and keeps any float from taking more than 16,384 terms.
    constexpr Index kFewOutputs = 65536, kSlabForThread = 16384, kMostSlabsForThreads = 64;
    const bool forThreads = !reproducible() && outputs <= kFewOutputs && depth_ > 2 * kSlabForThread;
    Index slabs = forThreads ? lesser(kMostSlabsForThreads, divideUp(depth_, kSlabForThread)) : 1;
    slabs = greater(slabs, divideUp(depth_, kLongestSlab));
    slabDepth_ = slabs == 1 ? depth_ : roundUp(divideUp(depth_, slabs), kStretch);
    if (slabCount() == 1) return computeBlocks(workers);

    const Buffer<float> partials(slabCount() * outputs);
    ContractionPlan dense = *this;
    dense.c_ = partials.data();
    dense.update_ = {};
    Index stride = 1;
    for (AxisGroup* group : {&dense.shape_.m, &dense.shape_.n, &dense.shape_.batch}) {
      for (ContractionAxis& axis : *group) axis.c = std::exchange(stride, stride * axis.extent);
    }
    dense.computeBlocks(workers);
    storeSlabs(partials.data(), slabCount());
  }

 private:
  bool asHopper() const { return kHasGuards<> && asHopper_; }

  Index slabCount() const { return asHopper() ? tensorCore::Slices{depth_}.count() : divideUp(depth_, slabDepth_); }

  Range slabAt(Index slab) const {
    const tensorCore::Slices slices = {depth_};
    if (asHopper()) return {slices.start(slab), slices.start(slab + 1) - slices.start(slab)};
    return {slab * slabDepth_, lesser(slabDepth_, depth_ - slab * slabDepth_)};
  }

  /// Whether a kernel that streams A, whose rows are contiguous or not, may run. Along the depth, lanes would change
  /// the order of the terms.
  bool mayStream(bool alongRows) const { return !reproducible() || (alongRows && !asHopper()); }

  static bool isContiguous(const AxisGroup& group, StrideIn tensor) {
    for (const ContractionAxis& axis : group) {
      if (axis.extent > 1 && axis.*tensor == 1) return true;
    }
    return false;
  }

  /// Whether setting up a block for each batch entry would take longer than its arithmetic.
  bool suitsSideBySide() const {
    const bool adjoin =
        isContiguous(shape_.batch, &ContractionAxis::a) && isContiguous(shape_.batch, &ContractionAxis::b);
    const Index outputs = rows_ * columns_;
    constexpr Index kLeastBatches = 32, kMostTerms = 64, kMostOutputs = 64;
    return batches_ >= kLeastBatches &&
           (outputs * depth_ <= kMostTerms || (adjoin && outputs <= kMostOutputs && depth_ <= kLongestSlab));
  }

  /// Roughly the cycles per batch entry if the group `along`, of `operand`, lies along the vectors.
  HALF_LAZY double cost(const AxisGroup& along, StrideIn operand, StrideIn other, Index rows, Index columns) const {
    // Cycles for each element that Gemm has to rearrange, not just widen, and for each result that is stored alone.
    constexpr double kRearranging = 0.25, kScattering = 4;
    const Index lanes = TileShape::active().lanes;
    const double padded = static_cast<double>(roundUp(rows, lanes) * roundUp(columns, kTileColumns));
    const double scatter =
        isContiguous(along, &ContractionAxis::c) ? 0 : kScattering * static_cast<double>(rows * columns);
    const Index rearranged = (isContiguous(along, operand) ? 0 : rows) + (isContiguous(shape_.k, other) ? 0 : columns);
    const double step = padded / static_cast<double>(2 * lanes) + kRearranging * static_cast<double>(rearranged);
    return step * static_cast<double>(depth_) + scatter;
  }

  /// Whether the operand that has this group is best streamed past the other's `columns`. The target has no say in it.
  HALF_LAZY bool suitsSkinny(const AxisGroup& group, StrideIn operand, Index columns) const {
    if (columns < 2 || columns > Skinny::kMaxColumns || extentOf(group) < 2 * columns || shape_.k.size() != 1)
      return false;
    AxisGroup folded = group;
    fold(folded, operand);
    return folded.size() == 1 && mayStream(folded[0].*operand == 1) &&
           Skinny::suits(folded[0].extent, folded[0].*operand, depth_, shape_.k[0].*operand, columns);
  }

  /// Puts the group that suits vectors in m, and the axes of each group in the order in which they are best read.
  HALF_LAZY void orient() {
    const bool vector = rows_ == 1 || columns_ == 1;
    // The order of the terms decides the bits, so it is settled before the orientation, which follows the target.
    const bool inA = isContiguous(shape_.k, &ContractionAxis::a), inB = isContiguous(shape_.k, &ContractionAxis::b);
    foldTerms(shape_, (inA == inB ? rows_ >= columns_ : inA) ? &ContractionAxis::a : &ContractionAxis::b);
    const bool streamsA = a_.halves != nullptr && suitsSkinny(shape_.m, &ContractionAxis::a, columns_);
    const bool streamsB = b_.halves != nullptr && suitsSkinny(shape_.n, &ContractionAxis::b, rows_);
    skinny_ = streamsA || streamsB;
    if (skinny_  ? streamsB
        : vector ? columns_ > 1 || (rows_ == 1 && a_.halves == nullptr)
                 : cost(shape_.n, &ContractionAxis::b, &ContractionAxis::a, columns_, rows_) <
                       cost(shape_.m, &ContractionAxis::a, &ContractionAxis::b, rows_, columns_)) {
      shape_ = exchangeOperands(std::move(shape_));
      std::swap(a_, b_);
      std::swap(rows_, columns_);
    }
    const bool followA = skinny_ || (isContiguous(shape_.m, &ContractionAxis::a) && (vector || depth_ > 4 * columns_));
    fold(shape_.m, followA ? &ContractionAxis::a : &ContractionAxis::c);
    fold(shape_.n, &ContractionAxis::b);
    if (vector) foldTerms(shape_, &ContractionAxis::a);
    fold(shape_.batch, &ContractionAxis::c);
  }

  HALF_LAZY void computeBlocks(const Workers& workers) const {
    if (columns_ == 1 && a_.halves != nullptr && Gemv::suits(shape_) && mayStream(Gemv::addsColumns(shape_)))
      return computeBlocksWith<Gemv>(workers);
    skinny_ ? computeBlocksWith<Skinny>(workers) : computeBlocksWith<Gemm>(workers);
  }

  /// The block size, up to the one given, with which the last thread finishes first.
  HALF_LAZY std::pair<Index, Index> blockSize(Index maxRows, Index maxColumns, Index copies, int threads) const {
    const Index fewestDown = divideUp(rows_, maxRows), fewestAcross = divideUp(columns_, maxColumns);
    const Index rowStep = TileShape::active().rows, choices = threads == 1 ? 1 : 2 * threads;
    std::pair<Index, Index> best;
    Index bestTime = 0;
    for (Index down = fewestDown; down < fewestDown + choices; ++down) {
      for (Index across = fewestAcross; across < fewestAcross + choices && across <= columns_; ++across) {
        const Index rows = lesser(rows_, roundUp(divideUp(rows_, down), rowStep));
        const Index columns = lesser(columns_, roundUp(divideUp(columns_, across), kTileColumns));
        const Index tasks = copies * divideUp(rows_, rows) * divideUp(columns_, columns);
        // Packing an element takes about as long as eight multiply-adds.
        const Index time = divideUp(tasks, threads) * (rows * columns + 8 * (rows + columns));
        if (bestTime == 0 || time < bestTime) best = {rows, columns}, bestTime = time;
        if (tasks >= 4 * threads) break;
      }
    }
    return best;
  }

  template <class Kernel>
  void computeBlocksWith(const Workers& workers) const {
    const Index slabs = slabCount();
    const auto size = blockSize(Kernel::kMaxRows, Kernel::kMaxColumns, batches_ * slabs, workers.count);
    const Index rows = size.first, columns = size.second;
    const Index down = divideUp(rows_, rows), across = divideUp(columns_, columns);
    const Index tasks = down * across * batches_ * slabs;

    Carver needs;
    static_cast<void>(Kernel(needs, rows, columns, slabDepth_));
    const Buffer<char> scratch(needs.used() * lesser(workers.count, tasks));
    workers.run(tasks, [&](Index task, int thread) {
      const Index row = task % down * rows, column = task / down % across * columns;
      const Index batch = task / (down * across) % batches_, slab = task / (down * across * batches_);
      Carver memory(scratch.data() + needs.used() * thread);
      Kernel(memory, rows, columns, slabDepth_)
          .compute({shape_,
                    a_ + offsetOf(shape_.batch, &ContractionAxis::a, batch),
                    b_ + offsetOf(shape_.batch, &ContractionAxis::b, batch),
                    c_ + (offsetOf(shape_.batch, &ContractionAxis::c, batch) + slab * batches_ * rows_ * columns_),
                    update_,
                    {row, lesser(rows, rows_ - row)},
                    {column, lesser(columns, columns_ - column)},
                    slabAt(slab),
                    asHopper()});
    });
  }

  /// Adds the slabs' dense results in order and stores them.
  HALF_LAZY void storeSlabs(const float* partials, Index slabs) const {
    const Buffer<float> sums(rows_);
    const Buffer<Index> offsets(rows_);
    listOffsets(shape_.m, &ContractionAxis::c, {0, rows_}, 0, offsets.data());
    const Index firstRun = consecutive(offsets.data(), rows_), lines = batches_ * columns_;
    for (Index line = 0; line < lines; ++line) {
      for (Index row = 0; row < rows_; ++row) {
        double sum = 0;
        for (Index slab = 0; slab < slabs; ++slab) {
          const float part = partials[(slab * lines + line) * rows_ + row];
          sum = asHopper() ? tensorCore::withOneNaN((strict::Float(part) + static_cast<float>(sum)).value) : sum + part;
        }
        sums.data()[row] = static_cast<float>(sum);
      }
      const Index start = offsetOf(shape_.n, &ContractionAxis::c, line % columns_) +
                          offsetOf(shape_.batch, &ContractionAxis::c, line / columns_);
      storeSums(sums.data(), offsets.data(), rows_, firstRun, update_, c_ + start);
    }
  }

  Contraction shape_;
  Operand a_, b_;
  Result c_;
  Update update_;
  Index batches_, rows_, columns_, depth_, slabDepth_ = 0;
  bool skinny_ = false, asHopper_;
};

/// C = A * B, or as `update` says, accumulated in float. Each array is of half or of float; C overlaps neither operand.
/// The bits do not depend on the number of threads.
HALF_LAZY inline void contract(Contraction shape, Operand a, Operand b, Result c, const Workers& workers = {},
                               Update update = {}) {
  ContractionPlan(std::move(shape), a, b, c, update).run(workers);
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_CONTRACT_H
