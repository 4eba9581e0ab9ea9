// SPDX-License-Identifier: MPL-2.0
// The layers of networks as C functions, which layer.py times beside PyTorch's on the default stream.

#include "Tensors.h"

namespace bench {

extern "C" {

void attention(half* out, half* q, half* k, half* v, Index batch, Index heads, Index keyHeads, Index queries,
               Index keys, Index size, Index causal) {
  Half::AttentionOptions options;
  options.causal = causal != 0;
  tensor(out, batch, heads, queries, size).device(gpu()) =
      Half::attention(tensor(q, batch, heads, queries, size), tensor(k, batch, keyHeads, keys, size),
                      tensor(v, batch, keyHeads, keys, size), options);
}

void rmsNorm(half* out, half* x, half* gain, Index rows, Index length) {
  tensor(out, rows, length).device(gpu()) = Half::rmsNorm(tensor(x, rows, length), 1) * forEachRow(gain, rows, length);
}

void layerNorm(half* out, half* x, half* gain, half* bias, Index rows, Index length) {
  tensor(out, rows, length).device(gpu()) =
      Half::layerNorm(tensor(x, rows, length), 1) * forEachRow(gain, rows, length) + forEachRow(bias, rows, length);
}

void softmax(half* out, half* x, half* mask, Index rows, Index length) {
  tensor(out, rows, length).device(gpu()) = Half::softmax(tensor(x, rows, length) + forEachRow(mask, rows, length), 1);
}

void strided(half* out, half* x, Index slabs, Index length, Index inner, Index layerNorm) {
  auto result = tensor(out, slabs, length, inner);
  if (layerNorm != 0) {
    result.device(gpu()) = Half::layerNorm(tensor(x, slabs, length, inner), 1);
  } else {
    result.device(gpu()) = Half::softmax(tensor(x, slabs, length, inner), 1);
  }
}

void scores(half* out, half* q, half* cache, Index heads, Index queries, Index keys, Index capacity, Index size) {
  const auto used = tensor(cache, heads, capacity, size)
                        .slice(Eigen::array<Index, 3>{0, 0, 0}, Eigen::array<Index, 3>{heads, keys, size});
  tensor(out, heads, queries, keys).device(gpu()) =
      Half::einsum<3>("hqd,hkd->hqk", tensor(q, heads, queries, size), used);
}

void take(half* out, half* table, Index* indices, Index rows, Index length) {
  tensor(out, rows, length).device(gpu()) = Half::take(tensor(table, rows, length), tensor(indices, rows), 0);
}

void topK(half* out, half* x, Index rows, Index length, Index k) {
  tensor(out, rows, k).device(gpu()) = Half::topK(tensor(x, rows, length), k, 1);
}
}

}  // namespace bench
