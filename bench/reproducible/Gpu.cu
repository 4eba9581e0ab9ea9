// SPDX-License-Identifier: MPL-2.0
// What a guard costs on a GPU: the same work with and without.

#include "gpu/Support.h"

#include "Guards.h"

namespace bench {
namespace {

void measureProduct(const std::string& group, const MatrixProduct& product) {
  if (!wantedUnderGuards(group, product.name())) return;
  auto a = randomHalves(product.m * product.k), b = randomHalves(product.k * product.n);
  Half::DeviceTensor<half, 1> c(gpu(), product.m * product.n);
  // The product bound is a mean over more outputs than one column has.
  const double bound = product.m * product.n < 4096 ? 2 * kProductBound : kProductBound;
  measureGuards({group, product.name(), product.teraflops(), "TFLOP/s", bound, {}},
                {"", [&] { runEigen(product, a.data(), b.data(), c.data()); },
                 productError(product, a.data(), b.data(), c.data())},
                deviceClock);
}

/// The error of the last query of the last head, which sees all keys.
double attentionError(const Eigen::Tensor<double, 1>& query, const Eigen::Tensor<double, 2>& keys,
                      const Eigen::Tensor<double, 2>& values, const Eigen::Tensor<double, 1>& actual) {
  const auto matrix = [](const auto& x) {
    return Eigen::MatrixXd::Map(x.data(), x.dimension(0), x.size() / x.dimension(0));
  };
  const Eigen::VectorXd weights =
      (matrix(keys).transpose() * matrix(query) / std::sqrt(static_cast<double>(query.size()))).array().exp();
  const Eigen::VectorXd expected = matrix(values) * weights / weights.sum();
  return (matrix(actual) - expected).norm() / expected.norm();
}

template <int Rank>
Eigen::Tensor<double, Rank> lastOf(const Half::DeviceTensor<half, 1>& memory, const Shape<Rank>& extents) {
  Eigen::Tensor<half, Rank> host(extents);
  gpu().memcpyDeviceToHost(host.data(), memory.data() + memory.size() - host.size(), host.size() * sizeof(half));
  gpu().synchronize();
  return host.template cast<double>();
}

void measureAttention(const std::string& group, const Shape<4>& queries, const Shape<4>& keys, bool causal) {
  constexpr double kBound = 5e-4;
  const std::string name = spell(keys) + (causal ? " causal" : "");
  if (!wantedUnderGuards(group, name)) return;
  const auto sizeOf = [](const Shape<4>& extents) { return extents[0] * extents[1] * extents[2] * extents[3]; };
  auto q = randomHalves(sizeOf(queries), -2, 2), k = randomHalves(sizeOf(keys), -2, 2), v = randomHalves(sizeOf(keys));
  Half::DeviceTensor<half, 1> out(gpu(), q.size());
  Half::AttentionOptions options;
  options.causal = causal;
  const auto run = [&] {
    shaped<4>(out, queries).device(gpu()) =
        Half::attention(shaped<4>(q, queries), shaped<4>(k, keys), shaped<4>(v, keys), options);
  };
  const auto error = [&] {
    const Shape<2> head = {keys[0], keys[1]};
    return attentionError(lastOf<1>(q, {keys[0]}), lastOf<2>(k, head), lastOf<2>(v, head), lastOf<1>(out, {keys[0]}));
  };
  const double work = (causal ? 2e-12 : 4e-12) * static_cast<double>(q.size() * keys[1]);
  measureGuards({group, name, work, "TFLOP/s", kBound, {}}, {"", run, error}, deviceClock);
}

void measureRows(Index length) {
  constexpr double kBound = 5e-4, kEpsilon = 1e-5;
  const Shape<2> extents = {length, (Index{1} << 26) / length};
  auto x = randomHalves(extents[0] * extents[1], -3, 3);
  Half::DeviceTensor<half, 1> y(gpu(), x.size());
  const half* const data = x.data();
  const auto element = [=] __device__(Index at, Index i) { return double{data[at - at % length + i]}; };
  const auto power = [=] __device__(Index at, Index i) { return exp(double{data[at - at % length + i]}); };
  const auto share = [=] __device__(Index at, const Totals& line) { return exp(double{data[at]}) / line.sum; };
  const auto scaled = [=] __device__(Index at, const Totals& line) {
    return data[at] / sqrt(line.squares / length + kEpsilon);
  };
  const double work = 4e-9 * static_cast<double>(x.size());
  measureGuards({"rows", "softmax " + std::to_string(length), work, "GB/s", kBound, {}},
                {"", [&] { shaped<2>(y, extents).device(gpu()) = Half::softmax(shaped<2>(x, extents), 0); },
                 sampledError(y.data(), y.size(), length, power, share)},
                deviceClock);
  measureGuards({"rows", "rmsNorm " + std::to_string(length), work, "GB/s", kBound, {}},
                {"", [&] { shaped<2>(y, extents).device(gpu()) = Half::rmsNorm(shaped<2>(x, extents), 0); },
                 sampledError(y.data(), y.size(), length, element, scaled)},
                deviceClock);
}

const Suite guards([] {
  for (const MatrixProduct& product : {MatrixProduct{4096, 4096, 4096, false, false},
                                       {8192, 8192, 8192, true, false},
                                       {3000, 5000, 7000, false, true},
                                       {4096, 2048, 14336, true, false},
                                       {2048, 2048, 8192, true, true},
                                       {4096, 4096, 32768, true, false}})
    measureProduct("large", product);
  for (const Index rows : {1024, 4096, 14336}) {
    for (const Index depth : {4096, 8192, 14336}) {
      for (const Index columns : {1, 16, 64}) measureProduct("columns", {rows, columns, depth, depth != 8192, false});
    }
  }
  for (const Index size : {64, 128, 256}) {
    for (const Index tokens : {1024, 4096, 16384}) {
      const Shape<4> extents = {size, tokens, 2048 / size, 16384 / tokens};
      for (const bool causal : {false, true}) measureAttention("long", extents, extents, causal);
    }
  }
  for (const Shape<2>& batch :
       {Shape<2>{1, 32768}, Shape<2>{1, 4096}, Shape<2>{4, 16384}, Shape<2>{16, 3000}, Shape<2>{64, 2048}})
    measureAttention("decoding", {128, 1, 32, batch[0]}, {128, batch[1], 8, batch[0]}, false);
  measureRows(4096);
});

}  // namespace
}  // namespace bench
