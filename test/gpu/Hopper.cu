// SPDX-License-Identifier: MPL-2.0
// Every tiling of the Hopper engine, including those that the cost model would not choose for a small test.

#include "Products.h"

namespace gputest {
namespace {

namespace engine = Half::internal::gpu;
using Epilogue = engine::Epilogue<half, engine::Supplied<half>, engine::NoHook>;

bool lacksEngine() {
  int count = 0;
  return cudaGetDeviceCount(&count) != cudaSuccess || count == 0 ||
         !engine::hopper::available<Epilogue>(engine::Device::current());
}

/// Small integers, of which the product's are known for any shape from a few distinct rows and columns.
void checkTilings(const MatrixProduct& product, const std::vector<engine::Tiling>& tilings) {
  constexpr Index kDistinctRows = 37, kDistinctColumns = 41;
  Seeded random(90);
  const auto rows = smallIntegers<2>(random, {kDistinctRows, product.k});
  const auto columns = smallIntegers<2>(random, {kDistinctColumns, product.k});
  const auto distinct = converted<half>(einsumByLoops<2>("mk,nk->mn", rows, columns));
  const bool aDepthMajor = (product.transposes & 1) != 0, bDepthMajor = (product.transposes & 2) == 0;
  Tensor<half, 2> a(product.a()), b(product.b()), expected(product.m, product.n);
  for (Index k = 0; k < product.k; ++k) {
    for (Index i = 0; i < product.m; ++i) (aDepthMajor ? a(k, i) : a(i, k)) = rows(i % kDistinctRows, k);
    for (Index j = 0; j < product.n; ++j) (bDepthMajor ? b(k, j) : b(j, k)) = columns(j % kDistinctColumns, k);
  }
  for (Index j = 0; j < product.n; ++j) {
    for (Index i = 0; i < product.m; ++i) expected(i, j) = distinct(i % kDistinctRows, j % kDistinctColumns);
  }

  Placed x(a), y(b);
  const auto operand = [&](auto& placed, Index width, bool depthMajor) {
    const half* const data = placed->data();
    return engine::Operand{data, data, data + placed->size(), width, depthMajor, depthMajor ? product.k : width, 0,
                           {},   true};
  };
  const engine::Problem problem = {operand(x, product.m, aDepthMajor), operand(y, product.n, bDepthMajor), product.k, 1,
                                   1};
  for (const engine::Tiling& tiling : tilings) {
    if (tiling.tailStart >= product.n) continue;
    INFO(product.name() << ", tile " << tiling.tileRows << " x " << tiling.tileColumns << ", sharers " << tiling.sharers
                        << ", peers " << tiling.peers << ", splits " << tiling.splits);
    Placed<half, 2> c(expected.dimensions());
    engine::Context context(gpu().stream());
    const auto epilogue = engine::epilogueOf<half>(problem, engine::Supplied<half>(), nullptr,
                                                   engine::denseView(c->data(), c->size()), engine::NoHook());
    engine::hopper::multiply(context, problem, epilogue, tiling);
    CHECK_SAME(c.download(), expected);
  }
}

TEST_CASE("every tiling of the Hopper engine is exact" * doctest::skip(lacksEngine())) {
  std::vector<engine::Tiling> whole, all;
  for (const int width : engine::hopper::TileWidths::kValues) {
    for (const int sharers : {1, 2, 4}) {
      if (width >= 8 * sharers) whole.push_back({width, sharers, 1, 1});
    }
    all.push_back({width, 2, 1, 3});
    if (width <= engine::hopper::kWidestWithPeers)
      all.insert(all.end(), {{width, 1, 2, 1}, {width, 1, 7, 1}, {width, 1, 3, 2}});
  }
  for (const int tail : {96, 128, 160, 192, 224}) whole.push_back({256, 1 + tail / 32 % 2, 1, 1, tail, 256});
  whole.push_back({192, 2, 1, 1, 160, 192});
  all.insert(all.end(), whole.begin(), whole.end());
  for (std::vector<engine::Tiling>* list : {&whole, &all}) {
    for (engine::Tiling tiling : std::vector<engine::Tiling>(*list)) {
      tiling.tileRows = engine::hopper::kLowRows;
      if (tiling.tileColumns <= engine::hopper::kWidestLow) list->push_back(tiling);
    }
  }
  for (int transposes = 0; transposes < 4; ++transposes) checkTilings({296, 328, 840, transposes}, all);
  // Boxes that are cut short or left out, and peers with few columns or none.
  checkTilings({35, 3, 840, 1}, all);
  checkTilings({8, 40, 840, 2}, all);
  checkTilings({200, 1, 840, 0}, all);
  // More tiles than multiprocessors, so that each block takes several.
  checkTilings({2440, 2056, 264, 1}, whole);
  checkTilings({2440, 2056, 72, 2}, whole);
  // Deep enough for the tile to borrow a stage, as halves and as floats.
  checkTilings({2440, 4104, 584, 0}, whole);
  checkTilings({2440, 2056, 584, 3}, {{256, 2, 1, 3}, {224, 1, 1, 2}});
  // One small B, which stays in shared memory.
  for (const int transposes : {0, 3})
    checkTilings({200000, 24, 136, transposes},
                 {{32, 1, 1, 1}, {64, 2, 1, 1}, {32, 4, 1, 1, 0, 0, engine::hopper::kLowRows}});
  // An operand larger than the L2 cache.
  checkTilings({8192, 16, 4096, 0}, {{16, 1, 2, 1}, {32, 4, 1, 1}});
  checkTilings({16, 8192, 4096, 0}, {{64, 1, 1, 1, 0, 0, engine::hopper::kLowRows}});
}

}  // namespace
}  // namespace gputest
