// SPDX-License-Identifier: MPL-2.0
// Attention, beside the rate of Half's own large product.

#include "Peers.h"

namespace bench {
namespace {

using Half::half;
using Heads = Eigen::Tensor<half, 4, Eigen::RowMajor>;

void measureAttention(Index size, bool causal, int threads) {
  constexpr Index kHeads = 8, kTokens = 1024;
  constexpr double kBound = 5e-4;
  const std::string name =
      "size " + std::to_string(size) + (causal ? ", causal, " : ", ") + std::to_string(threads) + " threads";
  if (!wanted("attention", name)) return;
  const Eigen::ThreadPoolDevice device(allCores().getPool(), threads);
  Heads q(1, kHeads, kTokens, size), k(q.dimensions()), v(q.dimensions()), out(q.dimensions());
  scatter(q.data(), q.size(), 1), scatter(k.data(), k.size(), 2), scatter(v.data(), v.size(), 3);
  Half::AttentionOptions options;
  options.causal = causal;
  const auto exactAt = [&](Index at) {
    const Index query = at / size % kTokens, head = at / size / kTokens;
    double sum = 0, total = 0;
    for (Index key = 0; key < (causal ? query + 1 : kTokens); ++key) {
      double score = 0;
      for (Index i = 0; i < size; ++i) score += wide(q(0, head, query, i)) * wide(k(0, head, key, i));
      const double weight = std::exp(score / std::sqrt(static_cast<double>(size)));
      sum += weight * wide(v(0, head, key, at % size)), total += weight;
    }
    return sum / total;
  };

  measure({"attention",
           name,
           (causal ? 2e-9 : 4e-9) * static_cast<double>(q.size() * kTokens),
           "GFLOP/s",
           kBound,
           {{"Half", [&] { out.device(device) = Half::attention(q, k, v, options); },
             [&] { return sampledError(out.data(), out.size(), exactAt); }},
            contender<LargeProduct>("a product", device)}});
}

const Suite attention([] {
  for (const int threads : {1, allThreads()}) {
    for (const Index size : {64, 128, 256})
      measureAttention(size, false, threads), measureAttention(size, true, threads);
  }
});

}  // namespace
}  // namespace bench
