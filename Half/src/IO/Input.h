// SPDX-License-Identifier: MPL-2.0
// Bytes that are read by offset: a file, or an entry of an archive.

#ifndef HALF_IO_INPUT_H
#define HALF_IO_INPUT_H

#include <utility>

#include "../Shape/ShortList.h"
#include "FileError.h"

namespace Half::HALF_ISA::internal::io {

/// A count that is not negative, as the C library takes it.
constexpr std::size_t asSize(Index count) { return static_cast<std::size_t>(count); }

inline bool endsWith(std::string_view text, std::string_view ending) {
  return text.size() >= ending.size() && text.substr(text.size() - ending.size()) == ending;
}

class Input {
 public:
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  virtual Index size() const = 0;
  virtual void read(Index offset, Index count, void* to) const = 0;
  /// Whether going back means reading everything again from the start.
  virtual bool isStream() const = 0;

  /// What messages call it.
  const std::filesystem::path& path() const { return path_; }

  [[noreturn]] void reject(const std::string& cause) const { throw FileError(path_, cause); }

  /// Throws unless there are `count` bytes from `offset`. `what` names them.
  void require(Index offset, Index count, const std::string& what) const {
    if (count <= size() - offset) return;
    reject("is truncated: " + what + " has " + std::to_string(size() - offset) + " of " + std::to_string(count) +
           " bytes");
  }

  std::string text(Index offset, Index count, const std::string& what) const {
    require(offset, count, what);
    std::string bytes(asSize(count), '\0');
    read(offset, count, bytes.data());
    return bytes;
  }

 protected:
  explicit Input(std::filesystem::path path) : path_(std::move(path)) {}

 private:
  std::filesystem::path path_;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_INPUT_H
