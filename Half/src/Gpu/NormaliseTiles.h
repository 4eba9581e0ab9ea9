// SPDX-License-Identifier: MPL-2.0
// Normalises strided lines in one pass. A block evaluates a tile of whole lines
// into shared memory, works on them there an element at a time, and takes them out in packs through the epilogue.

#ifndef HALF_GPU_NORMALISE_TILES_H
#define HALF_GPU_NORMALISE_TILES_H

#include "View.h"

namespace Half::HALF_ISA::internal::gpu {

/// `Finish` has one `Supplied` leaf, for the normaliser's result.
template <class Normaliser, class Tree, class Finish>
struct Normalising {
  Program<Tree> program;
  Normaliser normaliser;
  Program<Finish> epilogue;
  typename Finish::Scalar* output;

  template <class Fetched>
  HALF_KERNEL_FUNC auto resultOf(Pack<typename Tree::Scalar> values, const typename Normaliser::Output* lines,
                                 int lineStep, const Fetched& others, int u) const {
    auto lanes = unpack(values);
    HALF_UNROLL
    for (int j = 0; j < kPackSize; ++j) {
      lanes[j] = Normaliser::apply(lanes[j], lines[j * lineStep]);
      // Or the compiler would merge the last multiplication with the epilogue.
      if constexpr (std::is_same_v<typename Tree::Scalar, float>) lanes[j] = opaque(lanes[j]);
    }
    return epilogue.evaluate(others, u, pack(lanes));
  }
};

/// A tile is whole slabs, which are one run of the tensor; or some adjacent lines of one slab, with a run for each step
/// along them.
struct LineTiling {
  /// The bytes of a tile that leave room for three blocks.
  static constexpr Index kMostBytes = 64 << 10;

  /// With shorter runs, two passes are quicker. The worse that rows of this size are aligned, the more a run's ends
  /// cost.
  static Index leastRunBytes(Index rowBytes) {
    constexpr Index kOfSectors = 64, kOfPacks = 128, kOfElements = 256;
    return rowBytes % kSectorBytes == 0 ? kOfSectors : rowBytes % kPackBytes == 0 ? kOfPacks : kOfElements;
  }

  Lines lines;
  /// The lines side by side in a tile, and its slabs.
  Divider width;
  int slabs;
  Divider tilesAcross, packsPerRun;
  /// A line is shared by `parts` threads, so many apart.
  Divider partThreads;
  int parts;

  HALF_FUNC bool isOneRun() const { return tilesAcross.divisor == 1; }
  HALF_FUNC int runs() const { return isOneRun() ? 1 : static_cast<int>(lines.length); }
  HALF_FUNC int packs() const { return runs() * static_cast<int>(packsPerRun.divisor); }

  /// With no slabs, if the lines are too long for `room` bytes.
  static HALF_NOINLINE LineTiling of(const Lines& lines, Index elementBytes, Index room) {
    const Index most = lesser(kMostBytes, room) / elementBytes / kPackSize * kPackSize;
    Index width = lines.inner, slabs = most / (lines.inner * lines.length);
    if (slabs == 0) {
      slabs = 1, width = leastRunBytes(lines.inner * elementBytes) / elementBytes;
      if (width * lines.length > most) return {};
      while (2 * width * lines.length <= most) width *= 2;
    }
    // So that every tile starts as the first is aligned.
    slabs = lesser(slabs >= kPackSize ? slabs / kPackSize * kPackSize : slabs, lines.outer);
    const Index partThreads = lesser<Index>(slabs * width, kBlockThreads), across = divideUp(lines.inner, width);
    const Index parts = lesser(kBlockThreads / partThreads, divideUp(lines.length, kPackSize));
    return {lines,
            Divider::by(width),
            static_cast<int>(slabs),
            Divider::by(across),
            Divider::by(divideUp(across == 1 ? slabs * width * lines.length : width, kPackSize)),
            Divider::by(partThreads),
            static_cast<int>(parts)};
  }
};

template <class Normaliser, class Tree, class Finish>
struct NormaliseTilesKernel {
  using Scalar = typename Tree::Scalar;
  using State = typename Normaliser::State;
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kThreadsAtOnce = (Tree::kBytes <= 4 && Finish::kBytes <= 4 ? 3 : 2) * kBlockThreads;
  static constexpr int kDepth = Tree::kBytes <= 2 ? 4 : lesser(Program<Tree>::kDepth, 2),
                       kFinished = lesser(Program<Finish>::kDepth, 2);

  Normalising<Normaliser, Tree, Finish> work;
  LineTiling tiling;
  /// While a block computes, it keeps memory busy with the tile so many blocks on.
  int ahead;

  /// The part of the tile that is inside the tensor.
  struct Tile {
    Index origin;
    int runLength, lines;
  };

  /// One past the end has no lines.
  HALF_KERNEL_FUNC Tile tileOf(Index block) const {
    const Lines& lines = tiling.lines;
    Index slab = block;
    const Index column = tiling.tilesAcross.takeDigit(slab) * tiling.width.divisor;
    slab *= tiling.slabs;
    const auto count = static_cast<int>(lesser(tiling.width.divisor, lines.inner - column) *
                                        lesser<Index>(tiling.slabs, greater<Index>(lines.outer - slab, 0)));
    return {slab * lines.length * lines.inner + column,
            tiling.isOneRun() ? count * static_cast<int>(lines.length) : count, count};
  }

  HALF_KERNEL_FUNC void operator()() const {
    const Tile tile = tileOf(blockIndex());
    auto* const held = reinterpret_cast<Pack<Scalar>*>(launchSharedMemory());

    HALF_NO_UNROLL
    for (int first = threadIndex(); first < tiling.packs(); first += kDepth * kBlockThreads) {
      const auto places = placesFrom<kDepth>(tile, first);
      const auto fetched = work.program.fetch(places);
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        if (places.count[u] > 0) held[first + u * kBlockThreads] = work.program.evaluate(fetched, u);
      }
    }
    const Tile later = tileOf(blockIndex() + ahead);
    HALF_NO_UNROLL
    for (int run = threadIndex(); later.lines > 0 && run < tiling.runs(); run += kBlockThreads)
      work.program.prefetch(later.origin + run * tiling.lines.inner, later.runLength);
    syncBlock();
    transform(reinterpret_cast<Scalar*>(held), tile.lines, reinterpret_cast<State*>(held + tiling.packs()));
    syncBlock();
    HALF_NO_UNROLL
    for (int first = threadIndex(); first < tiling.packs(); first += kFinished * kBlockThreads) {
      const auto places = placesFrom<kFinished>(tile, first);
      const auto others = work.epilogue.fetch(places);
      HALF_UNROLL
      for (int u = 0; u < kFinished; ++u) {
        if (places.count[u] == 0) continue;
        const Pack<Scalar> values = held[first + u * kBlockThreads];
        storeRun(work.output + places.at[u], work.epilogue.evaluate(others, u, values), {0, places.count[u]});
      }
    }
  }

  template <int N>
  HALF_KERNEL_FUNC Places<N, false> placesFrom(const Tile& tile, int first) const {
    Places<N, false> places;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      int run = first + u * kBlockThreads;
      const int start = tiling.packsPerRun.takeDigit(run) * kPackSize;
      const bool inside = run < tiling.runs() && start < tile.runLength;
      places.at[u] = tile.origin + (inside ? run * tiling.lines.inner + start : 0);
      places.count[u] = inside ? lesser(tile.runLength - start, kPackSize) : 0;
    }
    return places;
  }

  /// Lines that are shared take a single turn.
  HALF_KERNEL_FUNC void transform(Scalar* held, int lines, State* states) const {
    const auto length = static_cast<int>(tiling.lines.length), width = static_cast<int>(tiling.width.divisor),
               apart = static_cast<int>(tiling.partThreads.divisor);
    int part = threadIndex();
    const int own = tiling.partThreads.takeDigit(part), step = tiling.parts * width;
    HALF_NO_UNROLL
    for (int line = own; line - own < lines; line += apart) {
      int slab = line;
      const int column = tiling.width.takeDigit(slab);
      Scalar* const first = held + slab * length * width + column;
      const int begin = part * width, end = line < lines && part < tiling.parts ? length * width : 0;
      State state = Normaliser::identity();
      int at = begin;
      const auto add = [&](auto whole) {
        Lanes<Scalar> values;
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j)
          values[j] = whole() || at + j * step < end ? first[at + j * step] : Normaliser::neutral();
        Normaliser::add(state, values, 0, 0);
      };
      HALF_NO_UNROLL
      for (; at + (kPackSize - 1) * step < end; at += kPackSize * step) add(std::true_type());
      if (at < end) add(std::false_type());
      if (tiling.parts > 1) {
        states[threadIndex()] = state;
        syncBlock();
        state = states[own];
        HALF_NO_UNROLL
        for (int other = 1; other < tiling.parts; ++other) Normaliser::merge(state, states[own + other * apart]);
      }
      const auto statistics = work.normaliser.complete(work.normaliser.finish(state, length));
      constexpr int kAtOnce = 4;
      HALF_NO_UNROLL
      for (at = begin; at + (kAtOnce - 1) * step < end; at += kAtOnce * step) {
        Array<Scalar, kAtOnce> values;
        HALF_UNROLL
        for (int j = 0; j < kAtOnce; ++j) values[j] = first[at + j * step];
        HALF_UNROLL
        for (int j = 0; j < kAtOnce; ++j) first[at + j * step] = Normaliser::apply(values[j], statistics);
      }
      HALF_NO_UNROLL
      for (; at < end; at += step) first[at] = Normaliser::apply(first[at], statistics);
    }
  }
};

/// Returns false if the lines are too long.
template <class Normaliser, class Tree, class Finish>
bool normaliseTiles(Context& context, const Normalising<Normaliser, Tree, Finish>& work, const Lines& lines) {
  using Scalar = typename Tree::Scalar;
  constexpr std::size_t kStateBytes = sizeof(typename Normaliser::State);
  const auto room = static_cast<Index>(sharedBytesPerBlock(context.device().properties) - kBlockThreads * kStateBytes);
  const LineTiling tiling = LineTiling::of(lines, sizeof(Scalar), room);
  if (tiling.slabs == 0) return false;
  constexpr Index kBytesAhead = Index{8} << 20;
  const auto ahead = static_cast<int>(kBytesAhead / (Index{tiling.packs()} * kPackSize * greater(Tree::kBytes, 1)));
  launch(NormaliseTilesKernel<Normaliser, Tree, Finish>{work, tiling, ahead},
         {tiling.tilesAcross.divisor * divideUp(lines.outer, tiling.slabs), kBlockThreads,
          tiling.packs() * sizeof(Pack<Scalar>) + (tiling.parts > 1 ? kBlockThreads * kStateBytes : 0)},
         context.stream());
  return true;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_NORMALISE_TILES_H
