// SPDX-License-Identifier: MPL-2.0
// Batches of products: small ones beside a copy of as many bytes, and larger ones beside cuBLAS.

#include "Support.h"

#include <vector>

namespace bench {
namespace {

/// The operands and the result take this much together, which is several times any L2 cache.
constexpr double kBytes = 600e6;

void measureBatch(const std::string& group, const MatrixProduct& p, bool besideCublas) {
  if (!wanted(group, p.name())) return;
  const Index aSize = p.m * p.k, bSize = p.k * p.n, cSize = p.m * p.n;
  const auto batches = static_cast<Index>(kBytes / sizeof(half)) / (aSize + bSize + cSize);
  auto as = randomHalves(aSize * batches), bs = randomHalves(bSize * batches);
  Half::DeviceTensor<half, 1> c(gpu(), cSize * batches);
  const std::string text = std::string(p.transposeA ? "kiz," : "ikz,") + (p.transposeB ? "jkz" : "kjz") + "->ijz";
  const auto product =
      Half::einsum<3>(text, shaped<3>(as, {p.transposeA ? p.k : p.m, p.transposeA ? p.m : p.k, batches}),
                      shaped<3>(bs, {p.transposeB ? p.n : p.k, p.transposeB ? p.k : p.n, batches}));
  const half *const a = as.data(), *const b = bs.data();
  const auto term = [=] __device__(Index at, Index i) {
    return p.term(a + at / cSize * aSize, b + at / cSize * bSize, at % cSize, i);
  };
  const auto error = sampledError(c.data(), c.size(), p.k, term, TakeSum());
  const double gigabytes = 1e-9 * sizeof(half) * (as.size() + bs.size() + c.size());
  std::vector<Contender> contenders = {
      {"Half", [&] { shaped<3>(c, {p.m, p.n, batches}).device(gpu()) = product; }, error},
      copyOf(1e9 * gigabytes, gigabytes)};
  if (besideCublas) contenders.push_back({"cuBLAS", [&] { p.runCublas(a, b, c.data(), batches); }, error});
  measure({group, p.name(), gigabytes, "GB/s", kProductBound, contenders}, deviceClock);
}

const Suite batches([] {
  // The transpositions take turns.
  int turn = 0;
  const auto next = [&](const Shape<3>& sides) {
    ++turn;
    return MatrixProduct{sides[0], sides[1], sides[2], turn % 4 == 2, turn % 4 == 3};
  };
  for (const Index side : {3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 17, 20, 24, 27, 32, 33, 40, 48, 50, 56, 63, 64})
    measureBatch("small batch", next({side, side, side}), false);
  for (const Shape<3>& sides : std::vector<Shape<3>>{
           {3, 64, 3}, {64, 3, 64}, {5, 7, 61}, {61, 47, 3}, {6, 35, 11}, {19, 4, 30}, {64, 64, 8}, {8, 16, 64}})
    measureBatch("small batch", next(sides), false);
  for (const Index side : {100, 112, 127, 128, 150, 160, 197, 200, 250, 256})
    measureBatch("batch", next({side, side, side}), true);
});

}  // namespace
}  // namespace bench
