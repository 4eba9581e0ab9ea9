// SPDX-License-Identifier: MPL-2.0
// The header of a .npy file: a magic string, a version, a length, and a Python dictionary that describes the array.

#ifndef HALF_IO_NPY_HEADER_H
#define HALF_IO_NPY_HEADER_H

#include <charconv>
#include <set>

#include "HostArray.h"
#include "Load.h"

namespace Half::HALF_ISA::internal::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr Index kLongestNpyHeader = Index{1} << 20;

/// Reads as much of Python's grammar as writers use: either quote, any spacing and order of keys, optional last commas,
/// and Python 2's u'text' and 3L.
class NpyDictionary {
 public:
  NpyDictionary(const Input& file, std::string_view text) : file_(file), rest_(text) {}

  StoredArray parse() {
    StoredArray array;
    std::set<std::string_view> keys;
    sequence("{", "}", [&] {
      const std::string_view key = string();
      if (!keys.insert(key).second) file_.reject("its header has the key " + inQuotes(key) + " twice");
      expect(":");
      if (key == "descr") {
        type(array);
      } else if (key == "fortran_order") {
        array.rowMajor = take("False");
        if (!array.rowMajor && !take("True")) rejectHere("True or False");
      } else if (key == "shape") {
        sequence("(", ")", [&] { extent(array.shape); });
      } else {
        file_.reject("its header has the unknown key " + inQuotes(key));
      }
    });
    skipSpace();
    if (!rest_.empty()) rejectHere("only spaces");
    for (const char* key : {"descr", "fortran_order", "shape"}) {
      if (keys.count(key) == 0) file_.reject("its header lacks the key " + inQuotes(key));
    }
    return array;
  }

 private:
  [[noreturn]] void rejectHere(const std::string& expected) const {
    file_.reject("its header is malformed: expected " + expected + " at " +
                 (rest_.empty() ? "its end" : inQuotes(rest_.substr(0, 24))));
  }

  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skipSpace();
    if (rest_.substr(0, token.size()) != token) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) rejectHere(inQuotes(token));
  }

  template <class Item>
  void sequence(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view string() {
    take("u");
    const bool opens = !rest_.empty() && (rest_[0] == '\'' || rest_[0] == '"');
    const std::size_t end = opens ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) rejectHere("a string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void extent(Shape& shape) {
    if (shape.size() == kMaxRank) file_.reject("its shape has more than " + std::to_string(kMaxRank) + " axes");
    Index value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::invalid_argument) rejectHere("an extent");
    const std::string_view digits = rest_.substr(0, asSize(end - rest_.data()));
    if (error != std::errc() || value < 0) file_.reject("its shape has the impossible extent " + inQuotes(digits));
    rest_.remove_prefix(digits.size());
    take("L");
    shape.push_back(value);
  }

  void type(StoredArray& array) {
    if (take("[") || take("(")) file_.reject("holds records, not numbers");
    const std::string_view text = string();
    const std::string_view name = text.substr(text.find_first_of("<>=|") == 0 ? 1 : 0);
    array.bigEndian = text.find('>') == 0;
    array.element = findElement([&](const Element& element) {
      return name == element.kind + std::to_string(element.size) || name == element.numpyName;
    });
    if (array.element == nullptr) {
      file_.reject("holds the type " + inQuotes(text) + ", not float16, bfloat16, float32, float64, integers or bool");
    }
  }

  const Input& file_;
  std::string_view rest_;
};

inline StoredArray readNpyHeader(const Input& file) {
  const std::string magic = file.text(0, cpu::lesser(file.size(), Index{kNpyMagic.size()}), "its header");
  if (magic.rfind("PK", 0) == 0) file.reject("is a zip archive, such as a .npz file; Half::NpzFile opens those");
  if (kNpyMagic.rfind(magic, 0) != 0) file.reject("is not a .npy file: it does not start with \\x93NUMPY");

  const std::string start = file.text(0, 8, "the start of its header");
  const int version = static_cast<unsigned char>(start[6]), revision = static_cast<unsigned char>(start[7]);
  if (version < 1 || version > 3 || revision != 0) {
    file.reject("has version " + std::to_string(version) + "." + std::to_string(revision) +
                " of the .npy format, not 1.0, 2.0 or 3.0");
  }
  const Index lengthBytes = version == 1 ? 2 : 4;
  Index length = 0;
  file.require(8, lengthBytes, "the length of its header");
  file.read(8, lengthBytes, &length);
  if (length > kLongestNpyHeader) {
    file.reject("claims a header of " + std::to_string(length) + " bytes; the limit is " +
                std::to_string(kLongestNpyHeader));
  }

  StoredArray array = NpyDictionary(file, file.text(8 + lengthBytes, length, "its header")).parse();
  array.offset = 8 + lengthBytes + length;
  const std::string data = "its " + std::string(array.element->numpyName) + " data of shape " + spellShape(array.shape);
  const std::optional<Index> bytes = byteCount(array.shape, array.element->size);
  if (!bytes) file.reject(data + " has an impossible size");
  file.require(array.offset, *bytes, data);
  // A damaged shape, or arrays that were appended, would otherwise be dropped in silence.
  const Index extra = file.size() - array.offset - *bytes;
  if (extra > 0) file.reject("has " + std::to_string(extra) + " bytes after " + data);
  return array;
}

/// Version 1.0, which has room for any shape, padded so that the data starts on a multiple of 64 bytes.
inline std::string npyHeader(const HostArray& array) {
  const bool fortran = !array.rowMajor && orderMatters(storageExtents(array.shape, false));
  std::string text = std::string("{'descr': '") + (array.element->size == 1 ? '|' : '<') + array.element->kind +
                     std::to_string(array.element->size) + "', 'fortran_order': " + (fortran ? "True" : "False") +
                     ", 'shape': " + spellShape(array.shape) + ", }";
  text += std::string(63 - (10 + text.size()) % 64, ' ') + '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size()) + static_cast<char>(text.size() >> 8) +
         text;
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_NPY_HEADER_H
