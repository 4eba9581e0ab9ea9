// SPDX-License-Identifier: MPL-2.0

#include "Config.h"

#include "Elementary.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <optional>
#include <stdexcept>

namespace llama {
namespace {

using Json = nlohmann::json;

constexpr Index kLargestSize = Index{1} << 24, kLargestHead = 256, kLargestFile = 1 << 20;

/// An object of the file. As in transformers, a setting that is null counts as left out.
class Settings {
 public:
  explicit Settings(const Json& object) : object_(&object) {}

  bool has(const char* name) const { return object_->contains(name) && !object_->at(name).is_null(); }

  Settings group(const char* name) const {
    if (!object_->at(name).is_object()) reject(name, "must be an object");
    return Settings(object_->at(name));
  }

  /// Without `usual`, the setting must be there.
  double positive(const char* name, std::optional<double> usual = std::nullopt) const {
    if (!has(name)) return usual ? *usual : throw std::invalid_argument(std::string(name) + " is missing");
    const Json& value = object_->at(name);
    if (!value.is_number() || value <= 0) reject(name, "must be a positive number");
    return value;
  }

  Index size(const char* name, std::optional<double> usual = std::nullopt) const {
    const double value = positive(name, usual);
    if (value != std::floor(value) || value > kLargestSize) reject(name, "must be a whole number, up to 2^24");
    return static_cast<Index>(value);
  }

  /// One of the values that are implemented. The first stands for a setting that is left out.
  Json choice(const char* name, const std::vector<Json>& implemented) const {
    if (!has(name)) return implemented.front();
    if (std::count(implemented.begin(), implemented.end(), object_->at(name)) == 0) reject(name, "is not implemented");
    return object_->at(name);
  }

 private:
  [[noreturn]] void reject(const char* name, const char* why) const {
    const Json& value = object_->at(name);
    throw std::invalid_argument(name + (value.is_structured() ? " " : " = " + value.dump() + " ") + why);
  }

  const Json* object_;
};

/// transformers 5 keeps all the rotary settings in `rope_parameters`. Before, the base stood beside `rope_scaling`.
std::vector<double> frequenciesOf(const Settings& model, Index headSize) {
  constexpr double kUsualBase = 10000;
  const Json none = Json::object();
  const char* const group = model.has("rope_scaling") ? "rope_scaling" : "rope_parameters";
  const Settings rope = model.has(group) ? model.group(group) : Settings(none);
  const Settings parameters = model.has("rope_parameters") ? model.group("rope_parameters") : rope;
  const Json kind = rope.choice(rope.has("rope_type") ? "rope_type" : "type", {"default", "linear", "llama3"});
  for (const Settings& settings : {model, rope}) settings.choice("partial_rotary_factor", {1});
  const double base = parameters.positive("rope_theta", model.positive("rope_theta", kUsualBase));
  const double slowing = kind == "default" ? 1 : rope.positive("factor");

  std::vector<double> frequencies;
  for (Index element = 0; element < headSize; element += 2) {
    const double frequency = 1 / fractionalPower(base, static_cast<double>(element) / static_cast<double>(headSize));
    // Llama 3 slows only the pairs that made few turns in the context that it was first trained on.
    double kept = 0;
    if (kind == "llama3") {
      const double turns = rope.positive("original_max_position_embeddings") * frequency / kTurn;
      const double few = rope.positive("low_freq_factor"), many = rope.positive("high_freq_factor");
      kept = turns <= few ? 0 : turns >= many ? 1 : (turns - few) / (many - few);
    }
    frequencies.push_back(frequency * (kept + (1 - kept) / slowing));
  }
  return frequencies;
}

Config configOf(const Json& file) {
  constexpr double kUsualEpsilon = 1e-6, kUsualPositions = 2048;
  if (!file.is_object()) throw std::invalid_argument("must hold a JSON object");
  const Settings model(file);
  model.choice("model_type", {"llama"});
  model.choice("hidden_act", {"silu", "swish"});
  for (const char* name : {"attention_bias", "mlp_bias"}) model.choice(name, {false});
  for (const char* name : {"quantization_config", "sliding_window"}) model.choice(name, {nullptr});

  Config config = {};
  config.vocabulary = model.size("vocab_size");
  config.width = model.size("hidden_size");
  config.hidden = model.size("intermediate_size");
  config.layers = model.size("num_hidden_layers");
  config.heads = model.size("num_attention_heads");
  config.keyHeads = model.size("num_key_value_heads", config.heads);
  config.headSize = model.size("head_dim", config.width / config.heads);
  config.positions = model.size("max_position_embeddings", kUsualPositions);
  config.epsilon = static_cast<float>(model.positive("rms_norm_eps", kUsualEpsilon));
  config.tied = model.choice("tie_word_embeddings", {false, true});
  if (config.heads % config.keyHeads != 0)
    throw std::invalid_argument("num_attention_heads must be a multiple of num_key_value_heads");
  if (config.headSize == 0 || config.headSize % 2 != 0 || config.headSize > kLargestHead)
    throw std::invalid_argument("head_dim is " + std::to_string(config.headSize) + ", but must be even, and 2 to 256");
  config.frequencies = frequenciesOf(model, config.headSize);
  return config;
}

}  // namespace

Config readConfig(const std::filesystem::path& path) try {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  if (std::filesystem::file_size(path) > kLargestFile) throw std::runtime_error("is over the limit of 1 MiB");
  return configOf(Json::parse(file));
} catch (const std::exception& error) {
  throw std::runtime_error(path.string() + ": " + error.what());
}

}  // namespace llama
