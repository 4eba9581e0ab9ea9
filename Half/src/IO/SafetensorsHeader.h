// SPDX-License-Identifier: MPL-2.0
// The header of a safetensors file: a length, then a JSON object that says where each tensor's bytes are.

#ifndef HALF_IO_SAFETENSORS_HEADER_H
#define HALF_IO_SAFETENSORS_HEADER_H

#include <map>

#include "ElementReader.h"
#include "InputFile.h"
#include "JsonWalker.h"

namespace Half::HALF_ISA::internal::io {

/// The format's own limit.
inline constexpr Index kLongestSafetensorsHeader = 100'000'000;
inline constexpr std::string_view kMetadataKey = "__metadata__";

class SafetensorsHeader final : JsonWalker {
 public:
  struct Entry {
    std::string type;
    /// Its element is null for a type that we can list but not load.
    StoredArray array;
    Index bytes = 0;
  };

  std::map<std::string, Entry> entries;
  std::map<std::string, std::string> metadata;

  explicit SafetensorsHeader(const InputFile& file) : JsonWalker(file, "its header "), file_(file) {
    file.rejectIfLfsPointer();
    std::uint64_t length = 0;
    file.require(0, 8, "the length of its header");
    file.read(0, 8, &length);
    if (length > kLongestSafetensorsHeader) {
      file.reject("is not a safetensors file: it claims a header of " + std::to_string(length) +
                  " bytes, and the limit is " + std::to_string(kLongestSafetensorsHeader));
    }
    walk(file.text(8, static_cast<Index>(length), "its header"));
    locate(8 + static_cast<Index>(length));
  }

 private:
  void visit(const Place& place, JsonValue value) override {
    if (place.size() == 1) {
      if (place[0] == kMetadataKey ? std::exchange(hasMetadata_, true) : entries.count(place[0]) != 0) {
        rejectRepeated(place[0]);
      }
      fields_ = {};
    }
    place[0] == kMetadataKey ? visitMetadata(place, std::move(value)) : visitEntry(place, std::move(value));
  }

  void visitMetadata(const Place& place, JsonValue value) {
    if (place.size() == 1) {
      if (value.kind != Kind::Object && value.kind != Kind::Null) reject("its metadata is not a JSON object");
      return;
    }
    if (value.kind != Kind::String) reject("its metadata " + inQuotes(place[1]) + " is not a string");
    if (!metadata.emplace(place[1], std::move(value.text)).second) rejectRepeated(place[1]);
  }

  /// Fields that the format does not have are passed over.
  void visitEntry(const Place& place, JsonValue value) {
    const std::string& name = place[0];
    if (place.size() == 1) {
      if (value.kind != Kind::Object) rejectTensor(name, "has no string 'dtype'");
      return;
    }
    const std::string& field = place[1];
    if (field == "dtype") {
      if (value.kind != Kind::String) rejectTensor(name, "has no string 'dtype'");
      if (fields_.type) rejectRepeated(field);
      fields_.type = std::move(value.text);
    } else if (field == "shape" || field == "data_offsets") {
      std::optional<Shape>& list = field == "shape" ? fields_.shape : fields_.offsets;
      if (!list) {
        if (value.kind != Kind::List) rejectTensor(name, "has no list " + inQuotes(field));
        list.emplace();
        return;
      }
      if (place.size() == 2) rejectRepeated(field);
      if (value.kind != Kind::Size) {
        rejectTensor(name, "has the impossible size " + inQuotes(value.text) + " in " + inQuotes(field));
      }
      if (list->size() == kMaxRank) {
        rejectTensor(name, "has more than " + std::to_string(kMaxRank) + " numbers in " + inQuotes(field));
      }
      list->push_back(value.size);
    }
  }

  void leave(const Place& place) override {
    const std::string& name = place[0];
    if (place.size() > 1 || name == kMetadataKey) return;
    if (!fields_.type) rejectTensor(name, "has no string 'dtype'");
    if (!fields_.shape) rejectTensor(name, "has no list 'shape'");
    if (!fields_.offsets) rejectTensor(name, "has no list 'data_offsets'");
    addEntry(name, *fields_.type, *fields_.shape, *fields_.offsets);
  }

  void addEntry(const std::string& name, const std::string& type, const Shape& shape, const Shape& offsets) {
    if (offsets.size() != 2 || offsets[0] > offsets[1]) {
      rejectTensor(name, "has the offsets " + spellShape(offsets) + ", not a start and an end");
    }
    const Index bytes = offsets[1] - offsets[0];
    const Element* const element = findElement([&](const Element& known) { return known.safetensorsName == type; });
    const std::optional<Index> needed = byteCount(shape, element != nullptr ? element->size : 1);
    if (!needed) rejectTensor(name, "has the impossible shape " + spellShape(shape));
    if (element != nullptr && *needed != bytes) {
      rejectTensor(name, "has " + std::to_string(bytes) + " bytes, but " + type + " of shape " + spellShape(shape) +
                             " takes " + std::to_string(*needed));
    }
    entries[name] = {type, {element, shape, offsets[0]}, bytes};
  }

  [[noreturn]] void rejectTensor(const std::string& name, const std::string& cause) const {
    reject("tensor " + inQuotes(name) + " " + cause);
  }

  /// The format asks that the tensors fill the rest of the file exactly. Their offsets then count from its start.
  void locate(Index start) {
    std::multimap<std::pair<Index, Index>, const std::string*> spans;
    for (const auto& [name, entry] : entries) spans.emplace(std::pair(entry.array.offset, entry.bytes), &name);
    Index end = 0;
    for (const auto& [span, name] : spans) {
      const auto [offset, bytes] = span;
      if (offset < end) file_.reject("tensor " + inQuotes(*name) + " overlaps the one before it");
      if (offset > end) {
        file_.reject("has a gap of " + std::to_string(offset - end) + " bytes before tensor " + inQuotes(*name));
      }
      file_.require(start + offset, bytes, "tensor " + inQuotes(*name));
      end += bytes;
    }
    const Index extra = file_.size() - start - end;
    if (extra > 0) file_.reject("has " + std::to_string(extra) + " bytes after its last tensor");
    for (auto& item : entries) item.second.array.offset += start;
  }

  const InputFile& file_;
  bool hasMetadata_ = false;
  /// Those that the current tensor has given so far.
  struct Fields {
    std::optional<std::string> type;
    std::optional<Shape> shape, offsets;
  } fields_;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_SAFETENSORS_HEADER_H
