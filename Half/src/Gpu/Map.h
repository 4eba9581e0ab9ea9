// SPDX-License-Identifier: MPL-2.0
// The kernel that evaluates a program in the destination's order.

#ifndef HALF_GPU_MAP_H
#define HALF_GPU_MAP_H

#include "View.h"

namespace Half::internal::gpu {

/// The destination is taken as rows of adjacent elements; a dense one is a single row. Each row's first pack is cut
/// short so that the stores of all others are aligned, since a misaligned load costs less than a misaligned store.
template <class Tree>
struct MapKernel {
  using Scalar = typename Tree::Scalar;
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = lesser(Program<Tree>::kDepth, 2);

  Program<Tree> program;
  Access destination;
  Index rowLength, packs;
  Divider packsPerRow;
  /// False where no row needs its first pack cut.
  bool cutting;

  HALF_KERNEL_FUNC void operator()() const {
    Array<Index, kDepth> at;
    Array<int, kDepth> count;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const Index number = (blockIndex() * kDepth + u) * kBlockThreads + threadIndex();
      Index row = lesser(number, packs - 1);
      Index start = packsPerRow.takeDigit(row) * kPackSize;
      const Index origin = row * rowLength;
      if (cutting) start -= misalignment(destination.address<Scalar>(origin)) / static_cast<int>(sizeof(Scalar));
      const Index first = lesser(greater<Index>(start, 0), rowLength - 1);
      at[u] = origin + first;
      count[u] =
          number < packs && start < rowLength ? static_cast<int>(lesser(start + kPackSize, rowLength) - first) : 0;
    }
    const auto fetched = program.fetch(at);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      if (count[u] > 0) destination.store(at[u], program.evaluate(fetched, u), count[u]);
    }
  }
};

template <class Tree>
void launchMap(Context& context, const View& destination, const Program<Tree>& program) {
  using Kernel = MapKernel<Tree>;
  const Layout& layout = destination.layout;
  const bool hasRows = layout.unitMode() == 0 && layout.modes[0].extent >= 4 * kPackSize;
  const Index size = layout.size(), rowLength = hasRows ? layout.modes[0].extent : size;
  const bool cutting = hasRows && !destination.runsAreAligned<typename Tree::Scalar>();
  const Index packsPerRow = divideUp(rowLength + (cutting ? kPackSize - 1 : 0), kPackSize);
  const Index packs = size / rowLength * packsPerRow;
  launch(Kernel{program, destination.access(), rowLength, packs, Divider::by(packsPerRow), cutting},
         {divideUp(packs, Kernel::kDepth * kBlockThreads), kBlockThreads}, context.stream());
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_MAP_H
