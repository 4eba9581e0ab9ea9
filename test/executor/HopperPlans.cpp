// SPDX-License-Identifier: MPL-2.0
// The Hopper engine's plans, for GPUs that are only described.

#include <Half/src/Gpu/Cuda/Hopper/Tiling.h>
#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace {

namespace engine = Half::internal::gpu;
namespace hopper = engine::hopper;
using Half::internal::Index;

constexpr int kSharedBytes = 227 << 10, kTanhTableBytes = 15 << 10, kTermsPerSum = 16384;

struct Gpu {
  const char* name;
  hopper::Capacity capacity;
};

constexpr Gpu kGpus[] = {
    {"a whole GPU", {kSharedBytes, 60 << 20, {0, 132, 66, 39, 32, 22, 17, 15, 15}}},
    {"a seventh of a GPU", {kSharedBytes, 6 << 20, {0, 16, 8, 5, 4, 3, 2, 2, 2}}},
    {"a part without clusters", {kSharedBytes, 6 << 20, {0, 14, 0, 0, 0, 0, 0, 0, 0}}},
    {"a part with only pairs", {kSharedBytes, 1 << 19, {0, 2, 1, 0, 0, 0, 0, 0, 0}}},
};

engine::Problem randomProblem(std::mt19937& random, double widest, double deepest) {
  const auto upTo = [&](double most) {
    return std::lround(std::pow(most, std::generate_canonical<double, 32>(random)));
  };
  engine::Problem problem = {{}, {}, upTo(deepest), random() % 4 == 0 ? upTo(9) : 1, random() % 4 == 0 ? upTo(9) : 1};
  for (engine::Operand* operand : {&problem.a, &problem.b}) {
    operand->width = upTo(widest);
    operand->depthMajor = random() % 2 == 0;
    operand->pitch = ((operand->depthMajor ? problem.depth : operand->width) + 7) / 8 * 8;
    operand->aligned = true;
  }
  return problem;
}

/// Follows every thread block's work over the columns from `first` to `last`. Each tile must get each block of depth
/// once.
bool covers(engine::Problem problem, engine::Tiling tiling, int width, Index first, Index last) {
  problem.b.width = last - first;
  tiling.tileColumns = width;
  const auto schedule = engine::Schedule::of(problem, tiling);
  std::map<std::tuple<Index, Index, Index>, std::multimap<Index, int>> tiles;
  for (Index unit = 0; unit < schedule.units; ++unit) {
    for (int rank = 0; rank < tiling.clusterM * tiling.clusterK; ++rank) {
      const auto work = schedule.work(unit, rank);
      if (work.blocks < 1 || work.blocks * engine::kBlockDepth > kTermsPerSum) return false;
      if (work.row < problem.a.width) tiles[{work.batch, work.row, work.column}].emplace(work.firstBlock, work.blocks);
    }
  }
  for (Index batch = 0; batch < problem.batches; ++batch) {
    for (Index row = 0; row < problem.a.width; row += tiling.tileRows) {
      for (Index column = 0; column < problem.b.width; column += width) {
        Index next = 0;
        for (const auto& [start, blocks] : tiles[{batch, row, column}]) {
          if (start != next) return false;
          next += blocks;
        }
        if (next != problem.blocks()) return false;
        tiles.erase({batch, row, column});
      }
    }
  }
  return tiles.empty();
}

bool covers(const engine::Problem& problem, const engine::Tiling& tiling) {
  if (tiling.tailColumns == 0) return covers(problem, tiling, tiling.tileColumns, 0, problem.b.width);
  return tiling.tailStart % tiling.tileColumns == 0 && tiling.tailStart < problem.b.width &&
         covers(problem, tiling, tiling.tileColumns, 0, tiling.tailStart) &&
         covers(problem, tiling, tiling.tailColumns, tiling.tailStart, problem.b.width);
}

bool fits(const engine::Problem& problem, const engine::Tiling& tiling, bool floats, bool bare, const Gpu& gpu) {
  const bool mayLookUp = !bare && !floats && tiling.splits == 1;
  const auto shared = hopper::planShared(problem, tiling, floats, bare && !hopper::stagesFloats(tiling, floats),
                                         mayLookUp ? kTanhTableBytes : 0, gpu.capacity);
  const bool borrows = shared.borrowedColumns > 0;
  const auto compiled = [&](int width) { return bare || width == 0 || hopper::FusedTileWidths::has(width); };
  return compiled(tiling.tileColumns) && compiled(tiling.tailColumns) &&
         shared.totalBytes() <= gpu.capacity.sharedBytes && shared.stages >= hopper::kLeastStages &&
         shared.bytesOf(shared.borrowedColumns) <= shared.stageBytes &&
         !(borrows && (tiling.clusterK > 1 || tiling.tileRows <= hopper::kLowRows)) &&
         gpu.capacity.clusters[tiling.clusterM * tiling.clusterK] > 0;
}

}  // namespace

TEST_CASE("every plan of the Hopper engine fits its GPU, covers its problem, and bounds each sum") {
  std::mt19937 random(15);
  for (int trial = 0; trial < 400; ++trial) {
    const engine::Problem problem = trial % 2 == 0 ? randomProblem(random, 9e3, 2e4) : randomProblem(random, 5e2, 3e6);
    const bool floats = random() % 2 == 0, bare = random() % 2 == 0;
    for (const Gpu& gpu : kGpus) {
      INFO(std::string(gpu.name) << ": " << problem.a.width << " x " << problem.b.width << " x " << problem.depth);
      const hopper::TilingSearch search(problem, floats, bare, gpu.capacity);
      int unfit = 0;
      search.forEachCandidate(
          [&](const engine::Tiling& tiling) { unfit += !fits(problem, tiling, floats, bare, gpu); });
      CHECK(unfit == 0);
      const engine::Tiling best = search.best();
      REQUIRE(best.tileColumns > 0);
      CHECK(covers(problem, best));
      CHECK(fits(problem, best, floats, bare, gpu));
      const engine::Tiling alone = hopper::TilingSearch(problem, floats, true, gpu.capacity).best();
      CHECK(std::pair(best.clusterK, best.splits) == std::pair(alone.clusterK, alone.splits));
    }
  }
}
