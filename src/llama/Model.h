// SPDX-License-Identifier: MPL-2.0
// A Llama's forward pass with a cache of keys and values, written once for the CPU and the GPU.
//
// The weights, the cache and the operands of products are half. The residual, which every layer adds to, is float.

#ifndef HALF_LLAMA_MODEL_H
#define HALF_LLAMA_MODEL_H

#include "Elementary.h"
#include "Weights.h"

#include <algorithm>

namespace llama {

/// `Machine` is one of those in ../common.
template <class Machine>
class Model {
  template <int Rank, class T = half>
  using Tensor = typename Machine::template Tensor<Rank, T>;
  template <int Rank>
  using Shape = Eigen::array<Index, Rank>;

 public:
  /// With room for `capacity` tokens in each sequence.
  Model(Machine& machine, const Config& config, Weights<Machine> weights, Index sequences, Index capacity)
      : machine_(machine),
        c_(config),
        weights_(std::move(weights)),
        rotations_(machine.hold(rotationsUpTo(capacity))),
        cache_(machine.make(config.layers, Index{2}, sequences, config.keyHeads, capacity, config.headSize)),
        lengths_(sequences) {}

  /// Appends an equal share of `tokens` to each of `sequences` from the `first` on. Returns the logits for what follows
  /// each, as [sequence, vocabulary].
  Host<2, float> append(const Tokens& tokens, Index first, Index sequences) {
    const auto rows = static_cast<Index>(tokens.size()), each = rows / sequences;
    Host<1, int> numbers(rows), positions(rows), lengths(sequences);
    for (Index row = 0; row < rows; ++row) {
      int& length = lengths_[first + row / each];
      numbers(row) = tokens[row], positions(row) = length;
      lengths(row / each) = ++length;
    }
    Step step = {first,
                 sequences,
                 each,
                 machine_.hold(lengths),
                 machine_.template make<float>(rows, Index{2}, c_.headSize),
                 machine_.template make<float>(rows, c_.width),
                 machine_.make(rows, c_.width)};
    auto& device = machine_.device;
    step.rotations.device(device) = Half::take(rotations_, machine_.hold(positions), 0);
    step.x.device(device) = Half::take(weights_.embedding, machine_.hold(numbers), 0).template cast<float>();

    for (Index layer = 0; layer < c_.layers; ++layer) {
      attend(layer, step);
      runNetwork(weights_.layers[layer], step);
    }

    auto last = machine_.make(sequences, c_.width);
    auto logits = machine_.template make<float>(sequences, c_.vocabulary);
    normalise(step, weights_.lastGain);
    last.device(device) = step.normal.reshape(Shape<3>{sequences, each, c_.width}).chip(each - 1, 1);
    logits.device(device) = wideLinear(last, weights_.unembedding());
    return machine_.fetch(logits);
  }

 private:
  /// What the layers of one `append` share. A row is one token of one sequence.
  struct Step {
    Index first, sequences, tokens;
    /// With the new tokens.
    Tensor<1, int> lengths;
    Tensor<3, float> rotations;
    Tensor<2, float> x;
    Tensor<2> normal;

    Index rows() const { return sequences * tokens; }
  };

  void attend(Index layer, Step& step) {
    auto& device = machine_.device;
    const auto& weights = weights_.layers[layer];
    const Index rows = step.rows(), size = c_.headSize, turning = c_.heads + c_.keyHeads, all = turning + c_.keyHeads;
    auto projected = machine_.make(rows, all * size), turned = machine_.make(rows, turning * size),
         attended = machine_.make(rows, c_.heads * size);
    normalise(step, weights.attentionGain);
    projected.device(device) = Half::einsum<2>("ri,oi->ro", step.normal, weights.project);

    // Element i of a query or key turns with element i + size / 2, by an angle that grows with the position.
    const Shape<4> pairs = {rows, turning, 2, size / 2};
    const auto unturned = projected.reshape(Shape<4>{rows, all, 2, size / 2}).slice(Shape<4>{0, 0, 0, 0}, pairs);
    const auto partners = unturned.reverse(Eigen::array<bool, 4>{false, false, true, false});
    const auto factor = [&](Index which) {
      return step.rotations.chip(which, 1)
          .reshape(Shape<4>{rows, 1, 2, size / 2})
          .broadcast(Shape<4>{1, turning, 1, 1});
    };
    turned.reshape(pairs).device(device) =
        (unturned.template cast<float>() * factor(0) + partners.template cast<float>() * factor(1))
            .template cast<half>();

    // These views, of [sequence, head, token, element], are only strides.
    const Shape<4> swapped = {0, 2, 1, 3};
    const auto headsOf = [&](const Tensor<2>& x, Index from, Index count) {
      return x.reshape(Shape<4>{step.sequences, step.tokens, x.dimension(1) / size, size})
          .slice(Shape<4>{0, 0, from, 0}, Shape<4>{step.sequences, step.tokens, count, size})
          .shuffle(swapped);
    };
    const auto cached = [&](Index part, Index sequence, Index sequences, Index token, Index tokens) {
      return cache_
          .slice(Shape<6>{layer, part, step.first + sequence, 0, token, 0},
                 Shape<6>{1, 1, sequences, c_.keyHeads, tokens, size})
          .reshape(Shape<4>{sequences, c_.keyHeads, tokens, size});
    };
    const auto lengths = lengths_.begin() + step.first;
    // Neighbours of one length are stored together.
    for (Index begin = 0, end = 0; begin < step.sequences; begin = end) {
      while (end < step.sequences && lengths[end] == lengths[begin]) ++end;
      const Shape<4> corner = {begin, 0, 0, 0}, extents = {end - begin, c_.keyHeads, step.tokens, size};
      const Index token = lengths[begin] - step.tokens;
      cached(kKeys, begin, end - begin, token, step.tokens).device(device) =
          headsOf(turned, c_.heads, c_.keyHeads).slice(corner, extents);
      cached(kValues, begin, end - begin, token, step.tokens).device(device) =
          headsOf(projected, turning, c_.keyHeads).slice(corner, extents);
    }

    Half::AttentionOptions options;
    options.causal = true;
    options.keyLengths = step.lengths.data();
    const Index longest = *std::max_element(lengths, lengths + step.sequences);
    attended.reshape(Shape<4>{step.sequences, step.tokens, c_.heads, size}).device(device) =
        Half::attention(headsOf(turned, 0, c_.heads), cached(kKeys, 0, step.sequences, 0, longest),
                        cached(kValues, 0, step.sequences, 0, longest), options)
            .shuffle(swapped);
    step.x.device(device) = step.x + wideLinear(attended, weights.merge);
  }

  void runNetwork(const typename Weights<Machine>::Layer& weights, Step& step) {
    auto& device = machine_.device;
    auto expanded = machine_.make(step.rows(), 2 * c_.hidden), hidden = machine_.make(step.rows(), c_.hidden);
    normalise(step, weights.networkGain);
    expanded.device(device) = Half::einsum<2>("ri,oi->ro", step.normal, weights.expand);
    const Shape<2> part = {step.rows(), c_.hidden};
    const auto gate = expanded.slice(Shape<2>{0, 0}, part), gated = expanded.slice(Shape<2>{0, c_.hidden}, part);
    const auto wide = [](const auto& x) { return x.template cast<float>(); };
    // The sigmoid of a half is the same on every device, and that of a float is not.
    hidden.device(device) = (wide(gate) * wide(gate.sigmoid()) * wide(gated)).template cast<half>();
    step.x.device(device) = step.x + wideLinear(hidden, weights.shrink);
  }

  void normalise(Step& step, const Tensor<1>& gain) {
    const auto gains = gain.reshape(Shape<2>{1, c_.width}).broadcast(Shape<2>{step.rows(), 1});
    step.normal.device(machine_.device) =
        (Half::rmsNorm(step.x, 1, c_.epsilon) * gains.template cast<float>()).template cast<half>();
  }

  /// Halves in and floats out, on tensor cores.
  static auto wideLinear(const Tensor<2>& x, const Tensor<2>& weight) {
    return Half::einsum<2>("ri,oi->ro", x.template cast<float>(), weight.template cast<float>());
  }

  /// For each position, what each element of a head is multiplied by, and then what its partner is.
  Host<3, float> rotationsUpTo(Index capacity) const {
    const Index pairs = c_.headSize / 2;
    Host<3, float> table(capacity, 2, c_.headSize);
    for (Index i = 0; i < pairs; ++i) {
      const std::complex<double> step = turnBy(c_.frequencies[i]);
      std::complex<double> turn = 1;
      for (Index position = 0; position < capacity; ++position, turn *= step) {
        table(position, 0, i) = table(position, 0, pairs + i) = static_cast<float>(turn.real());
        table(position, 1, pairs + i) = static_cast<float>(turn.imag());
        table(position, 1, i) = -table(position, 1, pairs + i);
      }
    }
    return table;
  }

  static constexpr Index kKeys = 0, kValues = 1;

  Machine& machine_;
  const Config& c_;
  Weights<Machine> weights_;
  Tensor<3, float> rotations_;
  /// [layer, keys or values, sequence, head, token, element]. What is past a sequence's length is not set.
  Tensor<6> cache_;
  std::vector<int> lengths_;
};

}  // namespace llama

#endif  // HALF_LLAMA_MODEL_H
