// SPDX-License-Identifier: MPL-2.0
// The index of a checkpoint in shards: a JSON object whose "weight_map" gives the file of each tensor.

#ifndef HALF_IO_SAFETENSORS_INDEX_H
#define HALF_IO_SAFETENSORS_INDEX_H

#include <map>

#include "InputFile.h"
#include "JsonWalker.h"

namespace Half::HALF_ISA::internal::io {

/// In bytes; several times the index of a model with a hundred thousand tensors.
inline constexpr Index kLongestIndex = 100'000'000;

class SafetensorsIndex final : JsonWalker {
 public:
  /// The name of each tensor's shard, relative to the index's folder and inside it.
  std::map<std::string, std::string> shards;

  explicit SafetensorsIndex(const InputFile& file) : JsonWalker(file, "") {
    file.rejectIfLfsPointer();
    if (file.size() > kLongestIndex) {
      reject("has " + std::to_string(file.size()) + " bytes, and the limit for an index is " +
             std::to_string(kLongestIndex));
    }
    walk(file.text(0, file.size(), "its text"));
    if (!hasMap_) reject("is not the index of a checkpoint: it has no 'weight_map'");
  }

 private:
  void visit(const Place& place, JsonValue value) override {
    if (place[0] != "weight_map") return;
    if (place.size() == 1) {
      if (std::exchange(hasMap_, true)) rejectRepeated(place[0]);
      if (value.kind != Kind::Object) reject("its 'weight_map' is not a JSON object");
      return;
    }
    const auto rejectShard = [&](const char* cause) {
      reject("the shard " + inQuotes(value.text) + " of tensor " + inQuotes(place[1]) + cause);
    };
    if (value.kind != Kind::String || value.text.empty() || value.text.size() > kLongestName ||
        value.text.find('\0') != std::string::npos) {
      rejectShard(" is not the name of a file");
    }
    // Only the name is judged, not where it leads: Hugging Face's cache links every file to another folder.
    const std::filesystem::path shard = value.text;
    if (shard.is_absolute() || std::find(shard.begin(), shard.end(), "..") != shard.end()) {
      rejectShard(" is outside the index's folder");
    }
    if (!shards.emplace(place[1], shard.lexically_normal().string()).second) rejectRepeated(place[1]);
  }

  /// In bytes, as Linux's PATH_MAX.
  static constexpr std::size_t kLongestName = 4096;

  bool hasMap_ = false;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_SAFETENSORS_INDEX_H
