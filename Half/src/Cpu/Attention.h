// SPDX-License-Identifier: MPL-2.0
// Attention on the CPU. A task takes some queries of the heads that share their keys, as the rows of the matrix
// product's panels, through one block of keys after another.

#ifndef HALF_CPU_ATTENTION_H
#define HALF_CPU_ATTENTION_H

#include <algorithm>
#include <cstdint>

#include "../Shape/Attention.h"
#include "../Shape/Reproducible.h"
#include "Buffer.h"
#include "Convert.h"
#include "Weighers.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// One task's work. Row r of a group of heads is query r / group of its head r % group.
template <class Target, class Weigher>
class AttentionTask {
 public:
  /// Enough rows to pay for widening the keys.
  static constexpr Index kMostRows = 256, kKeys = roundUp(Weigher::kMostKeys, kTileColumns), kPanel = Target::kTileRows;

  /// `rows` is a multiple of kPanel.
  AttentionTask(Carver& memory, const AttentionProblem& problem, Index rows)
      : p_(problem),
        valueColumns_(roundUp(problem.valueSize, kTileColumns)),
        queries_(memory.take<float>(rows * problem.size)),
        keys_(memory.take<float>(kKeys * problem.size)),
        values_(memory.take<float>(kKeys * valueColumns_)),
        scores_(memory.take<float>(kKeys * kPanel)),
        mask_(memory.take<float>(kKeys * kPanel)),
        sums_(memory.take<float>(rows * valueColumns_)),
        begins_(memory.take<std::int32_t>(rows)),
        ends_(memory.take<std::int32_t>(rows)),
        weigher_(memory, problem, rows) {}

  void run(int sequence, int keyHead, Index firstRow, Index rows) {
    sequence_ = sequence, keyHead_ = keyHead, firstRow_ = firstRow, rows_ = rows;
    start();
    // Blocks start at multiples of their size, so that a query's bits do not depend on the task that it is in.
    const Index block = weigher_.blockKeys();
    for (Index key = begins_[0] / block * block; key < ends_[rows - 1]; key += block) {
      const Index keys = lesser(block, ends_[rows - 1] - key);
      widen(p_.k, key, keys, p_.size, keys_, p_.size);
      widen(p_.v, key, keys, p_.valueSize, values_, valueColumns_);
      for (Index row = 0; row < rows; row += kPanel) {
        const Index height = lesser(kPanel, rows - row), seen = lesser(keys, ends_[row + height - 1] - key);
        if (seen > 0 && begins_[row] < key + keys) addKeys(row, height, key, seen);
      }
    }
    finish();
  }

 private:
  template <class T>
  T* rowIn(const Heads<T>& heads, Index row) const {
    const int group = p_.group();
    return heads.at(sequence_, keyHead_ * group + static_cast<int>((firstRow_ + row) % group), queryOf(row));
  }
  int queryOf(Index row) const { return static_cast<int>((firstRow_ + row) / p_.group()); }

  /// A row's first element in panels that are `depth` deep.
  static float* placeOf(float* panels, Index row, Index depth) {
    return panels + row / kPanel * kPanel * depth + row % kPanel;
  }

  void start() {
    const Index padded = roundUp(rows_, kPanel);
    std::fill_n(queries_, padded * p_.size, 0.0F);
    std::fill_n(keys_, kKeys * p_.size, 0.0F);
    std::fill_n(values_, kKeys * valueColumns_, 0.0F);
    std::fill_n(mask_, kKeys * kPanel, 0.0F);
    std::fill_n(sums_, padded * valueColumns_, 0.0F);
    weigher_.start(padded);
    const int length = p_.lengthOf(sequence_);
    for (Index row = 0; row < padded; ++row) {
      const KeyRange visible = row < rows_ ? p_.visibleTo(queryOf(row), length) : KeyRange{0, 0};
      begins_[row] = visible.begin, ends_[row] = visible.end;
      if (row < rows_) widenAcross(rowIn(p_.q, row), p_.size, placeOf(queries_, row, p_.size));
    }
  }

  /// Widens a run into one row of a panel.
  static void widenAcross(const half* from, Index count, float* to) {
    static_assert(kKeys <= kLargestHead);
    float run[kLargestHead];
    Target::convert(from, count, run);
    for (Index i = 0; i < count; ++i) to[i * kPanel] = run[i];
  }

  void widen(const Heads<const half>& heads, Index first, Index count, Index size, float* to, Index pitch) const {
    for (Index i = 0; i < count; ++i)
      Target::convert(heads.at(sequence_, keyHead_, static_cast<int>(first + i)), size, to + i * pitch);
  }

  void widenMask(Index row, Index height, Index key, Index keys) {
    for (Index r = 0; r < height; ++r) {
      const half* const from = rowIn(p_.mask.rows, row + r) + key * p_.mask.keyStride;
      if (p_.mask.keyStride == 1) {
        widenAcross(from, keys, mask_ + r);
      } else {
        for (Index i = 0; i < keys; ++i) mask_[i * kPanel + r] = from[i * p_.mask.keyStride];
      }
    }
  }

  /// c = a * b, or c += a * b, for one panel.
  static void multiply(const float* a, Index height, const MatrixView<const float>& b, float* c, bool accumulate) {
    for (Index j = 0; j < b.columns; j += kTileColumns) {
      Weigher::multiply(a, b.block(0, j, b.rows, lesser(kTileColumns, b.columns - j)),
                        {c + j * kPanel, height, kPanel, accumulate, nullptr, nullptr});
    }
  }

  void addKeys(Index row, Index rows, Index key, Index keys) {
    const Index height = roundUp(rows, Target::kLanes);
    const bool masked = p_.mask.rows.data != nullptr;
    float* const sums = placeOf(sums_, row, valueColumns_);
    multiply(placeOf(queries_, row, p_.size), height, {keys_, p_.size, keys, 1, p_.size}, scores_, false);
    if (masked) widenMask(row, rows, key, keys);
    weigher_.weigh({scores_, masked ? mask_ : nullptr, p_.scale, height, static_cast<int>(key), static_cast<int>(keys),
                    p_.valueSize, begins_ + row, ends_ + row, sums},
                   row);
    multiply(scores_, height, {values_, keys, p_.valueSize, valueColumns_, 1}, sums, true);
  }

  void finish() {
    for (Index row = 0; row < rows_; ++row) {
      float run[kLargestHead] = {};
      weigher_.average(row, placeOf(sums_, row, valueColumns_), run);
      Target::convert(run, p_.valueSize, rowIn(p_.out, row));
    }
  }

  const AttentionProblem& p_;
  Index valueColumns_;
  float *queries_, *keys_, *values_, *scores_, *mask_, *sums_;
  std::int32_t *begins_, *ends_;
  Weigher weigher_;
  int sequence_ = 0, keyHead_ = 0;
  Index firstRow_ = 0, rows_ = 0;
};

/// The result is not empty. Its bits do not depend on the number of threads.
template <class Target, class Weigher = VectorWeigher<Target>>
void attendOn(const AttentionProblem& problem, const Workers& available) {
  if constexpr (kHasGuards<Target> && !std::is_same_v<Weigher, OrderedWeigher<Target>>) {
    if (acrossDevices()) return attendOn<Target, OrderedWeigher<Target>>(problem, available);
  }
  using Attender = AttentionTask<Target, Weigher>;
  constexpr double kTermsPerTask = 0x1p18;
  const Index groups = Index{problem.sequences} * problem.keyHeads,
              groupRows = Index{problem.queries} * problem.group();
  const Workers workers = available.limitedTo(
      static_cast<double>(groups * groupRows) * problem.keys * (problem.size + problem.valueSize), kTermsPerTask);
  const Index rows =
      roundUp(lesser(Attender::kMostRows, divideUp(groupRows, divideUp(workers.count, groups))), Attender::kPanel);
  const Index down = divideUp(groupRows, rows);

  Carver needs;
  static_cast<void>(Attender(needs, problem, rows));
  const Buffer<char> scratch(needs.used() * lesser(workers.count, groups * down));
  workers.run(groups * down, [&](Index task, int thread) {
    // The last queries see the most keys, and so go first.
    const Index group = task / down, first = (down - 1 - task % down) * rows;
    Carver memory(scratch.data() + needs.used() * thread);
    Attender(memory, problem, rows)
        .run(static_cast<int>(group / problem.keyHeads), static_cast<int>(group % problem.keyHeads), first,
             lesser(rows, groupRows - first));
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_ATTENTION_H
