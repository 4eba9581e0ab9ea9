// SPDX-License-Identifier: MPL-2.0
// The forward pass of a transformer block with causal attention, written once for the CPU and the GPU.
//
// Everything in memory is half. Within a statement the work is in float, and is rounded once by the final cast.

#ifndef HALF_TRANSFORMER_BLOCK_H
#define HALF_TRANSFORMER_BLOCK_H

#include "Model.h"

#include <chrono>
#include <cmath>
#include <limits>

namespace transformer {

/// A functor, because an expression that names a product twice cannot be its epilogue.
struct Gelu {
  EIGEN_DEVICE_FUNC float operator()(float x) const { return 0.5F * x * (1 + erff(x * 0.70710678F)); }
};

/// `Machine` is one of those in ../common.
template <class Machine>
class Block {
  template <int Rank>
  using Tensor = typename Machine::template Tensor<Rank>;
  template <int Rank>
  using Shape = Eigen::array<Index, Rank>;

 public:
  Block(Machine& machine, const Job& job)
      : machine_(machine),
        batch_(job.input.dimension(0)),
        tokens_(job.input.dimension(1)),
        width_(job.input.dimension(2)),
        heads_(job.heads),
        weights_{hold(job.weights.norm1), hold(job.weights.norm2),  hold(job.weights.project),
                 hold(job.weights.merge), hold(job.weights.expand), hold(job.weights.shrink)},
        mask_(machine.hold(causalMask(storedTokens()))),
        normal_(zeros(batch_, tokens_, width_)),
        projected_(zeros(batch_, tokens_, 3 * width_)),
        attended_(zeros(batch_, tokens_, width_)),
        hidden_(zeros(batch_, tokens_, job.weights.expand.bias.size())),
        scores_(zeros(batch_, heads_, storedTokens(), storedTokens())) {}

  void forward(const Tensor<3>& x, Tensor<3>& y) {
    auto& device = machine_.device;
    const Index size = width_ / heads_;

    normalise(x, weights_.norm1);
    projected_.device(device) = linear(normal_, weights_.project).template cast<half>();
    const auto parts = projected_.reshape(Shape<5>{batch_, tokens_, 3, heads_, size});
    // These views are only strides, so nothing is copied or transposed.
    const Shape<4> byHead = {0, 2, 1, 3};
    const auto queries = parts.chip(0, 2).shuffle(byHead), keys = parts.chip(1, 2).shuffle(byHead),
               values = parts.chip(2, 2).shuffle(byHead);
    auto attended = attended_.reshape(Shape<4>{batch_, tokens_, heads_, size});
    if (size <= kLargestFusedHead) {
      Half::AttentionOptions options;
      options.causal = true;
      attended.device(device) = Half::attention(queries, keys, values, options).shuffle(byHead);
    } else {
      scores_.device(device) = Half::einsum<4>("bhqd,bhkd->bhqk", queries * half(1 / std::sqrt(size)), keys);
      scores_.device(device) = Half::softmax(scores_ + mask_.broadcast(Shape<4>{batch_, heads_, 1, 1}), 3);
      attended.device(device) = Half::einsum<4>("bhqk,bhkd->bqhd", scores_, values);
    }
    addLinear(x, attended_, weights_.merge, y);

    normalise(y, weights_.norm2);
    hidden_.device(device) = linear(normal_, weights_.expand).unaryExpr(Gelu()).template cast<half>();
    addLinear(y, hidden_, weights_.shrink, y);
  }

 private:
  /// Half::attention takes no larger heads. Theirs is written out, with its scores in memory.
  static constexpr Index kLargestFusedHead = 256;

  Index storedTokens() const { return width_ / heads_ > kLargestFusedHead ? tokens_ : 0; }

  auto forEachToken(const Tensor<1>& vector) const {
    return vector.reshape(Shape<3>{1, 1, vector.size()}).broadcast(Shape<3>{batch_, tokens_, 1}).template cast<float>();
  }

  /// An expression. On a GPU it becomes one kernel on tensor cores, together with whatever is applied to it.
  auto linear(const Tensor<3>& x, const Affine<Tensor<2>, Tensor<1>>& layer) const {
    return Half::einsum<3>("bti,oi->bto", x.template cast<float>(), layer.weight.template cast<float>()) +
           forEachToken(layer.bias);
  }

  /// `sum` may be `residual`.
  void addLinear(const Tensor<3>& residual, const Tensor<3>& x, const Affine<Tensor<2>, Tensor<1>>& layer,
                 Tensor<3>& sum) {
    sum.device(machine_.device) = (residual.template cast<float>() + linear(x, layer)).template cast<half>();
  }

  void normalise(const Tensor<3>& x, const Affine<Tensor<1>, Tensor<1>>& layer) {
    const auto standard = Half::layerNorm(x.template cast<float>(), 2, 1e-5F);
    normal_.device(machine_.device) =
        (standard * forEachToken(layer.weight) + forEachToken(layer.bias)).template cast<half>();
  }

  /// Minus infinity where the key comes after the query.
  static Host<4> causalMask(Index tokens) {
    Host<4> mask(1, 1, tokens, tokens);
    for (Index query = 0; query < tokens; ++query) {
      for (Index key = 0; key < tokens; ++key)
        mask(0, 0, query, key) = key > query ? -std::numeric_limits<half>::infinity() : half(0);
    }
    return mask;
  }

  template <int Rank>
  Affine<Tensor<Rank>, Tensor<1>> hold(const Affine<Host<Rank>, Host<1>>& layer) {
    return {machine_.hold(layer.weight), machine_.hold(layer.bias)};
  }

  template <class... Extents>
  auto zeros(Extents... extents) {
    return machine_.hold(Host<sizeof...(Extents)>(extents...).setZero());
  }

  Machine& machine_;
  Index batch_, tokens_, width_, heads_;
  Weights<Tensor<2>, Tensor<1>> weights_;
  Tensor<4> mask_;
  Tensor<3> normal_, projected_, attended_, hidden_;
  Tensor<4> scores_;
};

/// One pass for the result, and then those that are timed.
template <class Machine>
Result run(Machine& machine, const Job& job) {
  Block<Machine> block(machine, job);
  auto input = machine.hold(job.input), output = machine.hold(job.input);
  block.forward(input, output);
  Result result = {machine.fetch(output), machine.name(), 0};
  const auto start = std::chrono::steady_clock::now();
  for (int pass = 0; pass < job.timedPasses; ++pass) block.forward(input, output);
  machine.wait();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace transformer

#endif  // HALF_TRANSFORMER_BLOCK_H
