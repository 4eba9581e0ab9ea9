// SPDX-License-Identifier: MPL-2.0
// Chooses the Hopper engine's tile, cluster and split of the depth, by estimating the clocks of each candidate.

#ifndef HALF_GPU_CUDA_HOPPER_TILING_H
#define HALF_GPU_CUDA_HOPPER_TILING_H

#include "Costs.h"

#include <array>
#include <limits>

namespace Half::HALF_ISA::internal::gpu::hopper {

class TilingSearch {
 public:
  TilingSearch(const Problem& problem, bool floatProduct, bool bare, const Capacity& capacity)
      : problem_(problem), floatProduct_(floatProduct), bare_(bare), capacity_(capacity), blocks_(problem.blocks()) {}

  /// Calls `visit(tiling)` for each tiling that is worth an estimate.
  template <class Visit>
  void forEachCandidate(Visit visit) const {
    forEachOfHeight(kTileRows, visit);
    forEachOfHeight(kLowRows, visit);
  }

  HALF_NOINLINE double clocks(const Tiling& tiling, const Costs& costs = kCosts) const {
    return CostModel{problem_, floatProduct_, bare_, capacity_, costs}.clocks(tiling);
  }

  /// The search takes longer than a small product, so each thread remembers its recent answers.
  HALF_LAZY HALF_NOINLINE Tiling best() const {
    struct Answer {
      const Capacity* capacity;
      std::array<double, 10> question;
      Tiling tiling;
    };
    thread_local Answer recent[kRemembered] = {};
    const auto number = [](Index n) { return static_cast<double>(n); };
    const decltype(Answer::question) question = {
        number(problem_.a.width),      number(problem_.b.width), number(blocks_), number(problem_.batches),
        number(problem_.b.depthMajor), number(floatProduct_),    number(bare_),   straddling(problem_.a),
        straddling(problem_.b),        number(reproducible())};
    std::size_t hash = bare_ ? 1 : 0;
    for (const Index extent : {problem_.a.width, problem_.b.width, blocks_, problem_.batches})
      hash = hash * kHashFactor + static_cast<std::size_t>(extent);
    Answer& answer = recent[hash % kRemembered];
    if (answer.capacity != &capacity_ || answer.question != question) answer = {&capacity_, question, search()};
    return answer.tiling;
  }

 private:
  /// Primes, so that extents which are powers of two do not collide.
  static constexpr std::size_t kRemembered = 61, kHashFactor = 131;
  /// A split of the depth aims to fill the GPU up to so many times.
  static constexpr int kMostWavesOfSplits = 3;
  /// Only wide tiles get a tail, of tiles that are not much narrower, in place of their last few waves.
  static constexpr int kNarrowestWithTail = 192, kNarrowestTail = 96, kMostWavesOfTail = 4;

  HALF_LAZY bool hasCodeFor(int width) const { return bare_ || FusedTileWidths::has(width); }

  template <class Visit>
  void forEachOfHeight(int rows, Visit visit) const {
    const Index down = divideUp(problem_.a.width, rows), leastSlices = divideUp(blocks_, kMaxBlocksPerSum);
    for (const int width : TileWidths::kValues) {
      if (rows == kLowRows && width > kWidestLow) break;
      if (!hasCodeFor(width)) continue;
      const Index tiles = down * divideUp(problem_.b.width, width) * problem_.batches;
      const auto offer = [&](int clusterM, int clusterK, Index splits) {
        // A guard fixes the slices, which are added one after another.
        const Index mostSlices = !reproducible() ? blocks_ : clusterK == 1 || splits == 1 ? leastSlices : 0;
        if (clusterK * splits >= leastSlices && clusterK * splits <= mostSlices)
          visit(Tiling{width, clusterM, clusterK, splits, 0, 0, rows});
      };
      for (int clusterM = 1; clusterM <= lesser<Index>(down, lesser(width / kSwizzleLines, kLargestClusterM));
           clusterM *= 2) {
        if (capacity_.clusters[clusterM] == 0) continue;
        offer(clusterM, 1, leastSlices);
        if (width >= kNarrowestWithTail && leastSlices == 1 && problem_.batches == 1)
          forEachTail({width, clusterM, 1, 1}, visit);
        for (Index waves = 1; waves <= kMostWavesOfSplits; ++waves) {
          const Index filling = waves * capacity_.clusters[1] / tiles;
          if (filling > leastSlices) offer(clusterM, 1, filling);
        }
      }
      for (int clusterK = 2;
           clusterK <= kLargestCluster && width <= kWidestSplitInCluster && tiles <= capacity_.clusters[clusterK];
           ++clusterK) {
        offer(1, clusterK, 1);
        if (2 * tiles <= capacity_.clusters[clusterK]) offer(1, clusterK, capacity_.clusters[clusterK] / tiles);
      }
      if (width >= problem_.b.width) break;
    }
  }

  /// Or `winner` as it is, if none is allowed.
  template <class Allowed>
  Tiling fastest(Allowed allowed, Tiling winner = {}) const {
    double least = (std::numeric_limits<double>::max)();
    forEachCandidate([&](const Tiling& tiling) {
      if (!allowed(tiling)) return;
      const double estimate = clocks(tiling);
      if (estimate < least) least = estimate, winner = tiling;
    });
    return winner;
  }

  /// An expression divides the depth as its bare product would, so that fusing changes no bit.
  HALF_LAZY Tiling search() const {
    const Tiling bare =
        TilingSearch(problem_, floatProduct_, true, capacity_).fastest([](const Tiling&) { return true; });
    if (bare_) return bare;
    // That division may have been offered only for a width that this kernel lacks.
    Tiling widened = bare;
    while (!hasCodeFor(widened.tileColumns)) widened.tileColumns += kColumnGroup;
    return fastest(
        [&](const Tiling& tiling) { return tiling.clusterK == bare.clusterK && tiling.splits == bare.splits; },
        widened);
  }

  /// Narrower tiles for the columns of the last few waves.
  template <class Visit>
  void forEachTail(Tiling tiling, Visit visit) const {
    const Index clusters = capacity_.clusters[tiling.clusterM], down = clustersDown(problem_, tiling);
    const Index whole = (problem_.b.width - 1) / tiling.tileColumns, waves = down * whole / clusters;
    for (Index wave = greater<Index>(waves - kMostWavesOfTail, 1); wave <= waves + 1; ++wave) {
      tiling.tailStart = lesser(wave * clusters / down, whole) * tiling.tileColumns;
      for (const int width : TileWidths::kValues) {
        tiling.tailColumns = width;
        if (tiling.tailStart > 0 && width >= kNarrowestTail && width < tiling.tileColumns && hasCodeFor(width))
          visit(tiling);
      }
    }
  }

  const Problem& problem_;
  bool floatProduct_, bare_;
  const Capacity& capacity_;
  Index blocks_;
};

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TILING_H
