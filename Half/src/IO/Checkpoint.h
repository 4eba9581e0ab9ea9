// SPDX-License-Identifier: MPL-2.0
// Finds the safetensors files that a path stands for, and the one that holds each tensor.

#ifndef HALF_IO_CHECKPOINT_H
#define HALF_IO_CHECKPOINT_H

#include <memory>
#include <set>

#include "SafetensorsHeader.h"
#include "SafetensorsIndex.h"

namespace Half::internal::io {

struct Shard {
  explicit Shard(const std::filesystem::path& path) : file(path), header(file) {}
  InputFile file;
  SafetensorsHeader header;
};

class Checkpoint {
 public:
  /// As it was given.
  std::filesystem::path path;
  /// By the name of the tensor, which is kept in that shard's header.
  std::map<std::string_view, const Shard*> shardOf;
  /// By the name of the file.
  std::map<std::string, Shard> shards;

  explicit Checkpoint(std::filesystem::path given) : path(std::move(given)) {
    std::error_code reportedOnOpening;
    if (std::filesystem::is_directory(path, reportedOnOpening)) {
      addFolder();
    } else if (isIndex()) {
      addIndex(path);
    } else {
      addWhole(path);
    }
  }

 private:
  /// A safetensors file may have any name. It starts with a length whose upper four bytes are zero, as no JSON does.
  bool isIndex() const {
    if (path.extension() != ".json") return false;
    const InputFile file(path);
    return file.size() < 8 || file.text(4, 4, "its start") != std::string(4, '\0');
  }

  const Shard& open(const std::filesystem::path& file) { return shards.try_emplace(file.string(), file).first->second; }

  void addWhole(const std::filesystem::path& file) {
    const Shard& shard = open(file);
    for (const auto& item : shard.header.entries) {
      const auto [other, isNew] = shardOf.emplace(item.first, &shard);
      if (isNew) continue;
      throw FileError(path, "has no index, and tensor " + inQuotes(item.first) + " is in both " +
                                inQuotes(other->second->file.path().filename().string()) + " and " +
                                inQuotes(file.filename().string()) + "; give the path of one");
    }
  }

  void addIndex(const std::filesystem::path& file) {
    const InputFile input(file);
    const SafetensorsIndex index(input);
    for (const auto& [tensor, name] : index.shards) {
      const Shard& shard = open(file.parent_path() / name);
      const auto entry = shard.header.entries.find(tensor);
      if (entry == shard.header.entries.end()) {
        input.reject("its shard " + inQuotes(name) + " has no tensor " + inQuotes(tensor));
      }
      shardOf.emplace(entry->first, &shard);
    }
  }

  /// The two names that transformers looks for come first, since other copies of the weights often lie beside them.
  void addFolder() {
    const std::set<std::string> files = namesEndingIn(".safetensors"),
                                indices = namesEndingIn(".safetensors.index.json");
    const std::string usualFile = "model.safetensors", usualIndex = usualFile + ".index.json";
    if (files.count(usualFile) != 0) return addWhole(path / usualFile);
    if (indices.count(usualIndex) != 0) return addIndex(path / usualIndex);
    if (indices.size() == 1) return addIndex(path / *indices.begin());
    if (!indices.empty()) {
      throw FileError(path, "has several indices, such as " + inQuotes(*indices.begin()) + " and " +
                                inQuotes(*indices.rbegin()) + "; give the path of one");
    }
    if (files.empty()) throw FileError(path, "is a folder with no *.safetensors or *.safetensors.index.json");
    for (const std::string& name : files) addWhole(path / name);
  }

  /// Hidden files are left out, such as the "._" twin that macOS gives to each file that it copies.
  std::set<std::string> namesEndingIn(std::string_view ending) const {
    std::set<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator item(path, error), end; !error && item != end; item.increment(error)) {
      const std::string name = item->path().filename().string();
      if (name[0] != '.' && endsWith(name, ending)) names.insert(name);
    }
    if (error) throw FileError(path, "cannot be listed: " + error.message());
    return names;
  }
};

}  // namespace Half::internal::io

#endif  // HALF_IO_CHECKPOINT_H
