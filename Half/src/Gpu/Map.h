// SPDX-License-Identifier: MPL-2.0
// The kernel that evaluates a program in the destination's order.

#ifndef HALF_GPU_MAP_H
#define HALF_GPU_MAP_H

#include "View.h"

namespace Half::HALF_ISA::internal::gpu {

/// A destination that is not aligned is taken as rows of adjacent elements. Each row's first pack is cut short so that
/// the stores of all others are aligned, since a misaligned load costs less than a misaligned store.
template <class Tree, bool Dense>
struct MapKernel {
  using Scalar = typename Tree::Scalar;
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kDepth = lesser(Program<Tree>::kDepth, 2);

  Program<Tree> program;
  Access destination;
  Index rowLength, packs;
  Divider packsPerRow;
  /// False where the packs simply follow each other.
  bool byRows;

  HALF_KERNEL_FUNC void operator()() const {
    Array<Index, kDepth> numbers;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) numbers[u] = (blockIndex() * kDepth + u) * kBlockThreads + threadIndex();
    const Places<kDepth, Dense> places = !Dense && byRows ? inRows(numbers) : inOrder(numbers);
    const auto fetched = program.fetch(places);
    Array<Pack<Scalar>, kDepth> results;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) results[u] = program.evaluate(fetched, u);
    destination.store(places, results);
  }

  HALF_KERNEL_FUNC Places<kDepth, Dense> inOrder(const Array<Index, kDepth>& numbers) const {
    Places<kDepth, Dense> places;
    const auto lastCount = static_cast<int>(destination.size - (packs - 1) * kPackSize);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const bool before = numbers[u] < packs - 1;
      places.at[u] = (before ? numbers[u] : packs - 1) * kPackSize;
      places.count[u] = before ? kPackSize : numbers[u] == packs - 1 ? lastCount : 0;
    }
    return places;
  }

  /// There are fewer than 2^31 packs, and fewer elements than that in a row.
  HALF_KERNEL_FUNC Places<kDepth, Dense> inRows(const Array<Index, kDepth>& numbers) const {
    Places<kDepth, Dense> places;
    Array<int, kDepth> starts;
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      auto row = static_cast<int>(lesser(numbers[u], packs - 1));
      starts[u] = packsPerRow.takeDigit(row) * kPackSize;
      places.at[u] = row * rowLength;
    }
    const Array<Index, kDepth> origins = destination.strides.offsetsOf(places.at);
    const auto length = static_cast<int>(rowLength);
    HALF_UNROLL
    for (int u = 0; u < kDepth; ++u) {
      const int start = starts[u] - misalignment(destination.elements<Scalar>() + origins[u]) / int{sizeof(Scalar)};
      const int first = lesser(greater(start, 0), length - 1);
      places.at[u] += first;
      places.count[u] = numbers[u] < packs && start < length ? lesser(start + kPackSize, length) - first : 0;
    }
    return places;
  }
};

template <class Tree>
void launchMap(Context& context, const View& destination, const Program<Tree>& program) {
  const Layout& layout = destination.layout;
  const Access access = destination.access();
  const Index rowLength = layout.unitMode() == 0 ? layout.modes[0].extent : 1;
  // A dense destination of wide elements may start in the middle of one of their packs, and is aligned all the same.
  const bool aligned = access.isDense() || destination.runsAreAligned();
  // Shorter rows would leave too many lanes empty. The other two limits keep the arithmetic of `inRows` in an int.
  constexpr Index kShortestRow = 4 * kPackSize, kRowLimit = Index{1} << 30, kSizeLimit = Index{1} << 33;
  const bool byRows = rowLength >= kShortestRow && rowLength < kRowLimit && access.size < kSizeLimit &&
                      !(aligned && (layout.isDense() || rowLength % kPackSize == 0));
  const Index packsPerRow = byRows ? divideUp(rowLength + (aligned ? 0 : kPackSize - 1), kPackSize) : 1;
  const Index packs = byRows ? access.size / rowLength * packsPerRow : divideUp(access.size, kPackSize);
  withDensity(program.isDense() && access.isDense(), [&](auto dense) {
    using Kernel = MapKernel<Tree, dense>;
    launch(Kernel{program, access, rowLength, packs, Divider::by(packsPerRow), byRows},
           {divideUp(packs, Kernel::kDepth * kBlockThreads), kBlockThreads}, context.stream());
  });
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_MAP_H
