// SPDX-License-Identifier: MPL-2.0
// Finds the safetensors files that a path stands for, and the one that holds each tensor.

#ifndef HALF_IO_CHECKPOINT_H
#define HALF_IO_CHECKPOINT_H

#include <memory>
#include <set>

#include "SafetensorsHeader.h"
#include "SafetensorsIndex.h"
#include "TensorFile.h"

namespace Half::HALF_ISA::internal::io {

struct Shard {
  explicit Shard(const std::filesystem::path& path) : file(std::make_shared<const InputFile>(path)), header(*file) {}
  std::shared_ptr<const InputFile> file;
  SafetensorsHeader header;
};

class Checkpoint final : public Catalogue {
 public:
  static std::shared_ptr<const Checkpoint> at(const std::filesystem::path& path) {
    return reportingMemory(path, "its header", [&] { return std::make_shared<const Checkpoint>(path); });
  }

  explicit Checkpoint(std::filesystem::path given) : path_(std::move(given)) {
    std::error_code reportedOnOpening;
    if (std::filesystem::is_directory(path_, reportedOnOpening)) {
      addFolder();
    } else if (isIndex()) {
      addIndex(path_);
    } else {
      addWhole(path_);
    }
  }

  std::vector<TensorInfo> list() const override {
    return reportingMemory(path_, "the list of its tensors", [&] {
      std::vector<TensorInfo> tensors;
      tensors.reserve(shardOf_.size());
      for (const auto& item : shardOf_) tensors.push_back(info(std::string(item.first)));
      return tensors;
    });
  }

  bool contains(const std::string& name) const override { return shardOf_.count(name) != 0; }

  TensorInfo info(const std::string& name) const override {
    const auto& entry = find(name).header.entries.at(name);
    return {name, entry.type, entry.array.shape};
  }

  OpenArray open(const std::string& name) const override {
    const Shard& shard = find(name);
    const auto& entry = shard.header.entries.at(name);
    const std::string tensor = "tensor " + inQuotes(name);
    if (entry.array.element == nullptr) {
      shard.file->reject(tensor + " holds the type " + inQuotes(entry.type) +
                         ", not F16, BF16, F32, F64, F8_E4M3, F8_E5M2, integers or BOOL");
    }
    return {shard.file, entry.array, tensor};
  }

  std::map<std::string, std::string> metadata() const {
    return reportingMemory(path_, "its metadata", [&] {
      std::map<std::string, std::string> all;
      for (const auto& item : shards_)
        all.insert(item.second.header.metadata.begin(), item.second.header.metadata.end());
      return all;
    });
  }

 private:
  const Shard& find(const std::string& name) const {
    const auto found = shardOf_.find(name);
    if (found == shardOf_.end()) throw FileError(path_, "has no tensor " + inQuotes(name));
    return *found->second;
  }

  /// A safetensors file may have any name. It starts with a length whose upper four bytes are zero, as no JSON does.
  bool isIndex() const {
    if (path_.extension() != ".json") return false;
    const InputFile file(path_);
    return file.size() < 8 || file.text(4, 4, "its start") != std::string(4, '\0');
  }

  const Shard& addShard(const std::filesystem::path& file) {
    return shards_.try_emplace(file.string(), file).first->second;
  }

  void addWhole(const std::filesystem::path& file) {
    const Shard& shard = addShard(file);
    for (const auto& item : shard.header.entries) {
      const auto [other, isNew] = shardOf_.emplace(item.first, &shard);
      if (isNew) continue;
      throw FileError(path_, "has no index, and tensor " + inQuotes(item.first) + " is in both " +
                                 inQuotes(other->second->file->path().filename().string()) + " and " +
                                 inQuotes(file.filename().string()) + "; give the path of one");
    }
  }

  void addIndex(const std::filesystem::path& file) {
    const InputFile input(file);
    const SafetensorsIndex index(input);
    for (const auto& [tensor, name] : index.shards) {
      const Shard& shard = addShard(file.parent_path() / name);
      const auto entry = shard.header.entries.find(tensor);
      if (entry == shard.header.entries.end()) {
        input.reject("its shard " + inQuotes(name) + " has no tensor " + inQuotes(tensor));
      }
      shardOf_.emplace(entry->first, &shard);
    }
  }

  /// The two names that transformers looks for come first, since other copies of the weights often lie beside them.
  void addFolder() {
    const std::set<std::string> files = namesEndingIn(".safetensors"),
                                indices = namesEndingIn(".safetensors.index.json");
    const std::string usualFile = "model.safetensors", usualIndex = usualFile + ".index.json";
    if (files.count(usualFile) != 0) return addWhole(path_ / usualFile);
    if (indices.count(usualIndex) != 0) return addIndex(path_ / usualIndex);
    if (indices.size() == 1) return addIndex(path_ / *indices.begin());
    if (!indices.empty()) {
      throw FileError(path_, "has several indices, such as " + inQuotes(*indices.begin()) + " and " +
                                 inQuotes(*indices.rbegin()) + "; give the path of one");
    }
    if (files.empty()) throw FileError(path_, "is a folder with no *.safetensors or *.safetensors.index.json");
    for (const std::string& name : files) addWhole(path_ / name);
  }

  /// Hidden files are left out, such as the "._" twin that macOS gives to each file that it copies.
  std::set<std::string> namesEndingIn(std::string_view ending) const {
    std::set<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator item(path_, error), end; !error && item != end; item.increment(error)) {
      const std::string name = item->path().filename().string();
      if (name[0] != '.' && endsWith(name, ending)) names.insert(name);
    }
    if (error) throw FileError(path_, "cannot be listed: " + error.message());
    return names;
  }

  std::filesystem::path path_;
  /// By the name of the file.
  std::map<std::string, Shard> shards_;
  /// By the name of the tensor, which is kept in that shard's header.
  std::map<std::string_view, const Shard*> shardOf_;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_CHECKPOINT_H
