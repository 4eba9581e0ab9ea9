// SPDX-License-Identifier: MPL-2.0
// Every tiling of the engines for Hopper, including those that the cost model would not choose for a small test.

#include "Products.h"
#include "support/Patches.h"

namespace gputest {
namespace {

namespace engine = Half::internal::gpu;
using Epilogue = engine::Epilogue<half, engine::Supplied<half>, engine::NoHook>;

__global__ void reportWgmma([[maybe_unused]] bool* built) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  *built = true;
#endif
}

/// Asks the GPU which code it runs, and not the engine whether it is available.
bool lacksEngine() {
  bool* built = nullptr;
  if (cudaMallocHost(&built, sizeof *built) != cudaSuccess) return true;
  *built = false;
  reportWgmma<<<1, 1>>>(built);
  const bool found = cudaDeviceSynchronize() == cudaSuccess && *built;
  cudaFreeHost(built);
  return !found;
}

std::string spellTiling(const engine::Tiling& tiling) {
  return "tile " + spell(Shape<2>{tiling.tileRows, tiling.tileColumns}) + ", cluster " +
         spell(Shape<2>{tiling.clusterM, tiling.clusterK}) + ", splits " + std::to_string(tiling.splits);
}

Tensor<half, 2> multiplied(const engine::Problem& problem, const engine::Tiling& tiling) {
  Placed<half, 2> c(Eigen::DSizes<Index, 2>(problem.a.width, problem.b.width));
  engine::Context context(gpu().stream());
  const auto epilogue = engine::epilogueOf<half>(problem, engine::Supplied<half>(), nullptr,
                                                 engine::denseView(c->data(), c->size()), engine::NoHook());
  if (engine::hopper::accepts(problem)) {
    engine::hopper::multiply(context, problem, epilogue, tiling);
  } else {
    engine::unaligned::multiply(context, problem, epilogue, tiling);
  }
  return c.download();
}

/// Small integers, of which the product's are known for any shape from a few distinct rows and columns. Operands at an
/// `offset` go to the unaligned engine.
void checkTilings(const MatrixProduct& product, const std::vector<engine::Tiling>& tilings, Index offset = 0) {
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

  Placed x(a, offset), y(b, offset);
  const auto operand = [&](auto& placed, Index width, bool depthMajor) {
    const half* const data = placed->data();
    return engine::Operand{
        data, data, data + placed->size(), width, depthMajor, depthMajor ? product.k : width, 0, {}, offset == 0};
  };
  const engine::Problem problem = {operand(x, product.m, aDepthMajor), operand(y, product.n, bDepthMajor), product.k, 1,
                                   1};
  for (const engine::Tiling& tiling : tilings) {
    if (tiling.tailStart >= product.n) continue;
    INFO(product.name() << ", " << spellTiling(tiling));
    CHECK_SAME(multiplied(problem, tiling), expected);
  }
}

using engine::hopper::kLowRows;

/// With `dividing`, also those that divide the depth.
std::vector<engine::Tiling> everyTiling(bool dividing) {
  std::vector<engine::Tiling> tilings;
  for (const int width : engine::hopper::TileWidths::kValues) {
    const auto add = [&](int clusterM, int clusterK, Index splits) {
      if (!dividing && clusterK * splits > 1) return;
      tilings.push_back({width, clusterM, clusterK, splits});
      if (width <= engine::hopper::kWidestLow) tilings.push_back({width, clusterM, clusterK, splits, 0, 0, kLowRows});
    };
    for (int clusterM = 1; clusterM <= std::min(width / 8, engine::hopper::kLargestClusterM); clusterM *= 2)
      add(clusterM, 1, 1);
    add(2, 1, 3);
    if (width <= engine::hopper::kWidestSplitInCluster) add(1, 2, 1), add(1, 7, 1), add(1, 3, 2);
  }
  for (const int tail : {96, 128, 160, 192, 224}) tilings.push_back({256, 1 + tail / 32 % 2, 1, 1, tail, 256});
  tilings.push_back({192, 2, 1, 1, 160, 192});
  return tilings;
}

template <class Xpr>
void checkIsOneHopperKernel(Half::DeviceTensor<half, 2>& c, const Xpr& xpr) {
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(gpu().stream(), cudaStreamCaptureModeRelaxed) == cudaSuccess);
  c.device(gpu()) = xpr;
  REQUIRE(cudaStreamEndCapture(gpu().stream(), &graph) == cudaSuccess);

  cudaGraphNode_t nodes[2] = {};
  std::size_t count = std::size(nodes);
  REQUIRE(cudaGraphGetNodes(graph, nodes, &count) == cudaSuccess);
  REQUIRE(count == 1);
  cudaKernelNodeParams launched = {};
  REQUIRE(cudaGraphKernelNodeGetParams(nodes[0], &launched) == cudaSuccess);
  // No other kernel has blocks of this size.
  CHECK(launched.blockDim.x == engine::hopper::kThreads);
  cudaGraphDestroy(graph);
}

TEST_CASE("an ordinary contraction runs on the Hopper engine, in one kernel with a ReLU" *
          doctest::skip(lacksEngine())) {
  constexpr Index kSide = 512;
  Half::DeviceTensor<half, 2> a(gpu(), kSide, kSide), c(gpu(), kSide, kSide);
  const auto product = a.contract(a, Pairs<1>{Eigen::IndexPair<Index>(1, 0)});
  checkIsOneHopperKernel(c, product);
  checkIsOneHopperKernel(c, product.cwiseMax(half(0)));
}

TEST_CASE("every tiling of the Hopper engine is exact" * doctest::skip(lacksEngine())) {
  for (int transposes = 0; transposes < 4; ++transposes) {
    checkTilings({296, 328, 840, transposes}, everyTiling(false));
    // The cost model gives a split cluster one wave of blocks, and synccheck has room for the barriers of about three.
    checkTilings({200, 168, 840, transposes}, everyTiling(true));
  }
}

TEST_CASE("Hopper's boxes may be cut short or left out, and a cluster's blocks may have no columns" *
          doctest::skip(lacksEngine())) {
  for (const MatrixProduct& product : std::vector<MatrixProduct>{{35, 3, 840, 1}, {8, 40, 840, 2}, {200, 1, 840, 0}})
    checkTilings(product, everyTiling(true));
}

void checkWindows(Index images, const std::vector<engine::Tiling>& tilings) {
  namespace patches = test::patches;
  constexpr Index kChannels = 136, kOutputs = 200, kTaps = 3 * 2;
  patches::Convolution c = {
      patches::Images(images, 17, 9, kChannels), patches::Images(kOutputs, 3, 2, kChannels), {{2, 1}, {2, 1}, {1, 2}}};
  test::Generator random(91);
  random.fillIntegers(c.x), random.fillIntegers(c.w);
  const patches::Exact expected = c.expected();
  Placed x(c.x), w(c.w);
  const auto axis = [&](int i) {
    return Half::internal::PatchAxis{c.x.dimension(1 + i),     1,
                                     c.w.dimension(1 + i),     c.options.dilation[i],
                                     c.options.stride[i],      c.options.padding[i],
                                     expected.dimension(1 + i)};
  };
  const auto windows = engine::Windows::of({kChannels, c.x.dimension(0), {axis(1), axis(0)}}, x->data(), kChannels);
  const engine::OuterIndex taps = {engine::Divider::by(1), engine::Divider::by(kTaps), kChannels, true};
  const engine::Problem problem = {{w->data(), nullptr, nullptr, kOutputs, true, kChannels * kTaps, 1, {taps}, true},
                                   {x->data(), nullptr, nullptr, windows.pixels(), true, kChannels, 0, {}, true},
                                   kChannels,
                                   kTaps,
                                   1,
                                   &windows};
  for (const engine::Tiling& tiling : tilings) {
    if (tiling.tailStart >= windows.pixels()) continue;
    INFO(spellTiling(tiling));
    CHECK_SAME(multiplied(problem, tiling), expected);
  }
}

TEST_CASE("every tiling of the Hopper engine loads windows" * doctest::skip(lacksEngine())) {
  checkWindows(5, everyTiling(false));
  // Fewer pixels, for synccheck as above.
  checkWindows(2, everyTiling(true));
}

TEST_CASE("every tiling of the unaligned engine is exact" * doctest::skip(lacksEngine())) {
  std::vector<engine::Tiling> tilings;
  for (const auto& costs : engine::unaligned::kTileCosts) {
    for (const int peers : {1, 2, 4, 8}) tilings.push_back({costs.side, 1, peers, 1, 0, 0, costs.side});
  }
  for (int transposes = 0; transposes < 4; ++transposes) {
    checkTilings({167, 201, 521, transposes}, tilings, 1 + transposes);
    checkTilings({9, 5, 704, transposes}, tilings, 4);
  }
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
  checkTilings({8192, 16, 4096, 0}, {{32, 1, 2, 1}, {32, 4, 1, 1}});
  checkTilings({16, 8192, 4096, 0}, {{64, 1, 1, 1, 0, 0, kLowRows}});
}

}  // namespace
}  // namespace gputest
