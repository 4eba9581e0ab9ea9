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

using engine::hopper::kLowRows;

/// With `dividing`, also those that divide the depth.
std::vector<engine::Tiling> everyTiling(bool dividing) {
  std::vector<engine::Tiling> tilings;
  for (const int width : engine::hopper::TileWidths::kValues) {
    const auto add = [&](int sharers, int peers, Index splits) {
      if (!dividing && peers * splits > 1) return;
      tilings.push_back({width, sharers, peers, splits});
      if (width <= engine::hopper::kWidestLow) tilings.push_back({width, sharers, peers, splits, 0, 0, kLowRows});
    };
    for (int sharers = 1; sharers <= std::min(width / 8, engine::hopper::kMostSharers); sharers *= 2)
      add(sharers, 1, 1);
    add(2, 1, 3);
    if (width <= engine::hopper::kWidestWithPeers) add(1, 2, 1), add(1, 7, 1), add(1, 3, 2);
  }
  for (const int tail : {96, 128, 160, 192, 224}) tilings.push_back({256, 1 + tail / 32 % 2, 1, 1, tail, 256});
  tilings.push_back({192, 2, 1, 1, 160, 192});
  return tilings;
}

TEST_CASE("every tiling of the Hopper engine is exact" * doctest::skip(lacksEngine())) {
  for (int transposes = 0; transposes < 4; ++transposes) {
    checkTilings({296, 328, 840, transposes}, everyTiling(false));
    // The cost model gives peers one wave of blocks, and synccheck has room for the barriers of about three.
    checkTilings({200, 168, 840, transposes}, everyTiling(true));
  }
}

TEST_CASE("Hopper's boxes may be cut short or left out, and peers may have no columns" * doctest::skip(lacksEngine())) {
  for (const MatrixProduct& product : {MatrixProduct{35, 3, 840, 1}, {8, 40, 840, 2}, {200, 1, 840, 0}})
    checkTilings(product, everyTiling(true));
}

TEST_CASE("Hopper's blocks take several tiles each" * doctest::skip(lacksEngine())) {
  checkTilings({2440, 2056, 264, 1}, everyTiling(false));
  checkTilings({2440, 2056, 72, 2}, everyTiling(false));
}

TEST_CASE("Hopper's tiles borrow a stage, as halves and as floats" * doctest::skip(lacksEngine())) {
  std::vector<engine::Tiling> wide = everyTiling(false);
  wide.erase(std::remove_if(wide.begin(), wide.end(), [](const auto& tiling) { return tiling.tileColumns < 192; }),
             wide.end());
  checkTilings({2440, 4104, 584, 0}, wide);
  checkTilings({2440, 2056, 584, 3}, {{256, 2, 1, 3}, {224, 1, 1, 2}});
}

TEST_CASE("Hopper keeps a small operand in shared memory, and streams a large one" * doctest::skip(lacksEngine())) {
  for (const int transposes : {0, 3})
    checkTilings({200000, 24, 136, transposes}, {{32, 1, 1, 1}, {64, 2, 1, 1}, {32, 4, 1, 1, 0, 0, kLowRows}});
  checkTilings({8192, 16, 4096, 0}, {{16, 1, 2, 1}, {32, 4, 1, 1}});
  checkTilings({16, 8192, 4096, 0}, {{64, 1, 1, 1, 0, 0, kLowRows}});
}

}  // namespace
}  // namespace gputest
