// SPDX-License-Identifier: MPL-2.0
// Lists, loads and saves safetensors files.

#ifndef HALF_IO_SAFETENSORS_H
#define HALF_IO_SAFETENSORS_H

#include "Checkpoint.h"
#include "TensorFile.h"

namespace Half {

/// The free text that a safetensors file carries beside its tensors.
using SafetensorsMetadata = std::map<std::string, std::string>;

/// A safetensors file, or the shards of a checkpoint, open for reading. Copies share the open files, and threads may
/// load from them at the same time.
class SafetensorsFile : public TensorFile {
 public:
  /// Takes a file, a `*.safetensors.index.json`, or a folder with either. Reads and checks the headers only. Throws
  /// `FileError`.
  explicit SafetensorsFile(const std::filesystem::path& path)
      : checkpoint_(internal::io::reportingMemory(
            path, "its header", [&] { return std::make_shared<const internal::io::Checkpoint>(path); })) {}

  std::vector<TensorInfo> list() const override {
    return internal::io::reportingMemory(checkpoint_->path, "the list of its tensors", [&] {
      std::vector<TensorInfo> tensors;
      tensors.reserve(checkpoint_->shardOf.size());
      for (const auto& item : checkpoint_->shardOf) tensors.push_back(info(std::string(item.first)));
      return tensors;
    });
  }

  bool contains(const std::string& name) const override { return checkpoint_->shardOf.count(name) != 0; }

  TensorInfo info(const std::string& name) const override {
    const auto& entry = shardOf(name).header.entries.at(name);
    return {name, entry.type, entry.array.shape};
  }

  /// That of all shards together. Where they differ, the first by name counts.
  SafetensorsMetadata metadata() const {
    return internal::io::reportingMemory(checkpoint_->path, "its metadata", [&] {
      SafetensorsMetadata all;
      for (const auto& item : checkpoint_->shards) {
        all.insert(item.second.header.metadata.begin(), item.second.header.metadata.end());
      }
      return all;
    });
  }

 private:
  const internal::io::Shard& shardOf(const std::string& name) const {
    const auto found = checkpoint_->shardOf.find(name);
    if (found != checkpoint_->shardOf.end()) return *found->second;
    throw FileError(checkpoint_->path, "has no tensor " + internal::io::inQuotes(name));
  }

  internal::io::OpenArray openArray(const std::string& name) const override {
    const internal::io::Shard& shard = shardOf(name);
    const auto& entry = shard.header.entries.at(name);
    const std::string tensor = "tensor " + internal::io::inQuotes(name);
    if (entry.array.element == nullptr) {
      shard.file.reject(tensor + " holds the type " + internal::io::inQuotes(entry.type) +
                        ", not F16, BF16, F32, F64, F8_E4M3, F8_E5M2, integers or BOOL");
    }
    return {{checkpoint_, &shard.file}, entry.array, tensor};
  }

  std::shared_ptr<const internal::io::Checkpoint> checkpoint_;
};

/// Saves tensors, each in its own scalar type: `saveSafetensors(path, {{"weight", w}, {"bias", b}})`. Throws
/// `FileError`, and then leaves any earlier file as it was.
inline void saveSafetensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors,
                            const SafetensorsMetadata& metadata = {}) {
  namespace io = internal::io;
  // The widest types come first, so that every tensor is aligned for readers that map the file.
  std::multimap<int, const NamedTensor*> order;
  for (const NamedTensor& tensor : tensors) order.emplace(-tensor.array().element->size, &tensor);

  nlohmann::json header = nlohmann::json::object();
  if (!metadata.empty()) header[std::string(io::kMetadataKey)] = metadata;
  internal::Index offset = 0;
  for (const auto& item : order) {
    const std::string& name = item.second->name();
    const io::HostArray& array = item.second->array();
    if (name == io::kMetadataKey) throw FileError(path, "no tensor may be called " + io::inQuotes(name));
    if (header.contains(name)) throw FileError(path, "two tensors are called " + io::inQuotes(name));
    header[name] = {{"dtype", std::string(array.element->safetensorsName)},
                    {"shape", array.shape},
                    {"data_offsets", {offset, offset + array.bytes()}}};
    offset += array.bytes();
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const nlohmann::json::exception& error) {
    throw FileError(path, std::string("names and metadata must be UTF-8: ") + error.what());
  }
  text.append((0 - text.size()) % 8, ' ');
  const std::uint64_t length = text.size();
  if (length > io::kLongestSafetensorsHeader) throw FileError(path, "its header would be over the limit of 100 MB");

  io::OutputFile file(path);
  file.write(&length, sizeof length);
  file.write(text);
  io::reportingMemory(path, "a row-major copy of a tensor", [&] {
    for (const auto& item : order) io::writeRowMajor(file, item.second->array());
  });
  file.commit();
}

}  // namespace Half

#endif  // HALF_IO_SAFETENSORS_H
