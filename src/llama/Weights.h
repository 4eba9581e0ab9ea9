// SPDX-License-Identifier: MPL-2.0
// A Llama's weights in a device's memory, from a checkpoint with Hugging Face's names.

#ifndef HALF_LLAMA_WEIGHTS_H
#define HALF_LLAMA_WEIGHTS_H

#include "../common/Spell.h"
#include "Job.h"

#include <cstdio>
#include <optional>
#include <utility>

namespace llama {

/// A linear layer's matrix is [outputs, inputs].
template <class Machine>
struct Weights {
  using Vector = typename Machine::template Tensor<1>;
  using Matrix = typename Machine::template Tensor<2>;

  /// Layers with the same input are one product: `project` gives queries, keys and values, and `expand` gates and what
  /// they gate.
  struct Layer {
    Vector attentionGain, networkGain;
    Matrix project, merge, expand, shrink;
  };

  Matrix embedding;
  std::optional<Matrix> untied;
  Vector lastGain;
  std::vector<Layer> layers;

  const Matrix& unembedding() const { return untied ? *untied : embedding; }
};

template <class Machine>
class WeightReader {
 public:
  WeightReader(Machine& machine, const Job& job) : machine_(machine), job_(job), file_(job.folder) {
    options_.throwOnOverflow = true;
  }

  Weights<Machine> read() const {
    const Config& c = job_.config;
    // Of two tied tensors, either may be the one that was saved.
    const std::string embedding = "model.embed_tokens.weight", head = "lm_head.weight";
    const bool onlyHead = c.tied && !file_.contains(embedding) && file_.contains(head);
    Weights<Machine> weights = {load(onlyHead ? head : embedding, c.vocabulary, c.width),
                                c.tied ? std::nullopt : std::optional(load(head, c.vocabulary, c.width)),
                                load("model.norm.weight", c.width),
                                {}};
    for (Index i = 0; i < c.layers; ++i) {
      weights.layers.push_back(readLayer("model.layers." + std::to_string(i) + "."));
      std::fprintf(stderr, "loaded layer %td of %td%c", i + 1, c.layers, i + 1 < c.layers ? '\r' : '\n');
    }
    return weights;
  }

 private:
  typename Weights<Machine>::Layer readLayer(const std::string& prefix) const {
    const Config& c = job_.config;
    const Index queries = c.heads * c.headSize, keys = c.keyHeads * c.headSize;
    const std::string attention = prefix + "self_attn.", network = prefix + "mlp.";
    return {load(prefix + "input_layernorm.weight", c.width),
            load(prefix + "post_attention_layernorm.weight", c.width),
            stack({{attention + "q_proj.weight", queries},
                   {attention + "k_proj.weight", keys},
                   {attention + "v_proj.weight", keys}}),
            load(attention + "o_proj.weight", c.width, queries),
            stack({{network + "gate_proj.weight", c.hidden}, {network + "up_proj.weight", c.hidden}}),
            load(network + "down_proj.weight", c.width, c.hidden)};
  }

  void require(const std::string& name, const std::vector<Index>& needed) const {
    const std::vector<Index> found = file_.info(name).shape;
    if (found == needed) return;
    throw Half::FileError(job_.folder, "tensor '" + name + "' is " + common::spell(found) + ", but config.json needs " +
                                           common::spell(needed));
  }

  template <class... Extents>
  auto load(const std::string& name, Extents... extents) const {
    require(name, {extents...});
    return machine_.template load<sizeof...(Extents)>(file_, name, options_);
  }

  /// The matrices of these names and rows, one under another.
  typename Weights<Machine>::Matrix stack(const std::vector<std::pair<std::string, Index>>& parts) const {
    const Index width = job_.config.width;
    Index total = 0;
    for (const auto& [name, rows] : parts) require(name, {rows, width}), total += rows;
    auto whole = machine_.make(total, width);
    Eigen::array<Index, 2> corner = {0, 0};
    for (const auto& [name, rows] : parts) {
      whole.slice(corner, Eigen::array<Index, 2>{rows, width}).device(machine_.device) = load(name, rows, width);
      corner[0] += rows;
    }
    return whole;
  }

  Machine& machine_;
  const Job& job_;
  Half::SafetensorsFile file_;
  Half::LoadOptions options_;
};

}  // namespace llama

#endif  // HALF_LLAMA_WEIGHTS_H
