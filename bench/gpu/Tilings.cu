// SPDX-License-Identifier: MPL-2.0
// Times every tiling that the Hopper engine considers for a product, and fits its cost model to the times. The peers
// are the tilings, named <rows>x<columns>/clusterM/clusterK/splits+tail@start, and "Half" is the model's choice.

#include "FitCosts.h"
#include "Shapes.h"

#include <random>

namespace bench {
namespace {

namespace engine = Half::internal::gpu;

void measureTilings(const MatrixProduct& p, std::vector<TimedProduct>& timed) {
  if (p.m % 8 != 0 || p.k % 8 != 0 || (p.transposeB && p.n % 8 != 0) || !wanted("tilings", p.name())) return;
  auto a = randomHalves(p.m * p.k), b = randomHalves(p.k * p.n);
  Half::DeviceTensor<half, 1> c(gpu(), p.m * p.n);
  const auto operand = [&](const Half::DeviceTensor<half, 1>& x, Index width, bool depthMajor) {
    return engine::Operand{x.data(), x.data(), x.data() + x.size(), width, depthMajor, depthMajor ? p.k : width, 0,
                           {},       true};
  };
  const engine::Problem problem = {operand(a, p.m, p.transposeA), operand(b, p.n, !p.transposeB), p.k, 1, 1};
  using Epilogue = engine::Epilogue<half, engine::Supplied<half>, engine::NoHook>;
  const auto epilogue = engine::epilogueOf<half>(problem, engine::Supplied<half>(), nullptr,
                                                 engine::denseView(c.data(), c.size()), engine::NoHook());
  const engine::Context planning(gpu().stream());
  if (!engine::hopper::available<Epilogue>(planning.device()))
    throw std::runtime_error("this needs a Hopper GPU and sm_90a");

  const auto search = engine::hopper::searchFor<Epilogue>(planning, problem);
  const auto error = productError(p, a.data(), b.data(), c.data());
  const auto contender = [&](const std::string& name, const engine::Tiling& tiling) {
    const auto run = [&, tiling] {
      engine::Context context(gpu().stream());
      engine::hopper::multiply(context, problem, epilogue, tiling);
    };
    return Contender{name, run, error};
  };
  std::vector<Contender> contenders = {contender("Half", search.best()),
                                       {"cuBLAS", [&] { p.runCublas(a.data(), b.data(), c.data()); }, error}};
  std::vector<engine::Tiling> tilings;
  search.forEachCandidate([&](const engine::Tiling& t) {
    if (search.clocks(t) > (p.teraflops() > 0.03 ? 1.2 : 2) * search.clocks(search.best())) return;
    std::string name = spell(Shape<4>{t.tileColumns, t.clusterM, t.clusterK, t.splits});
    std::replace(name.begin(), name.end(), 'x', '/');
    name = std::to_string(t.tileRows) + 'x' + name;
    if (t.tailColumns > 0) name += '+' + std::to_string(t.tailColumns) + '@' + std::to_string(t.tailStart);
    contenders.push_back(contender(name, t));
    tilings.push_back(t);
  });
  const auto seconds = measure({"tilings", p.name(), p.teraflops(), "TFLOP/s", kProductBound, contenders}, deviceClock);
  if (seconds.empty()) return;
  timed.push_back({problem,
                   engine::hopper::engineFor<Epilogue>(planning.device()).capacity,
                   tilings,
                   {seconds.end() - static_cast<std::ptrdiff_t>(tilings.size()), seconds.end()}});
}

/// Aligned, with sides of all magnitudes.
std::vector<MatrixProduct> randomProducts() {
  constexpr int kCount = 40;
  std::mt19937 random(1);
  const auto between = [&](double least, double most) {
    return static_cast<Index>(least * std::pow(most / least, std::generate_canonical<double, 32>(random))) / 8 * 8;
  };
  std::vector<MatrixProduct> products;
  for (int i = 0; i < kCount; ++i)
    products.push_back({between(512, 8192), between(16, 8192), between(256, 8192), i % 2 == 1, i % 4 >= 2});
  return products;
}

const Suite tilings([] {
  std::vector<TimedProduct> timed;
  for (const MatrixProduct& p : randomProducts()) measureTilings(p, timed);
  for (const std::string& path : shapeFiles()) {
    for (const MatrixProduct& p : readShapes(path).matrices) measureTilings(p, timed);
  }
  if (!timed.empty()) printFittedCosts(timed);
});

}  // namespace
}  // namespace bench
