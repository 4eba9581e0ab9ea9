// SPDX-License-Identifier: MPL-2.0
// Gathers runs of a program's values by their indices.

#ifndef HALF_GPU_TAKE_H
#define HALF_GPU_TAKE_H

#include "../Shape/Selection.h"
#include "View.h"

#include <limits>

namespace Half::HALF_ISA::internal::gpu {

template <class Tree, class Integer, bool Dense>
struct TakeKernel {
  using Scalar = typename Tree::Scalar;
  static constexpr int kMaxThreads = kBlockThreads, kDepth = lesser(Program<Tree>::kDepth, Dense ? 4 : 2);

  Program<Tree> table;
  const Integer* indices;
  Scalar* output;
  Index run, extent, packs;
  Divider packsPerRun, count;

  HALF_KERNEL_FUNC void operator()() const {
    Places<kDepth, Dense> places;
    Array<Index, kDepth> targets;
    Array<bool, kDepth> found;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const Index number = (blockIndex() * kDepth + u) * kBlockThreads + threadIndex();
      Index slab = lesser(number, packs - 1);
      const Index start = packsPerRun.takeDigit(slab) * kPackSize;
      targets[u] = slab * run + start;
      const Integer index = indices[count.takeDigit(slab)];
      found[u] = isWithin(index, extent);
      places.at[u] = (slab * extent + (found[u] ? static_cast<Index>(index) : 0)) * run + start;
      places.count[u] = number < packs ? static_cast<int>(lesser<Index>(run - start, kPackSize)) : 0;
    }
    const auto fetched = table.fetch(places);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const Pack<Scalar> values =
          found[u] ? table.evaluate(fetched, u) : splat(std::numeric_limits<Scalar>::quiet_NaN());
      storeRun<Dense>(output + targets[u], values, {0, places.count[u]});
    }
  }
};

/// The table is not empty.
template <class Tree, class Integer>
void take(Context& context, const Program<Tree>& table, const Lines& lines, const Integer* indices, Index count,
          typename Tree::Scalar* output) {
  const Index packsPerRun = divideUp(lines.inner, kPackSize), packs = packsPerRun * count * lines.outer;
  withDensity(table.isDense() && isAligned(output) && lines.inner % kPackSize == 0, [&](auto dense) {
    using Kernel = TakeKernel<Tree, Integer, dense>;
    launch(
        Kernel{table, indices, output, lines.inner, lines.length, packs, Divider::by(packsPerRun), Divider::by(count)},
        {divideUp(packs, Kernel::kDepth * kBlockThreads), kBlockThreads}, context.stream());
  });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_TAKE_H
