// SPDX-License-Identifier: MPL-2.0
// Lists, loads and saves safetensors files.

#ifndef HALF_IO_SAFETENSORS_H
#define HALF_IO_SAFETENSORS_H

#include "Checkpoint.h"

namespace Half {

/// The free text that a safetensors file carries beside its tensors.
using SafetensorsMetadata = std::map<std::string, std::string>;

/// A safetensors file, or the shards of a checkpoint, open for reading. Threads may load from it at the same time.
class SafetensorsFile : public TensorFile {
 public:
  /// Takes a file, a `*.safetensors.index.json`, or a folder with either. Reads and checks the headers only. Throws
  /// `FileError`.
  HALF_TAGGED explicit SafetensorsFile(const std::filesystem::path& path)
      : TensorFile(internal::io::Checkpoint::at(path)) {}

  /// That of all shards together. Where they differ, the first by name counts.
  HALF_TAGGED SafetensorsMetadata metadata() const {
    return static_cast<const internal::io::Checkpoint&>(*catalogue_).metadata();
  }
};

/// Saves tensors, each in its own scalar type: `saveSafetensors(path, {{"weight", w}, {"bias", b}})`. Throws
/// `FileError`, and then leaves any earlier file as it was.
HALF_TAGGED inline void saveSafetensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors,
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
