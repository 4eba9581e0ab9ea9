// SPDX-License-Identifier: MPL-2.0
// A Llama's sizes and settings, from the config.json that Hugging Face's transformers saves.

#ifndef HALF_LLAMA_CONFIG_H
#define HALF_LLAMA_CONFIG_H

#include <cstddef>
#include <filesystem>
#include <vector>

namespace llama {

using Index = std::ptrdiff_t;

struct Config {
  Index vocabulary, width, hidden, layers, heads, keyHeads, headSize, positions;
  float epsilon;
  /// Whether the embedding is also the last layer.
  bool tied;
  /// For each pair of a head's elements, the radians that it turns by from one position to the next.
  std::vector<double> frequencies;
};

/// Throws, naming the file and the setting, if one is wrong or is not implemented.
Config readConfig(const std::filesystem::path& path);

}  // namespace llama

#endif  // HALF_LLAMA_CONFIG_H
